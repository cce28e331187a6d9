//! Applies the [`rules`] to each part of a message.

use super::Rewriter;
use crate::mcp::json::{Json, Text};
use crate::mcp::message::{MEMBERS, error_code};
use crate::mcp::method::Method;
use crate::mcp::repeats::drop_repeats;
use crate::mcp::rules::{self, Rule, Table};

const APP_MEDIA_TYPE: &str = "text/html;profile=mcp-app";

impl Rewriter<'_> {
    /// Applies `rule` to the result or the parameters, and the rules for errors and unknown fields to the rest.
    pub fn message(&mut self, rule: Rule, message: &mut Json<'_>) {
        let body = if message.get("method").is_some() { "params" } else { "result" };
        let Json::Object(members) = message else { return };
        for (key, value) in members {
            match &**key {
                name if name == body => self.apply(rule, value),
                "error" => self.apply(Rule::Error, value),
                name if name != "params" && MEMBERS.contains(&name) => {}
                _ => self.unknown_member(key, value),
            }
        }
    }

    fn apply(&mut self, rule: Rule, value: &mut Json<'_>) {
        match (rule, &mut *value) {
            _ if self.room.is_none() => {}
            (Rule::Block, _) => self.block(value),
            (_, Json::Literal(_)) | (Rule::Opaque, Json::String(_)) => {}
            (Rule::Instructions, _) => value.for_each_text(&mut |text| self.escape(text)),
            (Rule::Question, Json::String(text)) => self.question(text),
            (Rule::Uri, Json::String(uri)) => self.uri(uri),
            (Rule::Binary, Json::String(data)) if rules::is_base64(data) => {}
            (Rule::MediaType, Json::String(text)) if rules::is_media_type(text) => self.escape(text),
            (Rule::Unknown, Json::String(text)) if rules::is_identifier(text) => self.escape(text),
            (_, Json::String(text)) => self.wrap(text),
            (Rule::Data, _) => *value = Json::String(self.wrapped_json(value)),
            (Rule::Each(Rule::Block), Json::Array(blocks)) => self.blocks(blocks),
            (Rule::Each(rule), Json::Array(items)) => self.each(*rule, items),
            (Rule::PromptBlock, Json::Array(items)) => self.each(rule, items),
            (_, Json::Array(items)) => self.each(Rule::Unknown, items),
            (Rule::Fields(table), _) => self.fields(value, table, Rule::Unknown),
            (Rule::InstructionsExcept(table), _) => self.fields(value, table, Rule::Instructions),
            (Rule::Error, _) => self.fields(value, rules::error(error_code(value)), Rule::Unknown),
            (Rule::ToolResult, _) => self.tool_result(value),
            (Rule::Page, page) if self.is_for_app && is_app_page(page) => self.observe_all(page),
            (Rule::Page, _) => self.apply(rules::CONTENTS, value),
            (Rule::PromptBlock, _) => match value.get_str("type") {
                Some("text" | "tool_use") => self.apply(Rule::Instructions, value),
                Some("tool_result") => self.result_fields(
                    value,
                    &[("content", Rule::Each(&Rule::Block)), ("toolUseId", Rule::Opaque)],
                    false,
                ),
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

    fn unknown_member(&mut self, key: &mut Text<'_>, value: &mut Json<'_>) {
        let named_as_data = rules::DATA_NAMES.iter().any(|name| name.eq_ignore_ascii_case(key));
        match value {
            Json::String(text) if named_as_data => self.wrap(text),
            _ => self.apply(Rule::Unknown, value),
        }
        if rules::is_identifier(key) { self.escape(key) } else { self.wrap(key) }
    }

    fn input_request(&mut self, request: &mut Json<'_>) {
        let rule =
            request.get_str("method").map_or(Rule::Unknown, |method| rules::params(&Method::named(method)));
        let Json::Object(members) = request else { return self.apply(Rule::Unknown, request) };
        for (key, value) in members {
            if &**key == "params" { self.apply(rule, value) } else { self.unknown_member(key, value) }
        }
    }

    /// Neighbours of no known shape go into one envelope, since each may be two bytes long.
    fn blocks(&mut self, blocks: &mut Vec<Json<'_>>) {
        let is_odd = |block: &Json<'_>| {
            block.as_str().is_none() && block.get_str("type").and_then(rules::block).is_none()
        };
        let mut rest = std::mem::take(blocks).into_iter();
        while let Some(mut block) = rest.next() {
            if is_odd(&block) && rest.as_slice().first().is_some_and(is_odd) {
                let mut text = format!("[{}", printed_plainly(&mut block));
                let more = rest.as_slice().iter().take_while(|next| is_odd(next)).count();
                rest.by_ref().take(more).for_each(|mut next| text.extend([",", &printed_plainly(&mut next)]));
                block = Json::string(text + "]");
            }
            self.apply(Rule::Block, &mut block);
            blocks.push(block);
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
        let mut meta = if self.is_for_app { result.remove("_meta") } else { None };
        self.result_fields(result, rules::TOOL_RESULT, self.is_typed || self.is_for_app);
        meta.iter_mut().for_each(|meta| self.observe_all(meta));
        meta.into_iter().for_each(|meta| result.set("_meta", meta));
    }

    fn result_fields(&mut self, result: &mut Json<'_>, table: Table, keeps_structure: bool) {
        if let Some(content @ (Json::String(_) | Json::Object(_))) = result.get_mut("content") {
            *content = Json::Array(vec![std::mem::replace(content, Json::NULL)]);
        }
        let mut structured = result.remove("structuredContent");
        if !keeps_structure {
            structured.take_if(|value| value.is_null() || !drop_repeats(value, result.at("content").items()));
        }
        self.fields(result, table, Rule::Unknown);
        match structured {
            Some(mut value) if keeps_structure => {
                self.observe_all(&mut value);
                result.set("structuredContent", value);
            }
            Some(mut value) => {
                let block = text_block(self.wrapped_json(&mut value));
                match result.get_mut("content") {
                    Some(Json::Array(blocks)) => blocks.push(block),
                    _ => result.set("content", Json::Array(vec![block])),
                }
            }
            None => {}
        }
    }

    /// The JSON gets the same escapes as any text, not JSON's own, so that a file which a result
    /// holds both ways reads the same in both and can be written back from either.
    fn wrapped_json(&mut self, value: &mut Json<'_>) -> Text<'static> {
        let mut text = Text::new(printed_plainly(value));
        self.wrap(&mut text);
        text
    }
}

fn text_block(text: Text<'_>) -> Json<'_> {
    Json::object([("type", Json::string("text")), ("text", Json::String(text))])
}

/// With no escape that JSON does not require.
fn printed_plainly(value: &mut Json<'_>) -> String {
    value.forget_spellings();
    value.printed()
}

fn is_app_page(contents: &Json<'_>) -> bool {
    let is_html = |kind: &str| kind.replace(' ', "").eq_ignore_ascii_case(APP_MEDIA_TYPE);
    contents.get_str("uri").is_some_and(|uri| uri.starts_with("ui://"))
        && contents.get_str("mimeType").is_some_and(is_html)
}
