//! Applies the [rules](super::rules) to one message from the server.

use std::borrow::Cow;
use std::fmt::Write;

use super::json::{self, Json, Text};
use super::message::error_code;
use super::rules::{self, Rule, Table};
use crate::Provenance;
use crate::guard::audit::shortened;
use crate::guard::gate::tool_source;
use crate::guard::{Finding, Run};

/// Where a message's text comes from.
#[derive(Debug)]
pub(super) struct Origin {
    source: String,
    tool: Option<String>,
    /// Hosts list resources and take logs before any model runs. So unless the screen warns, such
    /// text does not count as the run having read untrusted content.
    is_background: bool,
}

impl Origin {
    pub fn tool(name: &str) -> Self {
        let source = tool_source(name);
        Self { source, tool: Some(name.to_owned()), is_background: false }
    }

    pub fn resource(uri: &str) -> Self {
        Self { source: format!("resource:{}", shortened(uri)), tool: None, is_background: false }
    }

    pub fn method(method: &str) -> Self {
        let is_background = match method {
            "initialize" | "server/discover" | "ping" | "logging/setLevel" => true,
            "subscriptions/listen" | "resources/subscribe" | "resources/unsubscribe" => true,
            "notifications/tasks" | "notifications/tasks/status" | "tasks/list" => false,
            _ => method.starts_with("notifications/") || method.ends_with("/list"),
        };
        Self { source: format!("mcp:{}", shortened(method)), tool: None, is_background }
    }

    pub fn tool_name(&self) -> Option<&str> {
        self.tool.as_deref()
    }
}

pub(super) struct Rewriter<'a> {
    pub run: &'a Run,
    pub origin: &'a Origin,
    pub findings: Vec<Finding>,
}

