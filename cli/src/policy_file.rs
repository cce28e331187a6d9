//! The file that `--policy` names.

use std::path::Path;

use xpia::guard::{Policy, PolicyBuilder};

use crate::failure::Failure;
use crate::input::{read_settings, settings_failure};

/// The terms in a policy file, to which options may add.
pub fn read_terms(path: &Path) -> Result<PolicyBuilder, Failure> {
    Ok(read_settings(path, PolicyBuilder::from_toml)?.directory(path.parent().unwrap_or(path)))
}

pub fn read(path: &Path) -> Result<Policy, Failure> {
    read_terms(path)?.build().map_err(|error| settings_failure(path, error))
}
