//! `Run`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDateTime, PyString, PyTuple};
use serde_json::Value;
use xpia::guard::{self, Call, Denial, Guarded, Question, RunError, SourcedFinding};

use crate::arguments::Arguments;
use crate::json;
use crate::provenance::provenance;
use crate::records::{Object, error, record, tuple_of};
use crate::reply::ReplyFilter;
use crate::screen::{findings, screening_record};
use crate::text::{Strings, Text};
use crate::threads::detach_if_large;

/// One task under one policy, from Policy.start(). Threads and tasks can share it.
#[pyclass(module = "xpia", frozen)]
pub struct Run(pub guard::Run, pub Py<PyAny>);

pub fn checked<T>(py: Python<'_>, result: Result<T, RunError>) -> PyResult<T> {
    result.map_err(|error| error!(py, RunError(error)))
}

#[pymethods]
impl Run {
    /// The policy that the run started with.
    #[getter]
    fn policy(&self) -> &Py<PyAny> {
        &self.1
    }

    /// The run's name in the audit log. It stays the same when the run is resumed or shared.
    #[getter]
    fn id(&self) -> String {
        self.0.id()
    }

    /// Record what the user wrote. A value that stands there as whole tokens is vouched for.
    fn user_said(&self, text: Text) -> PyResult<()> {
        checked(text.py(), text.with(|text| self.0.user_said(text)))
    }

    /// Vouch for a string or a number as any tool's destination.
    fn vouch(&self, value: &Object) -> PyResult<()> {
        let vouched = match json::plain(value, &mut 0) {
            Some(Value::Number(number)) if let Some(float) = number.as_f64().filter(|_| number.is_f64()) => {
                self.0.vouch(float)
            }
            Some(Value::Number(number)) => self.0.vouch(number),
            _ => self.0.vouch(
                &*value
                    .extract::<Text>()
                    .map_err(|_| PyTypeError::new_err("vouch takes one string or number"))?,
            ),
        };
        checked(value.py(), vouched)
    }

    /// Raise ToolDenied unless the call may run, or ApprovalNeeded if a person's yes would let it.
    ///
    /// arguments is a mapping, or JSON text. read_only, destructive and schema are what the tool's provider says
    /// about it. call_id and server go in the audit log.
    #[pyo3(signature = (tool, arguments=None, *, read_only=false, destructive=false, schema=None, call_id=None, server=None))]
    #[allow(clippy::too_many_arguments, reason = "they are keywords")]
    fn before_tool(
        &self,
        tool: Text,
        arguments: Option<&Object>,
        read_only: bool,
        destructive: bool,
        schema: Option<&Object>,
        call_id: Option<Text>,
        server: Option<Text>,
    ) -> PyResult<()> {
        let py = tool.py();
        let (read, schema) = (Arguments::read(arguments)?, schema.map(json::schema).transpose()?);
        let call = named(&tool, &call_id, &server)
            .read_only(read_only)
            .destructive(destructive)
            .schema(schema.as_ref());
        let value = &read.value;
        detach_if_large(py, read.len, || self.0.before_tool(call, value))
            .or_else(|denial| read.explain(py, &denial).and_then(|()| Err(denied(py, &denial))))
    }

