//! The MCP proxy, against `docs/proxy.md`.
//!
//! Only what crosses the wire is judged. It is read with `serde_json` and the [judges](crate::judge).

mod calls;
mod conversation;
mod door;
mod envelopes;
mod ledger;
mod link;
mod resources;

use arbitrary::Unstructured;

use self::link::Link;
use crate::case::{Input, padded};

/// Enough for a conversation of about 20 steps.
const LEAST_BYTES: usize = 112;

/// Server data stays in envelopes and closes the gate, and only calls that may run reach the server.
///
/// The input is read as a recipe for messages, as a text, and as raw traffic.
pub fn proxy(data: &[u8]) {
    _ = envelopes::data_stays_inside(&mut Unstructured::new(data));
    envelopes::text_goes_back_as_it_came(&String::from_utf8_lossy(data));
    raw_traffic_is_safe(data);
    let data = padded(data, LEAST_BYTES);
    resources::check(&mut Input::new(&data));
    let mut input = Input::new(&data);
    if input.take() { door::check(&mut input) } else { conversation::check(input) }
}

fn raw_traffic_is_safe(bytes: &[u8]) {
    let mut link = Link::with_open_request("tools/call");
    link.proxy.server_sent(bytes, &mut link.output);
    link.proxy.client_sent(bytes, &mut link.output);
    link.close();
    link.client_got();
    for message in link.server_got() {
        assert!(message["method"] != "tools/call" || message["params"]["name"] == "get", "{message}");
    }
}
