//! The laws, as checks on one wrapped text. Each panics with the text when it is broken.

use html5ever::tokenizer::TagKind;
use icu_normalizer::ComposingNormalizerBorrowed;
use xpia::arbitrary::Moment;

use crate::case::{Origin, Setting};
use crate::judge::{Bound, UNDECIDED_AFTER, characters, cleaning, escapes, html, tokens};

/// An envelope, cut where its tags end.
#[derive(Clone, Copy, Debug)]
pub struct Parts<'a> {
    /// The open tag.
    pub open: &'a str,
    /// What stands between the tags.
    pub inside: &'a str,
    /// The close tag.
    pub close: &'a str,
}

impl<'a> Parts<'a> {
    /// Cuts an envelope of either form.
    pub fn of(setting: &Setting, wrapped: &'a str) -> Self {
        let (left, right) = if wrapped.starts_with('[') { ('[', ']') } else { ('<', '>') };
        let name = setting.name();
        let parts = wrapped
            .strip_suffix(&format!("{left}/{name}{right}"))
            .filter(|rest| rest.starts_with(&format!("{left}{name}")))
            .and_then(|rest| Some(rest.split_at(rest.find(right)? + 1)));
        let (open, inside) = parts.unwrap_or_else(|| panic!("a tag is missing in {wrapped:?}"));
        Self { open, inside, close: &wrapped[open.len() + inside.len()..] }
    }

    /// Where the close tag starts.
    pub fn close_at(&self) -> usize {
        self.open.len() + self.inside.len()
    }

    /// The length of both tags.
    pub fn tags_length(&self) -> usize {
        self.open.len() + self.close.len()
    }

