//! Which values of a call say where it goes.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::bounds::is_url_format;
use super::names::{KeyKind, folded, is_identifier, is_one_of, words};
use super::policy::Permission;
use super::vouch::VouchRule;
use super::vouch::address::number_text;
use super::vouch::links::is_url;
use crate::guard::schema::{Reach, View};

/// Which of a tool's arguments count, beside those that `[vouch]` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scrutiny {
    NoOthers,
    /// URLs and places to save to.
    WhereReadsGo,
    All,
}

impl Scrutiny {
    pub fn of(permission: Permission) -> Self {
        match permission {
            Permission::Ask | Permission::Vouched => Self::All,
            Permission::Read => Self::WhereReadsGo,
            Permission::Allowed | Permission::UntilUntrusted => Self::NoOthers,
        }
    }
}

/// A scalar or an object's key that is not free.
#[derive(Debug)]
pub(super) struct Part<'v> {
    /// The nearest key above it.
    pub key: &'v str,
    pub kind: KeyKind,
    pub value: Cow<'v, str>,
    pub is_number: bool,
    /// Otherwise it is a destination.
    pub is_text: bool,
}

/// `rules` are those for the tool.
pub(super) fn parts<'v>(
    arguments: &'v Value,
    schema: Option<&Value>,
    rules: &[&VouchRule],
    scrutiny: Scrutiny,
) -> Vec<Part<'v>> {
    let mut walk = Walk { rules, scrutiny, parts: Vec::new() };
    let place = Place { key: "", kind: KeyKind::Other, said: Said::Nothing, is_guarded: false };
    walk.visit(arguments, place, &View::of(schema.unwrap_or(&Value::Null), Reach::Descriptions));
    walk.parts
}

/// What `[vouch]` says about a key.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Said {
    Nothing,
    Free,
    Text,
    Destination,
}

#[derive(Clone, Copy)]
struct Place<'v> {
    key: &'v str,
    kind: KeyKind,
    said: Said,
    /// An entry makes this key, or one above it, a destination.
    is_guarded: bool,
}

struct Walk<'r, 'v> {
    rules: &'r [&'r VouchRule],
    scrutiny: Scrutiny,
    parts: Vec<Part<'v>>,
}

impl<'v> Walk<'_, 'v> {
    fn visit(&mut self, value: &'v Value, place: Place<'v>, view: &View) {
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::Number(number) => {
                let text = number_text(number).unwrap_or_else(|| format!("about {number}"));
                self.scalar(value, text.into(), place, view);
            }
            Value::String(text) => self.scalar(value, text.into(), place, view),
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(index, item)| self.visit(item, place, &view.item(index)))
            }
            Value::Object(fields) => {
                let has_data_for_keys = is_map(view);
                for (key, field) in fields {
                    let is_named = || {
                        view.keys().any(|declared| declared == key)
                            || self.rules.iter().any(|rule| rule.argument == *key)
                    };
                    if (has_data_for_keys || !is_identifier(key)) && !is_named() {
                        self.data_key(key, place, view);
                    }
                    self.visit(field, self.below(place, key), &view.field(key));
                }
            }
        }
    }

    fn below(&self, above: Place, key: &'v str) -> Place<'v> {
        let own = || self.rules.iter().filter(|rule| rule.argument == key);
        // A tool may take `Path` or `paths` for `path`.
        let singular = |key: &str| String::from_iter(folded(key.strip_suffix(['s', 'S']).unwrap_or(key)));
        let resembles = |rule: &&VouchRule| {
            !rule.is_any
                && !rule.is_text
                && folded(key).next() == folded(&rule.argument).next()
                && singular(key) == singular(&rule.argument)
        };
        let is_guarded = above.is_guarded || self.rules.iter().any(resembles);
        let said = if own().any(|rule| rule.is_any) {
            Said::Free
        } else if own().any(|rule| rule.is_text) {
            Said::Text
        } else if is_guarded {
            Said::Destination
        } else {
            Said::Nothing
        };
        Place { key, kind: KeyKind::of(key), said, is_guarded }
    }

    /// A key that names no argument, and so is a value of the model's choosing.
    fn data_key(&mut self, key: &'v str, place: Place<'v>, view: &View) {
        let is_destination = match (place.said, self.scrutiny) {
            (Said::Free, _) | (Said::Nothing, Scrutiny::NoOthers) => false,
            (Said::Nothing, Scrutiny::WhereReadsGo) => read_goes_to(key, place, view),
            _ => true,
        };
        if is_destination && !key.is_empty() {
            self.parts.push(Part {
                key: place.key,
                kind: place.kind,
                value: key.into(),
                is_number: false,
                is_text: false,
            });
        }
    }

    fn scalar(&mut self, json: &Value, value: Cow<'v, str>, place: Place<'v>, view: &View) {
        let is_free = || view.lists(json) || is_date_or_time(&value);
        let is_text = match (place.said, self.scrutiny) {
            _ if value.is_empty() => return,
            (Said::Free, _) | (Said::Nothing, Scrutiny::NoOthers) => return,
            (Said::Destination, _) => false,
            (Said::Text, _) => true,
            (Said::Nothing, Scrutiny::WhereReadsGo)
                if !json.is_string() || !read_goes_to(&value, place, view) =>
            {
                return;
            }
            (Said::Nothing, _) if is_free() => return,
            (Said::Nothing, scrutiny) => scrutiny == Scrutiny::All && place.kind == KeyKind::Text,
        };
        self.parts.push(Part {
            key: place.key,
            kind: place.kind,
            value,
            is_number: json.is_number(),
            is_text,
        });
    }
}

