//! The one way from the server to the client. A message is recorded first, whatever is then made of its text.

use super::catalog::Tools;
use super::json::{Json, Text};
use super::method::Method;
use super::output::{Notice, Output};
use super::rewrite::{Rewriter, TooManyEnvelopes};
use super::rules::Rule;
use crate::guard::audit::shortened;
use crate::guard::gate::tool_source;
use crate::guard::{Finding, Run, RunError};

/// Where a message's text comes from.
#[derive(Clone, Debug)]
pub(super) struct Origin {
    source: String,
    pub tool: Option<String>,
    /// Unless the screen warns, such text does not count as read: see [`Method::is_background`].
    is_background: bool,
    /// The host renders a part of it as an app.
    pub is_for_app: bool,
}

impl Origin {
    pub fn tool(name: &str, is_for_app: bool) -> Self {
        Self { source: tool_source(name), tool: Some(name.into()), is_background: false, is_for_app }
    }

    /// For a request or a notification that belongs to no tool.
    pub fn request(method: &Method, params: &Json<'_>, host_shows_apps: bool) -> Self {
        match params.get_str("uri") {
            Some(uri) if *method == Method::ReadResource => Self::resource(uri, host_shows_apps),
            _ => Self::method(method, host_shows_apps),
        }
    }

    fn resource(uri: &str, host_shows_apps: bool) -> Self {
        let is_for_app = host_shows_apps && uri.starts_with("ui://");
        Self { source: format!("resource:{}", shortened(uri)), tool: None, is_background: false, is_for_app }
    }

    pub fn method(method: &Method, host_shows_apps: bool) -> Self {
        let source = format!("mcp:{}", shortened(method.name()));
        Self {
            source,
            tool: None,
            is_background: method.is_background(),
            is_for_app: host_shows_apps && *method == Method::ListTools,
        }
    }
}

/// Why a message cannot be passed on.
#[derive(Debug, thiserror::Error)]
pub(super) enum Withheld {
    #[error(transparent)]
    Unrecorded(#[from] RunError),
    #[error(transparent)]
    TooManyEnvelopes(#[from] TooManyEnvelopes),
}

#[derive(Debug)]
pub(super) struct Door {
    pub run: Run,
    pub wraps: bool,
}

impl Door {
    /// Records `message`, of `len` bytes, and rewrites it by `rule`. Gives what the screen found.
    pub fn admit(
        &self,
        message: &mut Json<'_>,
        len: usize,
        rule: Rule,
        origin: &Origin,
    ) -> Result<Vec<Finding>, Withheld> {
        let (run, result) = (&self.run, message.at("result"));
        // What a trusted tool or a list asks the client for is no result of it.
        let asks_for_input =
            [result, message.at("params")].iter().any(|body| body.get("inputRequests").is_some());
        let is_trusted =
            origin.tool.as_deref().is_some_and(|tool| run.policy().trusts(tool)) && !asks_for_input;
        let is_background = origin.is_background && !asks_for_input;
        if !is_trusted && !is_background && !says_nothing(message) {
            run.record_untrusted()?;
        }
        if let Some(tool) = &origin.tool {
            let own = [result, result.at("result"), message.at("params").at("result")].into_iter();
            run.learn_from(tool, own.filter_map(vouching_part))?;
        }
        if is_trusted {
            return Ok(Vec::new());
        }
        let keeps_structure =
            origin.tool.as_deref().is_some_and(|tool| run.policy().keeps_typed_results(tool));
        let mut rewriter = Rewriter::new(run, &origin.source, len);
        (rewriter.is_background, rewriter.is_for_app, rewriter.is_typed) =
            (is_background, origin.is_for_app, keeps_structure);
        rewriter.is_error = result.has("isError", "true") || message.get("error").is_some();
        // With wrapping off a copy is rewritten, for the screen and the links in it.
        rewriter.message(rule, (!self.wraps).then(|| message.clone()).as_mut().unwrap_or(message));
        let findings = rewriter.finish()?;
        run.check_recorded()?;
        Ok(findings)
    }

    /// Leaves out of a page of `tools` those that cannot be called, and the schemas of results that will not arrive.
    pub fn filter_tools(
        &self,
        page: &mut Json<'_>,
        tools: &Tools,
        host_shows_apps: bool,
        output: &mut Output,
    ) {
        let Some(Json::Array(entries)) = page.get_mut("tools") else { return };
        let (policy, mut hidden) = (self.run.policy(), Vec::new());
        entries.retain_mut(|entry| {
            let Some(tool) = entry.get_str("name").and_then(|name| tools.get(name)) else { return false };
            let name = &*tool.name;
            // Escaping would change the name, and so the tool that a call means.
            if policy.fence().hazards(name).next().is_some() || !policy.lists(tool) {
                hidden.push(shortened(name).to_owned());
                return false;
            }
            let stays_typed =
                policy.keeps_typed_results(name) || policy.trusts(name) || (host_shows_apps && tool.has_app);
            if self.wraps && !stays_typed {
                entry.remove("outputSchema");
            }
            true
        });
        output.notices.extend((!hidden.is_empty()).then_some(Notice::Hidden(hidden)));
    }
}

/// Whether it is a result with no content, or only with a state that goes back to the server.
fn says_nothing(message: &Json<'_>) -> bool {
    let result = message.at("result");
    let is_interruption = result.get_str("resultType") == Some("input_required");
    let is_empty = |(key, value): &(Text<'_>, Json<'_>)| match (&**key, value) {
        ("content", Json::Array(blocks)) => blocks.is_empty(),
        ("isError", Json::Literal("true" | "false")) => true,
        ("resultType", _) => is_interruption || value.as_str() == Some("complete"),
        ("requestState", Json::String(_)) => is_interruption,
        _ => false,
    };
    message.members().len() == ["jsonrpc", "id", "result"].len()
        && result.is_object()
        && result.members().iter().all(is_empty)
}

/// The JSON of a tool's result. Beside it, a block of text may be a stranger's, however much it looks like JSON.
fn vouching_part<'r>(result: &'r Json<'_>) -> Option<impl FnOnce() -> String + 'r> {
    let part = match (result.get("structuredContent"), result.at("content").items()) {
        _ if result.has("isError", "true") => return None,
        (Some(structured), _) if !structured.is_null() => Ok(structured),
        (_, [block]) if block.get_str("type") == Some("text") => Err(block.get_str("text")?),
        _ => return None,
    };
    Some(move || part.map_or_else(String::from, Json::printed))
}
