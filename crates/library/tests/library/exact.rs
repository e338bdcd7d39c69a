//! Where OpenCL fixes every bit, the library agrees with the interpreter's own builtins, which share no code with it.

use crate::harness::*;

const MACHINES: [Machine; 2] = [Machine::Interpreter, Machine::Driver];

/// `#` in `expression` stands for the width, and `$T` for the first type.
fn agree_at(widths: &[usize], expression: &str, types: &[Scalar], result: Scalar) {
    let columns = arguments(types, scaled(160));
    for &lanes in widths {
        let module = mapping(expression, types, result, lanes);
        let [wanted, got] = MACHINES.map(|machine| machine.map(&module, types, &columns, result, lanes));
        for (row, (&wanted, &got)) in wanted.iter().zip(&got).enumerate() {
            let inputs: Vec<_> = columns.iter().map(|column| column[row]).collect();
            let are_nans = result.value(wanted).is_nan() && result.value(got).is_nan();
            let ty = types[0].name;
            assert!(wanted == got || are_nans, "{expression} on {ty} x{lanes} {inputs:x?}: {got:x}, not {wanted:x}");
        }
    }
}

fn agree(expression: &str, types: &[Scalar], result: Scalar) {
    agree_at(&[1, 3], expression, types, result);
}

#[test]
fn integer_functions() {
    for (index, ty) in INTEGERS.into_iter().enumerate() {
        agree("abs(x)", &[ty], ty.unsigned());
        agree("abs_diff(x, y)", &[ty, ty], ty.unsigned());
        agree("bit_reverse(x)", &[ty], ty);
        for name in ["add_sat", "sub_sat", "hadd", "rhadd"] {
            agree(&format!("{name}(x, y)"), &[ty, ty], ty);
        }
        for call in ["mad_hi(x, y, z)", "mad_sat(x, y, z)", "clamp(x, min(y, z), max(y, z))", "bitselect(x, y, z)"] {
            agree(call, &[ty; 3], ty);
        }
        agree("select(x, y, z)", &[ty; 3], ty);
        let field = format!("i % {0}, i / 3 % ({0} - i % {0} + 1)", ty.bits);
        agree(&format!("bitfield_insert(x, y, {field})"), &[ty, ty], ty);
        agree(&format!("bitfield_extract_signed(x, {field})"), &[ty], INTEGERS[index & !1]);
        agree(&format!("bitfield_extract_unsigned(x, {field})"), &[ty], ty.unsigned());
        if ty.bits < 64 {
            agree("upsample(x, y)", &[ty, ty.unsigned()], INTEGERS[index + 2]);
        }
        if ty.bits == 32 {
            agree("mad24(x >> 8, y >> 8, z) ^ mul24(x >> 9, z >> 8)", &[ty; 3], ty);
        }
        if index % 2 == 0 {
            agree_at(&[1, 2, 16], "any(x) + 2 * all(x | y)", &[ty, ty], INT);
        }
    }
    for signs in ["uu_uint", "ss_int", "us_int", "su_int"] {
        agree_at(&[1], &format!("dot_4x8packed_{signs}(x, y)"), &[INT; 2], INT);
        agree_at(&[1], &format!("dot_acc_sat_4x8packed_{signs}(x, y, z)"), &[INT; 3], INT);
    }
    agree_at(&[1], "dot(as_uchar4(x), as_char4(y))", &[INT; 2], INT);
}

#[test]
fn exact_math() {
    for ty in FLOATS {
        let unary = ["round", "logb", "sign", "fabs", "rint", "floor", "sqrt", "-"].map(|name| format!("{name}(x)"));
        let with_second = ["fract(x, &second)", "modf(x, &second)", "frexp(x, &number)"];
        let seconds = ["(fract(x, &second), second)", "(modf(x, &second), second)"];
        for expression in unary.iter().map(String::as_str).chain(with_second).chain(seconds) {
            agree(expression, &[ty], ty);
        }
        for name in ["fdim", "nextafter", "fmod", "remainder", "copysign", "step"] {
            agree(&format!("{name}(x, y)"), &[ty, ty], ty);
        }
        for expression in ["x + y", "x - y", "x * y", "x / y", "x < y ? x : y", "remquo(x, y, &number)"] {
            agree(expression, &[ty, ty], ty);
        }
        // Which zero they give is open.
        agree("maxmag(x, y) + ($T)0", &[ty, ty], ty);
        agree("minmag(x, y) + ($T)0", &[ty, ty], ty);
        agree("(remquo(x, y, &number), number)", &[ty, ty], INT);
        agree("(frexp(x, &number), number)", &[ty], INT);
        agree("ilogb(x)", &[ty], INT);
        agree("ldexp(x, y)", &[ty, INT], ty);
        agree("ldexp(x, y % 2200)", &[ty, INT], ty);
        agree("fma(x, y, z)", &[ty; 3], ty);
        agree("bitselect(x, y, z)", &[ty; 3], ty);
        agree("nan(x)", &[ty.unsigned()], ty);
        for name in ["isnan", "isinf", "isfinite", "isnormal", "signbit"] {
            agree(&format!("convert_int#({name}(x))"), &[ty], INT);
        }
    }
}

