//! The messages of OpenAI's and Anthropic's APIs, wherever they stand in a JSON value.

use crate::json::{Kind, Node};

const ROLES: [&str; 6] = ["system", "developer", "user", "assistant", "tool", "function"];

/// Blocks with no text that an envelope could hold.
const WITHOUT_TEXT: &str = "image image_url input_image computer_screenshot audio input_audio output_audio file \
    input_file base64 url tool_reference tool_search_tool_search_result";

/// The values of `role` or `type`, in lower case.
fn labels(node: Node, key: &str) -> impl Iterator<Item = String> {
    node.fields(key).filter_map(Node::string).map(|label| label.to_ascii_lowercase())
}

/// For an object that is a tool's result: the key of what the model reads.
fn result_key(node: Node) -> Option<&'static str> {
    if node.kind() != Kind::Object {
        return None;
    }
    let by_role = labels(node, "role").any(|role| role == "tool" || role == "function").then_some("content");
    by_role.or_else(|| {
        labels(node, "type").find_map(|kind| match &*kind {
            // LangChain's name for the role.
            "tool" => node.fields("content").next().map(|_| "content"),
            "mcp_call" => Some("output"),
            "program_output" => Some("result"),
            "code_interpreter_call" => Some("outputs"),
            "file_search_call" | "web_search_call" => Some("results"),
            _ if kind == "tool_result" || kind.ends_with("_tool_result") => Some("content"),
            _ => kind.ends_with("_call_output").then_some("output"),
        })
    })
}

pub(super) fn is_message(node: Node) -> bool {
    let has_role = || labels(node, "role").any(|role| ROLES.contains(&&*role));
    node.kind() == Kind::Object && (has_role() || result_key(node).is_some())
}

/// The parts of the tool results among `nodes` that should each hold an envelope, in order.
pub(super) fn result_parts<'t>(nodes: impl Iterator<Item = Node<'t>>) -> Vec<Node<'t>> {
    let (mut parts, mut done) = (Vec::new(), 0);
    for node in nodes {
        if let Some(key) = (node.id >= done).then(|| result_key(node)).flatten() {
            node.fields(key).for_each(|content| add_parts(content, &mut parts));
            done = node.ids().end;
        }
    }
    parts
}

/// Each block is a part, so that an envelope in one does not hide raw text in the next.
fn add_parts<'t>(content: Node<'t>, parts: &mut Vec<Node<'t>>) {
    let kind = labels(content, "type").next().unwrap_or_default();
    let keys: &[&str] = match &*kind {
        _ if content.kind() == Kind::Array => {
            return content.children().for_each(|block| add_parts(block, parts));
        }
        _ if WITHOUT_TEXT.split(' ').any(|known| known == kind) => return,
        "text" | "input_text" | "output_text" => &["text", "data"],
        "document" => &["source"],
        "content" | "search_result" | "web_fetch_result" => &["content"],
        _ => &["stdout", "stderr"],
    };
    let is_held =
        |child: &Node| child.key().is_some_and(|key| keys.iter().any(|own| key.eq_ignore_ascii_case(own)));
    let mut held = content.children().filter(is_held).peekable();
    match held.peek() {
        Some(_) => held.for_each(|inner| add_parts(inner, parts)),
        None => parts.push(content),
    }
}

/// The strings of such a part, less the names of its blocks' types.
pub(super) fn texts(part: Node) -> impl Iterator<Item = Node> {
    part.descendants()
        .filter(|node| node.kind() == Kind::String && node.key().is_none_or(|key| key != "type"))
}
