//! The keywords of JSON Schema, and the subschemas that they hold.

use std::borrow::Cow;

use serde_json::{Map, Value};

/// For a keyword that holds subschemas: whether they stand under names.
fn applicator(keyword: &str) -> Option<bool> {
    match keyword {
        "properties" | "patternProperties" | "$defs" | "definitions" => Some(true),
        "dependentSchemas" | "dependencies" => Some(true),
        "additionalProperties" | "unevaluatedProperties" | "propertyNames" | "contentSchema" => Some(false),
        "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "contains" => Some(false),
        "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => Some(false),
        _ => None,
    }
}

pub(super) const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

const ANNOTATIONS: &str = "title description default examples example deprecated readOnly writeOnly $comment";

/// What OpenAPI, editors, form builders and model providers add. None of them bounds a value.
const FOREIGN_ANNOTATIONS: &str = "nullable externalDocs xml markdownDescription enumDescriptions \
    markdownEnumDescriptions enumNames deprecationMessage errorMessage errorMessages patternErrorMessage \
    defaultSnippets propertyOrdering propertyOrder";

/// They name a schema, or keep others for references to find.
const STRUCTURE: &str =
    "$schema $id id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $defs definitions discriminator";

const ASSERTIONS: &str = "type enum const format pattern required dependentRequired multipleOf minimum maximum \
    exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems uniqueItems minContains maxContains \
    minProperties maxProperties contentEncoding contentMediaType";

fn is_in(list: &str, keyword: &str) -> bool {
    list.split(' ').any(|known| known == keyword)
}

pub(super) fn is_annotation(keyword: &str) -> bool {
    keyword.starts_with("x-") || is_in(ANNOTATIONS, keyword)
}

pub(super) fn is_foreign_annotation(keyword: &str) -> bool {
    is_in(FOREIGN_ANNOTATIONS, keyword)
}

/// Whether some draft lets `keyword` decide whether a value is valid.
pub(super) fn is_bound(keyword: &str) -> bool {
    let holds_bounds = applicator(keyword).is_some() && !is_in(STRUCTURE, keyword);
    holds_bounds || REFERENCES.contains(&keyword) || is_in(ASSERTIONS, keyword)
}

pub(super) fn is_known(keyword: &str) -> bool {
    is_bound(keyword) || is_annotation(keyword) || is_in(STRUCTURE, keyword)
}

/// The schemas directly in `schema`, each with its keyword, and its name or index if it has one.
pub(super) fn children(schema: &Value) -> Vec<(&str, Option<Cow<'_, str>>, &Value)> {
    let mut children = Vec::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match (value, applicator(keyword)) {
            (_, None) => {}
            (Value::Object(schemas), Some(true)) => {
                children.extend(schemas.iter().map(|(name, child)| (&**keyword, Some(name.into()), child)));
            }
            (Value::Array(schemas), _) => {
                let indexed =
                    |(index, child): (usize, _)| (&**keyword, Some(index.to_string().into()), child);
                children.extend(schemas.iter().enumerate().map(indexed));
            }
            _ => children.push((keyword, None, value)),
        }
    }
    children
}

/// `schema` and every schema that its keywords hold, outermost first.
pub(super) fn all_subschemas(schema: &Value) -> Vec<&Value> {
    let (mut all, mut next) = (vec![schema], 0);
    while let Some(&schema) = all.get(next) {
        all.extend(children(schema).into_iter().map(|(.., child)| child));
        next += 1;
    }
    all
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