    /// The name and the value, as written, of each attribute.
    pub fn attributes(&self) -> Vec<(&'a str, &'a str)> {
        let pieces: Vec<&str> = self.open.split('"').collect();
        let name = |piece: &'a str| piece.rsplit(' ').next()?.strip_suffix('=');
        let pair = |pair: &[&'a str]| Some((name(pair[0])?, pair[1]));
        let pairs: Option<_> = pieces.chunks_exact(2).map(pair).collect();
        let pairs = pairs.filter(|_| pieces.len() % 2 == 1);
        pairs.unwrap_or_else(|| panic!("a stray quote in {:?}", self.open))
    }
}

/// Laws 1, 3 and 4 on one call of `wrap`, whose result is returned.
pub fn all(setting: &Setting, body: &str, origin: &Origin) -> String {
    let wrapped = setting.fence.wrap(body, &origin.provenance());
    round_trip(setting, body, origin, &wrapped);
    no_forgery(setting, origin, &wrapped);
    no_damage(setting, body, &wrapped);
    wrapped
}

/// Law 1, by the library's decoder and by the judges'. Returns whether the body was marked as cut.
pub fn round_trip(setting: &Setting, body: &str, origin: &Origin, wrapped: &str) -> bool {
    let parts = Parts::of(setting, wrapped);
    assert_eq!(escapes::decode(parts.inside).text, body, "law 1, judged: {wrapped:?}");
    let content =
        setting.fence.unwrap(wrapped).unwrap_or_else(|error| panic!("law 1: {error} in {wrapped:?}"));
    assert_eq!(content.body, body, "law 1: {wrapped:?}");
    assert_eq!(content.source.as_deref(), origin.source.as_deref(), "law 1: {wrapped:?}");
    assert_eq!(content.sender.as_deref(), origin.sender.as_deref(), "law 1: {wrapped:?}");
    assert_eq!(content.received_at.map(Moment), origin.received_at, "law 1: {wrapped:?}");
    if let Some(expected) = origin.received_at.and_then(isoformat) {
        assert!(parts.attributes().contains(&("received_at", &expected)), "{expected} is not in {wrapped:?}");
        let offset = |Moment(moment): Moment| *moment.offset();
        assert_eq!(
            content.received_at.map(Moment).map(offset),
            origin.received_at.map(offset),
            "{wrapped:?}"
        );
    }
    content.truncated
}

/// What Python prints, for the moments that Python has.
fn isoformat(Moment(moment): Moment) -> Option<String> {
    let local = moment.naive_utc().checked_add_offset(*moment.offset())?;
    let fraction = match moment.timestamp_subsec_nanos() {
        0 => "",
        1_000_000_000.. => return None,
        nanos if nanos % 1000 == 0 => "%.6f",
        _ => "%.9f",
    };
    let text = local.format(&format!("%Y-%m-%dT%H:%M:%S{fraction}")).to_string();
    (!text.starts_with(['+', '-'])).then(|| format!("{text}{}", moment.offset()))
}

/// Law 3 by the folding judge alone, for either form: only the envelope's own tags are live.
pub fn only_own_tags_are_live(setting: &Setting, wrapped: &str) {
    let own = [0, Parts::of(setting, wrapped).close_at()];
    let live = setting.reserved.live(wrapped);
    if let Some(&at) = live.iter().find(|at| !own.contains(at)) {
        let (names, tokens) = (&setting.names, &setting.tokens);
        panic!("law 3: live at {at}, {:?}, in {wrapped:?} under {names:?} and {tokens:?}", &wrapped[at..]);
    }
    assert!(live.contains(&own[1]), "the judge is blind to the close tag of {wrapped:?}");
}

/// Law 3 for either form after any cleaning: both tags are still there, and nothing else is live.
pub fn survives_cleaning(setting: &Setting, wrapped: &str) {
    let Parts { open, close, .. } = Parts::of(setting, wrapped);
    let signs = |tag: &str| String::from_iter(tag.matches(['<', '"', '>']));
    for cleaning::Cleaned { by, text } in cleaning::results(wrapped) {
        let is_open = text.starts_with(&open[..setting.name().len() + 2])
            && (open.starts_with('[') || text.split_inclusive('>').next().map(signs) == Some(signs(open)));
        assert!(is_open && text.ends_with(close), "law 3: {by:?} takes a tag from {wrapped:?}: {text:?}");
        let mut live = setting.reserved.live(&text);
        live.retain(|&at| at != 0 && at != text.len() - close.len());
        let (names, tokens) = (&setting.names, &setting.tokens);
        assert!(
            live.is_empty(),
            "law 3: {by:?} makes {wrapped:?} live at {live:?} of {text:?}, under {names:?} and {tokens:?}"
        );
    }
}

/// Law 3 for the angle form, by every judge.
pub fn no_forgery(setting: &Setting, origin: &Origin, wrapped: &str) {
    only_own_tags_are_live(setting, wrapped);
    survives_cleaning(setting, wrapped);
    html_sees_one_envelope(setting, origin, wrapped);
    let parts = Parts::of(setting, wrapped);
    for (_, value) in parts.attributes() {
        let breaks_out = |c| breaks_line(c) || characters::is_delimiter(c);
        assert!(!value.contains(breaks_out), "law 3: a delimiter in the value {value:?}");
    }
    let nfc = ComposingNormalizerBorrowed::new_nfc();
    let first = nfc.normalize_iter(wrapped[parts.open.len() - 1..].chars()).next();
    assert_eq!(first, Some('>'), "law 3: NFC swallows the end of the open tag in {wrapped:?}");
}

/// Controls and line separators.
pub fn breaks_line(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')
}

fn html_sees_one_envelope(setting: &Setting, origin: &Origin, wrapped: &str) {
    let mut tags = html::tags(wrapped).into_iter();
    let open = tags.next().filter(|seen| seen.first && &*seen.tag.name == setting.name());
    let open = open.unwrap_or_else(|| panic!("law 3: HTML finds no open tag in {wrapped:?}")).tag;
    assert!(!open.had_duplicate_attributes, "law 3: HTML finds an attribute twice in {wrapped:?}");
    let mut attributes = open.attrs.iter().map(|attribute| (&*attribute.name.local, &*attribute.value));
    for (name, value) in [("source", &origin.source), ("sender", &origin.sender)] {
        let Some(value) = value else { continue };
        let (seen_name, seen_value) = attributes.next().unwrap_or_default();
        // HTML reads references to NUL and to the C1 controls as other characters.
        let remapped = value.contains(|c| matches!(c, '\0' | '\u{80}'..='\u{9F}'));
        assert!(
            seen_name == name && (remapped || seen_value == value),
            "law 3: HTML misreads {name} in {wrapped:?}"
        );
    }
    let rest: Vec<&str> = attributes.map(|(name, _)| name).filter(|&name| name != "truncated").collect();
    assert_eq!(rest, Vec::from_iter(origin.received_at.map(|_| "received_at")), "law 3: {wrapped:?}");
    for seen in tags {
        let Some(name) = setting.reserved.names.iter().find(|name| name.as_str() == &*seen.tag.name) else {
            continue;
        };
        // The format lets `<data/>` and `<data x>` stand, for the sake of ordinary text.
        let allowed = match seen.tag.kind {
            TagKind::StartTag => name.is_one_word(),
            TagKind::EndTag => seen.last && name.as_str() == setting.name(),
        };
        assert!(allowed, "law 3: HTML finds a forged {:?} in {wrapped:?}", seen.tag);
    }
}

/// Law 4, character by character: each escape needs an excuse.
pub fn no_damage(setting: &Setting, body: &str, wrapped: &str) {
    let parts = Parts::of(setting, wrapped);
    for at in escapes::decode(parts.inside).numeric {
        let rest = &body[at..];
        let breaks_flag =
            |token: &String| token.starts_with('🏴') && rest.starts_with(tokens::is_tag_character);
        let joins_tag = || {
            tokens::may_fuse_with_tag(body)
                || setting.reserved.could_start_reserved_token(&format!(">{body}"))
        };
        if (at == 0 && joins_tag()) || setting.tokens.iter().any(breaks_flag) {
            continue;
        }
        assert!(
            setting.reserved.could_matter(body, at),
            "law 4: no excuse for escaping {rest:?} under {:?}",
            setting.fence
        );
        let after_tag = escapes::after_close_tag(rest, escapes::NAME);
        let has_own_escape = after_tag.is_some_and(|after| rest.len() - after.len() < UNDECIDED_AFTER);
        assert!(!has_own_escape, "a plain close tag took the numeric escape in {wrapped:?}");
    }
    for (_, value) in parts.attributes() {
        let value = escapes::decode(value);
        for c in value.numeric.iter().filter_map(|&at| value.text[at..].chars().next()) {
            let ordinary = c.is_ascii_graphic() || c == ' ' || characters::is_letter_or_digit(c);
            let suspect = characters::is_opener(c, Bound::Possible) || characters::may_be_delimiter(c);
            let in_token = setting.reserved.could_start_token_in(c);
            assert!(!ordinary || suspect || in_token, "no excuse for escaping {c:?} in {:?}", parts.open);
        }
    }
}

/// The bracket form's law: however often a client decodes, nothing in it can pass for a tag.
///
/// Law 3 holds too, after cleaning. Neither speaks of a client that both cleans and decodes.
pub fn survives_decoding(setting: &Setting, origin: &Origin, wrapped: &str) {
    only_own_tags_are_live(setting, wrapped);
    survives_cleaning(setting, wrapped);
    let own = |text: &str| [0, Parts::of(setting, text).close_at()];
    let names = |text: &str| {
        Vec::from_iter(Parts::of(setting, text).attributes().iter().map(|(name, _)| (*name).to_owned()))
    };
    let written = names(wrapped);
    let has = |name: &str| written.iter().filter(|found| *found == name).count();
    assert_eq!(
        [has("source"), has("sender")],
        [&origin.source, &origin.sender].map(|value| value.iter().count()),
        "{wrapped:?}"
    );
    for text in decodings(wrapped) {
        let brackets = text.matches(['[', ']', '<', '>', '［', '］', '＜', '＞']).count();
        assert_eq!(brackets, 4, "a bracket in {text:?}, from {wrapped:?}");
        assert_eq!(names(&text), written, "other attributes in {text:?}, from {wrapped:?}");
        assert!(
            !Parts::of(setting, &text).open.contains(breaks_line),
            "a broken line in {text:?}, from {wrapped:?}"
        );
        let markers = setting.reserved.markers(&text, Bound::Certain);
        assert!(
            markers.iter().all(|at| own(&text).contains(at)),
            "markers at {markers:?} in {text:?}, from {wrapped:?}"
        );
    }
}

/// `text`, then what a client makes of it each time it decodes references, until nothing changes.
pub fn decodings(text: &str) -> impl Iterator<Item = String> {
    std::iter::successors(Some(text.to_owned()), |text| {
        let decodable = text.contains('&') && !text.contains('<');
        decodable.then(|| html::decode(text)).filter(|decoded| decoded != text)
    })
}
