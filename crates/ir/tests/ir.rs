//! What file tests cannot say well: many small broken modules, random graphs, and very large functions.

use std::fmt::Write;

use oxcl_ir::{
    Argument, Block, Body, Cfg, Dominators, FuncId, Interpreter, Loops, Module, NdRange, Terminator, Value, opt,
    optimize, parse, print, verify,
};

fn load(text: &str) -> Module {
    let module = parse(text).unwrap();
    verify(&module).unwrap();
    module
}

fn run(module: &Module, input: i32) -> Argument {
    let mut arguments = [Argument::Buffer(input.to_le_bytes().into())];
    Interpreter::new(module).unwrap().launch("k", &NdRange::new(&[1], &[1]), &mut arguments).unwrap();
    arguments[0].clone()
}

/// The kernel comes first.
fn specialize(module: &mut Module) -> Body {
    let body = opt::specialize(module, FuncId::new(0), opt::Level::Full);
    module.functions[FuncId::new(0)].body = Some(body.clone());
    body
}

#[test]
fn each_broken_rule_is_named() {
    let bodies = [
        ("e: jump e", "nothing jumps to the entry"),
        ("e: %a: i32 = add(%b, %x) %b: i32 = add(%x, %x) return", "dominate"),
        ("e: branch %c, l, r l: %a: i32 = neg(%x) jump r r: %b: i32 = neg(%a) return", "dominate"),
        ("e: branch %c, l, r l: jump r r: %a: i32 = phi(e: %x) return", "one entry for each"),
        ("e: branch %c, l, r l: jump r r: %a: i32 = phi(e: %x, e: %x) return", "one entry for each"),
        ("e: jump r r: %a: i32 = neg(%x) %b: i32 = phi(e: %x) return", "phis come first"),
        ("e: %a: i32 = add(%x, i64 1) return", "type of the result"),
        ("e: %a: i32 = fadd(%x, %x) return", "does not suit"),
        ("e: %a: i64 = bitcast(%x) return", "does not suit"),
        ("e: %a: *local i32 = space_cast(%p) return", "does not suit"),
        ("e: %a: bool = u_to_u(%x) return", "does not suit"),
        ("e: store(%p, f32 1.0) return", "type pointed to"),
        ("e: %a: i32 = extract(<2 x i32> zero) 2 return", "no such member"),
        ("e: %a: i32 = intrinsic s_max(%x) return", "number of operands"),
        ("e: %a: i32 = intrinsic sin(%x) return", "other types"),
        ("e: call @f(%x) return", "parameters' types"),
        ("slot %s: bool e: return", "cannot hold a bool"),
        ("e: branch %x, r, r r: return", "tests a bool"),
        ("e: switch %x, r [1: r, 1: r] r: return", "distinct"),
        ("e: return %x", "what the function declares"),
    ];
    let in_function = |(body, rule)| (format!("function @f(%x: i32, %c: bool, %p: *global i32) {{ {body} }}"), rule);
    let modules = [
        ("function @f()", "only an import lacks a body"),
        ("function @f() imported function @f#1() imported", "a name of its own"),
        ("variable @v: i32 in local = 1", "no initialiser"),
        ("variable @v: [2 x i32] in global = [1]", "shape of its type"),
        ("kernel @k() -> i32 imported", "no result"),
    ];
    for (text, rule) in bodies.map(in_function).into_iter().chain(modules.map(|(text, rule)| (text.to_owned(), rule))) {
        let error = verify(&parse(&text).unwrap()).expect_err(&text);
        assert!(error.rule.contains(rule), "{text}: {error}");
    }
}

#[test]
fn parse_errors_name_their_line() {
    let cases = [
        ("function @f() {\ne: jump nowhere }", "line 2: nowhere is not defined"),
        ("function @f(%x: i32) {\ne: %x: i32 = neg(%x) return }", "line 2: %x is defined twice"),
        ("function @f() {\ne:\nfrobnicate() return }", "line 3: there is no instruction 'frobnicate' with 0 operands"),
        ("struct $s {$s}", "line 1: struct 's' is not defined yet"),
        ("variable @v: i33", "line 1: expected a type, found i33"),
    ];
    for (text, message) in cases {
        assert_eq!(parse(text).err().unwrap().to_string(), message);
    }
}

#[test]
fn damaged_text_never_panics() {
    let words: Vec<_> = include_str!("../../../tests/ir/text.oxir").split_inclusive([' ', '\n', '(', ',']).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut valid = 0;
    for _ in 0..3000 {
        let mut damaged = words.clone();
        damaged[random.usize(..words.len())] = words[random.usize(..words.len())];
        if let Ok(mut module) = parse(&damaged.concat())
            && verify(&module).is_ok()
        {
            optimize(&mut module);
            load(&print(&module));
            valid += 1;
        }
    }
    assert!((1..3000).contains(&valid));
}

#[test]
fn dominators_match_their_definition() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..1000 {
        let (mut body, count) = (Body::new(vec![]), random.usize(2..20));
        (1..count).for_each(|_| _ = body.add_block());
        for block in &mut body.blocks {
            let [if_true, if_false] = [(); 2].map(|()| Block::new(random.usize(1..count)));
            block.terminator = Terminator::Branch { cond: Value::param(0), if_true, if_false };
        }
        let cfg = Cfg::new(&body);
        let dominators = Dominators::new(&body, &cfg);
        for &by in cfg.order() {
            let mut cut = body.clone();
            cut.blocks[by].terminator = Terminator::Unreachable;
            let without = Cfg::new(&cut);
            for &to in cfg.order() {
                assert_eq!(dominators.dominates(by, to), by == to || !without.is_reachable(to));
            }
        }
    }
}

