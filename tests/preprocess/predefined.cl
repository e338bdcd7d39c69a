// RUN: oxcl -E -dM %s | check DEFAULT
// RUN: oxcl -E -dM -cl-std=CL3.1 --target=spirv32 -cl-fast-relaxed-math -O0 -DA -D 'B(x)=x + 1' -DC -UC %s | check OTHER
// RUN: oxcl -E -dM -cl-std=CL3.0 -cl-ext=-all,+cl_khr_fp16 -cl-no-stdinc %s | check BARE
// RUN: oxcl -E -dM --target=amdgcn-amd-amdhsa -mcpu=gfx90a %s | check AMD
// RUN: oxcl -cc1 -E -dM -triple r600 %s | check R600
// RUN: oxcl -cc1 -E -dM -triple nvptx64 %s | check NVPTX
// RUN: oxcl -cc1 -E -dM -triple x86_64-unknown-linux-gnu %s | check X86
// RUN: oxcl -cc1 -E -dM -triple aarch64 %s | check ARM
// RUN: env SOURCE_DATE_EPOCH=951782400 oxcl -E -P %s | check DATE

// DEFAULT-DAG: #define __OPENCL_C_VERSION__ 120
// DEFAULT-DAG: #define __SPIRV64__ 1
// DEFAULT-DAG: #define __SIZEOF_SIZE_T__ 8
// DEFAULT-DAG: #define __OPTIMIZE__ 1
// DEFAULT-DAG: #define cl_khr_fp64 1
// DEFAULT-DAG: #define CHAR_BIT 8

// OTHER: #define A 1
// OTHER: #define B(x) x + 1
// OTHER-NOT: #define C 1
// OTHER: #define CL_VERSION_3_1 310
// OTHER: #define __FAST_RELAXED_MATH__ 1
// OTHER: #define __FINITE_MATH_ONLY__ 1
// OTHER: #define __OPENCL_C_VERSION__ 310
// OTHER-NOT: __OPTIMIZE__
// OTHER: #define __SIZEOF_SIZE_T__ 4

// BARE-NOT: {{M_PI|__opencl_c_pipes}}
// BARE: #define cl_khr_fp16 1
// BARE-NOT: cl_khr_fp64

// AMD: #define FP_FAST_FMAF 1
// AMD: #define __AMDGCN__ 1
// AMD: #define __GFX9__ 1
// AMD: #define __gfx90a__ 1
// R600: #define __R600__ 1
// R600: #define __SIZEOF_POINTER__ 4
// NVPTX: #define __NVPTX__ 1
// X86: #define __linux__ 1
// X86: #define __x86_64__ 1
// ARM: #define __aarch64__ 1

// DATE: "Feb 29 2000" "00:00:00"
__DATE__ __TIME__
