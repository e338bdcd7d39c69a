second __INCLUDE_LEVEL__;
#include "beside.h"
