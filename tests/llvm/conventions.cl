// RUN: %S/Inputs/like-clang %s --target=spir
// RUN: %S/Inputs/like-clang %s --target=spir64
// RUN: %S/Inputs/like-clang %s --target=amdgcn-amd-amdhsa
// RUN: %S/Inputs/like-clang %s --target=r600
// RUN: %S/Inputs/like-clang %s --target=nvptx64
// RUN: %S/Inputs/like-clang %s --target=x86_64-linux-gnu
// RUN: %S/Inputs/like-clang %s --target=x86_64-linux-gnu -march=haswell
// RUN: %S/Inputs/like-clang %s --target=x86_64-pc-windows-msvc
// RUN: %S/Inputs/like-clang %s --target=aarch64-linux-gnu

#define THROUGH(name, ...) typedef __VA_ARGS__ name; name through_##name(name a, name b) { return a; }

THROUGH(Bool, bool)
THROUGH(Char, char)
THROUGH(Ushort, ushort)
THROUGH(Char2, char2)
THROUGH(Char3, char3)
THROUGH(Short3, short3)
THROUGH(Int2, int2)
THROUGH(Float3, float3)
THROUGH(Float8, float8)
THROUGH(Long16, long16)
THROUGH(OneByte, struct { char c; })
THROUGH(OneFloat, struct { float f[1]; })
THROUGH(OnePointer, struct { global int *p; })
THROUGH(OneVector, struct { float4 v; })
THROUGH(TwoShorts, struct { short a, b; })
THROUGH(TwoFloats, struct { float x, y; })
THROUGH(ThreeFloats, struct { float x, y, z; })
THROUGH(Mixed, struct { int i; float f; long l; })
THROUGH(Padded, struct { char c; long l; })
THROUGH(FloatAndPointer, struct { float f; global int *p; })
THROUGH(TwoVectors, struct { float4 a, b; })
THROUGH(Five, struct { int a[5]; })
THROUGH(Large, struct { int a[40]; })
THROUGH(Union, union { int i; float f[2]; })
THROUGH(Packed, struct __attribute__((packed)) { char c; int i; short s; char d; })

void out_of_registers(Mixed a, Mixed b, Mixed c, Mixed d, Mixed e, TwoFloats f, int g) {}
kernel void entry(global float4 *a, local char *b, constant int *c, char d, int3 e, Mixed f, OneFloat g, Large h) {}
