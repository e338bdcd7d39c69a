// The version is the lowest that serves, unless the target fixes one.
// RUN: oxcl -cl-std=CL2.0 -S %s -o - | check V10
// RUN: oxcl -cl-std=CL2.0 -S -DSIZE %s -o - | check V11
// RUN: oxcl -cl-std=CL2.0 -S -DSHUFFLE %s -o - | check V13
// RUN: oxcl -cl-std=CL2.0 -S --target=spirv32v1.4 %s -o - | check V14
// RUN: not oxcl -cl-std=CL2.0 -c -DSHUFFLE --target=spirv64v1.2 %s 2>&1 | check OLD
// RUN: oxcl -cl-std=CL2.0 -c --target=spirv32v1.0 %s -o - | spirv-val --target-env opencl2.0 -
// RUN: oxcl -cl-std=CL2.0 -c -DSIZE %s -o - | spirv-val --target-env opencl2.2 -
// RUN: oxcl -cl-std=CL2.0 -c -DSHUFFLE --target=spirv32v1.4 %s -o - | spirv-val -
// RUN: oxcl -cl-std=CL2.0 -c -DSHUFFLE --target=spirv64v1.6 %s -o - | spirv-val -

// V10: Version: 1.0
// V10: OpMemoryModel Physical64 OpenCL
// V10: OpEntryPoint Kernel {{%[0-9]+}} "k" {{%[0-9]+$}}
// V11: Version: 1.1
// V11: SubgroupSize 8
// V13: Version: 1.3
// V14: Version: 1.4
// V14: OpMemoryModel Physical32 OpenCL
// V14: OpEntryPoint Kernel {{%[0-9]+}} "k" {{%[0-9]+ %[0-9]+$}}
// V14: NoSignedWrap

constant int table[] = {1, 2, 3}, unused[] = {4, 5};

int look_up(void) { return table[get_global_id(0)]; }

#ifdef SIZE
__attribute__((intel_reqd_sub_group_size(8)))
#endif
kernel void k(global int *out) {
    *out += look_up();
#ifdef SHUFFLE
    // OLD: version.cl:[[@LINE+1]]:{{[0-9]+}}: error: this needs SPIR-V 1.3
    *out = sub_group_shuffle(*out, 1);
    // OLD: --target=spirv64v1.3
#endif
}
