//! How much work it would be to list a value's errors.
//!
//! Listing visits a subschema and a part of the value once for each way that leads there, and keeps the errors of every
//! branch. That is exponential under unions that refer to the same subschema twice, with or without recursion.

use serde_json::Value;

use super::graph::{Node, ROOT, size};

const MAX_STEPS: usize = 200_000;

/// Whether listing is quick. It walks the same ways, or more, and gives up after a fixed number of steps.
pub(super) fn is_quick_to_list(nodes: &[Node], value: &Value) -> bool {
    const NAME: &Value = &Value::Null;
    let (mut pending, mut steps) = (vec![(ROOT, value, false)], 0);
    while let Some((id, value, is_in_branch)) = pending.pop() {
        let (node, waiting) = (&nodes[id], pending.len());
        let is_in_branch = is_in_branch || !node.any_of.is_empty() || !node.one_of.is_empty();
        pending.extend(node.in_place().map(|next| (next, value, is_in_branch)));
        for (key, field) in value.as_object().into_iter().flatten() {
            let declared = node.properties.get(key).copied();
            let others = [node.other_properties, node.unevaluated_properties].into_iter().flatten();
            let patterns = node.patterns.iter().map(|&(_, id)| id);
            let all = declared.into_iter().chain(patterns).chain(others.filter(|_| declared.is_none()));
            pending.extend(all.map(|next| (next, field, is_in_branch)));
            pending.extend(node.names.map(|next| (next, NAME, is_in_branch)));
            if steps + pending.len() - waiting > MAX_STEPS {
                return false;
            }
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            let own = node.first_items.get(index).copied().or(node.other_items);
            pending.extend(own.or(node.unevaluated_items).map(|next| (next, item, is_in_branch)));
        }
        // A branch's error holds a copy of its part of the value, and of the choices or fields that it missed.
        let read = match value {
            _ if is_in_branch => size(value) + node.size_of_lists,
            Value::Object(fields) => fields.len(),
            Value::Array(items) => items.len(),
            _ => size(value) - 1,
        };
        steps += pending.len() - waiting + read;
        if steps > MAX_STEPS {
            return false;
        }
    }
    true
}
