//! A small editor that talks to `oxcl lsp` in a folder of its own.

use std::{
    collections::HashMap,
    fs,
    io::BufReader,
    path::PathBuf,
    process::{Child, ChildStdout, Command, Stdio},
};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
    folder: TempDir,
    texts: HashMap<String, String>,
    /// The last of each method about each file.
    notifications: HashMap<(String, String), Value>,
    /// What a column counts.
    width: fn(&str) -> usize,
}

impl Editor {
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        Self::start(
            files,
            json!({ "textDocument": { "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } } }),
        )
    }

    /// With `k.cl` open.
    pub fn with_text(text: &str) -> Self {
        let mut editor = Self::with_files(&[("compile_flags.txt", "-cl-std=CL2.0")]);
        editor.open("k.cl", text);
        editor
    }

    pub fn start(files: &[(&str, &str)], capabilities: Value) -> Self {
        let folder = tempfile::Builder::new().prefix("näme with spaces").tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_oxcl"));
        let mut server = command.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let (texts, notifications) = Default::default();
        let mut editor = Self { server, output, folder, texts, notifications, width: |it| it.encode_utf16().count() };
        files.iter().for_each(|(name, text)| editor.save(name, text.as_bytes()));
        let params = json!({ "rootUri": editor.uri(""), "capabilities": capabilities });
        if editor.request("initialize", params).unwrap()["capabilities"]["positionEncoding"] == "utf-8" {
            editor.width = str::len;
        }
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.path(name).display()).replace(' ', "%20").replace('ä', "%C3%A4")
    }

    pub fn save(&self, name: &str, text: &[u8]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        let saved = || String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned();
        self.texts.get(name).cloned().unwrap_or_else(saved)
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification { method: method.to_owned(), params }.into());
    }

    fn receive(&mut self) -> Option<Result<Value, String>> {
        match Message::read(&mut self.output).unwrap().expect("the server is alive") {
            Message::Response(response) => return Some(response.response_result.map_err(|error| error.message)),
            Message::Notification(Notification { method, params }) => {
                assert!(!params.to_string().contains("a bug of its own"), "{:#?}", self.texts);
                let uri = params["uri"].as_str().or(params["textDocument"]["uri"].as_str()).unwrap();
                self.notifications.insert((method, uri.to_owned()), params);
            }
            Message::Request(request) => panic!("{request:?}"),
        }
        None
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.send(Request { id: 1.into(), method: method.to_owned(), params }.into());
        std::iter::repeat_with(|| self.receive()).flatten().next().unwrap()
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.texts.insert(name.to_owned(), text.to_owned());
        self.forget_notifications();
        self.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": self.uri(name), "version": 0, "text": text } }),
        );
    }

    pub fn position(&self, text: &str, offset: usize) -> Value {
        let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
        json!({ "line": text[..offset].matches('\n').count(), "character": (self.width)(&text[start..offset]) })
    }

    fn offset(&self, text: &str, position: &Value) -> usize {
        (0..=text.len()).find(|&at| text.is_char_boundary(at) && self.position(text, at) == *position).unwrap()
    }

    pub fn splice(&mut self, name: &str, bytes: std::ops::Range<usize>, new: &str) {
        let text = self.text(name);
        let range = json!({ "start": self.position(&text, bytes.start), "end": self.position(&text, bytes.end) });
        self.texts.get_mut(name).unwrap().replace_range(bytes, new);
        self.forget_notifications();
        let (document, changes) = (json!({ "uri": self.uri(name) }), json!([{ "range": range, "text": new }]));
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start = self.text(name).find(old).unwrap();
        self.splice(name, start..start + old.len(), new);
    }

    /// Asks about the place that `marked` shows: a piece of the file, with a `|` at the cursor.
    pub fn ask_with(&mut self, feature: &str, name: &str, marked: &str, mut params: Value) -> Result<Value, String> {
        let text = self.text(name);
        let offset = text.find(&marked.replacen('|', "", 1)).expect(marked) + marked.find('|').unwrap();
        params["textDocument"] = json!({ "uri": self.uri(name) });
        params["position"] = self.position(&text, offset);
        params["range"] = json!({ "start": params["position"], "end": params["position"] });
        self.request(&format!("textDocument/{feature}"), params)
    }

    pub fn ask(&mut self, feature: &str, name: &str, marked: &str) -> Value {
        self.ask_with(feature, name, marked, json!({})).unwrap()
    }

    pub fn forget_notifications(&mut self) {
        self.notifications.clear();
    }

    /// Waits for one about `name` that came after the last edit.
    pub fn notification(&mut self, method: &str, name: &str) -> Value {
        let key = (format!("textDocument/{method}"), self.uri(name));
        while !self.notifications.contains_key(&key) {
            self.receive();
        }
        self.notifications[&key].clone()
    }

    /// Each as the text that it underlines, and its message.
    pub fn diagnostics(&mut self, name: &str) -> Vec<String> {
        let published = self.notification("publishDiagnostics", name);
        let show = |it: &Value| format!("{}: {}", self.covered(name, &it["range"]), it["message"].as_str().unwrap());
        published["diagnostics"].as_array().unwrap().iter().map(show).collect()
    }

    pub fn covered(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[self.offset(&text, &range["start"])..self.offset(&text, &range["end"])].to_owned()
    }

    fn name(&self, uri: &str) -> String {
        uri.strip_prefix(&self.uri("")).expect(uri).to_owned()
    }

    /// `file:line text`, counting lines from 1.
    pub fn show(&self, location: &Value) -> String {
        let (name, line) = (self.name(location["uri"].as_str().unwrap()), &location["range"]["start"]["line"]);
        format!("{name}:{} {}", line.as_u64().unwrap() + 1, self.covered(&name, &location["range"]))
    }

    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let name = self.name(uri);
            let text = self.text(&name);
            if !self.texts.contains_key(&name) {
                self.open(&name, &text);
            }
            for edit in edits.as_array().unwrap().iter().rev() {
                let bytes = self.offset(&text, &edit["range"]["start"])..self.offset(&text, &edit["range"]["end"]);
                self.splice(&name, bytes, edit["newText"].as_str().unwrap());
            }
        }
    }

    pub fn exit(&mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
