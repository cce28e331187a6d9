//! The messages of model providers and agent frameworks, wherever they stand in a JSON value.

use crate::json::{Kind, Node};

const ROLES: [&str; 7] = ["system", "developer", "user", "assistant", "model", "tool", "function"];

/// Blocks with no text that an envelope could hold.
const WITHOUT_TEXT: &str = "image image_url input_image computer_screenshot audio input_audio output_audio file \
    input_file base64 url tool_reference tool_search_tool_search_result";

const MEDIA_OF_PYDANTIC_AI: &str = "binary image-url audio-url video-url document-url uploaded-file";

/// The values of a key such as `role` or `type`, in lower case.
fn labels(node: Node, key: &str) -> impl Iterator<Item = String> {
    node.fields(key).filter_map(Node::string).map(|label| label.to_ascii_lowercase())
}

/// What a tool's result holds for the model.
#[derive(Clone, Copy)]
enum Content {
    /// Text, or the provider's blocks.
    Blocks,
    /// The tool's own JSON, in which no key has a meaning for us.
    Data,
    /// The same, or a list of such values and Pydantic AI's media.
    DataOrMedia,
}

/// For an object that its role or type makes a tool's result: the key of what the model reads.
fn key_by_label(node: Node) -> Option<&'static str> {
    let by_role = labels(node, "role").any(|role| role == "tool" || role == "function").then_some("content");
    by_role.or_else(|| {
        labels(node, "type").find_map(|kind| match &*kind {
            // LangChain's name for the role.
            "tool" => node.fields("content").next().map(|_| "content"),
            "mcp_call" => Some("output"),
            "program_output" | "function_result" | "code_execution_result" | "mcp_server_tool_result" => {
                Some("result")
            }
            "code_interpreter_call" => Some("outputs"),
            "file_search_call" | "web_search_call" => Some("results"),
            _ if kind == "tool_result" || kind.ends_with("_tool_result") => Some("content"),
            _ => kind.ends_with("_call_output").then_some("output"),
        })
    })
}

/// Gemini tells a part by the key that it stands under: in camel case on the wire, and in snake case in Python.
fn key_in_gemini(node: Node) -> Option<&'static str> {
    const PARTS: [(&str, &str, &str); 4] = [
        ("functionResponse", "function_response", "response"),
        ("functionResponses", "function_responses", "response"),
        ("toolResponse", "tool_response", "response"),
        ("codeExecutionResult", "code_execution_result", "output"),
    ];
    let own = node.key()?;
    let is_part = |(camel, snake, _): &&(&str, &str, _)| {
        own.eq_ignore_ascii_case(camel) || own.eq_ignore_ascii_case(snake)
    };
    PARTS.iter().find(is_part).map(|part| part.2)
}

/// What the model reads of `node`, if that is a tool's result or Gemini's list of them.
fn contents(node: Node<'_>) -> Option<(Content, Vec<Node<'_>>)> {
    match node.kind() {
        Kind::Array => {
            let key = key_in_gemini(node)?;
            Some((Content::Data, node.children().flat_map(|result| result.fields(key)).collect()))
        }
        Kind::Object => {
            let is_return = |kind: String| kind == "tool-return" || kind == "builtin-tool-return";
            let (content, key) = (key_by_label(node).map(|key| (Content::Blocks, key)))
                .or_else(|| key_in_gemini(node).map(|key| (Content::Data, key)))
                .or_else(|| {
                    labels(node, "part_kind").any(is_return).then_some((Content::DataOrMedia, "content"))
                })?;
            Some((content, node.fields(key).collect()))
        }
        _ => None,
    }
}

pub(super) fn is_message(node: Node) -> bool {
    let has_role = || labels(node, "role").any(|role| ROLES.contains(&&*role));
    (node.kind() == Kind::Object && has_role()) || contents(node).is_some()
}

/// The parts of the tool results among `nodes` that should each hold an envelope, in order.
pub(super) fn result_parts<'t>(nodes: impl Iterator<Item = Node<'t>>) -> Vec<Node<'t>> {
    let (mut parts, mut done) = (Vec::new(), 0);
    for node in nodes {
        let Some((content, values)) = (node.id >= done).then(|| contents(node)).flatten() else { continue };
        // One with no content of its own may hold the results, as Gemini's messages of the role `tool` do.
        for value in values {
            match content {
                Content::Blocks => add_parts(value, &mut parts),
                Content::DataOrMedia if value.kind() == Kind::Array => {
                    parts.extend(value.children().filter(|&item| !is_medium(item)));
                }
                Content::DataOrMedia if is_medium(value) => {}
                Content::Data | Content::DataOrMedia => parts.push(value),
            }
            done = node.ids().end;
        }
    }
    parts
}

fn is_medium(value: Node) -> bool {
    labels(value, "kind").any(|kind| MEDIA_OF_PYDANTIC_AI.split(' ').any(|known| known == kind))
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

/// The strings of such a part, less the names of its blocks' types, and Gemini's references to media.
pub(super) fn texts(part: Node) -> impl Iterator<Item = Node> {
    part.descendants().filter(|node| {
        node.kind() == Kind::String && node.key().is_none_or(|key| key != "type" && key != "$ref")
    })
}
