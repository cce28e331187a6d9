//! `Policy`.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyString};
use xpia::guard::{self, AuditFile, Call, PolicyBuilder, PolicyError, RunError};

use crate::fence::{Fence, warn_of_skipped_tokens};
use crate::json;
use crate::records::{Object, error};
use crate::run::{Run, checked};
use crate::screen::Rules;
use crate::text::{Strings, Text};

/// What a run may do. It allows nothing and trusts nothing unless told to, and cannot be changed.
///
/// Tools are given by exact name, or by a glob with * and ?. arguments maps such a name to the
/// JSON Schema that the tool's arguments must match, and vouch maps it to a rule for each argument.
#[pyclass(module = "xpia", frozen)]
pub struct Policy(guard::Policy);

#[pymethods]
impl Policy {
    #[new]
    #[pyo3(
        signature = (
            goal=None, *, allow=Strings::default(), allow_vouched=Strings::default(), ask=Strings::default(),
            allow_until_untrusted=Strings::default(), allow_read_only=false, allow_hosts=Strings::default(), vouch=None,
            trusted=Strings::default(), arguments=None, elsewhere=Strings::default(), notice=false, redact=false,
            rules=Rules::default(), fence=None, reserve=Strings::default(), tokenizer=None,
        ),
        text_signature = "(goal=None, *, allow=(), allow_vouched=(), ask=(), allow_until_untrusted=(), \
                          allow_read_only=False, allow_hosts=(), vouch=None, trusted=(), arguments=None, elsewhere=(), \
                          notice=False, redact=False, rules=(), fence=None, reserve=(), tokenizer=None)"
    )]
    #[allow(clippy::too_many_arguments, reason = "they are keywords")]
    fn new(
        py: Python<'_>,
        goal: Option<Text>,
        allow: Strings,
        allow_vouched: Strings,
        ask: Strings,
        allow_until_untrusted: Strings,
        allow_read_only: bool,
        allow_hosts: Strings,
        vouch: Option<&Bound<PyMapping>>,
        trusted: Strings,
        arguments: Option<&Bound<PyMapping>>,
        elsewhere: Strings,
        notice: bool,
        redact: bool,
        rules: Rules,
        fence: Option<&Fence>,
        reserve: Strings,
        tokenizer: Option<PathBuf>,
    ) -> PyResult<Self> {
        let mut builder = guard::Policy::builder(goal.as_deref().unwrap_or_default())
            .allow(allow.0)
            .allow_vouched(allow_vouched.0)
            .ask(ask.0)
            .allow_until_untrusted(allow_until_untrusted.0)
            .allow_read_only(allow_read_only)
            .allow_hosts(allow_hosts.0)
            .trust(trusted.0)
            .elsewhere(elsewhere.0)
            .notice(notice)
            .redact(redact)
            .reserve(reserve.0);
        for (tool, schema) in entries(arguments)? {
            builder = builder.bind_arguments(tool, json::schema(&schema)?);
        }
        for (tool, rules) in entries(vouch)? {
            for (argument, rule) in entries(Some(rules.cast()?))? {
                let rule =
                    serde_json::from_str(&Text::of(&json::dumps_anything(&rule)?)?).map_err(|fault| {
                        let message = format!(
                            "invalid policy: {argument:?} of {tool:?}: {}",
                            xpia::Visible(&fault.to_string())
                        );
                        error!(py, PolicyError(message, line = None::<usize>))
                    })?;
                builder = builder.vouch(&tool, argument, rule);
            }
        }
        let builder = tokenizer.into_iter().fold(builder, PolicyBuilder::tokenizer);
        Self::build(py, Ok(rules.0.into_iter().fold(builder, PolicyBuilder::rule)), fence)
    }

    /// Read the text of a policy file. Raises PolicyError, which has the line.
    ///
    /// directory is where the relative path of a tokenizer starts.
    #[staticmethod]
    #[pyo3(signature = (text, *, fence=None, directory=None))]
    fn from_toml(text: Text, fence: Option<&Fence>, directory: Option<PathBuf>) -> PyResult<Self> {
        let builder =
            PolicyBuilder::from_toml(&text).map(|builder| builder.directory(directory.unwrap_or_default()));
        Self::build(text.py(), builder, fence)
    }

    /// What the run is for.
    #[getter]
    fn goal(&self) -> &str {
        self.0.goal()
    }

    /// Whether any call of the tool could be allowed, so that it is worth showing to the model.
    #[pyo3(signature = (tool, *, read_only=false))]
    fn lists(&self, tool: Text, read_only: bool) -> bool {
        self.0.lists(Call::new(&tool).read_only(read_only))
    }

    /// On what terms the tool may run: "ask", "until_untrusted", "vouched", "read" or "allowed". None if it may not.
    #[pyo3(signature = (tool, *, read_only=false))]
    fn permission(&self, tool: Text, read_only: bool) -> Option<&'static str> {
        self.0.permission(Call::new(&tool).read_only(read_only)).ok().map(guard::Permission::code)
    }

    /// A paragraph for the system prompt that tells a model what this policy's envelopes are.
    fn system_prompt(&self) -> String {
        self.0.fence().system_prompt()
    }

    /// Whether the tool's results pass unscreened and unwrapped.
    fn trusts(&self, tool: Text) -> bool {
        self.0.trusts(&tool)
    }

    /// Raise PolicyError if the policy names a tool or argument that does not exist, but is close to one that does.
    ///
    /// tools are the real ones: their names, or a mapping from each name to the schema of its arguments.
    fn check_tools(&self, tools: &Object) -> PyResult<()> {
        let mut real = Vec::new();
        match tools.cast::<PyMapping>() {
            Ok(schemas) => {
                for (name, schema) in entries(Some(schemas))? {
                    real.push((
                        name,
                        Some(schema)
                            .filter(|schema| !schema.is_none())
                            .as_ref()
                            .map(json::schema)
                            .transpose()?,
                    ));
                }
            }
            Err(_) => real.extend(tools.extract::<Strings>()?.0.into_iter().map(|name| (name, None))),
        }
        let calls = real.iter().map(|(name, schema)| Call::new(name).schema(schema.as_ref()));
        self.0.check_tools(calls).map_err(|error| policy_error(tools.py(), &error))
    }

    /// Start a run, which has read nothing yet.
    ///
    /// With session, join the run that all processes share which name that file. With audit, append a line to
    /// that file for each call and answer.
    #[pyo3(signature = (*, session=None, audit=None))]
    fn start(this: &Bound<Self>, session: Option<PathBuf>, audit: Option<PathBuf>) -> PyResult<Run> {
        let policy = &this.get().0;
        run_of(this, session.map_or_else(|| Ok(policy.start()), |path| policy.start_session(path)), audit)
    }

    /// Go on with the run that Run.save() gave this text for. Raises RunError for any other text.
    #[pyo3(signature = (saved, *, audit=None))]
    fn resume(this: &Bound<Self>, saved: Text, audit: Option<PathBuf>) -> PyResult<Run> {
        let policy = &this.get().0;
        run_of(this, saved.with(|saved| policy.resume(saved)), audit)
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
        let policy = policy.map_err(|error| policy_error(py, &error))?;
        if policy.fence().skipped_tokens().count()
            > fence.map_or(0, |fence| fence.inner.skipped_tokens().count())
        {
            warn_of_skipped_tokens(py, policy.fence())?;
        }
        Ok(Self(policy))
    }
}

fn policy_error(py: Python<'_>, error: &PolicyError) -> PyErr {
    error!(py, PolicyError(error, line = error.line()))
}

fn entries<'py>(mapping: Option<&Bound<'py, PyMapping>>) -> PyResult<Vec<(String, Object<'py>)>> {
    let entry = |item: Object<'py>| {
        let (key, value): (Object, Object) = item.extract()?;
        Ok((key.extract::<Text>()?.to_string(), value))
    };
    mapping.map(|mapping| mapping.items()).transpose()?.into_iter().flatten().map(entry).collect()
}

fn run_of(
    policy: &Bound<Policy>,
    run: Result<guard::Run, RunError>,
    audit: Option<PathBuf>,
) -> PyResult<Run> {
    let run = audit.into_iter().map(AuditFile::new).fold(checked(policy.py(), run)?, guard::Run::audit);
    checked(policy.py(), run.sync())?;
    Ok(Run(run, policy.clone().into_any().unbind()))
}

/// Whether a tool's name says that it changes things, as send_email and deleteFile do.
#[pyfunction]
pub fn is_write_shaped(name: Text) -> bool {
    guard::is_write_shaped(&name)
}
