//! `xpia prompt`

use std::convert::Infallible;
use std::env::VarError;
use std::path::PathBuf;

use xpia::Visible;
use xpia::guard::Prompt;

use crate::input::{Input, read_settings};
use crate::{Failure, output};

#[derive(clap::Args)]
pub struct Args {
    /// Your own instructions, which are written as they are
    #[arg(
        long,
        value_name = "TEXT",
        allow_hyphen_values = true,
        default_value = "",
        hide_default_value = true
    )]
    instructions: String,
    /// The same, from a file
    #[arg(long, value_name = "FILE", conflicts_with = "instructions")]
    instructions_file: Option<PathBuf>,
    /// Untrusted text under a tag name: NAME=env:VARIABLE, NAME=file:FILE, or NAME=file:- for standard input; may be repeated
    #[arg(long, value_name = "NAME=FROM", value_parser = field, required = true)]
    field: Vec<(String, Origin)>,
    /// Cut each field of that name, or each other field, to N bytes with its tags; may be repeated
    #[arg(long, value_name = "[NAME=]N", value_parser = limit)]
    max_bytes: Vec<(Option<String>, usize)>,
}

#[derive(Clone)]
enum Origin {
    Variable(String),
    File(PathBuf),
}

fn field(text: &str) -> Result<(String, Origin), &'static str> {
    match text.split_once('=').and_then(|(name, from)| Some((name, from.split_once(':')?))) {
        Some((name, ("env", variable))) => Ok((name.into(), Origin::Variable(variable.into()))),
        Some((name, ("file", path))) => Ok((name.into(), Origin::File(path.into()))),
        _ => Err("expected NAME=env:VARIABLE or NAME=file:FILE"),
    }
}

fn limit(text: &str) -> Result<(Option<String>, usize), std::num::ParseIntError> {
    let (name, bytes) = text.split_once('=').map_or((None, text), |(name, bytes)| (Some(name.into()), bytes));
    Ok((name, bytes.parse()?))
}

pub fn run(args: Args) -> Result<u8, Failure> {
    args.check()?;
    let mut prompt = Prompt::new(match &args.instructions_file {
        Some(path) => read_settings(path, |text| Ok::<_, Infallible>(text.trim_end().replace("\r\n", "\n")))?,
        None => args.instructions.clone(),
    });
    for (name, origin) in &args.field {
        let max_bytes = args.limit_of(Some(name)).or(args.limit_of(None));
        prompt = prompt.field(name, origin.read(max_bytes)?);
        if let Some(max_bytes) = max_bytes {
            prompt = prompt.limit(name, max_bytes);
        }
    }
    output::emit(&prompt.build().map_err(Failure::usage)?)?;
    Ok(0)
}

impl Args {
    /// A misspelt name would silently leave its field without a limit.
    fn check(&self) -> Result<(), Failure> {
        let mut limited = self.max_bytes.iter().filter_map(|(name, _)| name.as_ref());
        match limited.find(|limited| self.field.iter().all(|(name, _)| name != *limited)) {
            Some(name) => Err(Failure::usage(format!("--max-bytes: no field is named {}", Visible(name)))),
            None => Ok(()),
        }
    }

    fn limit_of(&self, name: Option<&String>) -> Option<usize> {
        self.max_bytes.iter().rfind(|(limited, _)| limited.as_ref() == name).map(|&(_, bytes)| bytes)
    }
}

impl Origin {
    fn read(&self, max_bytes: Option<usize>) -> Result<String, Failure> {
        match self {
            Self::Variable(name) => std::env::var(name).map_err(|error| match error {
                VarError::NotPresent => Failure::usage(format!("the variable {} is not set", Visible(name))),
                VarError::NotUnicode(_) => {
                    Failure::refused(format!("the variable {} is not UTF-8", Visible(name)))
                }
            }),
            Self::File(path) => {
                let input = Input::of(path.clone());
                let text = input.read_unlabelled(max_bytes)?;
                input.drain();
                Ok(text)
            }
        }
    }
}
