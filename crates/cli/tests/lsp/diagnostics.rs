//! Diagnostics, their fixes, the flags behind them, and inactive text.

use serde_json::json;

use crate::{Editor, strings};

const NONE: [&str; 0] = [];

#[test]
fn diagnostics_follow_edits_in_text_of_any_script() {
    let text = "\u{feff}/* é😀 */ kernel void k(global int *out) { *out = größe; }\r\n// 終わり";
    for capabilities in [json!({}), json!({ "general": { "positionEncodings": ["utf-16", "utf-8"] } })] {
        let mut editor = Editor::start(&[], capabilities);
        editor.open("k.cl", text);
        assert_eq!(editor.diagnostics("k.cl"), ["größe: use of undeclared identifier 'größe'"]);
        editor.replace("k.cl", "größe", "1");
        assert_eq!(editor.diagnostics("k.cl"), NONE);
    }
}

#[test]
fn each_fix_is_an_action_that_mends_the_file() {
    let mut editor = Editor::with_text(
        "kernel void k(global int *out, int n) {
            size_t id = get_globl_id(0);
            out[id] = min(n + 1, id);
            out[0] = n
        }",
    );
    for (place, title) in [
        ("get_|globl", "Change 'get_globl_id' to 'get_global_id'"),
        ("|min", "the builtin is 'gentype min(gentype, gentype)': cast argument 1 with (size_t)"),
        ("out[0] = n|", "Insert ';'"),
    ] {
        let actions = editor.ask("codeAction", "k.cl", place);
        assert_eq!(strings(&actions, "title"), [title]);
        editor.apply(&actions[0]["edit"]);
    }
    assert!(editor.text("k.cl").contains("min((size_t)(n + 1), id)"));
    assert_eq!(editor.diagnostics("k.cl"), NONE);
}

#[test]
fn an_unsaved_header_counts_and_is_seen_through_its_includer() {
    let mut editor = Editor::with_files(&[("twice.h", "real twice(real x) { return 2 * x; }")]);
    editor.open("k.cl", "typedef float real;\n#include \"twice.h\"\nkernel void k(global real *p) { *p = twice(1); }");
    editor.open("twice.h", &editor.text("twice.h"));
    assert_eq!([editor.diagnostics("k.cl"), editor.diagnostics("twice.h")], [NONE, NONE]);

    editor.replace("twice.h", "* x", "* oops");
    assert_eq!(editor.diagnostics("twice.h"), ["oops: use of undeclared identifier 'oops'"]);
    assert_eq!(editor.diagnostics("k.cl"), ["\"twice.h\": in twice.h:1: use of undeclared identifier 'oops'"]);

    editor.replace("twice.h", "oops", "x");
    editor.replace("twice.h", "twice", "doubled");
    assert!(editor.ask("hover", "twice.h", "re|al").to_string().contains("typedef float real"));
    editor.replace("k.cl", "(1)", "(2)");
    assert!(editor.diagnostics("k.cl")[0].starts_with("twice: call to undeclared function"));
}

#[test]
fn a_full_check_follows_the_draft_that_skips_the_bodies_in_large_headers() {
    let filler =
        (0..1000).map(|it| format!("int f{it}(int x) {{\n#if A\n    }}\n#endif\n    return x; /* }} */\n}}\n"));
    let tail = "static int hook(void);\nint use(void) {\n#define INNER \\\n  2\n    return hook();\n}\n";
    let header = filler.collect::<String>() + tail;
    let mut editor = Editor::with_files(&[("large.h", &header), ("compile_flags.txt", "-Wall")]);
    editor.open("k.cl", "#include \"large.h\"\nint g(void) { return f999(INNER); }\n");
    assert!(editor.diagnostics("k.cl").is_empty());

    // Only the header's body uses `hook`, so a draft takes it for unused. There is none until the typing has paused.
    let is_draft = |editor: &mut Editor| {
        editor.replace("k.cl", "int g", "static int hook(void) { return 1; } int g");
        let found = editor.diagnostics("k.cl");
        assert!(found.iter().all(|message| message.starts_with("hook")), "{found:?}");
        if found.is_empty() {
            editor.replace("k.cl", "static int hook(void) { return 1; } ", "");
            std::thread::sleep(std::time::Duration::from_millis(500));
        }
        !found.is_empty()
    };
    assert!((0..100).any(|_| is_draft(&mut editor)));
    editor.forget_notifications();
    assert_eq!(editor.diagnostics("k.cl"), NONE);
    let location = editor.ask("definition", "k.cl", "f9|99");
    assert_eq!(editor.show(&location), "large.h:5995 f999");
}

