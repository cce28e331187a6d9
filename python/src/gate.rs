//! `Policy` and `Run`.

use std::ffi::CString;

use pyo3::exceptions::{PyException, PyRuntimeWarning};
use pyo3::prelude::*;
use pyo3::types::{PyDateTime, PyMapping, PyString, PyTuple};
use serde_json::Value;
use xpia::guard::{self, Guarded, PolicyBuilder, PolicyError, SourcedFinding, Tool, parse_strict_json};

use crate::fence::Fence;
use crate::json;
use crate::provenance::provenance;
use crate::records::{Object, error, record, tuple_of};
use crate::screen::{Rules, findings, screening_record};
use crate::text::{Strings, Text, detach_if_large};

/// What a run may do. It allows nothing and trusts nothing unless told to, and cannot be changed.
///
/// Tools are given by exact name, or by a glob with * and ?. arguments maps such a name to the
/// JSON Schema that the tool's arguments must match.
#[pyclass(module = "xpia", frozen)]
pub struct Policy(guard::Policy);

#[pymethods]
impl Policy {
    #[new]
    #[pyo3(
        signature = (
            goal=None, *, allow=Strings::default(), allow_until_untrusted=Strings::default(),
            allow_read_only=false, trusted=Strings::default(), arguments=None, notice=false, redact=false,
            rules=Rules::default(), fence=None,
        ),
        text_signature = "(goal=None, *, allow=(), allow_until_untrusted=(), allow_read_only=False, trusted=(), \
                          arguments=None, notice=False, redact=False, rules=(), fence=None)"
    )]
    #[allow(clippy::too_many_arguments, reason = "they are keywords")]
    fn new(
        py: Python<'_>,
        goal: Option<Text>,
        allow: Strings,
        allow_until_untrusted: Strings,
        allow_read_only: bool,
        trusted: Strings,
        arguments: Option<&Bound<PyMapping>>,
        notice: bool,
        redact: bool,
        rules: Rules,
        fence: Option<&Fence>,
    ) -> PyResult<Self> {
        let mut builder = guard::Policy::builder(goal.as_deref().unwrap_or_default())
            .allow(allow.0)
            .allow_until_untrusted(allow_until_untrusted.0)
            .allow_read_only(allow_read_only)
            .trust(trusted.0)
            .notice(notice)
            .redact(redact);
        for item in arguments.map(|arguments| arguments.items()).transpose()?.into_iter().flatten() {
            let (tool, schema): (Object, Object) = item.extract()?;
            builder = builder.bind_arguments(&*tool.extract::<Text>()?, json::schema(&schema)?);
        }
        Self::build(py, Ok(rules.0.into_iter().fold(builder, PolicyBuilder::rule)), fence)
    }

    /// Read the text of a policy file. Raises PolicyError, which has the line.
    #[staticmethod]
    #[pyo3(signature = (text, *, fence=None))]
    fn from_toml(text: Text, fence: Option<&Fence>) -> PyResult<Self> {
        Self::build(text.py(), PolicyBuilder::from_toml(&text), fence)
    }

    /// What the run is for.
    #[getter]
    fn goal(&self) -> &str {
        self.0.goal()
    }

    /// Whether any call of the tool could be allowed, so that it is worth showing to the model.
    #[pyo3(signature = (tool, *, read_only=false))]
    fn lists(&self, tool: Text, read_only: bool) -> bool {
        self.0.lists(Tool { name: &tool, marked_read_only: read_only })
    }

    /// Whether the tool's results pass unscreened and unwrapped.
    fn trusts(&self, tool: Text) -> bool {
        self.0.trusts(&tool)
    }

    /// Start a run, which has read nothing yet.
    fn start(&self) -> Run {
        Run(self.0.start())
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("<xpia.Policy {}>", PyString::new(py, self.goal()).repr()?))
    }
}

