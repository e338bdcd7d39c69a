//! Each routine keeps the bound that its source states, and gives zeros, infinities and NaNs exactly.
//!
//! The reference is CORE-MATH's correctly rounded double, so a double's error is known only to half an ulp.

use core_math as exact;

use crate::harness::*;

pub fn error_in_ulps(ty: Scalar, bits: u64, wanted: f64) -> f64 {
    let (got, rounded) = (ty.value(bits), ty.value(ty.nearest(wanted)));
    if got.is_nan() || wanted.is_nan() {
        return if got.is_nan() && wanted.is_nan() { 0.0 } else { f64::INFINITY };
    }
    if got.is_sign_negative() != wanted.is_sign_negative() {
        return f64::INFINITY;
    }
    if got == rounded && got.is_infinite() {
        return 0.0;
    }
    // The reference has itself been rounded to infinity, from anywhere beyond the largest double.
    if got.abs() == f64::MAX && wanted.is_infinite() {
        return 1.0;
    }
    let exponent = if wanted == 0.0 { i32::MIN } else { libm::ilogb(wanted) };
    let ulp = libm::ldexp(1.0, exponent.clamp(1 - ty.greatest_exponent(), ty.greatest_exponent()) + 1 - ty.digits);
    (got - wanted).abs() / ulp
}

/// `reference` gives `None` where the bound does not hold.
fn check(expression: &str, bound: f64, second: Option<Option<Scalar>>, reference: impl Fn(f64, f64) -> Option<f64>) {
    let mut is_kept = true;
    for ty in FLOATS.into_iter().filter(|&ty| ty == FLOAT || !expression.starts_with("native_")) {
        let types: Vec<_> = [ty].into_iter().chain(second.map(|other| other.unwrap_or(ty))).collect();
        let columns = arguments(&types, scaled(if ty == HALF { 2_000 } else { 20_000 }));
        let results = Machine::Driver.map(&mapping(expression, &types, ty, 1), &types, &columns, ty, 1);
        let allowed = match ty {
            HALF => 0.51,
            FLOAT => bound,
            _ => (bound + 0.5).floor(),
        };
        let mut worst = (0.0, String::new());
        for (row, &bits) in results.iter().enumerate() {
            let [x, y] = [0, types.len() - 1].map(|index| types[index].value(columns[index][row]));
            let Some(wanted) = reference(x, y) else { continue };
            let (error, got) = (error_in_ulps(ty, bits, wanted), ty.value(bits));
            if error > worst.0 {
                worst = (error, format!("x = {x:e}, y = {y:e} gives {got:e} for {wanted:e}"));
            }
        }
        println!("{} {expression}: {:.2} ulp: {}", ty.name, worst.0, worst.1);
        is_kept &= worst.0 <= allowed;
    }
    assert!(is_kept, "the bound is {bound} ulp");
}

macro_rules! unary {
    ($($name:ident $bound:literal)*) => {
        $(#[test]
        fn $name() {
            check(concat!(stringify!($name), "(x)"), $bound, None, |x, _| Some(exact::$name(x)));
        })*
    };
}

unary! {
    exp 1.1 exp2 1.1 exp10 1.3 expm1 2.0 sinh 2.0 cosh 2.2 tanh 2.6
    log 1.5 log2 1.7 log10 2.0 log1p 1.4 asinh 2.5 acosh 2.5 atanh 2.8 cbrt 0.6
    sin 1.6 cos 1.6 tan 3.3 sinpi 1.6 cospi 1.6 tanpi 3.3
    asin 2.4 acos 1.5 atan 2.0 asinpi 3.5 acospi 2.5 atanpi 3.0 erf 1.5 erfc 7.0 tgamma 3.5 rsqrt 1.5
}

macro_rules! binary {
    ($($name:ident $bound:literal)*) => {
        $(#[test]
        fn $name() {
            check(concat!(stringify!($name), "(x, y)"), $bound, Some(None), |x, y| Some(exact::$name(x, y)));
        })*
    };
}

binary!(atan2 2.5 atan2pi 3.5 hypot 1.3 pow 3.0);

#[test]
fn sincos() {
    check("sincos(x, &second)", 1.6, None, |x, _| Some(exact::sin(x)));
    check("(sincos(x, &second), second)", 1.6, None, |x, _| Some(exact::cos(x)));
}

#[test]
fn lgamma() {
    let away_from_negative_zeros = |x, _| Some(exact::lgamma(x)).filter(|it| x > -2.0 || it.abs() > 0.25);
    check("lgamma(x)", 1.6, None, away_from_negative_zeros);
    check("lgamma_r(x, &number)", 1.6, None, away_from_negative_zeros);
    check("(lgamma_r(x, &number), number)", 0.0, None, |x, _| match x {
        _ if x <= 0.0 && x == x.trunc() => Some(0.0),
        _ => x.is_finite().then(|| libm::lgamma_r(x).1.into()),
    });
}

