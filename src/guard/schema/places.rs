//! Where the subschemas of a schema stand, as JSON Pointers.

use std::collections::{BTreeSet, HashMap, HashSet};

use jsonschema::{Draft, Uri, uri};
use serde_json::{Map, Value};

use super::keywords::{REFERENCES, children};

/// What a schema is called if it has no id.
pub(super) const DOCUMENT: &str = "json-schema:///document";

pub(super) struct Places<'s> {
    /// With those that only a pointer leads to, as under `components`. They are sorted by place.
    pub schemas: Vec<(String, &'s Map<String, Value>)>,
    /// The references that hold a pointer, by their place and their keyword.
    pub pointers: HashMap<(String, &'static str), Pointer>,
    targets: BTreeSet<String>,
}

pub(super) struct Pointer {
    /// The place that it leads to.
    pub target: String,
    /// How much of that is the place of the resource where it starts.
    pub resource_len: usize,
}

/// The pointer to what stands under `key` at `place`.
pub(super) fn below(place: &str, key: &str) -> String {
    format!("{place}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// The resource that an id or a reference names.
fn resource(base: &Uri<String>, reference: &str) -> Uri<String> {
    let name = reference.split('#').next().unwrap_or_default();
    uri::resolve_against(&base.borrow(), name).unwrap_or_else(|_| base.clone())
}

impl<'s> Places<'s> {
    pub fn of(root: &'s Value) -> Self {
        let mut places = Self { schemas: Vec::new(), pointers: HashMap::new(), targets: BTreeSet::new() };
        let Ok(document) = uri::from_str(DOCUMENT) else { return places };
        let mut resources =
            HashMap::from([(document.clone(), (String::new(), Draft::default().detect(root)))]);
        let mut pending = vec![(String::new(), root, document, Draft::default())];
        let (mut seen, mut references) = (HashSet::new(), Vec::new());
        while !pending.is_empty() {
            while let Some((place, schema, mut base, draft)) = pending.pop() {
                let Some(keywords) = schema.as_object().filter(|_| seen.insert(place.clone())) else {
                    continue;
                };
                let draft = draft.detect(schema);
                if let Some(id) = draft.id_of(schema) {
                    base = resource(&base, id);
                    resources.entry(base.clone()).or_insert((place.clone(), draft));
                }
                for (keyword, name, child) in children(schema) {
                    let held = below(&place, keyword);
                    pending.push((
                        name.map_or(held.clone(), |name| below(&held, &name)),
                        child,
                        base.clone(),
                        draft,
                    ));
                }
                for (key, reference) in
                    REFERENCES.iter().filter_map(|&key| Some((key, schema[key].as_str()?)))
                {
                    let from = (place.clone(), key);
                    references.extend(
                        pointer_of(reference).map(|pointer| (from, resource(&base, reference), pointer)),
                    );
                }
                places.schemas.push((place, keywords));
            }
            for (from, base, pointer) in references.drain(..) {
                let Some((start, draft)) = resources.get(&base) else { continue };
                let target = [start, &*pointer].concat();
                pending.extend(root.pointer(&target).map(|schema| (target.clone(), schema, base, *draft)));
                places.targets.insert(target.clone());
                places.pointers.insert(from, Pointer { target, resource_len: start.len() });
            }
        }
        places.schemas.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        places
    }

    /// Whether a reference points to `place`, or to something in it.
    pub fn is_pointed_into(&self, place: &str) -> bool {
        let inside = format!("{place}/");
        let next = self.targets.range(inside.clone()..).next();
        self.targets.contains(place) || next.is_some_and(|target| target.starts_with(&inside))
    }
}

fn pointer_of(reference: &str) -> Option<String> {
    let fragment = percent_encoding::percent_decode_str(reference.split_once('#')?.1).decode_utf8_lossy();
    fragment.starts_with('/').then(|| fragment.into_owned())
}

/// A copy of `root` in which each subschema has been given to `edit` with its place, innermost first.
pub(super) fn edited(
    root: &Value,
    places: &Places,
    mut edit: impl FnMut(&str, &mut Map<String, Value>),
) -> Value {
    let mut copy = root.clone();
    for (place, _) in places.schemas.iter().rev() {
        if let Some(keywords) = copy.pointer_mut(place).and_then(Value::as_object_mut) {
            edit(place, keywords);
        }
    }
    copy
}