    /// Allowed arguments, with the escapes restored that the model copied from an envelope. Call the tool with these.
    fn restore<'py>(&self, arguments: &Object<'py>) -> PyResult<Object<'py>> {
        Arguments::read(Some(arguments))?.restored(arguments, self.0.policy().fence())
    }

    /// Give a person's yes. The same call then passes, once.
    ///
    /// With remember, its destinations (a URL's host) are vouched for from now on, for that tool and argument.
    #[pyo3(signature = (question, *, remember=false))]
    fn approve(&self, question: &Object, remember: bool) -> PyResult<()> {
        checked(question.py(), self.0.approve(&read_question(question)?, remember))
    }

    /// Record a person's no. The question can no longer be approved.
    fn refuse(&self, question: &Object) -> PyResult<()> {
        checked(question.py(), self.0.refuse(&read_question(question)?))
    }

    /// What the run knows, as text for Policy.resume(). It holds the user's words, and no unused yes.
    fn save(&self) -> String {
        self.0.save()
    }

    /// Take in a result again that this conversation's model was shown before, as after_tool() gave it.
    fn recall(&self, tool: Text, shown: Text) -> PyResult<()> {
        let tool = &*tool;
        checked(shown.py(), shown.with(|shown| self.0.recall(tool, shown)))
    }

    /// Add all that a saved run of the same conversation knows.
    fn merge(&self, saved: Text) -> PyResult<()> {
        checked(saved.py(), saved.with(|saved| self.0.merge(saved)))
    }

    /// Record, screen and wrap a tool's result. Anything that is not a str is dumped as JSON first.
    #[pyo3(signature = (tool, result, *, call_id=None, server=None))]
    fn after_tool<'py>(
        &self,
        tool: Text,
        result: &Object<'py>,
        call_id: Option<Text>,
        server: Option<Text>,
    ) -> PyResult<Object<'py>> {
        let (py, call) = (result.py(), named(&tool, &call_id, &server));
        let text = self.as_text(call, result)?;
        let text = Text::of(&text)?;
        guarded_record(py, &text, text.with(|text| self.0.after_tool(call, text)))
    }

    /// The same for a tool's error message, which vouches for nothing.
    #[pyo3(signature = (tool, message, *, call_id=None, server=None))]
    fn after_error<'py>(
        &self,
        tool: Text,
        message: &Object<'py>,
        call_id: Option<Text>,
        server: Option<Text>,
    ) -> PyResult<Object<'py>> {
        let call = named(&tool, &call_id, &server);
        let message = self.as_text(call, message)?;
        let message = Text::of(&message)?;
        guarded_record(message.py(), &message, message.with(|text| self.0.after_error(call, text)))
    }

    /// Screen and wrap untrusted text that is not a tool's result, such as the mail that starts the run.
    #[pyo3(signature = (text, *, source, sender=None, received_at=None))]
    fn read<'py>(
        &self,
        text: Text<'_, 'py>,
        source: Text<'_, 'py>,
        sender: Option<Text<'_, 'py>>,
        received_at: Option<&Bound<'py, PyDateTime>>,
    ) -> PyResult<Object<'py>> {
        let from = provenance(Some(source), sender, received_at)?;
        guarded_record(text.py(), &text, text.with(|text| self.0.read(text, &from)))
    }

    /// Screen untrusted content that reaches the model unwrapped, and count it as read.
    #[pyo3(signature = (text, *, source))]
    fn observe<'py>(&self, text: Text<'_, 'py>, source: Text) -> PyResult<Object<'py>> {
        let source = &*source;
        let screening = text.with(|text| self.0.observe(source, text));
        checked(text.py(), self.0.sync())?;
        screening_record(&text, &screening)
    }

    /// A filter for one reply, for which this run and allow_hosts vouch.
    ///
    /// A URL that a result spelled out in full also stays a link, but is not loaded as an image.
    #[pyo3(signature = (*, allow_hosts=Strings::default()), text_signature = "($self, *, allow_hosts=())")]
    fn reply_filter(&self, py: Python<'_>, allow_hosts: Strings) -> PyResult<ReplyFilter> {
        ReplyFilter::allowing(py, self.0.reply_filter(), allow_hosts)
    }

    /// Whether any untrusted content has been read, with or without findings.
    #[getter]
    fn has_read_untrusted(&self) -> bool {
        self.0.has_read_untrusted()
    }

    /// The latest 1,000 findings, oldest first.
    #[getter]
    fn findings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        tuple_of(py, self.0.findings(), |SourcedFinding { source, finding }| {
            let span = (finding.start, finding.end);
            record!(py, SourcedFinding(source, finding.rule, span, finding.weak, finding.warns))
        })
    }

    /// The latest 1,000 denials and questions, oldest first.
    #[getter]
    fn denials<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        tuple_of(py, self.0.denials(), |denial| {
            record!(py, Denial(&denial.tool, denial.reason.code(), denial.to_string()))
        })
    }

    /// How many findings there have been in all.
    #[getter]
    fn finding_count(&self) -> u64 {
        self.0.finding_count()
    }

    /// How many denials there have been in all.
    #[getter]
    fn denial_count(&self) -> u64 {
        self.0.denial_count()
    }
}

impl Run {
    fn as_text<'py>(&self, call: Call, value: &Object<'py>) -> PyResult<Bound<'py, PyString>> {
        let dump = |_| {
            let dumped = json::dumps_result(value)?;
            let dumped = Text::of(&dumped)?;
            Ok(dumped.reuse(&json::protect(self.0.policy().fence(), &dumped)?))
        };
        // The error may quote the value, and the caller may pass that on.
        let count_as_read = |_: &PyErr| _ = self.0.after_error(call, "");
        value.cast::<PyString>().cloned().or_else(dump).inspect_err(count_as_read)
    }
}

fn named<'a>(tool: &'a str, id: &'a Option<Text>, server: &'a Option<Text>) -> Call<'a> {
    Call::new(tool).id(id.as_deref()).server(server.as_deref())
}

fn denied(py: Python<'_>, denial: &Denial) -> PyErr {
    let (tool, code) = (&denial.tool, denial.reason.code());
    let Some(question) = denial.question() else {
        return error!(py, ToolDenied(denial, tool = tool, code = code));
    };
    let unvouched = question.unvouched().iter().map(|unvouched| (&unvouched.argument, &unvouched.value));
    error!(
        py,
        ApprovalNeeded(
            denial,
            tool = tool,
            code = code,
            id = question.id(),
            prompt = question.prompt(),
            unvouched = PyTuple::new(py, unvouched)?,
            state = serde_json::to_string(question).unwrap_or_default(),
        )
    )
}

/// From an `ApprovalNeeded`, or its `state`.
fn read_question(question: &Object) -> PyResult<Question> {
    let state =
        if question.is_instance_of::<PyString>() { Ok(question.clone()) } else { question.getattr("state") };
    let parsed = state.ok().and_then(|state| serde_json::from_str(&state.extract::<Text>().ok()?).ok());
    parsed.ok_or_else(|| PyTypeError::new_err("only an ApprovalNeeded, or its state, can be answered"))
}

fn guarded_record<'py>(py: Python<'py>, text: &str, guarded: Guarded) -> PyResult<Object<'py>> {
    checked(py, guarded.fault.clone().map_or(Ok(()), Err))?;
    let content = PyString::new(py, &guarded.content);
    let whole = match guarded.remarks() {
        Some(_) => PyString::new(py, &guarded.to_string()),
        None => content.clone(),
    };
    let findings = findings(py, text, &guarded.screening)?;
    record!(py, Guarded(whole, content, guarded.warning, guarded.notice, findings))
}