#[test]
fn conversions() {
    for from in INTEGERS.into_iter().chain(FLOATS) {
        for to in INTEGERS.into_iter().chain(FLOATS) {
            let saturation = if to.digits == 0 { "_sat" } else { "" };
            let modes = if from.digits + to.digits == 0 { &[""][..] } else { &["_rte", "_rtz", "_rtp", "_rtn"] };
            for mode in modes {
                let widths = if matches!(*mode, "" | "_rtp") { &[1, 2][..] } else { &[1] };
                agree_at(widths, &format!("convert_{}#{saturation}{mode}(x)", to.name), &[from], to);
            }
        }
    }
}

#[test]
fn shuffles() {
    for ty in [INTEGERS[0], FLOAT, INTEGERS[7]] {
        let types = [ty, ty, ty.unsigned()];
        for expression in ["shuffle(x, z)", "shuffle(x.s10, z)", "shuffle2(x, y, z)", "shuffle2(x.s01, y.s11, z)"] {
            agree_at(&[2, 16], expression, &types, ty);
        }
        let mask = format!("({}4)(7, 9, 2, 4)", ty.unsigned().name);
        agree_at(&[4], &format!("shuffle(x, {mask})"), &types, ty);
        agree_at(&[4], &format!("shuffle2(x, y, {mask})"), &types, ty);
    }
}

/// Runs a kernel of two groups of four on 512 bytes of input and as many of output.
fn agree_on_memory(params: &str, statements: &str) {
    let module = compile(&format!("kernel void test({params}) {{ size_t i = get_global_id(0); {statements}; }}"));
    let mut rng = fastrand::Rng::with_seed(2);
    // No exponent is all ones, since the bits of a NaN are open.
    let buffers: Vec<Vec<u8>> = (0..2).map(|_| (0..512).map(|_| rng.u8(..) & 0xfb).collect()).collect();
    let [wanted, got] = MACHINES.map(|machine| machine.run(&module, 8, Some(4), buffers.clone()));
    assert_eq!(wanted, got, "{statements}");
}

#[test]
fn halves_in_memory() {
    for (n, a) in [("", ""), ("2", "a"), ("3", ""), ("3", "a"), ("8", "")] {
        let load = format!("((global float{n} *)out)[i] = vload{a}_half{n}(i, in)");
        agree_on_memory("global float *out, global half *in", &load);
        for (real, mode) in [("float", ""), ("float", "_rtp"), ("double", "_rtz"), ("double", "_rte")] {
            let store = format!("vstore{a}_half{n}{mode}(convert_{real}{n}(in[i]) / 77777, i, out)");
            agree_on_memory(&format!("global half *out, global int{n} *in"), &store);
        }
    }
}

#[test]
fn asynchronous_copies() {
    for ty in ["uchar", "short2", "int4"] {
        for (function, stride) in [("async_work_group_copy", ""), ("async_work_group_strided_copy", "3,")] {
            let statements = format!(
                "local {ty} tile[5];
                event_t event = {function}(tile, in + get_group_id(0), 5, {stride} 0);
                wait_group_events(1, &event);
                tile[get_local_id(0)] ^= ({ty})1;
                barrier(CLK_LOCAL_MEM_FENCE);
                event = {function}(out + 16 * get_group_id(0), tile, 5, {stride} 0);
                wait_group_events(1, &event)"
            );
            agree_on_memory(&format!("global {ty} *out, global {ty} *in"), &statements);
        }
    }
}
