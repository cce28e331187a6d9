//! `xpia._native`. It converts arguments, results and errors; the library does the work.

mod actions;
mod arguments;
mod content;
mod envelope;
mod fence;
mod json;
mod policy;
mod prompt;
mod provenance;
mod raw;
mod records;
mod reply;
mod run;
mod screen;
mod text;
mod threads;
mod transcript;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::actions::Actions;
    #[pymodule_export]
    use crate::content::{inert_uri, is_suspect, unrepeated};
    #[pymodule_export]
    use crate::envelope::{
        channel_safe_text, dumps_for_envelope, escape, inspect, inspect_log, json_for_envelope, strip,
        system_prompt, unescape, unwrap_external, wrap_external, wrap_for_channel, wrapping_enabled,
    };
    #[pymodule_export]
    use crate::fence::Fence;
    #[pymodule_export]
    use crate::policy::{Policy, is_write_shaped};
    #[pymodule_export]
    use crate::prompt::Prompt;
    #[pymodule_export]
    use crate::reply::ReplyFilter;
    #[pymodule_export]
    use crate::run::Run;
    #[pymodule_export]
    use crate::screen::{Rule, Screen, screen_text};
    #[pymodule_export]
    use crate::threads::{after_fork, before_fork};

    /// Run the xpia command, and give its exit status.
    #[pyo3::pyfunction]
    fn command(py: pyo3::Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| xpia_cli::main(arguments))
    }

    #[pymodule_export]
    const SWITCH_VARIABLE: &str = xpia::SWITCH_VARIABLE;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
