//! What the names of tools and arguments say.

/// The words of a name, in any naming style. `XMLHttpPut2` is `XML`, `Http`, `Put`.
pub(super) fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphabetic()).flat_map(|mut run| {
        std::iter::from_fn(move || {
            let is_upper = |at: usize| run.as_bytes().get(at).map(u8::is_ascii_uppercase);
            let starts_word = |&at: &usize| {
                is_upper(at) == Some(true)
                    && (is_upper(at - 1) == Some(false) || is_upper(at + 1) == Some(false))
            };
            let word;
            (word, run) = run.split_at((1..run.len()).find(starts_word).unwrap_or(run.len()));
            Some(word).filter(|word| !word.is_empty())
        })
    })
}

pub(super) fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// What an argument holds, by its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum KeyKind {
    Text,
    Url,
    Path,
    Other,
}

impl KeyKind {
    pub fn of(key: &str) -> Self {
        #[rustfmt::skip]
        const TEXT: &[&str] = &[
            "body", "content", "text", "message", "subject", "title", "description", "summary", "comment", "note", "notes",
        ];
        const URL_ANYWHERE: &[&str] = &["url", "urls", "uri", "uris", "href"];
        const URL: &[&str] =
            &["link", "links", "endpoint", "host", "hosts", "hostname", "domain", "website", "webhook"];
        const PATH: &[&str] =
            &["path", "paths", "file", "files", "filename", "filepath", "dir", "directory", "folder"];
        match words(key).last().unwrap_or_default() {
            last if is_one_of(last, TEXT) => Self::Text,
            last if is_one_of(last, URL) || words(key).any(|word| is_one_of(word, URL_ANYWHERE)) => Self::Url,
            _ if words(key).any(|word| is_one_of(word, PATH)) => Self::Path,
            _ => Self::Other,
        }
    }
}

pub(super) fn is_identifier(key: &str) -> bool {
    const MAX_BYTES: usize = 64;
    key.len() <= MAX_BYTES
        && key.starts_with(|c: char| !c.is_ascii_digit())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether `found` is not `name`, yet some decoder would take it for that. Go's ignores case in keys, and C's stop
/// at a NUL.
pub(crate) fn is_misspelling(found: &str, name: &str) -> bool {
    found != name && folded(found).eq(folded(name))
}

pub(super) fn folded(key: &str) -> impl Iterator<Item = char> {
    let until_nul = key.trim().chars().take_while(|&c| c != '\0');
    until_nul.flat_map(char::to_lowercase).flat_map(char::to_uppercase)
}

/// Whether a name from outside can stand as it is in a shell, and in TOML between quotes.
pub(crate) fn is_plain_name(name: &str) -> bool {
    (1..=128).contains(&name.len())
        && !name.starts_with('-')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./:".contains(&byte))
}
