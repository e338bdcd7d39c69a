//! The conversation with the editor: what each message changes, and who answers it.

use std::{
    ffi::OsString,
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
    time::Duration,
};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::{
    completion, diagnostics, hover, inactive, navigation, outline,
    protocol::{Params, path_of},
    rename, signature,
    text::Encoding,
    workspace::{Cursor, Document, Effort, Workspace, identity},
};

const OUR_FAULT: &str = "oxcl met a bug of its own; its log has the details";
/// How long the typing must pause before full checks follow the drafts.
const PAUSE: Duration = Duration::from_millis(300);

struct Server<'c> {
    connection: &'c Connection,
    /// What the editor said it can do.
    client: Value,
    workspace: Workspace,
    /// The diagnostics that have been sent for each document since anything last changed.
    shown: FxHashMap<PathBuf, Vec<Value>>,
    /// How well the documents have been checked since then.
    published: Option<Effort>,
    is_shut_down: bool,
}

/// Returns whether the editor asked to shut down before it left.
pub fn run(connection: &Connection, flags: &[OsString]) -> bool {
    let Ok((id, mut params)) = connection.initialize_start() else { return false };
    let client = params["capabilities"].take();
    let takes_utf8 = client["general"]["positionEncodings"].as_array().is_some_and(|all| all.contains(&json!("utf-8")));
    let encoding = if takes_utf8 { Encoding::Utf8 } else { Encoding::Utf16 };
    let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let mut folders: Vec<_> = folders.chain([&params["rootUri"]]).filter_map(Value::as_str).map(path_of).collect();
    folders.dedup();
    let workspace = Workspace::new(encoding, folders, flags);
    let mut server = Server {
        connection,
        client,
        workspace,
        shown: FxHashMap::default(),
        published: Some(Effort::Full),
        is_shut_down: false,
    };
    server.send(Response::new_ok(id, introduction(encoding)));

    while let Some(message) = server.next_message() {
        match message {
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => server.note(notification),
            Message::Request(request) => server.reply(request),
            Message::Response(_) => {}
        }
    }
    server.is_shut_down
}

fn introduction(encoding: Encoding) -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": { "name": "oxcl", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": if encoding == Encoding::Utf8 { "utf-8" } else { "utf-16" },
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
            "completionProvider": { "triggerCharacters": [".", ">", ":"] },
            "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
            "hoverProvider": true,
            "declarationProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "documentSymbolProvider": true,
            "codeActionProvider": true,
            "renameProvider": { "prepareProvider": true },
            "semanticTokensProvider": { "legend": { "tokenTypes": ["comment"], "tokenModifiers": [] }, "full": true },
            "inactiveRegionsProvider": true,
        },
    })
}

