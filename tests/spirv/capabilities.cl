// A module declares what it uses, and no more.
// RUN: oxcl --target=spirv32 -S %s -o - | check PLAIN
// RUN: oxcl --target=spirv32 -S -DSTORED_HALF %s -o - | check STORED
// RUN: oxcl --target=spirv32 -S -DWIDE %s -o - | check WIDE
// RUN: oxcl -c -DSTORED_HALF %s -o - | spirv-val --target-env opencl1.2 -
// RUN: oxcl -c -DWIDE %s -o - | spirv-val --target-env opencl2.2 -

// PLAIN: OpCapability Addresses
// PLAIN-NEXT: OpCapability Kernel
// PLAIN-NEXT: OpMemoryModel

// STORED: OpCapability Kernel
// STORED-NEXT: OpCapability Float16Buffer
// STORED-NEXT: OpExtInstImport "OpenCL.std"

// WIDE: OpCapability Kernel
// WIDE-NEXT: OpCapability Vector16
// WIDE-NEXT: OpCapability Float16
// WIDE-NEXT: OpCapability Float64
// WIDE-NEXT: OpMemoryModel

static double never_called(long n) { return n; }

#if defined STORED_HALF
kernel void k(global half *data) { vstore_half_rtz(vload_half(0, data) * 2, 1, data); }
#elif defined WIDE
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global double8 *out, global half8 *in) { *out = convert_double8(*in); }
#else
kernel void k(global float *out) { *out = get_global_id(0); }
#endif
