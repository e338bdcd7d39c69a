// OpenCL C's "Common Functions".

real ROUTINE(fclamp)(real x, real least, real most) { return fmin(fmax(x, least), most); }
real ROUTINE(fmax_common)(real x, real y) { return x < y ? y : x; }
real ROUTINE(fmin_common)(real x, real y) { return y < x ? y : x; }

// 1.2 ulp each.
real ROUTINE(degrees)(real radians) { return radians * 57.295779513082320876798; }
real ROUTINE(radians)(real degrees) { return degrees * 0.017453292519943295769237; }

real ROUTINE(mix)(real x, real y, real a) { return fma(y - x, a, x); }
real ROUTINE(step)(real edge, real x) { return x < edge ? 0.0 : 1.0; }

real ROUTINE(smoothstep)(real start, real end, real x) {
    real t = clamp((x - start) / (end - start), 0.0, 1.0);
    return t * t * fma(-2.0, t, 3.0);
}

real ROUTINE(sign)(real x) {
    real of_number = copysign(x == 0.0 ? 0.0 : 1.0, x);
    return isnan(x) ? 0.0 : of_number;
}
