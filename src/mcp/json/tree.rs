use std::borrow::Cow;
use std::ops::Deref;

use serde_json::Value;

use crate::Fence;

#[derive(Clone, Debug)]
pub(in crate::mcp) enum Json<'a> {
    /// Prints as it is: `null`, `true`, `false`, a number, or JSON that the proxy printed earlier.
    Literal(&'a str),
    String(Text<'a>),
    Array(Vec<Json<'a>>),
    /// In the order written. No key occurs twice.
    Object(Vec<(Text<'a>, Json<'a>)>),
}

#[derive(Clone, Debug)]
pub(in crate::mcp) struct Text<'a> {
    value: Cow<'a, str>,
    /// With its quotes, while it is as it was read.
    spelling: Option<&'a str>,
}

impl<'a> Text<'a> {
    pub fn new(value: impl Into<Cow<'a, str>>) -> Self {
        Self { value: value.into(), spelling: None }
    }

    pub(super) fn spelled(value: impl Into<Cow<'a, str>>, spelling: &'a str) -> Self {
        Self { value: value.into(), spelling: Some(spelling) }
    }

    fn print(&self, out: &mut String) {
        match self.spelling {
            Some(spelling) => out.push_str(spelling),
            None => out.push_str(&serde_json::to_string(&*self.value).unwrap_or_default()),
        }
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}

impl<'a> Json<'a> {
    pub const NULL: Self = Self::Literal("null");

    pub fn string(value: impl Into<Cow<'a, str>>) -> Self {
        Self::String(Text::new(value))
    }

    pub fn object(members: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Object(members.into_iter().map(|(key, value)| (Text::new(key), value)).collect())
    }

    pub fn members(&self) -> &[(Text<'a>, Self)] {
        match self {
            Self::Object(members) => members,
            _ => &[],
        }
    }

    pub fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().find(|(name, _)| **name == *key).map(|(_, value)| value)
    }

    /// The member `key`, or null.
    pub fn at(&self, key: &str) -> &Self {
        self.get(key).unwrap_or(&Json::NULL)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Self::Object(members) = self else { return None };
        members.iter_mut().find(|(name, _)| **name == *key).map(|(_, value)| value)
    }

    pub fn get_str(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// Whether the member `key` is the literal `literal`, such as `true`.
    pub fn has(&self, key: &str, literal: &str) -> bool {
        matches!(self.get(key), Some(Self::Literal(found)) if *found == literal)
    }

    pub fn set(&mut self, key: &'a str, value: Self) {
        if let Some(old) = self.get_mut(key) {
            *old = value;
        } else if let Self::Object(members) = self {
            members.push((Text::new(key), value));
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Self> {
        let Self::Object(members) = self else { return None };
        let at = members.iter().position(|(name, _)| **name == *key)?;
        Some(members.remove(at).1)
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_integer(&self) -> Option<i64> {
        match self {
            Self::Literal(literal) => literal.parse().ok(),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Literal("null"))
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    /// Visits every string, keys too.
    pub fn for_each_text(&mut self, visit: &mut impl FnMut(&mut Text<'a>)) {
        match self {
            Self::Literal(_) => {}
            Self::String(text) => visit(text),
            Self::Array(items) => items.iter_mut().for_each(|item| item.for_each_text(visit)),
            Self::Object(members) => {
                for (key, value) in members {
                    visit(key);
                    value.for_each_text(visit);
                }
            }
        }
    }

    /// Visits every string that is no key.
    pub fn for_each_value(&mut self, visit: &mut impl FnMut(&mut Text<'a>)) {
        match self {
            Self::Literal(_) => {}
            Self::String(text) => visit(text),
            Self::Array(items) => items.iter_mut().for_each(|item| item.for_each_value(visit)),
            Self::Object(members) => members.iter_mut().for_each(|(_, value)| value.for_each_value(visit)),
        }
    }

    /// Restores the escapes that a client sends back.
    pub fn restore(&mut self, fence: &Fence) {
        self.for_each_text(&mut |text| {
            if let Cow::Owned(restored) = fence.restore(text) {
                *text = Text::new(restored);
            }
        });
    }

    /// Makes every string print with no escape that JSON does not require.
    pub fn forget_spellings(&mut self) {
        self.for_each_text(&mut |text| text.spelling = None);
    }

    /// `None` when a number is beyond the range of `f64`.
    pub fn to_value(&self) -> Option<Value> {
        Some(match self {
            Self::Literal(literal) => literal.parse().ok()?,
            Self::String(text) => Value::from(&**text),
            Self::Array(items) => items.iter().map(Self::to_value).collect::<Option<_>>()?,
            Self::Object(members) => {
                members.iter().map(|(key, value)| Some((&**key, value.to_value()?))).collect::<Option<_>>()?
            }
        })
    }

    /// Prints with no white space between tokens.
    pub fn print(&self, out: &mut String) {
        match self {
            Self::Literal(literal) => out.push_str(literal),
            Self::String(text) => text.print(out),
            Self::Array(items) => print_list(['[', ']'], items, out, Self::print),
            Self::Object(members) => print_list(['{', '}'], members, out, |(key, value), out| {
                key.print(out);
                out.push(':');
                value.print(out);
            }),
        }
    }

    pub fn printed(&self) -> String {
        let mut out = String::new();
        self.print(&mut out);
        out
    }
}

fn print_list<T>(ends: [char; 2], items: &[T], out: &mut String, print: impl Fn(&T, &mut String)) {
    out.push(ends[0]);
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        print(item, out);
    }
    out.push(ends[1]);
}
