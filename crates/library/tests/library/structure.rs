//! What the expansion leaves, and what it refuses.

use oxcl_ir::{Effect, Intrinsic, Module, Op, Type};

use crate::harness::*;

fn live_ops(module: &Module) -> Vec<(Op, Type)> {
    let mut ops = Vec::new();
    for body in module.functions.iter().flat_map(|function| &function.body) {
        for &inst in body.reverse_postorder().iter().flat_map(|&block| &body.blocks[block].insts) {
            let mut first = None;
            body.for_each_operand(inst, |value| _ = first.get_or_insert(value));
            let ty = first.map_or(Type::VOID, |value| body.type_of(&module.constants, value));
            ops.push((body.insts[inst].op, module.types.scalar(ty)));
        }
    }
    ops
}

#[test]
fn only_primitives_are_left() {
    let expression =
        "pow(sin(x), tgamma(y)) + mix(x, y, z) * smoothstep(x, y, z) / normalize(cross(x, y)) - distance(x, z)
        + convert_$T#_rtn(convert_long#_sat_rte(mad(degrees(x), radians(y), dot(x, z))))";
    for ty in FLOATS {
        for (op, scalar) in live_ops(&expanded(&mapping(expression, &[ty; 3], ty, 3))) {
            match op {
                Op::Intrinsic { op: Intrinsic::GlobalId, .. } => {}
                Op::Intrinsic { op, .. } => {
                    assert!(op.effect() == Effect::Pure && oxcl_library::is_primitive(op, scalar))
                }
                Op::Convert { saturate, rounding, .. } => assert!(!saturate && rounding.is_none()),
                Op::Unary { .. } | Op::Binary { .. } | Op::MulAdd { .. } | Op::Compare { .. } => {
                    assert_ne!(scalar, Type::F16)
                }
                _ => {}
            }
        }
    }
}

#[test]
fn mipmaps_are_refused() {
    let mut module = compile(
        "kernel void k(image2d_t image, sampler_t s, global float4 *out) { *out = read_imagef(image, s, (float2)0, 1.0f); }",
    );
    let refusal = oxcl_library::expand(&mut module).unwrap_err();
    assert_eq!(refusal.to_string(), "the CPU device lacks mipmapped and multisampled images");
}

#[test]
fn common_functions_have_no_branches() {
    let unary =
        "exp exp2 exp10 expm1 log log2 log10 log1p sinh cosh tanh asinh acosh atanh asin acos atan cbrt erf erfc
        sinpi cospi tanpi round sign logb";
    let binary = "powr hypot atan2 fdim maxmag nextafter step";
    let calls = unary.split_whitespace().map(|name| format!("{name}(x)"));
    let calls = calls.chain(binary.split_whitespace().map(|name| format!("{name}(x, y)")));
    let others = ["ldexp(x, ilogb(y))", "rootn(x, 3)", "pown(x, 3)", "fract(x, &second)", "frexp(x, &number)"];
    for call in calls.chain(others.map(String::from)) {
        for ty in [FLOAT, DOUBLE] {
            for function in &expanded(&mapping(&call, &[ty; 2], ty, 4)).functions {
                assert_eq!(function.body.as_ref().unwrap().reverse_postorder().len(), 1, "{call}: {}", function.name);
            }
        }
    }
}

#[test]
fn types_that_only_spirv_can_spell_are_refused() {
    for instruction in [
        "%r: f32 = intrinsic ldexp(f32 1.0, i64 1)",
        "%r: f32 = intrinsic frexp(f32 1.0, *global i8 zero)",
        "%r: f32 = intrinsic length(<8 x f32> zero)",
        "%r: i32 = intrinsic vload_half(i64 0, *global f16 zero)",
        "%r: <2 x f32> = intrinsic shuffle(<3 x f32> zero, <2 x i32> zero)",
        "%r: <2 x f32> = intrinsic read_image_f(image2d(read_only) undef, <2 x i32> zero)",
    ] {
        let mut module = oxcl_ir::parse(&format!("kernel @k() {{ e: {instruction} return }}")).unwrap();
        let refusal = oxcl_library::expand(&mut module).unwrap_err().to_string();
        assert!(refusal.ends_with("for these types"), "{refusal}");
    }
}
