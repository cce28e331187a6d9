//! Which drafts a schema is read under.

use std::sync::{Arc, OnceLock};

use jsonschema::{ValidationOptions, Validator};
use serde_json::Value;

use super::dialect::{LATEST_DRAFTS, restated};
use super::explain::why_invalid;
use super::graph::{Node, nodes_of};
use super::ignored::{Author, ignored_bound};
use super::remember::remembering;
use super::validator::{SchemaError, build, options};

/// A schema in which each keyword has its effect.
#[derive(Clone, Debug)]
pub(in crate::guard) struct Schema {
    full: Arc<Reading>,
    /// If that is another reading. A keyword that gains an effect under `not` or `if` would else lift a ban.
    as_written: Option<Arc<Reading>>,
}

/// How much of a schema can be checked.
#[derive(Clone, Debug)]
pub(in crate::guard) enum Checked {
    Wholly(Schema),
    /// This bound cannot be.
    Except {
        bound: String,
        place: String,
    },
}

#[derive(Debug)]
struct Reading {
    document: Value,
    validator: Validator,
    /// Worked out at the first rejection. None if its references lead outside it, or round in a circle.
    nodes: OnceLock<Option<Vec<Node>>>,
}

impl Reading {
    fn new(schema: &Value, options: &ValidationOptions) -> Result<Arc<Self>, SchemaError> {
        let validator = build(options, schema)?;
        let quicker =
            remembering(schema).and_then(|document| Some((build(options, &document).ok()?, document)));
        let (validator, document) = quicker.unwrap_or_else(|| (validator, schema.clone()));
        Ok(Arc::new(Self { document, validator, nodes: OnceLock::new() }))
    }

    fn nodes(&self) -> Option<&[Node]> {
        self.nodes.get_or_init(|| nodes_of(&self.document).ok()).as_deref()
    }
}

impl Schema {
    /// The schema under its own draft and, if that leaves a keyword without effect, under one of the latest too.
    pub fn in_full(schema: &Value, author: Author) -> Result<Checked, SchemaError> {
        let options = options();
        let as_written = Reading::new(schema, &options);
        let mut ignored = match &as_written {
            Ok(full) => match ignored_bound(schema, author, &options) {
                None => return Ok(Checked::Wholly(Self { full: full.clone(), as_written: None })),
                Some(ignored) => Ok(ignored),
            },
            Err(error) => Err(error.clone()),
        };
        for schema in LATEST_DRAFTS.iter().filter_map(|draft| restated(schema, draft)) {
            let Ok(full) = Reading::new(&schema, &options) else { continue };
            match ignored_bound(&schema, author, &options) {
                None => return Ok(Checked::Wholly(Self { full, as_written: as_written.ok() })),
                Some(still_ignored) => ignored = Ok(still_ignored),
            }
        }
        ignored.map(|(bound, place)| Checked::Except { bound, place })
    }

    pub(super) fn document(&self) -> &Value {
        &self.full.document
    }

    /// Says what is wrong with `value`, with outside text quoted. It also repeats parts of the schema, so escape it.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        let mut readings = std::iter::once(&self.full).chain(&self.as_written);
        match readings.find(|reading| !reading.validator.is_valid(value)) {
            Some(reading) => Err(why_invalid(&reading.validator, value, reading.nodes())),
            None => Ok(()),
        }
    }
}
