// Reading and writing images (OpenCL 3.0, "Image Addressing and Filtering").
//
// The format, the sampler and the shape come as arguments, which the driver makes constant: what is left of a routine
// is the code for one case.

#include "math/real.h"
#include "math/f32.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#include "image/descriptor.h"
#include "image/texel.h"
#include "image/sample.h"
