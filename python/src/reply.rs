//! `ReplyFilter`.

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use xpia::guard;

use crate::fence::Fence;
use crate::records::{error, imported, tuple_of};
use crate::text::{Str, Strings, Text};

/// Makes a model's reply fit to show to a person, a chunk at a time.
///
/// It takes out our tags and remarks, and restores escapes. An image, embed or link whose target is not on
/// one of allow_hosts becomes text. Run.reply_filter() gives one for which a run vouches.
#[pyclass(module = "xpia")]
pub struct ReplyFilter(guard::ReplyFilter);

impl ReplyFilter {
    pub fn allowing(py: Python<'_>, filter: guard::ReplyFilter, hosts: Strings) -> PyResult<Self> {
        filter
            .allow_hosts(hosts.0)
            .map(Self)
            .map_err(|error| error!(py, PolicyError(error, line = py.None())))
    }
}

#[pymethods]
impl ReplyFilter {
    #[new]
    #[pyo3(
        signature = (*, allow_hosts=Strings::default(), fence=None),
        text_signature = "(*, allow_hosts=(), fence=None)"
    )]
    fn new(py: Python<'_>, allow_hosts: Strings, fence: Option<&Fence>) -> PyResult<Self> {
        let fence = fence.map_or(xpia::Fence::standard(), |fence| &fence.inner);
        Self::allowing(py, guard::ReplyFilter::for_fence(fence), allow_hosts)
    }

    /// Take the next chunk, and give what can be shown so far. That may be nothing.
    fn push<'py>(&mut self, chunk: Text<'_, 'py>) -> Str<'py> {
        chunk.map(|chunk| self.0.push(chunk).into())
    }

    /// End the reply, and give what was held back. Text that is pushed after this is a new reply.
    fn finish(&mut self) -> String {
        self.0.finish()
    }

    /// Filter a whole reply.
    fn clean<'py>(&mut self, reply: Text<'_, 'py>) -> Str<'py> {
        reply.map(|reply| self.0.clean(reply).into())
    }

    /// The first 1,000 targets that were defused, in order.
    #[getter]
    fn defused<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let class = imported!(py, "xpia._reply", "Defused")?;
        tuple_of(py, self.0.defused(), |defused| {
            crate::raw::call(class, (defused.kind.code(), &defused.target))
        })
    }

    /// How many targets were defused in all.
    #[getter]
    fn defused_count(&self) -> u64 {
        self.0.defused_count()
    }
}
