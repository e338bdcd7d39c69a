//! Vectorised code gives the bits that scalar code does, rare paths included. Only which NaN comes out is open.

use oxcl_cpu::{Arg, Config, Isa, Program, Tier};

use crate::harness::*;

const CALLS: &str =
    "exp(x) expm1(x) log(x) log1p(x) pow(x,y) cbrt(x) sin(x) tanpi(x) acos(x) atan2(x,y) sinh(x) erfc(x)
    tgamma(x) fmod(x,y) rsqrt(x) ldexp(x,ilogb(y)) length((T2)(x,y)) convert_short_sat_rte(x) convert_half_rtp(x)";

fn agree(ty: Scalar, isa: Isa) {
    let calls: Vec<_> = CALLS.split_whitespace().collect();
    let stores: String = calls.iter().map(|call| format!("*out = {call}; out += get_global_size(0);")).collect();
    let module = compile(&format!(
        "typedef {0} T; typedef {0}2 T2;
        kernel void test(global T *out, global ulong *xs, global ulong *ys) {{
            size_t i = get_global_id(0);
            T x = as_{0}(({1})xs[i]), y = as_{0}(({1})ys[i]);
            out += i;
            {stores}
        }}",
        ty.name,
        ty.unsigned().name,
    ));
    let mut columns = arguments(&[ty, ty], scaled(4000));
    let (items, size) = (columns[0].len() / 64 * 64, ty.bits as usize / 8);
    let [scalar, vectorised] = [Tier::First, Tier::Optimised].map(|tier| {
        let config = Config { tier: Some(tier), isa, always_vectorise: true, uses_cache: false };
        let program = Program::with_config(module.clone(), config).unwrap();
        let mut out = vec![0_u8; calls.len() * items * size];
        let args = [out.as_mut_ptr(), columns[0].as_mut_ptr().cast(), columns[1].as_mut_ptr().cast()].map(Arg::Pointer);
        launch(&program, items, Some(64), &args);
        let explanation = program.kernels()[0].explain(&|_| None);
        let can_vectorise = tier == Tier::Optimised && Isa::detect() >= Isa::Avx2;
        assert_eq!(explanation.contains("work-items wide"), can_vectorise, "{explanation}");
        out.chunks(size).map(little_endian).collect::<Vec<_>>()
    });
    for (index, (&a, &b)) in scalar.iter().zip(&vectorised).enumerate() {
        let [x, y] = [0, 1].map(|column| ty.value(columns[column][index % items]));
        let is_same = a == b || ty.value(a).is_nan() && ty.value(b).is_nan();
        assert!(is_same, "{} at {x:e}, {y:e}: {a:x} and {b:x}", calls[index / items]);
    }
}

#[test]
fn floats() {
    agree(FLOAT, Isa::Avx512);
}

#[test]
fn doubles() {
    agree(DOUBLE, Isa::Avx2);
}
