//! The subschemas that may apply at one place in a value.

use serde_json::{Map, Value};

use super::keywords::{REFERENCES, all_subschemas};

/// Which subschemas a view takes in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::guard) enum Reach {
    /// Those that say what a value is.
    Descriptions,
    /// Also conditions and bans, and every pattern for a key.
    Everything,
}

#[derive(Clone)]
pub(in crate::guard) struct View<'s> {
    root: &'s Value,
    reach: Reach,
    schemas: Vec<&'s Map<String, Value>>,
}

/// What a reference within `root` leads to.
pub(super) fn resolve<'s>(root: &'s Value, reference: &str) -> Option<&'s Value> {
    let pointer = reference
        .strip_prefix('#')
        .map(|rest| percent_encoding::percent_decode_str(rest).decode_utf8_lossy());
    pointer.as_ref().and_then(|pointer| root.pointer(pointer)).or_else(|| {
        all_subschemas(root).into_iter().find(|schema| {
            let is_anchor = |key| pointer.is_some() && schema[key].as_str() == pointer.as_deref();
            schema["$id"] == reference || is_anchor("$anchor") || is_anchor("$dynamicAnchor")
        })
    })
}

impl<'s> View<'s> {
    pub fn of(root: &'s Value, reach: Reach) -> Self {
        Self { root, reach, schemas: Vec::new() }.leading_to(vec![root])
    }

    /// The view of `pending`, and of all that those apply to the same value.
    fn leading_to(&self, mut pending: Vec<&'s Value>) -> Self {
        let mut schemas: Vec<&Map<_, _>> = Vec::new();
        while let Some(next) = pending.pop() {
            let is_new = |schema: &&Map<_, _>| !schemas.iter().any(|known| std::ptr::eq(*known, *schema));
            let Some(schema) = next.as_object().filter(is_new) else { continue };
            for (keyword, value) in schema {
                match (&**keyword, value, self.reach) {
                    ("allOf" | "anyOf" | "oneOf", Value::Array(parts), _) => pending.extend(parts),
                    ("then" | "else", _, _) | ("if" | "not", _, Reach::Everything) => pending.push(value),
                    ("dependentSchemas" | "dependencies", Value::Object(parts), _) => {
                        pending.extend(parts.values())
                    }
                    (_, Value::String(target), _) if REFERENCES.contains(&&**keyword) => {
                        pending.extend(resolve(self.root, target))
                    }
                    _ => {}
                }
            }
            schemas.push(schema);
        }
        Self { schemas, ..*self }
    }

    pub fn is_empty(&self) -> bool {
        self.schemas.is_empty()
    }

    /// The values of one keyword.
    pub fn all(&self, keyword: &str) -> impl Iterator<Item = &'s Value> {
        self.schemas.iter().filter_map(move |schema| schema.get(keyword))
    }

    pub fn strings(&self, keyword: &str) -> impl Iterator<Item = &'s str> {
        self.all(keyword).filter_map(Value::as_str)
    }

    /// The keys that are named for an object here.
    pub fn keys(&self) -> impl Iterator<Item = &'s str> {
        let objects = ["properties", "dependentSchemas", "dependentRequired", "dependencies"].into_iter();
        let described =
            objects.flat_map(|keyword| self.all(keyword)).filter_map(Value::as_object).flat_map(Map::keys);
        let required = self.all("required").filter_map(Value::as_array).flatten().filter_map(Value::as_str);
        described.map(String::as_str).chain(required)
    }

    /// The keys that `properties` describes.
    pub fn properties(&self) -> impl Iterator<Item = &'s str> {
        self.all("properties").filter_map(Value::as_object).flat_map(Map::keys).map(String::as_str)
    }

    pub fn field(&self, key: &str) -> Self {
        let mut found = Vec::new();
        for schema in &self.schemas {
            let others =
                || schema.get("additionalProperties").or_else(|| schema.get("unevaluatedProperties"));
            found.extend(schema.get("properties").and_then(|fields| fields.get(key)).or_else(others));
        }
        if self.reach == Reach::Everything {
            found.extend(self.all("patternProperties").filter_map(Value::as_object).flat_map(Map::values));
        }
        self.leading_to(found)
    }

    pub fn item(&self, index: usize) -> Self {
        let mut found = Vec::new();
        for schema in &self.schemas {
            let own = ["prefixItems", "items"].iter().find_map(|keyword| schema.get(*keyword)?.get(index));
            let others = ["items", "additionalItems", "unevaluatedItems"].into_iter();
            found.extend(
                own.or_else(|| {
                    others.filter_map(|keyword| schema.get(keyword)).find(|rest| !rest.is_array())
                }),
            );
        }
        if self.reach == Reach::Everything {
            found.extend(self.all("contains"));
        }
        self.leading_to(found)
    }

    /// Whether an `enum` or a `const` here names `value`.
    pub fn lists(&self, value: &Value) -> bool {
        self.all("enum")
            .filter_map(Value::as_array)
            .flatten()
            .chain(self.all("const"))
            .any(|listed| listed == value)
    }
}