/// The logarithm's error is multiplied by the most where x is near 1 and the result near overflow.
#[test]
fn pow_at_its_hardest() {
    for (ty, bound) in [(FLOAT, 3.0), (DOUBLE, 1.0)] {
        let mut rng = fastrand::Rng::with_seed(10);
        let mut columns = [Vec::new(), Vec::new()];
        for _ in 0..scaled(20_000) {
            let x = 0.6 + rng.f64();
            columns[0].push(ty.nearest(x));
            columns[1].push(ty.nearest(f64::from(ty.greatest_exponent()) * (2.0 * rng.f64() - 1.0) / x.log2()));
        }
        let results = Machine::Driver.map(&mapping("pow(x, y)", &[ty; 2], ty, 1), &[ty; 2], &columns, ty, 1);
        let wanted = columns[0].iter().zip(&columns[1]).map(|(&x, &y)| exact::pow(ty.value(x), ty.value(y)));
        let worst =
            results.into_iter().zip(wanted).map(|(bits, wanted)| error_in_ulps(ty, bits, wanted)).fold(0.0, f64::max);
        println!("{} pow at its hardest: {worst:.2} ulp", ty.name);
        assert!(worst <= bound);
    }
}

fn powr_reference(x: f64, y: f64) -> Option<f64> {
    let is_open = x.is_nan() || y.is_nan() || x < 0.0 || (x.ln() * y).is_nan();
    Some(if is_open { f64::NAN } else { exact::pow(x.abs(), y) })
}

#[test]
fn powr() {
    check("powr(x, y)", 3.0, Some(None), powr_reference);
    let below_overflow = |x, y| powr_reference(x, y).filter(|power| !(3e38..1e39).contains(power));
    check("native_powr(x, y)", 300.0, Some(None), below_overflow);
}

#[test]
fn pown() {
    check("pown(x, y)", 3.0, Some(Some(INT)), |x, n| Some(exact::pow(x, n)));
}

#[test]
fn rootn() {
    check("rootn(x, y)", 1.5, Some(Some(INT)), |x, n| {
        let (is_odd, inverse) = (n % 2.0 != 0.0, 1.0 / n);
        let rough = exact::pow(x.abs(), inverse);
        // What rounding 1/n lost, to first order.
        let lost = (-inverse).mul_add(n, 1.0) / n * x.abs().ln();
        let root = if lost.is_finite() && rough.is_finite() { rough.mul_add(lost, rough) } else { rough };
        Some(match is_odd {
            true => root.copysign(x),
            false if n == 0.0 || x < 0.0 => f64::NAN,
            false => root,
        })
    });
}

#[test]
fn results_that_can_be_exact_are() {
    let check_table = |expression: &str, rows: Vec<[f64; 3]>| {
        for ty in [FLOAT, DOUBLE] {
            let rows: Vec<_> = rows.iter().filter(|row| row.iter().all(|&it| ty.value(ty.nearest(it)) == it)).collect();
            let columns = [0, 1].map(|index| rows.iter().map(|row| ty.nearest(row[index])).collect());
            let results = Machine::Driver.map(&mapping(expression, &[ty, ty], ty, 1), &[ty, ty], &columns, ty, 1);
            for (row, bits) in rows.iter().zip(results) {
                assert_eq!(ty.value(bits), row[2], "{} {expression} at {row:?}", ty.name);
            }
        }
    };
    let powers = (2..60_u64).flat_map(|x| (1..30).filter_map(move |n| Some((x, n, x.checked_pow(n)?))));
    let powers: Vec<_> =
        powers.filter(|it| it.2 < 1 << 53).map(|(x, n, power)| [x as f64, n.into(), power as f64]).collect();
    check_table("pow(x, y)", powers.clone());
    check_table("rootn(x, (int)y)", powers.iter().map(|&[x, n, power]| [power, n, x]).collect());
    check_table("cbrt(x)", (1..250).map(|n| [f64::from(n * n * n), 0.0, n.into()]).collect());
    check_table("log2(x)", (-149..128).map(|n| [libm::ldexp(1.0, n), 0.0, n.into()]).collect());
    check_table("exp2(x)", (-149..128).map(|n| [n.into(), 0.0, libm::ldexp(1.0, n)]).collect());
    check_table("log10(x)", (0..19).map(|n| [10_u64.pow(n) as f64, 0.0, n.into()]).collect());
    check_table("tgamma(x)", (1..19).map(|n| [n as f64, 0.0, (1..n).product::<u64>() as f64]).collect());
    check_table("exp(x) + cos(x) + cosh(x) + erfc(x) + exp10(x)", vec![[0.0, 0.0, 5.0]]);
    check_table("atan2(x, y) - asin(x)", vec![[1.0, 0.0, 0.0], [1.0, -0.0, 0.0]]);
    check_table(
        "atan2pi(x, y)",
        vec![[1.0, -0.0, 0.5], [1.0, 0.0, 0.5], [0.0, -1.0, 1.0], [f64::INFINITY, f64::NEG_INFINITY, 0.75]],
    );
}
