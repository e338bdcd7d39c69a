//! Hover, definitions, references, renaming and the outline.

use serde_json::{Value, json};

use crate::Editor;

const HEADER: &str = "#pragma once
#define SQUARE(x) ((x) * (x))
#define MASS(body) (body).mass
enum Phase { solid, liquid = -3 };
/// One particle.
typedef struct {
    char tag;
    float mass;
    float3 speed;
} Body;
float energy(Body body);
";

const MAIN: &str = "#include \"body.h\"
/* Half of m v². */
kernel void step(global const Body *bodies, global float *out) {
    local float tile[8];
    Body body = { .mass = bodies->mass };
    float mass = MASS(body);
    if (mass < liquid) goto done;
    *out = energy(body) + SQUARE(mass) + fmax(body.speed.xy, 0.0f).x + M_PI_F;
    for (int mass = 0; mass < 2; mass++) tile[mass] = work_group_reduce_add(1);
done:;
}
";

const OTHER: &str = "#include \"body.h\"
float energy(Body b) { return b.mass * SQUARE(length(b.speed)); }
";

fn project() -> Editor {
    let unrelated = "constant float mass = 1;";
    let mut editor = Editor::with_files(&[
        ("compile_flags.txt", "-cl-std=CL3.0"),
        ("body.h", HEADER),
        ("energy.cl", OTHER),
        ("unrelated.cl", unrelated),
    ]);
    editor.open("k.cl", MAIN);
    editor
}

#[test]
fn hover_tells_types_spaces_layouts_and_conditions() {
    let mut editor = project();
    for (place, pieces) in [
        ("|bodies->", &["const global Body *bodies", "Parameter in private memory: 8 bytes", "points to global"][..]),
        ("tile|[mass]", &["local float tile[8]", "Variable in local memory: 32 bytes, aligned to 4"]),
        (
            "Bo|dy body",
            &["32 bytes, aligned to 16", "| 1 | 3 | padding |", "| 16 | 16 | `float3 speed` |", "One particle."],
        ),
        ("bodies->ma|ss", &["float mass", "at offset 4"]),
        ("speed.x|y", &["float2 xy"]),
        ("liq|uid", &["liquid = -3"]),
        ("st|ep", &["kernel void step(const global Body *bodies, global float *out)", "Half of m v²."]),
        ("SQU|ARE", &["#define SQUARE(x) ((x) * (x))"]),
        ("M_P|I_F", &["#define M_PI_F 3.14"]),
        ("fm|ax", &["float2 fmax(float2 x, float y)", "gentypen fmax(gentypen x, sgentype y)", "any version"]),
        (
            "work_group_re|duce",
            &["int work_group_reduce_add(int x)", "2.0; 3.0 to 3.1 with `__opencl_c_work_group_coll"],
        ),
    ] {
        let hover = editor.ask("hover", "k.cl", place);
        let text = hover["contents"]["value"].as_str().expect(place);
        pieces.iter().for_each(|piece| assert!(text.contains(piece), "{place} lacks {piece}:\n{text}"));
    }
    assert!(editor.ask("hover", "k.cl", "Hal|f").is_null());
}

#[test]
fn definitions_are_found_in_headers_and_other_files() {
    let mut editor = project();
    for (feature, place, target) in [
        ("definition", "SQUARE(ma|ss)", "k.cl:6 mass"),
        ("definition", "tile[ma|ss]", "k.cl:9 mass"),
        ("definition", ".ma|ss =", "body.h:8 mass"),
        ("definition", "Bo|dy body", "body.h:10 Body"),
        ("definition", "MA|SS", "body.h:3 MASS"),
        ("definition", "liq|uid", "body.h:4 liquid"),
        ("definition", "goto do|ne", "k.cl:10 done"),
        ("definition", "\"bo|dy.h", "body.h:1 "),
        ("definition", "ene|rgy", "energy.cl:2 energy"),
        ("declaration", "ene|rgy", "body.h:11 energy"),
    ] {
        let location = editor.ask(feature, "k.cl", place);
        assert_eq!(editor.show(&location), target, "{place}");
    }
    assert!(editor.ask("definition", "k.cl", "fm|ax").is_null());
}

