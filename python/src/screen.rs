//! `screen`, `Screen` and `Rule`.

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use xpia::guard::{self, RuleError, Screening};

use crate::records::{Object, error, record, tuple_of};
use crate::text::{Indices, Text};

/// A rule of your own for the screen. A weak one warns only near a finding of another rule.
#[pyclass(module = "xpia", frozen)]
pub struct Rule(guard::Rule);

#[pymethods]
impl Rule {
    /// A rule that sees through disguises, such as "reveal|print ~2 system prompt".
    #[staticmethod]
    #[pyo3(signature = (name, phrase, *, weak=false))]
    fn phrase(name: Text, phrase: Text, weak: bool) -> PyResult<Self> {
        Self::checked(name.py(), guard::Rule::phrase(&*name, &phrase), weak)
    }

    /// A rule in the syntax of Rust's regex crate. It runs on the text as it is.
    #[staticmethod]
    #[pyo3(signature = (name, pattern, *, weak=false))]
    fn regex(name: Text, pattern: Text, weak: bool) -> PyResult<Self> {
        Self::checked(name.py(), guard::Rule::regex(&*name, &pattern), weak)
    }
}

impl Rule {
    fn checked(py: Python<'_>, rule: Result<guard::Rule, RuleError>, weak: bool) -> PyResult<Self> {
        let rule = rule.map_err(|error| error!(py, RuleError(error)))?;
        Ok(Self(if weak { rule.weak() } else { rule }))
    }
}

/// Any iterable of `Rule`.
#[derive(Default)]
pub struct Rules(pub Vec<guard::Rule>);

impl FromPyObject<'_, '_> for Rules {
    type Error = PyErr;

    fn extract(rules: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        rules
            .try_iter()?
            .map(|rule| Ok(rule?.cast::<Rule>()?.get().0.clone()))
            .collect::<PyResult<_>>()
            .map(Self)
    }
}

/// The built-in screen, with rules of your own added.
#[pyclass(module = "xpia", frozen)]
pub struct Screen(guard::Screen);

#[pymethods]
impl Screen {
    #[new]
    #[pyo3(signature = (rules=Rules::default()), text_signature = "(rules=())")]
    fn new(rules: Rules) -> Self {
        Self(rules.0.into_iter().fold(guard::Screen::standard(), guard::Screen::with_rule))
    }

    /// Find the spans of text that are shaped like an instruction.
    fn scan<'py>(&self, text: Text<'_, 'py>) -> PyResult<Object<'py>> {
        screening_record(&text, &text.with(|text| self.0.scan(text)))
    }
}

/// Find the spans of text that are shaped like an instruction, by the built-in rules. Best effort.
#[pyfunction(name = "screen")]
pub fn screen_text<'py>(text: Text<'_, 'py>) -> PyResult<Object<'py>> {
    screening_record(&text, &text.with(guard::screen))
}

pub fn screening_record<'py>(text: &Text<'_, 'py>, screening: &Screening) -> PyResult<Object<'py>> {
    let (py, redacted) = (text.py(), text.reuse(&screening.redact(text)));
    record!(py, Screening(findings(py, text, screening)?, screening.warns(), screening.warning(), redacted))
}

pub fn findings<'py>(py: Python<'py>, text: &str, screening: &Screening) -> PyResult<Bound<'py, PyTuple>> {
    let mut indices = Indices::new(text);
    tuple_of(py, &screening.findings, |finding| {
        let (start, end) = indices.of(finding.start..finding.end);
        record!(py, Finding(&finding.rule, start, end, finding.weak, finding.warns, &finding.decoded))
    })
}
