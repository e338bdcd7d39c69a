//! Sources just within docs/limits.md go through every stage, and those past it are refused.

use oxcl::Compiler;

#[track_caller]
fn check(within: usize, past: usize, refusal: &str, write: impl Fn(usize) -> String) {
    let compiler = Compiler::new(["-w"]).unwrap();
    let accepted = compiler.compile("k.cl", write(within));
    assert!(accepted.output().is_some(), "{:?}", accepted.diagnostics().first().map(|it| it.message()));
    let refused = compiler.compile("k.cl", write(past));
    let message = refused.diagnostics().first().map_or("accepted", |it| it.message());
    assert!(message.contains(refusal), "{message}");
}

fn kernel(body: String) -> String {
    format!("kernel void k(global int *out) {{ int a = *out; {body} *out = a; }}")
}

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), middle, &close.repeat(depth)].concat()
}

#[test]
fn nesting() {
    let refusal = "nested more than 16384 deep";
    check(16_000, 17_000, refusal, |n| kernel(format!("a = {};", nest("(a + ", "1", ")", n))));
    check(16_000, 17_000, refusal, |n| kernel(format!("a = {};", nest("- ", "a", "", n))));
    check(16_000, 17_000, refusal, |n| kernel(format!("a = {};", nest("out[", "a", "]", n))));
    check(16_000, 17_000, refusal, |n| kernel(format!("a = {};", nest("a ? 1 : ", "2", "", n))));
    check(16_000, 17_000, refusal, |n| kernel(nest("{", "a++;", "}", n)));
    check(16_000, 17_000, refusal, |n| kernel(nest("if (out[1]) a++; else ", ";", "", n)));
    check(5_000, 6_000, refusal, |n| kernel(nest("while (a--) {", "", "}", n)));
}

#[test]
fn operators() {
    for operator in [" + a", " && a", ", a"] {
        check(99_000, 101_000, "more than 100000 operators", |n| kernel(format!("a = a{};", operator.repeat(n))));
    }
}

#[test]
fn types() {
    let refusal = "nested more than 1024 deep";
    check(1000, 1100, refusal, |n| kernel(format!("int {}p = 0; a += !p;", "*".repeat(n))));
    check(1000, 1100, refusal, |n| kernel(format!("int b{0} = {{a}}; a += b{1};", "[1]".repeat(n), "[a]".repeat(n))));
    check(1000, 1100, refusal, |n| kernel(nest("struct { ", "int x;", " } s;", n)));
}

#[test]
fn macros() {
    check(1000, 1100, "nest more than 1,024", |n| format!("#define F(x) x\n{}", kernel(nest("F(", "a++;", ")", n))));
    check(1000, 1100, "nests more than 1,024", |n| format!("#if {}\n#endif", nest("(", "1", ")", n)));
    let doubling = |n| {
        let steps: String = (0..n).map(|step| format!("#define M{} M{step} M{step}\n", step + 1)).collect();
        format!("#define M0\n{steps}M{n}")
    };
    check(16, 60, "expands to more than 8,388,608 tokens", doubling);
}
