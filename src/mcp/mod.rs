//! The envelope and the gate at the tool boundary of a Model Context Protocol server.
//!
//! A [`Proxy`] stands between one client and one server. It does no I/O: give it the bytes that
//! either side wrote, and pass on the lines that it puts in an [`Output`]. `xpia proxy` is this
//! type plus pipes.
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

mod calls;
mod catalog;
mod from_client;
mod from_server;
mod json;
mod lines;
mod message;
mod output;
mod proxy;
mod requests;
mod rewrite;
mod rules;
mod skim;

pub use crate::guard::AuditLog;
pub use output::{Notice, Output};
pub use proxy::{DEFAULT_MAX_MESSAGE_BYTES, Proxy};
