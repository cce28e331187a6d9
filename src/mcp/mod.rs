//! The envelope and the gate at the tool boundary of a Model Context Protocol server.
//!
//! A [`Proxy`] stands between one client and one server. It does no I/O: give it the bytes that
//! either side wrote, and pass on the lines that it puts in an [`Output`]. `xpia proxy` is this
//! type plus pipes.
//!
//! Each line becomes a typed `message`, which the `router` takes. A tool call, or a request that names
//! `resources`, goes on to the `gatekeeper`, which asks the run and, through `own_requests`, the server for its tools
//! and the person for a yes. All that the server sends goes through the `door`, which has the run record it before
//! `rewrite` applies the `rules`.
//!
//! ```
//! use xpia::guard::Policy;
//! use xpia::mcp::{Output, Proxy};
//!
//! let mut proxy = Proxy::new(&Policy::from_toml(r#"allow = ["fetch"]"#)?);
//! let mut output = Output::default();
//!
//! let call = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"fetch"}}"#;
//! proxy.client_sent(format!("{call}\n").as_bytes(), &mut output);
//! assert_eq!(output.to_server.trim_end(), call);
//!
//! let reply = r#"{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"hi"}]}}"#;
//! proxy.server_sent(format!("{reply}\n").as_bytes(), &mut output);
//! assert!(output.to_client.contains(r#"<external_content source=\"tool:fetch\">hi</external_content>"#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
mod catalog;
mod door;
mod gatekeeper;
mod host;
mod json;
mod lines;
mod listed_tool;
mod message;
mod method;
mod output;
mod own_requests;
mod proxy;
mod repeats;
mod requests;
mod resources;
mod rewrite;
mod router;
mod rules;
mod skim;
mod survey;
mod tool_call;
mod uri;

pub use lines::DEFAULT_MAX_MESSAGE_BYTES;
pub use listed_tool::ListedTool;
pub use output::{Notice, Output};
pub use proxy::Proxy;
pub use repeats::unrepeated;
pub use survey::list_tools;
pub use uri::inert_uri;

pub use crate::guard::AuditLog;
