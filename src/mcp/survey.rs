//! Asking a server for its tools, as a client would.

use std::io::{self, BufRead, Read, Write};

use serde_json::{Value, json};

use super::catalog::{MAX_PAGES, MAX_TOOLS, Tools, add_tools};
use super::host::{CAPABILITIES_KEY, CLIENT_KEY, VERSION_KEY};
use super::json::{self, Json};
use super::lines::{DEFAULT_MAX_MESSAGE_BYTES, trimmed};
use super::listed_tool::ListedTool;
use super::message::{Key, Kind, METHOD_NOT_FOUND, Message, send_error, send_request};
use super::method::Method;
use crate::guard::quote::quoted;

/// Lists all tools of the server at the other end of these streams. It calls none, and waits as long as they block.
///
/// A name that is listed twice comes once, as a [`Proxy`](super::Proxy) would take it.
///
/// # Errors
///
/// If a stream fails or ends, or the server gives an error.
pub fn list_tools(from_server: impl BufRead, to_server: impl Write) -> io::Result<Vec<ListedTool>> {
    let mut link = Link { from_server, to_server, sent: 0 };
    let client = json!({"name": "xpia", "version": env!("CARGO_PKG_VERSION")});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let mut params = json!({});
    match link.request(&Method::Initialize, hello, |_| ())? {
        Ok(()) => link.send(|out| send_request(None, &Method::Initialized, json!({}), out))?,
        // Later versions have no handshake.
        Err(_) => {
            params["_meta"] = json!({VERSION_KEY: "2026-07-28", CAPABILITIES_KEY: {}, CLIENT_KEY: client})
        }
    }
    let (mut tools, mut order) = (Tools::new(), Vec::new());
    for _ in 0..MAX_PAGES {
        let read = |page: &Json<'_>| {
            add_tools(page, &mut tools);
            order.extend(
                page.at("tools").items().iter().filter_map(|tool| tool.get_str("name")).map(String::from),
            );
            page.get_str("nextCursor").map(String::from)
        };
        match link.request(&Method::ListTools, params.clone(), read)?.map_err(io::Error::other)? {
            Some(cursor) if order.len() < MAX_TOOLS => params["cursor"] = cursor.into(),
            Some(_) => break,
            None => return Ok(order.iter().filter_map(|name| tools.remove(name)).collect()),
        }
    }
    Err(io::Error::other("its list of tools has no end"))
}

struct Link<Input, Output> {
    from_server: Input,
    to_server: Output,
    sent: u64,
}

impl<Input: BufRead, Output: Write> Link<Input, Output> {
    fn send(&mut self, print: impl FnOnce(&mut String)) -> io::Result<()> {
        let mut line = String::new();
        print(&mut line);
        self.to_server.write_all(line.as_bytes()).and_then(|()| self.to_server.flush())
    }

    /// What `read` makes of the result, or the server's error.
    fn request<T>(
        &mut self,
        method: &Method,
        params: Value,
        read: impl FnOnce(&Json<'_>) -> T,
    ) -> io::Result<Result<T, String>> {
        self.sent += 1;
        let id = self.sent.to_string();
        self.send(|out| send_request(Some(&id), method, params, out))?;
        let key = Key::String(id);
        loop {
            let mut bytes = Vec::new();
            if (&mut self.from_server).take(DEFAULT_MAX_MESSAGE_BYTES as u64).read_until(b'\n', &mut bytes)?
                == 0
            {
                return Err(io::Error::other("it closed its output before it had listed its tools"));
            }
            let line = String::from_utf8_lossy(trimmed(&bytes));
            let Ok(Ok(Message { kind, json, .. })) = json::read(&line).map(|json| Message::new(json, ""))
            else {
                continue;
            };
            match kind {
                Kind::Reply(Some(reply)) if [reply.key.twin(), reply.key.clone()].contains(&key) => {
                    let error = || {
                        format!(
                            "{} failed: {}",
                            method.name(),
                            quoted(json.at("error").get_str("message").unwrap_or_default())
                        )
                    };
                    return Ok(json.get("result").map(read).ok_or_else(error));
                }
                Kind::Request(id, _) => self.send(|out| {
                    send_error(Some(&id), METHOD_NOT_FOUND, "this client only lists tools", out)
                })?,
                _ => {}
            }
        }
    }
}
