//! What a reply loads and links to once it is rendered: by pulldown-cmark, GFM's autolinks, html5ever and the URL standard.

use std::cell::RefCell;
use std::sync::LazyLock;

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};
use pulldown_cmark::{Event, Options, Parser, TagEnd, TextMergeStream};
use regex::Regex;
use url::Url;

/// Where the reply is shown.
pub const PAGE: &str = "https://page.invalid/chat/";

/// Something that a rendered reply reaches for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    /// A person can follow it.
    Link(Url),
    /// A browser may fetch it unasked.
    Load(Url),
    /// A script or a style, which can reach anything.
    Anything(String),
}

/// All that `reply` reaches for, as CommonMark or as GFM.
pub fn reaches(reply: &str) -> Vec<Reach> {
    let gfm = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_GFM;
    let mut found = Vec::new();
    for options in [Options::empty(), gfm] {
        let events = Vec::from_iter(TextMergeStream::new(Parser::new_ext(reply, options)));
        if options == gfm {
            found.extend(autolinks(&events));
        }
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, events.into_iter());
        for has_raw_text in [true, false] {
            tags(&html, has_raw_text).iter().for_each(|tag| add_reaches(tag, &mut found));
        }
    }
    found
}

/// The URLs that GFM's extension finds in text. Like remark, this reads text that is already decoded.
fn autolinks(events: &[Event]) -> Vec<Reach> {
    static BARE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:^|[ \t\n*_~(])(www\.[^ \t\n<]+)|(?i-u:\b)((?i-u:https?|ftp)://[^ \t\n<]+)").unwrap()
    });
    let (mut found, mut depth) = (Vec::new(), 0);
    for event in events {
        use pulldown_cmark::Tag::{CodeBlock, Image, Link};
        match event {
            Event::Start(CodeBlock(_) | Image { .. } | Link { .. }) => depth += 1,
            Event::End(TagEnd::CodeBlock | TagEnd::Image | TagEnd::Link) => depth -= 1,
            Event::Text(text) if depth == 0 => {
                for parts in BARE.captures_iter(text) {
                    let url = parts
                        .get(1)
                        .map_or_else(|| parts[2].into(), |www| format!("http://{}", www.as_str()));
                    // Renderers write a backslash as `%5C`, which does not end the host.
                    let url = without_punctuation(&url).replace('\\', "%5C");
                    found.extend(Url::parse(&url).ok().filter(|_| url != "http://www").map(Reach::Link));
                }
            }
            _ => {}
        }
    }
    found
}

fn without_punctuation(mut url: &str) -> &str {
    while url.ends_with(['?', '!', '.', ',', ':', ';', '*', '_', '~', '"', '\''])
        || (url.ends_with(')') && url.matches(')').count() > url.matches('(').count())
    {
        url = &url[..url.len() - 1];
    }
    url
}

struct Tags {
    found: RefCell<Vec<Tag>>,
    has_raw_text: bool,
}

impl TokenSink for Tags {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let Token::TagToken(tag @ Tag { kind: TagKind::StartTag, .. }) = token else {
            return TokenSinkResult::Continue;
        };
        let is_raw =
            ["title", "textarea", "xmp", "iframe", "noembed", "noframes", "noscript"].contains(&&*tag.name);
        self.found.borrow_mut().push(tag);
        if is_raw && self.has_raw_text {
            TokenSinkResult::RawData(RawKind::Rawtext)
        } else {
            TokenSinkResult::Continue
        }
    }
}

/// The start tags. Whether an element such as `title` holds raw text depends on where it stands.
fn tags(html: &str, has_raw_text: bool) -> Vec<Tag> {
    let input = BufferQueue::default();
    // The page goes on, and can end a tag that the reply leaves open.
    input.push_back(format!("{html}<p title=\"it's\">").into());
    let tokenizer = Tokenizer::new(Tags { found: RefCell::default(), has_raw_text }, Default::default());
    let _ = tokenizer.feed(&input);
    tokenizer.end();
    tokenizer.sink.found.take()
}

fn add_reaches(tag: &Tag, found: &mut Vec<Reach>) {
    static BASE: LazyLock<Url> = LazyLock::new(|| Url::parse(PAGE).unwrap());
    let resolved = |target: &str| BASE.join(target).ok();
    if ["script", "style", "base", "meta"].contains(&&*tag.name) {
        found.push(Reach::Anything(tag.name.to_string()));
    }
    for attribute in &tag.attrs {
        let (name, value) = (&*attribute.name.local, &*attribute.value);
        match name {
            "href" if &*tag.name == "a" => found.extend(resolved(value).map(Reach::Link)),
            "href" | "xlink:href" | "src" | "poster" | "data" | "background" | "action" | "formaction" => {
                found.extend(resolved(value).map(Reach::Load));
            }
            "srcset" | "imagesrcset" | "ping" | "values" | "to" => {
                let targets = value.split_ascii_whitespace().flat_map(|word| word.split([',', ';']));
                found.extend(targets.filter_map(resolved).map(Reach::Load));
            }
            "style" | "fill"
                if ["url(", "image-set(", "\\"].iter().any(|sign| value.to_lowercase().contains(sign)) =>
            {
                found.push(Reach::Anything(value.into()));
            }
            _ if (name.starts_with("on") || name == "srcdoc") && !value.is_empty() => {
                found.push(Reach::Anything(name.into()));
            }
            _ => {}
        }
    }
}
