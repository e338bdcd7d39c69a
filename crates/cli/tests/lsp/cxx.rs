//! The same features in C++ for OpenCL.

use serde_json::json;

use crate::{Editor, navigation::tree, strings};

const TEXT: &str = include_str!("typed.clcpp");
const FILE: &str = "k.clcpp";

fn opened() -> Editor {
    let mut editor = Editor::with_files(&[]);
    editor.open(FILE, TEXT);
    assert_eq!(editor.diagnostics(FILE), [""; 0]);
    editor
}

#[test]
fn names_lead_into_namespaces_classes_and_templates() {
    let mut editor = opened();
    let mut wrong = Vec::new();
    for (place, line, shown) in [
        ("geo|metry::Box", 1, "namespace geometry"),
        ("geometry::B|ox", 3, "Box<float>"),
        ("box.si|ze", 7, "float geometry::Box<float>::size()"),
        ("box.hi|gh", 4, "float high"),
        ("::tw|ice", 9, "float geometry::twice<float>(float value)"),
        ("disc.la|bel", 14, "int geometry::Shape::label()"),
        ("return i|d", 10, "int id"),
        ("Axis::|y", 2, "y = 1"),
        ("* b|y", 19, "float by"),
    ] {
        let (location, hover) = (editor.ask("definition", FILE, place), editor.ask("hover", FILE, place));
        if location["range"]["start"]["line"] != line - 1 || !hover.to_string().contains(shown) {
            wrong.push(format!("{place}: {location} {hover}"));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn the_outline_shows_each_member_once() {
    let mut editor = opened();
    let outline = tree(&editor.ask("documentSymbol", FILE, "|namespace"));
    assert_eq!(outline, "geometry(Axis(x y) Box(low high Box ~Box size) twice Shape(id label) Disc(radius)) label k");
}

#[test]
fn completion_knows_methods_bases_and_qualifiers() {
    let mut editor = opened();
    let mut offers = |place| strings(&editor.ask("completion", FILE, place)["items"], "label");
    assert_eq!(offers("box.|size"), ["low", "high", "size"]);
    assert_eq!(offers("disc.|label"), ["id", "label", "radius"]);
    assert_eq!(offers("Axis::|y"), ["x", "y"]);
    let mut members = offers("= geometry::|twice");
    members.sort();
    assert_eq!(members, ["Axis", "Box", "Disc", "Shape", "twice"]);
    assert_eq!(offers("* b|y")[..2], ["by", "box"]);
    assert!(offers("return h|igh").contains(&"high".to_owned()));
}

#[test]
fn renaming_covers_constructors_instances_and_qualifiers() {
    let mut editor = opened();
    let mut expected = TEXT.to_owned();
    for (place, new) in [
        ("::B|ox", "Range"),
        ("box.hi|gh", "top"),
        ("::tw|ice", "doubled"),
        ("disc.la|bel", "tag"),
        ("geo|metry", "geo"),
    ] {
        let edit = editor.ask_with("rename", FILE, place, json!({ "newName": new })).unwrap();
        editor.apply(&edit);
        expected = expected.replace(place.rsplit([':', '.']).next().unwrap().replace('|', "").as_str(), new);
        assert_eq!(editor.text(FILE), expected);
    }
}
