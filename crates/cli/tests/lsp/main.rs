//! `oxcl lsp`, as editors see it.

mod completion;
mod cxx;
mod diagnostics;
mod editor;
mod navigation;
mod neovim;
mod typing;

use editor::Editor;
use serde_json::{Value, json};

fn strings(list: &Value, key: &str) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_server_leaves_as_the_protocol_says() {
    let mut editor = Editor::with_text("");
    assert!(editor.request("workspace/unheardOf", Value::Null).unwrap_err().contains("no method"));
    assert!(editor.request("textDocument/hover", json!({ "position": "here" })).is_err());
    assert!(editor.request("textDocument/hover", json!({ "textDocument": { "uri": "file:///closed.cl" } })).is_err());
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    assert_eq!(editor.exit(), Some(0));
    assert_eq!(Editor::with_text("").exit(), Some(1));
}
