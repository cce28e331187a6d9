//! Keeps `unevaluatedProperties` and `unevaluatedItems` from taking exponential time.
//!
//! Each checks the keywords beside it again, which under a recursive schema doubles the time with each level of the
//! value. The validator remembers the verdicts of references only, so such a subschema is moved behind one.

use std::collections::HashMap;

use jsonschema::{Draft, uri};
use serde_json::{Value, json};

use super::keywords::REFERENCES;
use super::places::{Places, Pointer, edited};

/// From where a subschema stood to where it is moved.
const MOVE: &str = "/$defs/remembered/allOf/0";

/// `schema` with the same meaning, or None if it needs no change.
pub(super) fn remembering(schema: &Value) -> Option<Value> {
    let places = Places::of(schema);
    let checking_again = places.schemas.iter().filter(|(place, keywords)| {
        !place.is_empty()
            && ["unevaluatedProperties", "unevaluatedItems"].iter().any(|key| keywords.contains_key(*key))
    });
    let moved: HashMap<&str, usize> = checking_again.map(|(place, _)| &**place).zip(0..).collect();
    if moved.is_empty() || Draft::default().detect(schema) <= Draft::Draft7 {
        return None;
    }
    Some(edited(schema, &places, |place, keywords| {
        for key in REFERENCES {
            if let Some(pointer) = places.pointers.get(&(place.into(), key))
                && let Some(Value::String(reference)) = keywords.get_mut(key)
                && let Some(fragment) = reference.find('#')
            {
                reference.replace_range(fragment.., &uri::pointer_reference(&after_moves(pointer, &moved)));
            }
        }
        if let Some(number) = moved.get(place) {
            let (anchor, own) = (format!("xpia-remembered-{number}"), std::mem::take(keywords));
            keywords.insert("$ref".into(), format!("#{anchor}").into());
            keywords.insert("$defs".into(), json!({ "remembered": { "$anchor": anchor, "allOf": [own] } }));
        }
    }))
}

fn after_moves(&Pointer { ref target, resource_len }: &Pointer, moved: &HashMap<&str, usize>) -> String {
    let (mut pointer, mut done) = (String::new(), resource_len);
    for (end, _) in target.match_indices('/').filter(|&(end, _)| end > resource_len) {
        if moved.contains_key(&target[..end]) {
            pointer.extend([&target[std::mem::replace(&mut done, end)..end], MOVE]);
        }
    }
    pointer + &target[done..]
}
