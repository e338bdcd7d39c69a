//! The parts of the protocol that requests carry. Answers are written as JSON where they are made.

use std::path::{Path, PathBuf};

use oxcl_compile::report::uri_path;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Location {
    pub uri: String,
    pub range: Range,
}

/// The parameters of any message about a document. Each method uses a few.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Params {
    pub text_document: TextDocument,
    pub content_changes: Vec<Change>,
    pub position: Position,
    pub range: Range,
    pub new_name: String,
    pub context: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TextDocument {
    pub uri: String,
    pub version: Option<i64>,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Change {
    /// `None` replaces the whole text.
    pub range: Option<Range>,
    pub text: String,
}

pub fn markdown(text: String) -> Value {
    json!({ "kind": "markdown", "value": text })
}

/// A buffer that is no file gets a path that no file has.
pub fn path_of(uri: &str) -> PathBuf {
    let Some(rest) = uri.strip_prefix("file://") else { return uri.into() };
    let path = percent_decode_str(rest.trim_start_matches("localhost")).decode_utf8_lossy();
    // `/C:/kernels` on Windows.
    path.strip_prefix('/').filter(|rest| Path::new(rest).is_absolute()).unwrap_or(&path).into()
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", uri_path(path.trim_start_matches('/')))
}
