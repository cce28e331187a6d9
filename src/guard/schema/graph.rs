//! A schema as a graph of what declares fields, with its references resolved.

use std::collections::HashMap;

use jsonschema::{Draft, Registry, Validator, uri};
use serde_json::{Map, Value, json};

use super::keywords::{REFERENCES, children, is_bound};
use super::places::{DOCUMENT, Places};
use super::validator::{SchemaError, build, options};

/// An index into [`Graph::nodes`].
pub(super) type Id = usize;

pub(super) const ROOT: Id = 0;

/// One subschema.
#[derive(Debug, Default)]
pub(super) struct Node {
    /// It says more than which other schemas apply.
    pub describes: bool,
    pub lists_its_values: bool,
    /// The [`size`] of that list, and of the fields that it requires.
    pub size_of_lists: usize,

    /// `$ref` and `allOf`.
    pub parts: Vec<Id>,
    pub any_of: Vec<Id>,
    pub one_of: Vec<Id>,
    pub condition: Option<Id>,
    pub then: Option<Id>,
    pub otherwise: Option<Id>,
    pub dependent: Vec<(String, Id)>,

    pub properties: HashMap<String, Id>,
    pub patterns: Vec<(String, Id)>,
    pub other_properties: Option<Id>,
    pub unevaluated_properties: Option<Id>,
    pub names: Option<Id>,

    pub first_items: Vec<Id>,
    pub other_items: Option<Id>,
    pub unevaluated_items: Option<Id>,
}

impl Node {
    /// Those that may apply to the same value.
    pub fn in_place(&self) -> impl Iterator<Item = Id> {
        let branches = self.parts.iter().chain(&self.any_of).chain(&self.one_of).copied();
        let conditional = [self.condition, self.then, self.otherwise].into_iter().flatten();
        branches.chain(conditional).chain(self.dependent.iter().map(|&(_, id)| id))
    }

    fn new(keywords: &Map<String, Value>) -> Self {
        let only_refers = |key: &str| REFERENCES.contains(&key) || matches!(key, "allOf" | "anyOf" | "oneOf");
        Self {
            describes: keywords.keys().any(|key| is_bound(key) && !only_refers(key)),
            lists_its_values: keywords.contains_key("const") || keywords.contains_key("enum"),
            size_of_lists: ["const", "enum", "required"]
                .iter()
                .filter_map(|key| keywords.get(*key))
                .map(size)
                .sum(),
            ..Self::default()
        }
    }

    /// Adds the subschema under `keyword` and `name`, if it can declare a field or has errors of its own.
    fn link(&mut self, keyword: &str, name: Option<&str>, id: impl FnOnce() -> Id) {
        match (keyword, name) {
            ("allOf", _) => self.parts.push(id()),
            ("anyOf", _) => self.any_of.push(id()),
            ("oneOf", _) => self.one_of.push(id()),
            ("if", _) => self.condition = Some(id()),
            ("then", _) => self.then = Some(id()),
            ("else", _) => self.otherwise = Some(id()),
            ("dependentSchemas" | "dependencies", Some(name)) => self.dependent.push((name.into(), id())),
            ("properties", Some(name)) => _ = self.properties.insert(name.into(), id()),
            ("patternProperties", Some(pattern)) => self.patterns.push((pattern.into(), id())),
            ("additionalProperties", _) => self.other_properties = Some(id()),
            ("unevaluatedProperties", _) => self.unevaluated_properties = Some(id()),
            ("propertyNames", _) => self.names = Some(id()),
            ("prefixItems" | "items", Some(_)) => self.first_items.push(id()),
            ("items", None) => self.other_items = Some(id()),
            ("additionalItems", _) => _ = self.other_items.get_or_insert_with(id),
            ("unevaluatedItems", _) => self.unevaluated_items = Some(id()),
            _ => {}
        }
    }
}

/// What a copy of `value` costs, counted in small values.
pub(super) fn size(value: &Value) -> usize {
    const BYTES_OF_ONE: usize = 256;
    1 + match value {
        Value::String(text) => text.len() / BYTES_OF_ONE,
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| key.len() / BYTES_OF_ONE + size(field)).sum()
        }
        _ => 0,
    }
}

#[derive(Debug)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    /// Has a property for each branch and each pattern, so that they are all compiled together.
    tests: Validator,
}

fn branch_test(id: Id) -> String {
    id.to_string()
}

fn pattern_test(pattern: &str) -> String {
    format!("/{pattern}")
}

fn unresolved(error: impl ToString) -> SchemaError {
    SchemaError::at("", error)
}

fn registry_of(document: &Value) -> Result<Registry<'_>, SchemaError> {
    Registry::new().add(DOCUMENT, document).and_then(|added| added.prepare()).map_err(unresolved)
}

/// The nodes of a [`Graph`], without the cost of compiling its tests.
pub(super) fn nodes_of(document: &Value) -> Result<Vec<Node>, SchemaError> {
    resolved(document, &registry_of(document)?).map(|(nodes, _)| nodes)
}

