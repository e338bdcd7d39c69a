//! Completion and signature help, in code that is being typed.

use serde_json::json;

use crate::{Editor, strings};

const HEAD: &str = "#define TILE 16
#define TWICE(x) (2 * (x))
typedef struct { float4 position; union { int id; uint key; }; } Body;
float scale(float value, int by);
void other(void) { int elsewhere; }
kernel void k(global Body *bodies, float3 v) {
    int total = 0;
    { int ended; }
";

/// `line` follows `HEAD`, and nothing closes it.
fn offers(line: &str) -> Vec<String> {
    let mut editor = Editor::with_text(&(HEAD.to_owned() + &line.replace('|', "")));
    strings(&editor.ask("completion", "k.cl", &format!("ended; }}\n{line}"))["items"], "label")
}

#[track_caller]
fn assert_offers(found: &[String], present: &[&str], absent: &[&str]) {
    present.iter().for_each(|name| assert!(found.iter().any(|it| it == name), "{name} is missing"));
    absent.iter().for_each(|name| assert!(found.iter().all(|it| it != name), "{name} is offered"));
}

#[test]
fn names_in_sight_come_innermost_first() {
    let all = offers("for (int i = 0; i < |");
    assert_eq!(all[..4], ["i", "total", "v", "bodies"]);
    assert_offers(
        &all,
        &["scale", "Body", "TILE", "sizeof", "float4", "M_PI", "get_global_id"],
        &["ended", "elsewhere"],
    );
    assert_offers(&offers("total = t|; int too_late;"), &["total", "TILE", "tan"], &["too_late", "scale"]);
    assert_offers(&offers("total = TWICE(to|"), &["total"], &[]);
    assert_offers(&offers("total = ) + to|"), &["total"], &[]);
}

#[test]
fn nothing_is_offered_in_comments_strings_and_numbers() {
    for line in ["// to|", "printf(\"to|\");", "total = 1.|", "total = 0x|", "total.|"] {
        assert_eq!(offers(line), [""; 0], "{line}");
    }
    let mut editor = Editor::with_text("int f(int a) { return a >");
    let answer = editor.ask_with("completion", "k.cl", ">|", json!({ "context": { "triggerCharacter": ">" } }));
    assert!(answer.unwrap().is_null());
}

#[test]
fn members_and_swizzles_follow_the_type() {
    assert_eq!(offers("bodies[total].|"), ["position", "id", "key"]);
    assert_eq!(offers("total = TWICE(bodies->p|);"), ["position"]);
    assert_eq!(offers("Body b = { .k| = 1 };"), ["key"]);
    assert_offers(&offers("v.|"), &["x", "z", "xy", "xyz", "s2", "lo", "odd"], &["w", "s3", "r"]);
    assert_offers(&offers("bodies->position.zy|"), &["zy", "zyx", "zyw"], &[]);
}

#[test]
fn builtins_are_those_of_the_version_and_extensions() {
    let mut editor = Editor::with_files(&[
        ("old/compile_flags.txt", "-cl-std=CL1.2\n-cl-ext=-cl_khr_fp64"),
        ("new/compile_flags.txt", "-cl-std=CL3.0"),
    ]);
    let mut offers = |name| {
        editor.open(name, "#pragma OPENCL EXTENSION \nvoid f(void) { c");
        let extensions = strings(&editor.ask("completion", name, "EXTENSION |")["items"], "label");
        [strings(&editor.ask("completion", name, "{ c|")["items"], "label"), extensions].concat()
    };
    let newer = ["ctz", "convert_double2", "commit_read_pipe", "cl_khr_fp64"];
    assert_offers(&offers("old/k.cl"), &["clz", "convert_float2", "cl_khr_fp16"], &newer);
    assert_offers(&offers("new/k.cl"), &newer, &[]);
}

#[test]
fn signature_help_shows_the_innermost_open_call() {
    let active = |line: &str| {
        let mut editor = Editor::with_text(&(HEAD.to_owned() + line));
        let help = editor.ask("signatureHelp", "k.cl", &format!("ended; }}\n{line}|"));
        let signature = &help["signatures"][help["activeSignature"].as_u64()? as usize];
        let ends = &signature["parameters"][help["activeParameter"].as_u64()? as usize]["label"];
        let (label, [start, end]) =
            (signature["label"].as_str()?, [0, 1].map(|at| ends[at].as_u64().unwrap() as usize));
        Some(format!("{}[{}]{}", &label[..start], &label[start..end], &label[end..]))
    };
    assert_eq!(active("scale(").unwrap(), "float scale([float value], int by)");
    assert_eq!(active("scale(dot(v, (float3)(1, 2, 3)) /* , */, (1 + ").unwrap(), "float scale(float value, [int by])");
    assert_eq!(active("scale(mad(1, 2, ").unwrap(), "gentype mad(gentype a, gentype b, [gentype c])");
    assert_eq!(active("printf(\"%d, %d\", 1, ").unwrap(), "int printf(constant const char *restrict format, [...])");
    assert_eq!(active("total = TWICE(").unwrap(), "TWICE([x])");
    assert_eq!(active("scale(1, 2); if ("), None);
}
