//! Closed objects: a valid value holds only the fields that its schema declares.
//!
//! This is a second check, and leaves the schema alone. To close it by adding keywords would weaken each `not`,
//! `if` and `oneOf` that refers to what was closed.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::dialect::with_nulls;
use super::explain::{at, unexpected_fields};
use super::graph::{Graph, Id, Node, ROOT};
use super::ignored::{Author, stray_key};
use super::places::below;
use super::reading::{Checked, Schema};
use super::validator::SchemaError;
use crate::guard::quote::quoted;

#[derive(Clone, Debug)]
pub(in crate::guard) struct ClosedSchema {
    schema: Schema,
    graph: Arc<Graph>,
}

/// Why a subschema applies to a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Certain,
    /// It is in this branch of an `anyOf`, and other branches match too.
    Alternative(Id),
    /// It is in an `if`, which may declare a field but closes nothing.
    Condition,
}

type Applied = Vec<(Id, Role)>;

struct Undeclared {
    names: Vec<String>,
    /// The keys that lead to their object, innermost first.
    path: Vec<String>,
}

impl Undeclared {
    fn under(mut self, key: impl ToString) -> Self {
        self.path.push(key.to_string());
        self
    }
}

impl ClosedSchema {
    pub fn new(schema: &Value) -> Result<Self, SchemaError> {
        if let Some((place, key)) = stray_key(schema) {
            let cause =
                format!("unknown keyword {}; mend it, or start it with x- if it bounds nothing", quoted(key));
            return Err(SchemaError::at(&place, cause));
        }
        match Schema::in_full(&with_nulls(schema), Author::Any)? {
            Checked::Wholly(schema) => Ok(Self { graph: Graph::of(schema.document())?.into(), schema }),
            Checked::Except { bound, place } => Err(SchemaError::at(
                &place,
                format_args!("{bound} would not be checked; mend it or remove it"),
            )),
        }
    }

    /// Gives `value` back, or says what is wrong with it as [`Schema::check`] does.
    pub fn check(&self, mut value: Value) -> Result<Value, String> {
        self.schema.check(&value)?;
        match self.check_fields(vec![(ROOT, Role::Certain)], &mut value) {
            Ok(()) => Ok(value),
            Err(Undeclared { names, path }) => {
                let place = path.iter().rev().fold(String::new(), |place, key| below(&place, key));
                Err(at(&place, unexpected_fields(&names)))
            }
        }
    }

    fn check_fields(&self, applied: Applied, value: &mut Value) -> Result<(), Undeclared> {
        let applied = self.with_matching_parts(applied, value);
        if self.needs_no_closing(&applied) {
            return Ok(());
        }
        match value {
            Value::Object(fields) => {
                let mut names = Vec::new();
                for (key, field) in fields {
                    let inner = self.of_field(&applied, key);
                    if inner.is_empty() {
                        names.push(key.clone());
                    } else if may_hold_fields(field) {
                        self.check_fields(inner, field).map_err(|found| found.under(key))?;
                    }
                }
                if names.is_empty() { Ok(()) } else { Err(Undeclared { names, path: Vec::new() }) }
            }
            Value::Array(items) => items
                .iter_mut()
                .enumerate()
                .filter(|(_, item)| may_hold_fields(item))
                .try_for_each(|(index, item)| {
                    self.check_fields(self.of_item(&applied, index), item).map_err(|found| found.under(index))
                }),
            _ => Ok(()),
        }
    }

    fn node(&self, id: Id) -> &Node {
        &self.graph.nodes[id]
    }

    /// `pending`, and all that those apply to the same value.
    fn with_matching_parts(&self, mut pending: Applied, value: &mut Value) -> Applied {
        let (mut applied, mut seen) = (Vec::new(), HashSet::new());
        // Only one `anyOf` at a time has alternatives. The branches of a further one all count.
        let mut has_alternatives = pending.iter().any(|(_, role)| matches!(role, Role::Alternative(_)));
        while let Some((id, role)) = pending.pop() {
            if !seen.insert((id, role)) {
                continue;
            }
            applied.push((id, role));
            let node = self.node(id);
            let present = node.dependent.iter().filter(|(key, _)| value.get(key).is_some());
            pending.extend(node.parts.iter().chain(present.map(|(_, part)| part)).map(|&part| (part, role)));

            let mut passes = |branch: &Id| self.graph.passes(*branch, value);
            pending.extend(node.one_of.iter().copied().find(&mut passes).map(|branch| (branch, role)));
            match node.condition.map(|condition| (condition, passes(&condition))) {
                Some((condition, true)) => {
                    pending.push((condition, Role::Condition));
                    pending.extend(node.then.map(|then| (then, role)));
                }
                Some((_, false)) => pending.extend(node.otherwise.map(|otherwise| (otherwise, role))),
                None => {}
            }
            let branches: Vec<Id> = node.any_of.iter().copied().filter(passes).collect();
            let splits = branches.len() > 1 && role == Role::Certain && !has_alternatives;
            has_alternatives |= splits;
            pending.extend(
                branches.into_iter().map(|id| (id, if splits { Role::Alternative(id) } else { role })),
            );
        }
        applied
    }

    /// Whether the value is spelled out in the schema, or may be anything.
    fn needs_no_closing(&self, applied: &Applied) -> bool {
        let is_described = |by| applied.iter().any(|&(id, role)| role == by && self.node(id).describes);
        let alternatives =
            || applied.iter().map(|&(_, role)| role).filter(|role| matches!(role, Role::Alternative(_)));
        let all_alternatives_describe = alternatives().next().is_some() && alternatives().all(is_described);
        applied.iter().any(|&(id, _)| self.node(id).lists_its_values)
            || !(is_described(Role::Certain) || all_alternatives_describe)
    }

    fn of_field(&self, applied: &Applied, key: &str) -> Applied {
        let declaring = |node: &Node| {
            let matching = node.patterns.iter().filter(|(pattern, _)| self.graph.matches(pattern, key));
            let named: Vec<Id> =
                node.properties.get(key).into_iter().chain(matching.map(|(_, id)| id)).copied().collect();
            if named.is_empty() { Vec::from_iter(node.other_properties) } else { named }
        };
        self.step(applied, declaring, |node| node.unevaluated_properties)
    }

    fn of_item(&self, applied: &Applied, index: usize) -> Applied {
        self.step(
            applied,
            |node| node.first_items.get(index).copied().or(node.other_items),
            |node| node.unevaluated_items,
        )
    }

    /// The subschemas that `declaring` gives or, if it gives none, those of `unevaluated`.
    fn step<Ids: IntoIterator<Item = Id>>(
        &self,
        applied: &Applied,
        declaring: impl Fn(&Node) -> Ids,
        unevaluated: impl Fn(&Node) -> Option<Id>,
    ) -> Applied {
        let declared =
            |&(id, role): &(Id, Role)| declaring(self.node(id)).into_iter().map(move |inner| (inner, role));
        let inner: Applied = applied.iter().flat_map(declared).collect();
        if !inner.is_empty() {
            return inner;
        }
        applied.iter().filter_map(|&(id, role)| Some((unevaluated(self.node(id))?, role))).collect()
    }
}

fn may_hold_fields(value: &Value) -> bool {
    value.is_object() || value.is_array()
}