#[test]
fn references_tell_entities_of_one_name_apart() {
    let mut editor = project();
    let mut references = |place| {
        let locations = editor.ask("references", "k.cl", place);
        locations.as_array().unwrap().iter().map(|it| editor.show(it)).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(references("->ma|ss"), "body.h:3 mass, body.h:8 mass, energy.cl:2 mass, k.cl:5 mass, k.cl:5 mass");
    assert_eq!(references("float ma|ss"), "k.cl:6 mass, k.cl:7 mass, k.cl:8 mass");
    assert_eq!(references("SQU|ARE"), "body.h:2 SQUARE, energy.cl:2 SQUARE, k.cl:8 SQUARE");
    assert_eq!(editor.ask("documentHighlight", "k.cl", "int ma|ss").as_array().unwrap().len(), 4);
}

fn rename(editor: &mut Editor, place: &str, new: &str) -> Result<(), String> {
    editor.ask_with("prepareRename", "k.cl", place, json!({}))?;
    editor.ask_with("rename", "k.cl", place, json!({ "newName": new })).map(|edit| editor.apply(&edit))
}

#[test]
fn references_reach_a_header_whose_includer_never_says_the_name() {
    let mut editor = project();
    editor.save("lib/inner.h", b"int is_tagged(Body b) { return b.mass > 0; }");
    editor.save("lib/outer.h", b"#include \"../body.h\"\n#include \"inner.h\"");
    editor.save("lib/quiet.cl", b"#include \"outer.h\"");
    let locations = editor.ask("references", "k.cl", "->ma|ss");
    assert!(locations.as_array().unwrap().iter().any(|it| editor.show(it) == "lib/inner.h:1 mass"), "{locations}");
}

#[test]
fn renaming_reaches_macros_and_closed_files() {
    let mut editor = project();
    rename(&mut editor, "->ma|ss", "weight").unwrap();
    rename(&mut editor, "SQU|ARE", "SQ").unwrap();
    rename(&mut editor, "ene|rgy", "work").unwrap();
    let renamed = |text: &str| text.replace(".mass", ".weight").replace("SQUARE", "SQ").replace("energy", "work");
    assert_eq!(editor.text("k.cl"), renamed(MAIN).replace("->mass", "->weight"));
    assert_eq!(editor.text("energy.cl"), renamed(OTHER));
    assert_eq!(editor.text("body.h"), renamed(HEADER).replace("float mass", "float weight"));
}

#[test]
fn a_renaming_that_would_change_the_program_is_refused() {
    let mut editor = project();
    for (place, new, reason) in [
        ("int ma|ss", "tile", "would change the meaning"),
        ("float ma|ss", "liquid", "would change the meaning"),
        ("float ma|ss", "kernel", "would change the meaning"),
        ("float ma|ss", "a b", "not an identifier"),
        ("fm|ax", "larger", "not declared in any file"),
        ("M_P|I_F", "PI", "not declared in any file"),
    ] {
        assert!(rename(&mut editor, place, new).unwrap_err().contains(reason), "{new}");
    }
    let mut editor = Editor::with_text("#define DEFINE(n) void run_##n(void) {}\nDEFINE(a)\nvoid f(void) { run_a(); }");
    assert!(rename(&mut editor, "run_|a()", "go").unwrap_err().contains("pastes"));
    let location = editor.ask("definition", "k.cl", "run_|a()");
    assert_eq!(editor.show(&location), "k.cl:2 DEFINE");
}

pub fn tree(symbols: &Value) -> String {
    let show = |it: &Value| format!("{}({})", it["name"].as_str().unwrap(), tree(&it["children"])).replace("()", "");
    symbols.as_array().unwrap().iter().map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_outline_nests_members_and_leaves_out_locals() {
    let mut editor = project();
    editor.open("body.h", HEADER);
    let symbols = editor.ask("documentSymbol", "body.h", "|#");
    assert_eq!(tree(&symbols), "SQUARE MASS Phase(solid liquid) Body(tag mass speed) energy");
    let symbols = editor.ask("documentSymbol", "k.cl", "|#");
    assert_eq!(tree(&symbols), "step");
    assert!(editor.covered("k.cl", &symbols[0]["range"]).ends_with("done:;\n}"));
}
