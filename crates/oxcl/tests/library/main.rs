//! The public API, used as another crate would.

mod limits;

use std::{path::Path, thread};

use oxcl::{Compiler, ParameterKind as Kind, Severity};

#[test]
fn threads_with_small_stacks_share_a_compiler() {
    let compiler = Compiler::default();
    let source = format!("kernel void k(global int *out) {{ *out = {}1{}; }}", "(".repeat(5000), ")".repeat(5000));
    let compile = || compiler.compile("k.cl", &source).output().unwrap().to_vec();
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(64 << 10).spawn_scoped(scope, compile).unwrap();
        for thread in (0..4).map(spawn).collect::<Vec<_>>() {
            assert_eq!(thread.join().unwrap(), compile());
        }
    });
}

#[test]
fn kernels_have_their_signatures() {
    let source = "
        typedef struct { char tag; global int *next; } Node;
        kernel void declared(void);
        void helper(void) {}
        kernel __attribute__((reqd_work_group_size(8, 4, 1)))
        void all(const Node node, float3 v, const global Node *restrict g, constant int *c, local int *l,
                 write_only image2d_t i, sampler_t s, pipe int p, queue_t) {}";
    let compilation = Compiler::new(["-cl-std=CL2.0", "--target=spirv32"]).unwrap().compile("k.cl", source);
    let [kernel] = compilation.kernels() else { panic!("{compilation}") };
    assert_eq!((&*kernel.name, kernel.required_work_group_size), ("all", Some([8, 4, 1])));
    let parameters: Vec<_> = kernel.parameters.iter().map(|it| (&*it.name, &*it.type_name, it.kind)).collect();
    let wanted = [
        ("node", "Node", Kind::Value { size: 8 }),
        ("v", "float3", Kind::Value { size: 16 }),
        ("g", "const global Node *", Kind::Global),
        ("c", "constant int *", Kind::Constant),
        ("l", "local int *", Kind::Local),
        ("i", "write_only image2d_t", Kind::Image),
        ("s", "sampler_t", Kind::Sampler),
        ("p", "read_only pipe int", Kind::Pipe),
        ("", "queue_t", Kind::Queue),
    ];
    assert_eq!(parameters, wanted);
}

#[test]
fn files_in_memory_are_searched_like_any_other() {
    let mut compiler = Compiler::new(["-E", "-P", "-I", "virtual/include"]).unwrap();
    compiler.add_file("virtual/include/a.h", "#pragma once\n#include \"../b.h\"").add_file("virtual/b.h", "b");
    let compilation = compiler.compile("virtual/k.cl", "#include <a.h>\n#include \"include/a.h\"");
    assert_eq!(compilation.output(), Some(&b"b\n"[..]), "{compilation}");
    assert_eq!(compilation.dependencies()[0], Path::new("virtual/include/a.h"));
}

#[test]
fn a_warning_fails_nothing_until_it_is_raised() {
    let source = "kernel void k(int unused) {}";
    let compilation = Compiler::new(["-Wextra"]).unwrap().compile("k.cl", source);
    let [warning] = compilation.diagnostics() else { panic!("{compilation}") };
    assert_eq!((warning.severity(), warning.warning_name()), (Severity::Warning, Some("unused-parameter")));
    assert!(compilation.succeeded() && compilation.output().is_some());

    let compilation = Compiler::new(["-Wextra", "-Werror"]).unwrap().compile("k.cl", source);
    assert!(!compilation.succeeded() && compilation.output().is_none() && compilation.kernels().is_empty());
}

#[test]
fn wrong_flags_are_refused() {
    for (flag, reason) in [("-cl-sdt=CL2.0", "did you mean"), ("k.cl", "not a flag"), ("-MD", "the executable")] {
        assert!(Compiler::new([flag]).unwrap_err().message().contains(reason), "{flag}");
    }
}
