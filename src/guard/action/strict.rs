//! JSON that no two parsers read differently.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::Rejection;

/// How deep arrays and objects may be nested in a reply.
pub const MAX_DEPTH: usize = 64;

/// Parses exactly one JSON value, with no repeated key, at most [`MAX_DEPTH`] deep.
///
/// Use it for tool arguments that arrive as text: with a repeated key, the gate could judge one
/// value while the tool uses the other.
pub fn parse_strict_json(text: &str) -> Result<Value, Rejection> {
    let mut parser = serde_json::Deserializer::from_str(text.strip_prefix('\u{FEFF}').unwrap_or(text));
    let rejection = Cell::new(None);
    let value = Strict { depth: 0, rejection: &rejection }
        .deserialize(&mut parser)
        .map_err(|error| rejection.take().unwrap_or_else(|| Rejection::Syntax(error.to_string())))?;
    parser.end().map_err(|_| Rejection::SecondValue)?;
    Ok(value)
}

#[derive(Clone, Copy)]
struct Strict<'a> {
    depth: usize,
    /// serde's errors carry only text, so the typed reason travels here.
    rejection: &'a Cell<Option<Rejection>>,
}

impl Strict<'_> {
    fn reject<E: de::Error>(self, rejection: Rejection) -> E {
        let error = E::custom(&rejection);
        self.rejection.set(Some(rejection));
        error
    }

    fn nested<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DEPTH {
            return Err(self.reject(Rejection::TooDeep));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Strict<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        parser.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident: $scalar:ty),*) => {$(
        fn $method<E>(self, value: $scalar) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Strict<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let inner = self.nested()?;
        std::iter::from_fn(|| items.next_element_seed(inner).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Value, A::Error> {
        let inner = self.nested()?;
        let mut object = Map::new();
        while let Some(key) = fields.next_key::<String>()? {
            if object.contains_key(&key) {
                return Err(self.reject(Rejection::RepeatedKey(key)));
            }
            object.insert(key, fields.next_value_seed(inner)?);
        }
        Ok(object.into())
    }
}