/// Blocks that update four variables and jump anywhere, under conditions that are often constant.
#[test]
fn optimizing_random_graphs_keeps_their_results() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..1500 {
        let count = random.usize(1..14);
        let mut text =
            "kernel @k(%io: *global i32) { slot %v0: i32 slot %v1: i32 slot %v2: i32 slot %v3: i32 slot %fuel: i32
            e: %in: i32 = load(%io) store(%v0, %in) store(%v1, i32 1) store(%v2, i32 2) store(%v3, i32 0)
            store(%fuel, i32 30) jump b0\n"
                .to_owned();
        for block in 0..count {
            let ([x, y, z], op) =
                ([(); 3].map(|()| random.usize(..4)), random.choice(["add", "xor", "mul", "and"]).unwrap());
            let [yes, no] = [(); 2].map(|()| match random.usize(..4) {
                0 => format!("again{}", random.usize(..count)),
                _ => format!("b{}", random.usize(block + 1..=count)),
            });
            let work = format!(
                "%x{block}: i32 = load(%v{x}) %y{block}: i32 = load(%v{y}) %z{block}: i32 = {op}(%x{block}, %y{block})
                store(%v{z}, %z{block}) %c{block}: bool = ult(%x{block}, %y{block}) branch %c{block}"
            );
            let start = random.choice([&work, &work, &work, "branch bool true"]).unwrap();
            writeln!(
                text,
                "b{block}: {start}, {yes}, {no}
                again{block}: %f{block}: i32 = load(%fuel) %g{block}: i32 = sub(%f{block}, i32 1) store(%fuel, %g{block})
                switch %g{block}, b{block} [0: b{count}]"
            )
            .unwrap();
        }
        let [x, y] = [(); 2].map(|()| random.usize(..4));
        writeln!(
            text,
            "b{count}: %a: i32 = load(%v{x}) %b: i32 = load(%v{y}) %r: i32 = add(%a, %b) store(%io, %r) return }}"
        )
        .unwrap();

        let mut module = load(&text);
        let before = [0, 1, 77].map(|input| run(&module, input));
        optimize(&mut module);
        assert_eq!([0, 1, 77].map(|input| run(&module, input)), before, "{text}");
        assert!(!print(&module).contains("slot"), "{text}");

        let body = specialize(&mut module);
        let cfg = Cfg::new(&body);
        assert!(Loops::new(&body, &cfg, &Dominators::new(&body, &cfg)).is_reducible(), "{text}");
        assert_eq!([0, 1, 77].map(|input| run(&module, input)), before, "{text}");
    }
}

/// Each test of the ladder leaves for its own rung, which is the worst case for dominance frontiers.
#[test]
fn huge_graphs_need_neither_deep_stacks_nor_quadratic_room() {
    const RUNGS: usize = 20_000;
    for (exit, promoted) in [((|_| RUNGS) as fn(usize) -> usize, true), (|rung| rung, false)] {
        let mut text = "kernel @k(%io: *global i32) { slot %x: i32 e: %in: i32 = load(%io) jump t0\n".to_owned();
        for rung in 0..RUNGS {
            let (next, exit) = (rung + 1, exit(rung));
            writeln!(
                text,
                "t{rung}: store(%x, i32 {rung}) %c{rung}: bool = eq(%in, i32 {rung}) branch %c{rung}, r{exit}, t{next}"
            )
            .unwrap();
            writeln!(text, "r{rung}: store(%io, i32 0) jump r{next}").unwrap();
        }
        writeln!(text, "t{RUNGS}: unreachable r{RUNGS}: %r: i32 = load(%x) store(%io, %r) return }}").unwrap();
        let mut module = load(&text);
        optimize(&mut module);
        assert_eq!(run(&module, 12_345), Argument::Buffer(12_345_i32.to_le_bytes().into()));
        assert_eq!(!print(&module).contains("slot"), promoted);
    }
}

#[test]
fn inlining_takes_long_chains_and_leaves_calls_that_double() {
    for (levels, calls, result, calls_remain) in [(20_000, 1, 20_001, false), (60, 2, 0, true)] {
        let mut text =
            "kernel @k(%io: *global i32) { e: %x: i32 = load(%io) %y: i32 = call @f0(%x) store(%io, %y) return }"
                .to_owned();
        for level in 0..levels {
            let call = |nth| format!("%x{}: i32 = call @f{}(%x{nth}) ", nth + 1, level + 1);
            let calls_made: String = (0..calls).map(call).collect();
            let result = format!("%y: i32 = add(%x{calls}, i32 1) return %y");
            writeln!(text, "function @f{level}(%x0: i32) -> i32 {{ e: {calls_made} {result} }}").unwrap();
        }
        writeln!(text, "function @f{levels}(%x: i32) -> i32 {{ e: return %x }}").unwrap();
        let mut module = load(&text);
        let body = specialize(&mut module);
        assert_eq!(body.insts.iter().any(|inst| matches!(inst.op, oxcl_ir::Op::Call { .. })), calls_remain);
        assert!(module.functions.iter().flat_map(|it| &it.body).map(|it| it.insts.len()).sum::<usize>() < 1_000_000);
        if !calls_remain {
            assert_eq!(run(&module, 1), Argument::Buffer(i32::to_le_bytes(result).into()));
        }
    }
}
