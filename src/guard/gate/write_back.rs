//! What a model copies from an envelope into a call.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::denial::DenialReason;
use crate::Fence;
use crate::guard::REDACTED;

/// As deep as the proxy reads.
const MAX_DEPTH: usize = 256;

/// Checks that no string holds what belongs to the envelope. Gives whether any holds an escape to restore.
pub(super) fn inspect(fence: &Fence, arguments: &Value, is_verbatim: bool) -> Result<bool, DenialReason> {
    let (mut pending, mut has_escapes) = (vec![(arguments, 0)], false);
    let mut inspect_text = |text: &str| match text {
        _ if is_verbatim => Ok(()),
        _ if fence.holds_copied_tag(text) => Err(DenialReason::CopiedTag),
        _ if text.contains(REDACTED) => Err(DenialReason::CopiedPlaceholder),
        _ => {
            has_escapes = has_escapes || matches!(fence.restore(text), Cow::Owned(_));
            Ok(())
        }
    };
    while let Some((value, depth)) = pending.pop() {
        match value {
            _ if depth > MAX_DEPTH => {
                return Err(DenialReason::Arguments(format!("they are over {MAX_DEPTH} levels deep")));
            }
            Value::String(text) => inspect_text(text)?,
            Value::Array(items) => pending.extend(items.iter().map(|item| (item, depth + 1))),
            Value::Object(fields) => {
                fields.keys().try_for_each(|key| inspect_text(key))?;
                pending.extend(fields.values().map(|field| (field, depth + 1)));
            }
            _ => {}
        }
    }
    Ok(has_escapes)
}

/// Restores the escapes in each string and key. Gives false if that has made two keys one.
pub(super) fn restore(fence: &Fence, arguments: &mut Value) -> bool {
    let (mut pending, mut keys_differ) = (vec![arguments], true);
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => {
                if let Cow::Owned(restored) = fence.restore(text) {
                    *text = restored;
                }
            }
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => {
                if fields.keys().any(|key| matches!(fence.restore(key), Cow::Owned(_))) {
                    let count = fields.len();
                    let restored = std::mem::take(fields)
                        .into_iter()
                        .map(|(key, value)| (fence.restore(&key).into(), value));
                    *fields = Map::from_iter(restored);
                    keys_differ &= fields.len() == count;
                }
                pending.extend(fields.values_mut());
            }
            _ => {}
        }
    }
    keys_differ
}
