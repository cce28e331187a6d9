//! Picks the error that names the cause, and words it.

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use super::effort::is_quick_to_list;
use super::graph::Node;
use crate::guard::quote::quoted;

const MAX_ERRORS: usize = 16;
const MAX_LISTED_FIELDS: usize = 5;

/// Deciding is quick, but listing errors may not be, and then the value goes unexplained. So it does without `nodes`.
pub(super) fn why_invalid(validator: &Validator, value: &Value, nodes: Option<&[Node]>) -> String {
    if !nodes.is_some_and(|nodes| is_quick_to_list(nodes, value)) {
        return "the value does not match the schema, and it would take too long to say where".into();
    }
    explain(&validator.iter_errors(value).take(MAX_ERRORS).collect::<Vec<_>>())
}

fn explain(errors: &[ValidationError<'_>]) -> String {
    // When a branch fails, its fields count as undeclared too, which is only a consequence.
    let is_cause = |error: &&ValidationError<'_>| !matches!(error.kind(), Kind::UnevaluatedProperties { .. });
    let deepest = || errors.iter().max_by_key(|error| error.instance_path().as_str().len());
    let Some(error) = errors.iter().find(is_cause).or_else(deepest) else {
        return "the value does not match the schema".into();
    };
    let problem = match error.kind() {
        Kind::OneOfNotValid { context } | Kind::AnyOf { context } if !context.is_empty() => {
            return explain_branches(context);
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            unexpected_fields(unexpected)
        }
        Kind::PropertyNames { error } => format!("unexpected field {}", shown(error.instance())),
        Kind::Constant { .. } | Kind::Enum { .. } => not_among(error, choices(error)),
        Kind::UnevaluatedItems { .. } | Kind::AdditionalItems { .. } => "the array has too many items".into(),
        _ => error.masked_with(shown(error.instance())).to_string(),
    };
    placed(error, problem)
}

/// Explains the branch that the value meant, which is told by a field with a fixed value.
fn explain_branches(branches: &[Vec<ValidationError<'static>>]) -> String {
    let wrong_choices = || branches.iter().flatten().filter(|error| !choices(error).is_empty());
    for error in branches[0].iter().filter(|error| !choices(error).is_empty()) {
        let rivals: Vec<_> =
            wrong_choices().filter(|rival| rival.instance_path() == error.instance_path()).collect();
        if rivals.len() >= branches.len() {
            return placed(error, not_among(error, rivals.into_iter().flat_map(choices)));
        }
    }
    let distance = |errors: &&Vec<ValidationError<'_>>| {
        let names_another = errors.iter().any(|error| choices(error).len() == 1);
        let depth = errors.iter().map(|error| error.instance_path().as_str().matches('/').count()).max();
        let wrong_type = errors.iter().any(|error| matches!(error.kind(), Kind::Type { .. }));
        (names_another, std::cmp::Reverse(depth), wrong_type, errors.len())
    };
    explain(branches.iter().min_by_key(distance).unwrap_or(&branches[0]))
}

/// The values that a `const` or an `enum` would have taken.
fn choices<'e>(error: &'e ValidationError<'_>) -> &'e [Value] {
    match error.kind() {
        Kind::Constant { expected_value } => std::slice::from_ref(expected_value),
        Kind::Enum { options } => options.as_array().map_or(&[], Vec::as_slice),
        _ => &[],
    }
}

fn not_among<'v>(error: &ValidationError<'_>, choices: impl IntoIterator<Item = &'v Value>) -> String {
    let choices: Vec<String> = choices.into_iter().map(Value::to_string).collect();
    format!("{} is not one of {}", shown(error.instance()), choices.join(", "))
}

pub(super) fn unexpected_fields(names: &[String]) -> String {
    let names: Vec<String> = names.iter().take(MAX_LISTED_FIELDS).map(|name| quoted(name)).collect();
    format!("unexpected field {}", names.join(", "))
}

fn placed(error: &ValidationError<'_>, problem: String) -> String {
    at(error.instance_path().as_str(), problem)
}

/// `problem` at a JSON Pointer.
pub(super) fn at(place: &str, problem: String) -> String {
    match place {
        "" => problem,
        place => format!("at {}, {problem}", quoted(place)),
    }
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(_) => "the array".into(),
        Value::Object(_) => "the object".into(),
        scalar => scalar.to_string(),
    }
}
