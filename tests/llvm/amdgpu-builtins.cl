// Each __builtin_amdgcn_* function that a processor is said to have becomes an instruction there.
// RUN: %S/Inputs/select-builtins '__builtin_amdgcn_(?!wmma.*w64)' -mcpu=gfx803
// RUN: %S/Inputs/select-builtins '__builtin_amdgcn_(?!wmma.*w64)' -mcpu=gfx908
// RUN: %S/Inputs/select-builtins '__builtin_amdgcn_(?!wmma.*w64)' -mcpu=gfx942
// RUN: %S/Inputs/select-builtins '__builtin_amdgcn_(?!wmma.*w64)' -mcpu=gfx1030
// RUN: %S/Inputs/select-builtins '__builtin_amdgcn_(?!wmma.*w64)' -mcpu=gfx1100
// RUN: %S/Inputs/select-builtins '__builtin_amdgcn_(?!wmma.*w64)' -mcpu=gfx1200
// RUN: %S/Inputs/select-builtins 'wmma.*w64' -mcpu=gfx1100 -mwavefrontsize64
// RUN: %S/Inputs/select-builtins 'wmma.*w64' -mcpu=gfx1200 -mwavefrontsize64
