//! An editor, as far as a server can tell.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use synsema_test_support::{Folder, Result, status_of};
use url::Url;

/// Marks the cursor in a text that is opened.
const CURSOR: &str = "$0";
/// Only a hang should reach this.
const TIME_LIMIT: Duration = Duration::from_secs(90);

pub(super) struct Editor {
    pub(super) folder: Folder,
    /// The server's answer to `initialize`.
    pub(super) capabilities: Value,
    server: Child,
    incoming: Receiver<Value>,
    /// What the server has sent unasked, and no test has taken yet.
    unread: Vec<Value>,
    /// The version and the text of each open document.
    buffers: BTreeMap<String, (i32, String)>,
    cursor: Value,
    last_id: u32,
}

impl Editor {
    /// Starts a server in a folder that holds these files. Columns are in UTF-16.
    pub(super) fn start(files: &[(&str, &str)]) -> Result<Self> {
        Self::start_with(files, json!({}))
    }

    /// As [`Self::start`], for an editor with these capabilities.
    pub(super) fn start_with(files: &[(&str, &str)], capabilities: Value) -> Result<Self> {
        Self::start_in(Folder::holding(files)?, capabilities)
    }

    pub(super) fn start_in(folder: Folder, capabilities: Value) -> Result<Self> {
        let mut command = folder.command(&["lsp"])?;
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut output = BufReader::new(server.stdout.take().ok_or("it has no output")?);
        let (sender, incoming) = mpsc::channel();
        thread::spawn(move || -> Result {
            loop {
                sender.send(read_message(&mut output)?)?;
            }
        });
        let (unread, buffers, cursor, last_id) = Default::default();
        let mut editor =
            Self { folder, capabilities, server, incoming, unread, buffers, cursor, last_id };
        let params = json!({"rootUri": editor.uri(""), "capabilities": editor.capabilities});
        editor.capabilities = editor.request("initialize", params)?["capabilities"].take();
        editor.notify("initialized", json!({}))?;
        Ok(editor)
    }

    pub(super) fn uri(&self, path: &str) -> String {
        Url::from_file_path(self.folder.path().join(path)).map(String::from).unwrap_or_default()
    }

    /// The path from the folder that a URI stands for.
    pub(super) fn path(&self, uri: &Value) -> Result<String> {
        let path = Url::parse(uri.as_str().ok_or("no URI")?)?.to_file_path().or(Err("no file"))?;
        Ok(path.strip_prefix(self.folder.path())?.display().to_string())
    }

    /// The text of a buffer, or else of the file.
    pub(super) fn text(&self, path: &str) -> Result<String> {
        self.buffers.get(path).map_or_else(|| self.folder.read(path), |it| Ok(it.1.clone()))
    }

    /// Opens a buffer with this text, and puts the cursor at its `$0`, if it has one.
    pub(super) fn open(&mut self, path: &str, text: &str) -> Result {
        let uri = self.uri(path);
        let text = self.place_cursor(path, text);
        let document = json!({"uri": uri, "languageId": "synsema", "version": 1, "text": text});
        self.buffers.insert(path.to_owned(), (1, text));
        self.notify("textDocument/didOpen", json!({"textDocument": document}))
    }

    /// Types `new` over the first `old` of a buffer, as one incremental change.
    pub(super) fn replace(&mut self, path: &str, old: &str, new: &str) -> Result {
        let uri = self.uri(path);
        let (version, text) = self.buffers.get_mut(path).ok_or("it is not open")?;
        let start = text.find(old).ok_or("the text is not there")?;
        let end = start + old.len();
        let range = json!({"start": end_of(&text[..start]), "end": end_of(&text[..end])});
        text.replace_range(start..end, new);
        *version += 1;
        let params = json!({
            "textDocument": {"uri": uri, "version": version},
            "contentChanges": [{"range": range, "text": new}],
        });
        self.notify("textDocument/didChange", params)
    }

    pub(super) fn close(&mut self, path: &str) -> Result {
        self.buffers.remove(path);
        self.notify("textDocument/didClose", self.document(path))
    }

    /// The params of a request about a whole document.
    pub(super) fn document(&self, path: &str) -> Value {
        json!({"textDocument": {"uri": self.uri(path)}})
    }

    /// The params of a request about the cursor.
    pub(super) fn cursor(&self) -> Value {
        self.cursor.clone()
    }

    /// Waits for the diagnostics of a file: of its latest version, if it is open.
    pub(super) fn diagnostics(&mut self, path: &str) -> Result<Vec<Value>> {
        let uri = self.uri(path);
        let version = json!(self.buffers.get(path).map(|it| it.0));
        let mut message = self.take(|it| {
            it["method"] == "textDocument/publishDiagnostics"
                && it["params"]["uri"] == uri
                && it["params"]["version"] == version
        })?;
        Ok(serde_json::from_value(message["params"]["diagnostics"].take())?)
    }

    /// The result of a request. If the server refuses, its message is the error.
    pub(super) fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        let id = self.last_id;
        self.send(json!({"id": id, "method": method, "params": params}))?;
        let mut answer = self.take(|it| it["id"] == id && it["method"].is_null())?;
        match answer["error"]["message"].as_str() {
            Some(refusal) => Err(refusal.into()),
            None => Ok(answer["result"].take()),
        }
    }

    pub(super) fn notify(&mut self, method: &str, params: Value) -> Result {
        self.send(json!({"method": method, "params": params}))
    }

    /// Waits for the first message of the server's that passes a test.
    pub(super) fn take(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Result<Value> {
        loop {
            if let Some(index) = self.unread.iter().position(&is_wanted) {
                return Ok(self.unread.remove(index));
            }
            self.unread.push(self.incoming.recv_timeout(TIME_LIMIT)?);
        }
    }

    /// Says `exit`, and gives the server's status. Its input stays open.
    pub(super) fn exit(mut self) -> Result<i32> {
        self.send(json!({"method": "exit"}))?;
        status_of(&mut self.server)
    }

    fn send(&mut self, mut message: Value) -> Result {
        message["jsonrpc"] = "2.0".into();
        self.send_body(message.to_string().as_bytes())
    }

    /// Sends any bytes as the body of a message.
    pub(super) fn send_body(&mut self, body: &[u8]) -> Result {
        self.write(format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes())?;
        self.write(body)
    }

    /// Sends bytes with no header.
    pub(super) fn write(&mut self, bytes: &[u8]) -> Result {
        let input = self.server.stdin.as_mut().ok_or("its input is closed")?;
        Ok(input.write_all(bytes)?)
    }

    fn place_cursor(&mut self, path: &str, text: &str) -> String {
        if let Some((before, _)) = text.split_once(CURSOR) {
            self.cursor = self.document(path);
            self.cursor["position"] = end_of(before);
        }
        text.replacen(CURSOR, "", 1)
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn end_of(text: &str) -> Value {
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    json!({"line": text.matches('\n').count(), "character": last_line.encode_utf16().count()})
}

fn read_message(output: &mut BufReader<ChildStdout>) -> Result<Value> {
    let mut header = String::new();
    output.read_line(&mut header)?;
    let length =
        header.strip_prefix("Content-Length: ").ok_or("it is no header")?.trim().parse()?;
    output.read_line(&mut header)?;
    let mut body = vec![0; length];
    output.read_exact(&mut body)?;
    Ok(serde_json::from_slice(&body)?)
}
