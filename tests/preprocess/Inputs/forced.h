forced;