#[test]
fn a_missing_header_costs_only_its_own_names() {
    let mut editor = Editor::with_text("#include \"later.h\"\nkernel void k(global int *out) { *out = ANSWER; }");
    assert!(matches!(&editor.diagnostics("k.cl")[..], [only] if only.contains("file not found")));
    assert!(editor.ask("hover", "k.cl", "*o|ut =").to_string().contains("global int *out"));
    editor.open("later.h", "#define ANSWER 42");
    assert_eq!(editor.diagnostics("k.cl"), NONE);
}

#[test]
fn flags_come_from_the_nearest_database_or_flag_file() {
    let text = "#include <size.h>\nconstant int n = SIZE * SCALE;\nkernel void k(global int *p) { *p = ctz(n); }";
    let mut editor = Editor::with_files(&[
        ("include/size.h", "#define SIZE 4"),
        ("flat/compile_flags.txt", "\u{feff}-cl-std=CL2.0\r\n-I../include\r\n-fno-such-flag\r\n-D\r\nSCALE=1\r\n"),
        ("broken/compile_commands.json", "[{"),
    ]);
    let commands = json!([
        { "directory": editor.path("build"), "file": "../src/host.c", "command": "cc -c ../src/host.c" },
        { "directory": editor.path("build"), "file": "../src/a.cl",
          "command": "clang -cl-std=CL3.0 -I ../include '-DSCALE=(1 + 1)' -c ../src/a.cl -o a.o" },
        { "directory": editor.path(""), "file": "old/b.cl", "arguments": ["oxcl", "-Iinclude", "-DSCALE=2", "old/b.cl"] },
    ]);
    editor.save("build/compile_commands.json", commands.to_string().as_bytes());
    for (name, expected) in [
        ("src/a.cl", None),
        ("src/unlisted.cl", None),
        ("old/b.cl", Some("'ctz' needs OpenCL C 2.0")),
        ("flat/c.cl", Some("a flag is ignored: unknown argument '-fno-such-flag'")),
        ("broken/d.cl", Some("cannot read")),
    ] {
        editor.save(name, b"");
        editor.open(name, text);
        let found = editor.diagnostics(name);
        assert!(found.len() == expected.iter().len() && found.concat().contains(expected.unwrap_or("")), "{found:?}");
    }
}

#[test]
fn inactive_lines_are_dimmed_in_the_way_that_the_editor_knows() {
    let text =
        "#if 0\nint a;\n\n  int é;\n#else\nconstant int b = 1;\n#endif\n#ifdef NO\n#endif\n#ifdef NO\nint c;\n#endif";
    let lines = ["int a;\n\n  int é;", "int c;"];

    let mut editor =
        Editor::start(&[], json!({ "textDocument": { "inactiveRegionsCapabilities": { "inactiveRegions": true } } }));
    editor.open("k.cl", text);
    let regions = editor.notification("inactiveRegions", "k.cl")["regions"].take();
    assert_eq!(regions.as_array().unwrap().iter().map(|it| editor.covered("k.cl", it)).collect::<Vec<_>>(), lines);
    assert_eq!(
        editor.ask("semanticTokens/full", "k.cl", "|#")["data"],
        json!([1, 0, 6, 0, 0, 2, 0, 8, 0, 0, 7, 0, 6, 0, 0])
    );

    let mut editor =
        Editor::start(&[], json!({ "textDocument": { "publishDiagnostics": { "tagSupport": { "valueSet": [1] } } } }));
    editor.open("k.cl", text);
    assert_eq!(editor.diagnostics("k.cl"), lines.map(|text| format!("{text}: inactive code")));
}
