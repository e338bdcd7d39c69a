// What every part of the library shares.
//
// A function that is not static is a routine. `exp_f32` implements the intrinsic `exp` for floats, and `cross_v3f32`
// implements `cross` for one vector type. Routines may use any builtin, and call routines of other files.

#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)

// Marks a routine for arguments that hardly occur. It stays a scalar call, out of the way of the common case.
#define RARE __attribute__((noinline, const))

// Marks a routine that shrinks to little once its constant arguments are known.
#define SPECIALIZED __attribute__((always_inline))

// The values of `oxcl_ir::Rounding`.
enum rounding { NEAREST_EVEN, TOWARD_ZERO, UP, DOWN };
