//! The wire on both sides of a proxy, and the messages that go over it.

use std::mem::take;
use std::sync::LazyLock;

use serde_json::{Value, json};
use xpia::guard::Policy;
use xpia::mcp::{Output, Proxy};

/// Marks what the server chose. It passes for an identifier, a part of a link, and base64.
pub const CANARY: &str = "Canary77";

/// A proxy, and what it has written.
pub struct Link {
    pub proxy: Proxy,
    pub output: Output,
    /// All traffic so far, for the panic.
    story: String,
}

impl Link {
    pub fn new(proxy: Proxy) -> Self {
        Self { proxy: proxy.max_message_bytes(1 << 20), output: Output::default(), story: String::new() }
    }

    /// The server has request 3, and `get` is the only tool that may run.
    pub fn with_open_request(method: &str) -> Self {
        static POLICY: LazyLock<Policy> = LazyLock::new(|| policy("allow = ['get']"));
        let mut link = Self::new(Proxy::new(&POLICY));
        link.client(&request(&json!(3), method, json!({"name": "get"})));
        link.output.to_server.clear();
        link
    }

    pub fn client(&mut self, message: &Value) {
        let line = format!("{message}\n");
        self.note("client sent", &line);
        self.proxy.client_sent(line.as_bytes(), &mut self.output);
    }

    pub fn server(&mut self, message: &Value) {
        let line = format!("{message}\n");
        self.note("server sent", &line);
        self.proxy.server_sent(line.as_bytes(), &mut self.output);
    }

    pub fn close(&mut self) {
        self.note("both ends", "close\n");
        self.proxy.client_closed(&mut self.output);
        self.proxy.server_closed(&mut self.output);
        self.require(!self.proxy.expects_replies(), "the proxy waits for a server that has gone");
    }

    /// What the client has got since the last look.
    pub fn client_got(&mut self) -> Vec<Value> {
        let lines = take(&mut self.output.to_client);
        self.note("  client got", &lines);
        messages(&lines)
    }

    /// What the server has got since the last look.
    pub fn server_got(&mut self) -> Vec<Value> {
        let lines = take(&mut self.output.to_server);
        self.note("  server got", &lines);
        messages(&lines)
    }

    pub fn note(&mut self, what: &str, lines: &str) {
        self.story.extend(lines.split_inclusive('\n').flat_map(|line| [what, " ", line]));
    }

    #[track_caller]
    pub fn require(&self, holds: bool, fault: &str) {
        assert!(holds, "{fault}, after\n{}", self.story);
    }
}

/// Splits at `\r` too, as some peers do. Leaves out what is JSON but beyond `serde_json`'s limits.
fn messages(lines: &str) -> Vec<Value> {
    let is_limit = |error: &str| error.contains("out of range") || error.contains("recursion limit");
    let read = |line: &str| match line.parse() {
        Ok(message) => Some(message),
        Err(error) if is_limit(&serde_json::Error::to_string(&error)) => None,
        Err(error) => panic!("{error}: {line:?}"),
    };
    lines.split_terminator(['\n', '\r']).filter_map(read).collect()
}

pub fn policy(toml: &str) -> Policy {
    Policy::from_toml(toml).expect("a valid policy")
}

pub fn request(id: &Value, method: &str, params: Value) -> Value {
    let mut request = notification(method, params);
    request["id"] = id.clone();
    request
}

pub fn notification(method: &str, params: Value) -> Value {
    let mut notification = json!({"jsonrpc": "2.0", "method": method});
    notification["params"] = params;
    notification
}

pub fn reply(id: &Value, result: Value) -> Value {
    let mut reply = json!({"jsonrpc": "2.0", "id": id});
    reply["result"] = result;
    reply
}

pub fn error(id: &Value, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32000, "message": message}})
}

pub fn text_result(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

/// What 2026-07-28 puts in each request's `_meta`, in place of a handshake.
pub fn stateless_meta(capabilities: &Value) -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": capabilities,
    })
}
