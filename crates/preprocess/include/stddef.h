/* C libraries leave this header to the compiler. Each declaration here may be repeated. */
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

#ifndef __OXCL_STDDEF_H
#define __OXCL_STDDEF_H
typedef struct { long __alignment; } __attribute__((aligned(16))) max_align_t;
#ifndef __cplusplus
typedef int wchar_t;
#endif
#endif

#ifndef NULL
#ifdef __cplusplus
#define NULL nullptr
#else
#define NULL ((void *)0)
#endif
#endif

#ifndef offsetof
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif
