//! A `tools/call` from the client, read once. A request that names resources counts as a call of its method.

use serde_json::{Value, json};

use super::door::Origin;
use super::host::{Host, meta_to_repeat};
use super::json::Json;
use super::message::{INVALID_PARAMS, Id, has_misspelled_member, line_of, send_error, send_result};
use super::method::Method;
use super::output::Output;
use super::resources::{as_arguments, uris_in};
use crate::Fence;
use crate::guard::audit::Fingerprint;
use crate::guard::{Call, Question};

/// Starts the `requestState` of the proxy's own questions, and is their key in `inputRequests`.
pub(super) const QUESTION_PREFIX: &str = "xpia-question";

/// `id` as text, if it is like the id of one of the proxy's questions.
pub(super) fn question_id(id: &Id) -> Option<&str> {
    id.as_str().filter(|id| id.starts_with(QUESTION_PREFIX))
}

/// A person's answer, as a client reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    Yes { remember: bool },
    No,
}

impl Answer {
    pub fn of(result: &Json<'_>) -> Self {
        let remember = result.get("content").is_some_and(|content| content.has("remember", "true"));
        if result.get_str("action") == Some("accept") { Self::Yes { remember } } else { Self::No }
    }
}

/// Whom to give a call's outcome, and in which form.
#[derive(Clone, Debug)]
pub(super) struct Caller {
    pub id: Id,
    pub host: Host,
    /// It expects a tool's result, and not a task or a resource.
    takes_tool_result: bool,
}

impl Caller {
    /// Tells the model why it gets no other result.
    pub fn fail(&self, text: &str, output: &mut Output) {
        if !self.takes_tool_result {
            return send_error(Some(&self.id), INVALID_PARAMS, text, &mut output.to_client);
        }
        let mut result = json!({"content": [{"type": "text", "text": text}], "isError": true});
        if self.host.is_stateless {
            result["resultType"] = "complete".into();
        }
        send_result(&self.id, &result, &mut output.to_client);
    }
}

#[derive(Debug)]
pub(super) struct ToolCall {
    pub caller: Caller,
    pub method: Method,
    pub tool: String,
    /// Of the reply to a request that names resources. None for a tool.
    pub origin: Option<Origin>,
    /// As the client sent them. None if the call is malformed.
    pub arguments: Option<Value>,
    /// As the server gets them.
    printed_arguments: Option<String>,
    /// What the server gets: with the escapes restored, and without the answer to the proxy's question.
    pub line: String,
    pub meta: Option<Value>,
    /// The state of the proxy's question that this call repeats, and the answer if it came along.
    pub answers: Option<(String, Option<Answer>)>,
    /// The question that this call has waited for, and its answer.
    pub settles: Option<(Question, Answer)>,
    /// It answers the server's own request for input, with this state.
    pub resumes: Option<Option<String>>,
    is_verbatim: bool,
}

impl ToolCall {
    /// `fence` is None if the model was shown no escapes.
    pub fn read(
        id: Id,
        method: Method,
        mut message: Json<'_>,
        original: &str,
        host: Host,
        fence: Option<&Fence>,
    ) -> Self {
        let mut no_params = Json::NULL;
        let params = message.get_mut("params").unwrap_or(&mut no_params);
        let is_for_tool = method == Method::CallTool;
        let (tool, arguments) = if is_for_tool {
            (params.get_str("name").unwrap_or_default().into(), tool_arguments(params))
        } else {
            (method.name().into(), uris_in(&method, params).map(|uris| as_arguments(&uris)))
        };

        let own_state = params
            .get_str("requestState")
            .filter(|state| state.starts_with(QUESTION_PREFIX))
            .map(String::from);
        let answers = own_state.map(|state| {
            params.remove("requestState");
            (state, params.remove("inputResponses").and_then(|all| all.get(QUESTION_PREFIX).map(Answer::of)))
        });
        fence.into_iter().for_each(|fence| restore_params(params, fence));
        let state = params.get_str("requestState").map(String::from);
        let (host, wants_task) = (host.of_request(params), params.at("task").is_object());
        Self {
            caller: Caller { id, host, takes_tool_result: is_for_tool && (!wants_task || host.is_stateless) },
            origin: (!is_for_tool).then(|| Origin::request(&method, params, host.shows_apps)),
            method,
            tool,
            printed_arguments: match is_for_tool {
                true => params.get("arguments").map(Json::printed),
                false => arguments.as_ref().map(Value::to_string),
            },
            arguments,
            meta: meta_to_repeat(params),
            answers,
            settles: None,
            resumes: (state.is_some() || params.get("inputResponses").is_some()).then_some(state),
            is_verbatim: fence.is_none(),
            line: line_of(&message, original),
        }
    }

    pub fn is_for_resources(&self) -> bool {
        self.method != Method::CallTool
    }

    /// The call as the gate takes it, without what the server says about the tool.
    pub fn for_gate<'a>(&'a self, server: Option<&'a str>) -> Call<'a> {
        let call = Call::new(&self.tool).id(&*self.caller.id.spelling).server(server);
        Call {
            printed_arguments: self.printed_arguments.as_deref(),
            is_verbatim: self.is_verbatim,
            is_for_resources: self.is_for_resources(),
            ..call
        }
    }

    /// The same for a repetition of this call, and for no other.
    pub fn fingerprint(&self) -> String {
        let arguments = self.printed_arguments.as_deref().unwrap_or("{}");
        Fingerprint::of(&format!("{}:{}{arguments}", self.tool.len(), self.tool)).sha256
    }
}

fn tool_arguments(params: &Json<'_>) -> Option<Value> {
    let is_well_formed =
        params.get_str("name").is_some() && !has_misspelled_member(params, &["name", "arguments"]);
    params.at("arguments").to_value().filter(|value| is_well_formed && (value.is_object() || value.is_null()))
}

/// Restores the escapes in those parameters of a request that a model or a person writes.
pub(super) fn restore_params(params: &mut Json<'_>, fence: &Fence) {
    for key in ["inputResponses", "arguments", "argument", "context"] {
        params.get_mut(key).into_iter().for_each(|value| value.restore(fence));
    }
}
