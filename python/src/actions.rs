//! `Actions`.

use pyo3::prelude::*;
use xpia::guard;

use crate::json;
use crate::records::{Object, error};
use crate::text::Text;

/// The actions that a model may choose from: a JSON Schema as a dict or as text, or a Pydantic model class.
///
/// Objects are closed: a field that the schema does not declare is rejected.
#[pyclass(module = "xpia", frozen)]
pub struct Actions(guard::Actions);

#[pymethods]
impl Actions {
    #[new]
    fn new(schema: &Object) -> PyResult<Self> {
        let actions = guard::Actions::new(&json::schema(schema)?);
        actions.map(Self).map_err(|error| error!(schema.py(), SchemaError(error)))
    }

    /// Read a reply: one JSON value that the schema allows, in one Markdown code fence or none.
    ///
    /// A leading block of reasoning is skipped. Raises ActionRejected, whose message is safe to show to
    /// the model.
    fn parse<'py>(&self, reply: Text<'_, 'py>) -> PyResult<Object<'py>> {
        let py = reply.py();
        match reply.with(|reply| self.0.parse(reply)) {
            Ok(action) => json::to_python(py, action),
            Err(rejection) => Err(error!(py, ActionRejected(rejection, code = rejection.code()))),
        }
    }
}
