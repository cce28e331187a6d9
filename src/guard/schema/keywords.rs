//! Walks over the subschemas of a schema.

use serde_json::{Map, Value};

/// What a subschema is about.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    /// The whole of a field or an item.
    Child,
    /// One aspect of a value that other subschemas describe as well.
    Part,
    /// A test, whose meaning would change if it were closed.
    Condition,
}

/// For a keyword that holds subschemas: what they are about, and whether they stand under names.
fn applicator(keyword: &str) -> Option<(Subject, bool)> {
    Some(match keyword {
        "properties" | "patternProperties" => (Subject::Child, true),
        "additionalProperties" | "unevaluatedProperties" => (Subject::Child, false),
        "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" => (Subject::Child, false),
        "$defs" | "definitions" | "dependentSchemas" | "dependencies" => (Subject::Part, true),
        "allOf" | "anyOf" | "oneOf" | "then" | "else" => (Subject::Part, false),
        "if" | "not" | "contains" | "propertyNames" | "contentSchema" => (Subject::Condition, false),
        _ => return None,
    })
}

const ANNOTATIONS: &str = "title description default examples example deprecated readOnly writeOnly $comment";

const OTHER_KEYWORDS: &str = "$schema $id id $ref $anchor $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor \
    $vocabulary type enum const format pattern required dependentRequired multipleOf minimum maximum \
    exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems uniqueItems minContains maxContains \
    minProperties maxProperties contentEncoding contentMediaType discriminator";

fn is_in(list: &str, keyword: &str) -> bool {
    list.split(' ').any(|known| known == keyword)
}

fn subschemas(value: &mut Value, named: bool) -> Vec<&mut Value> {
    match (value, named) {
        (Value::Object(schemas), true) => schemas.values_mut().collect(),
        (Value::Array(schemas), _) => schemas.iter_mut().collect(),
        (schema, _) => vec![schema],
    }
}

/// Forbids undeclared fields wherever a schema describes a whole value.
///
/// `unevaluatedProperties` counts the fields of `allOf`, `$ref` and the `oneOf` branch that matched,
/// and has no effect beside `additionalProperties`.
pub(super) fn close(schema: &mut Value) {
    close_as(schema, Subject::Child);
}

fn close_as(schema: &mut Value, subject: Subject) {
    let Value::Object(keywords) = schema else { return };
    for (keyword, value) in keywords.iter_mut() {
        if let Some((subject @ (Subject::Child | Subject::Part), named)) = applicator(keyword) {
            subschemas(value, named).into_iter().for_each(|schema| close_as(schema, subject));
        }
    }
    let takes_anything = keywords.keys().all(|keyword| is_in(ANNOTATIONS, keyword));
    let lists_its_values = keywords.contains_key("const") || keywords.contains_key("enum");
    if lists_its_values && subject == Subject::Part {
        // Its fields are all fixed, so count them as declared for the schema around it.
        let fixed =
            keywords.get("enum").and_then(Value::as_array).into_iter().flatten().chain(keywords.get("const"));
        if fixed.into_iter().any(Value::is_object) {
            keywords.entry("unevaluatedProperties").or_insert(true.into());
        }
    } else if subject == Subject::Child && !takes_anything && !lists_its_values {
        keywords.entry("unevaluatedProperties").or_insert(false.into());
    }
}

/// `schema` and every schema in it, outermost first.
pub(super) fn all_subschemas(schema: &Value) -> Vec<&Value> {
    let (mut all, mut next) = (vec![schema], 0);
    while let Some(&schema) = all.get(next) {
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            match (value, applicator(keyword)) {
                (_, None) => {}
                (Value::Object(schemas), Some((_, true))) => all.extend(schemas.values()),
                (Value::Array(schemas), _) => all.extend(schemas),
                _ => all.push(value),
            }
        }
        next += 1;
    }
    all
}

pub(super) fn is_annotation(keyword: &str) -> bool {
    keyword.starts_with("x-") || is_in(ANNOTATIONS, keyword)
}

/// A key that JSON Schema would ignore, so that a misspelt bound would let everything through.
pub(in crate::guard) fn unknown_keyword(schema: &Value) -> Option<&str> {
    let mut keywords = all_subschemas(schema)
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(Map::keys)
        .map(String::as_str);
    keywords.find(|keyword| {
        applicator(keyword).is_none() && !is_annotation(keyword) && !is_in(OTHER_KEYWORDS, keyword)
    })
}

/// The names of the fields that `schema` describes or requires, at any depth.
pub(in crate::guard) fn field_names(schema: &Value) -> Vec<&str> {
    let mut names = Vec::new();
    for schema in all_subschemas(schema) {
        names.extend(schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str));
        names.extend(schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str));
    }
    names
}
