//! What the proxy does with the parts of a result that are no text, for `xpia._content`.

use pyo3::prelude::*;

use crate::run::Run;
use crate::text::Text;

/// The URI, percent-encoded if it holds a control character, a marker or a control token.
#[pyfunction]
pub fn inert_uri(run: &Run, uri: Text) -> String {
    uri.with(|uri| xpia::mcp::inert_uri(run.0.policy().fence(), uri).into_owned())
}

/// Whether the run's screen warns about the text. It records nothing.
#[pyfunction]
pub fn is_suspect(run: &Run, text: Text) -> bool {
    text.with(|text| run.0.policy().screen().scan(text).warns())
}

/// What structured content says beyond the content, if anything. All three are JSON text.
#[pyfunction]
pub fn unrepeated(structured: Text, content: Text) -> Option<String> {
    let content = &*content;
    structured.with(|structured| xpia::mcp::unrepeated(structured, content))
}