impl Server<'_> {
    /// Publishes diagnostics while no message waits. `None` once the editor has gone.
    fn next_message(&mut self) -> Option<Message> {
        let inbox = &self.connection.receiver;
        if self.published.is_none() && inbox.is_empty() {
            self.publish(Effort::Draft);
        }
        if self.published == Some(Effort::Draft) {
            if let Ok(message) = inbox.recv_timeout(PAUSE) {
                return Some(message);
            }
            self.publish(Effort::Full);
        }
        inbox.recv().ok()
    }

    /// If the editor has gone, so has its stream of messages, and the loop ends.
    fn send(&self, message: impl Into<Message>) {
        _ = self.connection.sender.send(message.into());
    }

    fn notify(&self, method: &str, params: Value) {
        self.send(Notification { method: method.to_owned(), params });
    }

    /// A bug that one half-typed text brings out must not end the session.
    fn guarded<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> Option<R> {
        panic::catch_unwind(AssertUnwindSafe(|| work(self))).ok()
    }

    fn note(&mut self, Notification { method, params }: Notification) {
        let Ok(Params { text_document: document, content_changes, .. }) = serde_json::from_value(params) else {
            return;
        };
        let (workspace, path) = (&mut self.workspace, identity(&path_of(&document.uri)));
        match method.as_str() {
            "textDocument/didOpen" => {
                workspace.close(&path);
                workspace.invalidate_all();
                workspace.documents.push(Document {
                    path,
                    uri: document.uri,
                    version: document.version,
                    text: document.text,
                });
            }
            "textDocument/didChange" => {
                let Some(open) = workspace.documents.iter_mut().find(|open| open.path == path) else { return };
                content_changes.into_iter().for_each(|change| workspace.encoding.apply(&mut open.text, change));
                open.version = document.version;
                workspace.invalidate(&path);
            }
            "textDocument/didClose" => {
                workspace.close(&path);
                self.notify("textDocument/publishDiagnostics", json!({ "uri": document.uri, "diagnostics": [] }));
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" | "workspace/didChangeConfiguration" => {
                workspace.invalidate_all();
            }
            _ => return,
        }
        self.shown.clear();
        self.published = None;
    }

    fn publish(&mut self, effort: Effort) {
        self.published = Some(effort);
        let mut paths: Vec<_> = self.workspace.documents.iter().map(|document| document.path.clone()).collect();
        // A document's root is known only once the others have been checked.
        paths.retain(|path| self.guarded_for(path, |this| drop(this.workspace.check(path, effort))));
        paths.retain(|path| self.guarded_for(path, |this| this.publish_document(path, effort)));
        if effort == Effort::Full {
            paths.iter().for_each(|path| _ = self.guarded_for(path, |this| this.workspace.refresh_digest(path)));
        }
    }

    /// Returns whether `work` came to its end. If not, the document says so.
    fn guarded_for(&mut self, path: &Path, work: impl FnOnce(&mut Self)) -> bool {
        let has_ended = self.guarded(work).is_some();
        if !has_ended {
            self.send_diagnostics(path, vec![diagnostics::about_file(OUR_FAULT)]);
        }
        has_ended
    }

    fn publish_document(&mut self, path: &Path, effort: Effort) {
        let check = self.workspace.check(path, effort);
        let mut list = diagnostics::list(&self.workspace, &check, path);
        let (client, regions) = (&self.client["textDocument"], inactive::regions(&check.analysis, path));
        if client["inactiveRegionsCapabilities"]["inactiveRegions"] == true {
            let document = json!({ "uri": self.workspace.uri(path) });
            self.notify("textDocument/inactiveRegions", json!({ "textDocument": document, "regions": regions }));
        } else if client["semanticTokens"].is_null() && !client["publishDiagnostics"]["tagSupport"].is_null() {
            list.extend(regions.into_iter().map(inactive::as_hint));
        }
        self.send_diagnostics(path, list);
    }

    fn send_diagnostics(&mut self, path: &Path, list: Vec<Value>) {
        if self.shown.insert(path.to_owned(), list.clone()).is_some_and(|shown| shown == list) {
            return;
        }
        let Some(Document { uri, version, .. }) = self.workspace.document(path) else { return };
        self.notify("textDocument/publishDiagnostics", json!({ "uri": uri, "version": version, "diagnostics": list }));
    }

    fn reply(&mut self, Request { id, method, params }: Request) {
        let answer = match method.as_str() {
            _ if self.is_shut_down => Err((ErrorCode::InvalidRequest, "the server has shut down".to_owned())),
            "shutdown" => {
                self.is_shut_down = true;
                self.workspace.documents.clear();
                Ok(Value::Null)
            }
            _ => self
                .guarded(|this| this.answer(&method, params))
                .unwrap_or_else(|| Err((ErrorCode::InternalError, OUR_FAULT.to_owned()))),
        };
        self.send(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, (ErrorCode, String)> {
        let unknown = || (ErrorCode::MethodNotFound, format!("oxcl has no method '{method}'"));
        let feature = method.strip_prefix("textDocument/").ok_or_else(unknown)?;
        let params: Params = serde_json::from_value(params).map_err(|it| (ErrorCode::InvalidParams, it.to_string()))?;
        let (workspace, path) = (&mut self.workspace, &identity(&path_of(&params.text_document.uri)));
        if workspace.document(path).is_none() {
            return Err((ErrorCode::InvalidParams, format!("{} is not open", params.text_document.uri)));
        }
        // These are asked at each key, and look into no header's functions.
        let effort = if matches!(feature, "completion" | "signatureHelp" | "semanticTokens/full") {
            Effort::Draft
        } else {
            Effort::Full
        };
        let check = &*workspace.check(path, effort);
        let Some(file) = check.analysis.file(path) else { return Ok(Value::Null) };
        let cursor = Cursor { check, path, file, offset: workspace.encoding.offset(&file.text, params.position) };
        let refuse = |reason| (ErrorCode::RequestFailed, reason);
        let is_nested = self.client["textDocument"]["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true;
        Ok(match feature {
            "completion" => completion::list(workspace, cursor, !params.context["triggerCharacter"].is_null()).into(),
            "hover" => hover::hover(cursor).into(),
            "signatureHelp" => signature::help(cursor).into(),
            "definition" => json!(navigation::definition(workspace, cursor)),
            "declaration" => json!(navigation::declaration(workspace, cursor)),
            "references" => {
                json!(navigation::references(workspace, cursor, params.context["includeDeclaration"] != false))
            }
            "documentHighlight" => navigation::highlights(cursor).into(),
            "prepareRename" => json!(rename::prepare(cursor).map_err(refuse)?),
            "rename" => rename::rename(workspace, cursor, &params.new_name).map_err(refuse)?,
            "documentSymbol" => outline::symbols(cursor, (!is_nested).then_some(&params.text_document.uri)).into(),
            "codeAction" => diagnostics::actions(workspace, cursor, params.range).into(),
            "semanticTokens/full" => inactive::as_tokens(cursor),
            _ => return Err(unknown()),
        })
    }
}
