//! The `--tag` option.

use xpia::Fence;

use crate::Failure;

/// For commands that handle one name.
#[derive(clap::Args)]
pub struct Tag {
    /// The tag name [default: external_content]
    #[arg(long, value_name = "NAME")]
    tag: Option<String>,
}

impl Tag {
    pub fn fence(&self) -> Result<Fence, Failure> {
        self.tag.as_deref().map_or_else(|| Ok(Fence::default()), Fence::new).map_err(Failure::usage)
    }
}

/// For commands that read envelopes of several names.
#[derive(clap::Args)]
pub struct Tags {
    /// A tag name to look for besides external_content; may be repeated
    #[arg(long, value_name = "NAME")]
    tag: Vec<String>,
}

impl Tags {
    pub fn fence(&self) -> Result<Fence, Failure> {
        Fence::default().reserve_names(&self.tag).map_err(Failure::usage)
    }
}