impl Policy {
    fn build(
        py: Python<'_>,
        builder: Result<PolicyBuilder, PolicyError>,
        fence: Option<&Fence>,
    ) -> PyResult<Self> {
        let policy = builder.and_then(|builder| match fence {
            Some(fence) => builder.fence(fence.inner.clone()).build(),
            None => builder.build(),
        });
        policy.map(Self).map_err(|error| error!(py, PolicyError(error, line = error.line())))
    }
}

/// One task under one policy, from Policy.start(). Threads and tasks can share it.
#[pyclass(module = "xpia", frozen)]
pub struct Run(guard::Run);

#[pymethods]
impl Run {
    /// The policy that the run started with.
    #[getter]
    fn policy(&self) -> Policy {
        Policy(self.0.policy().clone())
    }

    /// Raise ToolDenied unless the call may run. arguments is a mapping, or JSON text.
    ///
    /// read_only says that the tool's provider marks it as changing nothing.
    #[pyo3(signature = (tool, arguments=None, *, read_only=false))]
    fn before_tool(&self, tool: Text, arguments: Option<&Object>, read_only: bool) -> PyResult<()> {
        let py = tool.py();
        let arguments = arguments.filter(|_| self.0.policy().binds_arguments(&tool));
        let (arguments, len) = arguments.map_or(Ok((Value::Null, 0)), arguments_value)?;
        let tool = Tool { name: &tool, marked_read_only: read_only };
        detach_if_large(py, len, || self.0.before_tool(tool, &arguments)).map_err(|denial| {
            error!(py, ToolDenied(denial, tool = &denial.tool, code = denial.reason.code()))
        })
    }

    /// Screen and wrap a tool's result. Anything that is not a str is dumped as JSON first.
    fn after_tool<'py>(&self, tool: Text, result: &Object<'py>) -> PyResult<Object<'py>> {
        let (py, tool) = (result.py(), &*tool);
        let text = match result.cast::<PyString>() {
            Ok(text) => text.clone(),
            Err(_) => {
                let dumped = json::dumps_anything(result)?;
                let dumped = Text::of(&dumped)?;
                dumped.reuse(&json::protect(self.0.policy().fence(), &dumped)?)
            }
        };
        let text = Text::of(&text)?;
        guarded_record(py, &text, text.with(|text| self.0.after_tool(tool, text)))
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
        screening_record(&text, &text.with(|text| self.0.observe(source, text)))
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

    /// The latest 1,000 denials, oldest first.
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

/// The arguments, and their length as JSON. Those that are not strict JSON (NaN, a cycle, a repeated
/// key) become a value that is no object, which the gate denies and records.
fn arguments_value(arguments: &Object) -> PyResult<(Value, usize)> {
    const NOT_AN_OBJECT: Value = Value::Bool(false);
    let py = arguments.py();
    let json = match arguments.cast::<PyString>().cloned().or_else(|_| json::dumps_anything(arguments)) {
        Ok(json) => json,
        Err(error) if error.is_instance_of::<PyException>(py) => {
            let message = format!(
                "the call is denied because its arguments cannot be written as JSON ({}). \
                 If one is a framework's context, name it in guard_tool(ignore=...)",
                xpia::Visible(&error.to_string())
            );
            PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &CString::new(message)?, 1)?;
            return Ok((NOT_AN_OBJECT, 0));
        }
        Err(interruption) => return Err(interruption),
    };
    let json = Text::of(&json)?;
    Ok((json.with(parse_strict_json).unwrap_or(NOT_AN_OBJECT), json.len()))
}

fn guarded_record<'py>(py: Python<'py>, text: &str, guarded: Guarded) -> PyResult<Object<'py>> {
    let content = PyString::new(py, &guarded.content);
    let whole = match guarded.remarks() {
        Some(_) => PyString::new(py, &guarded.to_string()),
        None => content.clone(),
    };
    let findings = findings(py, text, &guarded.screening)?;
    record!(py, Guarded(whole, content, guarded.warning, guarded.notice, findings))
}

/// Whether a tool's name says that it changes things, as send_email and deleteFile do.
#[pyfunction]
pub fn is_write_shaped(name: Text) -> bool {
    guard::is_write_shaped(&name)
}
