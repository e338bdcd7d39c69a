constant int in_header = absent;