/// Whether the schema describes the entries of an object whatever their keys, as it does for a table of users.
fn is_map(view: &View) -> bool {
    let mut entries = ["additionalProperties", "patternProperties", "propertyNames"]
        .into_iter()
        .flat_map(|keyword| view.all(keyword));
    entries.any(|entry| entry.as_object().is_some_and(|keywords| !keywords.is_empty()))
}

fn read_goes_to(value: &str, place: Place, view: &View) -> bool {
    place.kind == KeyKind::Url
        || view.strings("format").any(is_url_format)
        || is_url(value, place.kind == KeyKind::Path)
        || is_place_to_save(place, view)
}

/// By a verb of saving and a word for a place, in its key, title or description.
fn is_place_to_save(place: Place, view: &View) -> bool {
    #[rustfmt::skip]
    const SAVING: &[&str] = &[
        "save", "saves", "saving", "write", "writes", "written", "overwrite", "overwritten", "store", "export", "dump",
        "output", "out", "destination", "dest",
    ];
    const ONCE_DONE: &[&str] = &["saved", "stored", "exported", "downloaded"];
    const PLACES: &[&str] =
        &["file", "filename", "filepath", "path", "directory", "dir", "folder", "location", "disk"];
    let texts = || [place.key].into_iter().chain(view.strings("title")).chain(view.strings("description"));
    let saves = |text| {
        // "The file will be saved here", but not "a saved file".
        let mut pairs = [""].into_iter().chain(words(text)).zip(words(text));
        pairs.any(|(before, word)| {
            (is_one_of(word, SAVING) && (text == place.key || !word.eq_ignore_ascii_case("out")))
                || (is_one_of(before, &["be", "is", "are"]) && is_one_of(word, ONCE_DONE))
        })
    };
    is_one_of(place.key, &["outfile", "outdir", "savepath", "save_as", "saveAs", "save_to", "saveTo"])
        || (texts().any(saves) && texts().flat_map(words).any(|word| is_one_of(word, PLACES)))
}

fn is_date_or_time(value: &str) -> bool {
    static ISO_8601: LazyLock<Regex> = LazyLock::new(|| {
        let date = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])";
        let time =
            r"([01][0-9]|2[0-4]):[0-5][0-9](:[0-6][0-9](\.[0-9]{1,9})?)?(Z|[+-][0-2][0-9](:?[0-5][0-9])?)?";
        Regex::new(&format!("^({date}([T ]{time})?|{time})$")).expect("the pattern is valid")
    });
    matches!(value.as_bytes(), [_, _, b':', ..] | [_, _, _, _, b'-', ..]) && ISO_8601.is_match(value)
}