/// The nodes, and for each a schema that stands for it in another document.
fn resolved(document: &Value, registry: &Registry) -> Result<(Vec<Node>, Vec<Value>), SchemaError> {
    let base = registry.resolver(uri::from_str(DOCUMENT).map_err(unresolved)?);
    let (root, draft) = (base.lookup("").map_err(unresolved)?.contents(), Draft::default().detect(document));
    let all = Places::of(root);
    let places: HashMap<*const Map<_, _>, &String> =
        all.schemas.iter().map(|(place, keywords)| (*keywords as *const _, place)).collect();

    // Each subschema in the order of its id, with the resolver for its references.
    let mut found = vec![(root, base.in_subresource(draft.create_resource_ref(root)))];
    let mut ids = HashMap::from([(root as *const Value, ROOT)]);
    let (mut nodes, mut node_places) = (Vec::new(), Vec::new());
    while let Some((schema, resolver)) = found.get(nodes.len()) {
        let (schema, resolver) =
            (*schema, resolver.as_ref().map_err(|error| SchemaError::at("", error))?.clone());
        let mut id_of = |schema, resolver| {
            *ids.entry(schema as *const Value).or_insert_with(|| {
                found.push((schema, resolver));
                found.len() - 1
            })
        };
        let mut node = schema.as_object().map(Node::new).unwrap_or_default();
        for (keyword, name, child) in children(schema) {
            let inner = || resolver.in_subresource(draft.create_resource_ref(child));
            node.link(keyword, name.as_deref(), || id_of(child, inner()));
        }
        let written =
            REFERENCES.iter().filter_map(|key| schema[key].as_str()).map(|reference| (&resolver, reference));
        let dynamic = dynamic_targets(schema, &all);
        for (from, reference) in written.chain(dynamic.iter().map(|reference| (&base, &**reference))) {
            let (target, inner, _) = from.lookup(reference).map_err(unresolved)?.into_inner();
            if target.as_object().is_some_and(|keywords| !places.contains_key(&(keywords as *const _))) {
                return Err(SchemaError::at("", format_args!("{reference} is in another document")));
            }
            node.parts.push(id_of(target, Ok(inner)));
        }
        node_places
            .push(schema.as_object().and_then(|keywords| places.get(&(keywords as *const _)).copied()));
        nodes.push(node);
    }
    if let Some(id) = in_a_circle(&nodes) {
        return Err(SchemaError::at(
            node_places[id].map_or("", |place| place),
            "references go round in a circle",
        ));
    }

    let refer = |place: &String| json!({ "$ref": format!("{DOCUMENT}{}", uri::pointer_reference(place)) });
    let stand_ins = node_places
        .iter()
        .zip(&found)
        .map(|(place, (schema, _))| place.map_or_else(|| (*schema).clone(), refer));
    Ok((nodes, stand_ins.collect()))
}

impl Graph {
    pub fn of(document: &Value) -> Result<Self, SchemaError> {
        let registry = registry_of(document)?;
        let (nodes, stand_ins) = resolved(document, &registry)?;
        let mut tests = Map::new();
        for node in &nodes {
            for &id in node.any_of.iter().chain(&node.one_of).chain(&node.condition) {
                tests.insert(branch_test(id), stand_ins[id].clone());
            }
            tests.extend(
                node.patterns
                    .iter()
                    .map(|(pattern, _)| (pattern_test(pattern), json!({ "pattern": pattern }))),
            );
        }
        Ok(Self {
            tests: build(&options().with_registry(&registry), &json!({ "properties": tests }))?,
            nodes,
        })
    }

    /// Whether `value` passes a branch or a condition. It is only lent to the test, and comes back unchanged.
    pub fn passes(&self, branch: Id, value: &mut Value) -> bool {
        self.test(branch_test(branch), value)
    }

    pub fn matches(&self, pattern: &str, key: &str) -> bool {
        self.test(pattern_test(pattern), &mut key.into())
    }

    fn test(&self, name: String, value: &mut Value) -> bool {
        let mut named = Value::Object(Map::from_iter([(name.clone(), value.take())]));
        let passes = self.tests.is_valid(&named);
        *value = named[name].take();
        passes
    }
}

/// References to all that a dynamic reference in `schema` may lead to, which depends on the way there.
fn dynamic_targets(schema: &Value, places: &Places) -> Vec<String> {
    let (key, anchor) = match schema["$dynamicRef"].as_str().and_then(|reference| reference.split_once('#')) {
        Some((_, name)) => ("$dynamicAnchor", Value::from(name)),
        None if schema["$recursiveRef"].is_string() => ("$recursiveAnchor", Value::Bool(true)),
        None => return Vec::new(),
    };
    let anchored = places.schemas.iter().filter(|(_, keywords)| keywords.get(key) == Some(&anchor));
    anchored.map(|(place, _)| uri::pointer_reference(place)).collect()
}

/// A node that leads back to itself with no step into the value. A validator takes that for a pass.
fn in_a_circle(nodes: &[Node]) -> Option<Id> {
    let (mut is_entered, mut is_left) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    let mut pending: Vec<(Id, bool)> = (0..nodes.len()).rev().map(|id| (id, false)).collect();
    while let Some((id, is_leaving)) = pending.pop() {
        if is_leaving {
            is_left[id] = true;
        } else if !std::mem::replace(&mut is_entered[id], true) {
            pending.push((id, true));
            pending.extend(nodes[id].in_place().map(|next| (next, false)));
        } else if !is_left[id] {
            return Some(id);
        }
    }
    None
}
