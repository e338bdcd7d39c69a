//! Lengths neither overflow nor underflow on the way, and normalising follows OpenCL C's special cases.

use crate::{accuracy::error_in_ulps, harness::*};

fn length(lanes: &[f64]) -> f64 {
    lanes
        .iter()
        .fold(0.0, |sum, &lane| if lane.is_nan() || f64::is_nan(sum) { f64::NAN } else { core_math::hypot(sum, lane) })
}

fn normalized(lanes: &[f64], lane: usize) -> f64 {
    let largest = lanes.iter().fold(0.0, |largest: f64, lane| largest.max(lane.abs()));
    let scaled: Vec<f64> = match largest {
        0.0 if !length(lanes).is_nan() => return lanes[lane],
        f64::INFINITY => lanes.iter().map(|&x| if x.is_infinite() { x.signum() } else { 0.0 * x }).collect(),
        _ => lanes.iter().map(|&x| libm::ldexp(x, 500 - libm::ilogb(largest).max(-2000))).collect(),
    };
    scaled[lane] / length(&scaled)
}

fn check(expression: &str, bound: f64, reference: impl Fn(&[f64], usize) -> f64) {
    for ty in FLOATS {
        for lanes in 1..=4 {
            let columns = arguments(&[ty], scaled(3000));
            let results = Machine::Driver.map(&mapping(expression, &[ty], ty, lanes), &[ty], &columns, ty, lanes);
            for (inputs, outputs) in columns[0].chunks(lanes).zip(results.chunks(lanes)) {
                let inputs: Vec<f64> = inputs.iter().map(|&bits| ty.value(bits)).collect();
                for (lane, &bits) in outputs.iter().enumerate() {
                    // The reference rounds a double up to three times.
                    let error =
                        error_in_ulps(ty, bits, reference(&inputs, lane)) - if ty == DOUBLE { 1.5 } else { 0.0 };
                    assert!(error <= bound, "{} {expression} at {inputs:?}: lane {lane} is off by {error}", ty.name);
                }
            }
        }
    }
}

#[test]
fn lengths() {
    check("length(x)", 2.0, |lanes, _| length(lanes));
    check("distance(x, ($T#)0)", 2.0, |lanes, _| length(lanes));
}

#[test]
fn normalize() {
    check("normalize(x)", 3.5, normalized);
}

#[test]
fn products_and_common_functions_of_small_numbers_are_exact() {
    let products = ["dot(x, y)", "cross(x, y)", "mad(x, y, z)", "mix(x, y, z)", "clamp(x, fmin(y, z), fmax(y, z))"];
    for expression in products.into_iter().chain(["max(x, y) - min(y, z)", "smoothstep(($T)-4, ($T)4, x)"]) {
        for (ty, lanes) in FLOATS.into_iter().zip([4, 3, 4]) {
            let mut rng = fastrand::Rng::with_seed(3);
            let columns = [(); 3].map(|()| (0..240).map(|_| ty.nearest(rng.i8(-9..=9).into())).collect());
            let module = mapping(expression, &[ty; 3], ty, lanes);
            let [wanted, got] = [Machine::Interpreter, Machine::Driver].map(|machine| {
                let results = machine.map(&module, &[ty; 3], &columns, ty, lanes);
                results.into_iter().map(|bits| ty.value(bits)).collect::<Vec<_>>()
            });
            assert_eq!(wanted, got, "{} {expression}", ty.name);
        }
    }
}
