// The math, common and geometric functions, compiled once for each BITS of 32 and 64. Literals have the type `real`.
//
// Error bounds are in units in the last place, and hold for both precisions. The polynomials come from derive.py.

#include "math/real.h"
#if BITS == 32
#include "math/f32.h"
#else
#include "math/f64.h"
#endif
#include "math/wide.h"

#include "math/parts.h"
#include "math/remainder.h"
#include "math/exponential.h"
#include "math/logarithm.h"
#include "math/power.h"
#include "math/trigonometric.h"
#include "math/inverse.h"
#include "math/error.h"
#include "math/gamma.h"
#include "math/common.h"
#include "math/geometric.h"
