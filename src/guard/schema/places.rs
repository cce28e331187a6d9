//! Where the subschemas of a schema stand, as JSON Pointers.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Map, Value};

use super::keywords::{REFERENCES, children};

pub(super) struct Places<'s> {
    /// With those that only a pointer leads to, as under `components`. Each comes before those in it.
    pub schemas: Vec<(String, &'s Map<String, Value>)>,
    /// The places that references point to.
    targets: BTreeSet<String>,
}

/// The pointer to what stands under `key` at `place`.
pub(super) fn below(place: &str, key: &str) -> String {
    format!("{place}/{}", key.replace('~', "~0").replace('/', "~1"))
}

impl<'s> Places<'s> {
    pub fn of(root: &'s Value) -> Self {
        let mut places = Self { schemas: Vec::new(), targets: BTreeSet::new() };
        let (mut pending, mut seen) = (vec![(String::new(), root)], HashSet::new());
        let (mut resources, mut pointers) = (vec![String::new()], HashSet::new());
        while !pending.is_empty() {
            while let Some((place, schema)) = pending.pop() {
                let Some(keywords) = schema.as_object().filter(|_| seen.insert(place.clone())) else {
                    continue;
                };
                for (keyword, name, child) in children(schema) {
                    let held = below(&place, keyword);
                    pending.push((name.map_or(held.clone(), |name| below(&held, &name)), child));
                }
                if ["$id", "id"].iter().any(|key| schema[key].as_str().is_some_and(|id| !id.starts_with('#')))
                {
                    resources.push(place.clone());
                }
                pointers.extend(REFERENCES.iter().filter_map(|key| pointer_of(schema[key].as_str()?)));
                places.schemas.push((place, keywords));
            }
            // A pointer starts at some resource. To try them all misses none, whatever the draft.
            for pointer in pointers.drain() {
                for place in resources.iter().map(|resource| [resource, &*pointer].concat()) {
                    if let Some(target) =
                        root.pointer(&place).filter(|_| places.targets.insert(place.clone()))
                    {
                        pending.push((place, target));
                    }
                }
            }
        }
        places.schemas.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        places
    }

    /// Whether a reference points to something inside `place`.
    pub fn is_pointed_into(&self, place: &str) -> bool {
        let inside = format!("{place}/");
        self.targets.range(inside.clone()..).next().is_some_and(|target| target.starts_with(&inside))
    }

    pub fn is_target(&self, place: &str) -> bool {
        self.targets.contains(place)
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
