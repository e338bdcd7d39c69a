// Each way to name Windows gives its calling convention, and the mangling of its environment.
// RUN: oxcl -O0 -S -emit-llvm --target=x86_64-pc-win32 %s -o - | check CHECK MSVC
// RUN: oxcl -O0 -S -emit-llvm --target=x86_64-windows10 %s -o - | check CHECK MSVC
// RUN: oxcl -O0 -S -emit-llvm --target=x86_64-w64-mingw32 %s -o - | check CHECK ITANIUM
// RUN: oxcl -O0 -S -emit-llvm --target=x86_64-pc-win32-gnu %s -o - | check CHECK ITANIUM
// RUN: oxcl -O0 -S -emit-llvm --target=x86_64-pc-cygwin %s -o - | check CHECK ITANIUM
// RUN: oxcl -O0 -S -emit-llvm --target=x86_64-pc-windows-itanium %s -o - | check CHECK ITANIUM
// RUN: oxcl -E -dM --target=x86_64-mingw32 %s | check MINGW
// RUN: oxcl -E -dM --target=x86_64-pc-cygwin %s | check CYGWIN

// CHECK: target datalayout = "e-m:w-
// MSVC: void @"?same@@{{.*}}"(ptr sret
// ITANIUM: void @_Z4same4Pair(ptr sret
// MINGW: #define _WIN64 1
// CYGWIN-NOT: #define _WIN
// CYGWIN: #define __CYGWIN__ 1
typedef struct { long a, b; } Pair;
Pair __attribute__((overloadable)) same(Pair pair) { return pair; }
