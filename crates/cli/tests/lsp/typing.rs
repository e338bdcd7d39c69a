//! Types files a character at a time, asking something after each. `OXCL_TYPE_FILES` names other files to type.

use std::{env, fs, path::PathBuf};

use serde_json::json;

use crate::Editor;

const FILES: [&str; 2] = ["crates/cli/tests/lsp/typed.clcpp", "crates/cli/tests/lsp/typed.cl"];

const FEATURES: [&str; 11] = [
    "completion",
    "hover",
    "signatureHelp",
    "definition",
    "declaration",
    "references",
    "documentHighlight",
    "rename",
    "documentSymbol",
    "codeAction",
    "semanticTokens/full",
];

fn type_file(path: PathBuf) {
    let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).replace('\r', "");
    let name = path.file_name().unwrap().to_str().unwrap();
    let mut editor = Editor::with_files(&[]);
    let own_flags = fs::read_to_string(path.with_file_name("compile_flags.txt"));
    let language = if name.ends_with(".clcpp") { "-cl-std=CLC++2021" } else { "-cl-std=CL2.0" };
    let flags = format!("{language}\n-Wall\n-I{}\n{}", path.parent().unwrap().display(), own_flags.unwrap_or_default());
    editor.save("compile_flags.txt", flags.as_bytes());
    // The second half is there from the start, so the first is typed before broken text and the second before none.
    let half = text.floor_char_boundary(text.len() / 2);
    editor.open(name, &text[half..]);
    for (turn, (offset, character)) in text.char_indices().enumerate() {
        if offset == half {
            editor.splice(name, half..text.len(), "");
        }
        editor.splice(name, offset..offset, character.encode_utf8(&mut [0; 4]));
        let position = editor.position(&text, offset + character.len_utf8());
        let params = json!({
            "textDocument": { "uri": editor.uri(name) },
            "position": position,
            "range": { "start": position, "end": position },
            "newName": "renamed",
        });
        let feature = FEATURES[turn % FEATURES.len()];
        if let Err(message) = editor.request(&format!("textDocument/{feature}"), params) {
            assert!(feature == "rename" && !message.contains("bug"), "{feature} at {position} of {name}: {message}");
        }
        editor.notification("publishDiagnostics", name);
    }
    assert_eq!(editor.text(name), text);
}

#[test]
fn typing_never_breaks_the_server() {
    match env::var_os("OXCL_TYPE_FILES") {
        Some(paths) => env::split_paths(&paths).for_each(type_file),
        None => FILES.iter().for_each(|file| type_file([env!("CARGO_MANIFEST_DIR"), "../..", file].iter().collect())),
    }
}