impl Rewriter<'_> {
    pub fn apply(&mut self, rule: Rule, value: &mut Json<'_>) {
        match (rule, &mut *value) {
            (Rule::Block, _) => self.block(value),
            (_, Json::Literal(_)) | (Rule::Opaque, Json::String(_)) => {}
            (Rule::Instructions, _) => value.for_each_text(&mut |text| self.escape(text)),
            (Rule::Uri, Json::String(uri)) => self.uri(uri),
            (Rule::Binary, Json::String(data)) if rules::is_base64(data) => self.observe(""),
            (Rule::MediaType, Json::String(text)) if rules::is_media_type(text) => {}
            (Rule::Unknown, Json::String(text)) if rules::is_identifier(text) => {}
            (_, Json::String(text)) => self.wrap(text),
            (Rule::Data, _) => *value = Json::String(self.wrapped_json(value)),
            (Rule::Each(rule), Json::Array(items)) => self.each(*rule, items),
            (Rule::PromptBlock, Json::Array(items)) => self.each(rule, items),
            (_, Json::Array(items)) => self.each(Rule::Unknown, items),
            (Rule::Fields(table), _) => self.fields(value, table, Rule::Unknown),
            (Rule::InstructionsExcept(table), _) => self.fields(value, table, Rule::Instructions),
            (Rule::Error, _) => self.fields(value, rules::error(error_code(value)), Rule::Unknown),
            (Rule::ToolResult, _) => self.tool_result(value),
            (Rule::PromptBlock, _) => match value.get_str("type") {
                Some("text") => self.apply(Rule::Instructions, value),
                _ => self.block(value),
            },
            (Rule::InputRequests, Json::Object(requests)) => {
                for (key, request) in requests {
                    self.escape(key);
                    self.input_request(request);
                }
            }
            (_, Json::Object(members)) => {
                members.iter_mut().for_each(|(key, value)| self.unknown_member(key, value));
            }
        }
    }

    fn each(&mut self, rule: Rule, items: &mut [Json<'_>]) {
        items.iter_mut().for_each(|item| self.apply(rule, item));
    }

    fn fields(&mut self, object: &mut Json<'_>, table: Table, others: Rule) {
        let says_so = |key| object.get_str(key) == Some("input_required");
        let input_required = says_so("resultType") || says_so("status");
        let Json::Object(members) = object else { return };
        for (key, value) in members {
            let listed = table.iter().chain(rules::EVERYWHERE).find(|(name, _)| *name == &**key);
            match (listed.map(|(_, rule)| *rule), others) {
                (Some(Rule::WhileInputRequired(rule)), _) if input_required => {
                    self.apply(*rule, value);
                }
                (Some(rule), _) => self.apply(rule, value),
                (None, Rule::Instructions) => {
                    self.escape(key);
                    self.apply(others, value);
                }
                (None, _) => self.unknown_member(key, value),
            }
        }
    }

    pub fn unknown_member(&mut self, key: &mut Text<'_>, value: &mut Json<'_>) {
        let named_as_data = rules::DATA_NAMES.iter().any(|name| name.eq_ignore_ascii_case(key));
        match value {
            Json::String(text) if named_as_data => self.wrap(text),
            _ => self.apply(Rule::Unknown, value),
        }
        if !rules::is_identifier(key) {
            self.wrap(key);
        }
    }

    fn input_request(&mut self, request: &mut Json<'_>) {
        match request.get_str("method").map(rules::params) {
            Some(Rule::Instructions) => self.apply(Rule::Instructions, request),
            _ => self.apply(Rule::Unknown, request),
        }
    }

    fn block(&mut self, block: &mut Json<'_>) {
        if let Json::String(text) = block {
            *block = text_block(text.clone());
        }
        match block.get_str("type").and_then(rules::block) {
            Some(table) => self.fields(block, table, Rule::Unknown),
            None => *block = text_block(self.wrapped_json(block)),
        }
    }

    fn tool_result(&mut self, result: &mut Json<'_>) {
        if let Some(content @ (Json::String(_) | Json::Object(_))) = result.get_mut("content") {
            *content = Json::Array(vec![std::mem::replace(content, Json::Literal("null"))]);
        }
        let policy = self.run.policy();
        let is_typed = self.origin.tool_name().is_some_and(|tool| policy.keeps_typed_results(tool));
        let structured = result.remove("structuredContent");
        let is_repeated = structured.as_ref().is_some_and(|value| holds_as_text(result, value));
        self.fields(result, rules::TOOL_RESULT, Rule::Unknown);
        match structured {
            Some(mut value) if is_typed => {
                value.for_each_text(&mut |text| self.observe(text));
                result.set("structuredContent", value);
            }
            Some(mut value) if !is_repeated && !value.is_null() => {
                let block = text_block(self.wrapped_json(&mut value));
                match result.get_mut("content") {
                    Some(Json::Array(blocks)) => blocks.push(block),
                    _ => result.set("content", Json::Array(vec![block])),
                }
            }
            _ => {}
        }
    }

    /// The JSON gets the same escapes as any text, not JSON's own, so that a file which a result
    /// holds both ways reads the same in both and can be written back from either.
    fn wrapped_json(&mut self, value: &mut Json<'_>) -> Text<'static> {
        value.forget_spellings();
        let mut text = Text::new(value.printed());
        self.wrap(&mut text);
        text
    }

    fn wrap(&mut self, text: &mut Text<'_>) {
        let from = Provenance::new(&*self.origin.source);
        let policy = self.run.policy();
        let wrapped = if self.origin.is_background && !policy.screen().scan(text).warns() {
            policy.fence().wrap(text, &from)
        } else {
            let guarded = self.run.read(text, &from);
            self.findings.extend_from_slice(&guarded.screening.findings);
            guarded.into_text()
        };
        let body_start = wrapped.find('>').map_or(0, |at| at + 1);
        text.replace(wrapped, body_start);
    }

    fn escape(&mut self, text: &mut Text<'_>) {
        if let Cow::Owned(escaped) = self.run.policy().fence().escape(text) {
            *text = Text::new(escaped);
        }
    }

    /// For what reaches the model with no envelope.
    fn observe(&mut self, text: &str) {
        self.findings.extend(self.run.observe(&self.origin.source, text).findings);
    }

    /// Percent-encodes a URI that holds a control, a marker or a control token.
    fn uri(&mut self, uri: &mut Text<'_>) {
        let fence = self.run.policy().fence();
        let is_live = fence.hazards(uri).any(|hazard| !uri[hazard.offset..].starts_with('&'));
        if !is_live && !uri.contains(char::is_control) {
            return;
        }
        let mut encoded = String::new();
        for byte in uri.bytes() {
            if byte.is_ascii_graphic() && !b"<>[]".contains(&byte) {
                encoded.push(byte.into());
            } else {
                _ = write!(encoded, "%{byte:02X}");
            }
        }
        *uri = Text::new(encoded);
    }
}

fn text_block(text: Text<'_>) -> Json<'_> {
    Json::object([("type", Json::string("text")), ("text", Json::String(text))])
}

/// Servers are told to repeat structured content in a text block; the model needs it only once.
fn holds_as_text(result: &Json<'_>, structured: &Json<'_>) -> bool {
    let plainly = |mut value: Json<'_>| {
        value.forget_spellings();
        value.printed()
    };
    let wanted = std::cell::LazyCell::new(|| plainly(structured.clone()));
    let blocks = result.get("content").map_or(&[][..], Json::items).iter();
    blocks
        .filter(|block| block.get_str("type") == Some("text"))
        .filter_map(|block| json::read(block.get_str("text")?).ok())
        .any(|value| plainly(value) == *wanted)
}
