beside __FILE_NAME__;
