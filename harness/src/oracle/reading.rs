//! Reading envelopes back: several side by side, and text that may be anything.

use std::borrow::Cow;

use xpia::{Fence, Form, ParseError, Position};

use super::dense;
use crate::case::{Input, Origin, Setting};
use crate::judge::{self, cleaning, escapes, sequences};
use crate::laws::{self, Parts};

/// Envelopes that share a prompt form no marker across their edges, and are read back one by one.
pub fn side_by_side(data: &[u8]) {
    let mut input = Input::new(data);
    let script = input.take();
    let names = if input.below(4) == 3 { input.names() } else { vec![] };
    let group = group(&names).unwrap_or_else(|| vec![Setting::standard().clone()]);
    let text = group[0].text(script);
    let (head, tail) = text.split_at(text.floor_char_boundary(input.below(text.len() + 1)));

    let (mut prompt, mut stripped, mut own_tags, mut written) =
        (String::new(), String::new(), vec![], vec![]);
    for body in [head, tail] {
        let setting = &group[input.below(group.len())];
        // No backtick comes directly before a tag: two tags that each stand between backticks are a mention.
        let (form, separator) = (input.take(), input.pick(&["", "\n", " and ", "\r\n\r\n", "` "]));
        let origin = input.origin(setting);
        let wrapped = match form {
            Form::Angle => setting.fence.wrap(body, &origin.provenance()),
            Form::Bracket => setting.fence.wrap_for_channel(body, &origin.provenance()),
        };
        let parts = Parts::of(setting, &wrapped);
        let body = if form == Form::Angle { body } else { parts.inside };
        own_tags.extend([prompt.len(), prompt.len() + parts.close_at()]);
        written.push((
            prompt.len()..prompt.len() + wrapped.len(),
            setting.name(),
            form,
            body.to_owned(),
            origin,
        ));
        prompt.extend([&wrapped, separator]);
        stripped.extend([body, separator]);
    }

    let Setting { fence, reserved, .. } = &group[0];
    assert!(reserved.live(&prompt).iter().all(|at| own_tags.contains(at)), "law 3: {prompt:?}");
    // The format's exception: a string that starts with a C1 control may run into the next envelope.
    if !prompt[..own_tags[1]].contains(sequences::is_c1_string_start) {
        cleaning_keeps_own_tags(&group[0], &prompt, &own_tags);
    }
    assert!(fence.unwrap(&prompt).is_err(), "two envelopes pass for one: {prompt:?}");
    assert_eq!(fence.strip(&prompt), stripped, "from {prompt:?}");
    let transcript = fence.inspect(&prompt);
    assert!(transcript.problems.is_empty(), "{:?} in {prompt:?}", transcript.problems);
    assert_eq!(transcript.envelopes.len(), written.len(), "in {prompt:?}");
    for (found, (span, name, form, body, origin)) in transcript.envelopes.iter().zip(written) {
        assert_eq!(
            (&found.span, &*found.name, found.form, &*found.content.body),
            (&span, name, form, &*body)
        );
        if form == Form::Angle {
            assert_eq!(found.content.provenance(), origin.provenance(), "in {prompt:?}");
        }
    }
}

fn cleaning_keeps_own_tags(setting: &Setting, prompt: &str, own_tags: &[usize]) {
    let live = |text: &str| {
        let name = |at: usize| text[at..].split([' ', '>', ']']).next().map(str::to_owned);
        Vec::from_iter(setting.reserved.live(text).into_iter().map(name))
    };
    let tags = live(prompt);
    assert!(tags.len() >= own_tags.len() / 2, "the judge is blind to the close tags of {prompt:?}");
    for cleaning::Cleaned { by, text } in cleaning::results(prompt) {
        assert_eq!(live(&text), tags, "law 3: {by:?} makes {text:?} of {prompt:?}");
    }
}

fn group(names: &[String]) -> Option<Vec<Setting>> {
    let fences = Fence::group(names).ok().filter(|fences| !fences.is_empty())?;
    let setting = |(index, fence)| {
        let mut names = names.to_vec();
        names.swap(0, index);
        Setting::of(fence, names, vec![])
    };
    Some(fences.into_iter().enumerate().map(setting).collect())
}

/// `unwrap`, `unescape`, `inspect` and `strip` take any text, and what they say of it is true.
pub fn any_input(data: &[u8]) {
    let mut input = Input::new(data);
    let (text, setting) = input.body_and_setting();
    let is_warm = dense::warms_up(&mut input, &setting);
    let name = setting.name();
    let unescaped = xpia::unescape(&text);
    assert_eq!(unescaped, escapes::decode(&text).text);
    assert_eq!(matches!(unescaped, Cow::Borrowed(_)), unescaped == text, "a needless copy of {text:?}");

    let as_body = format!("<{name} source=\"s\">{text}</{name}>");
    let closes = |(at, _)| escapes::after_close_tag(&text[at..], name).is_some();
    let expected = (!text.match_indices('<').any(closes)).then_some(&*unescaped);
    assert_eq!(
        setting.fence.unwrap(&as_body).ok().as_ref().map(|content| &*content.body),
        expected,
        "{as_body:?}"
    );

    if is_warm {
        let before_edge = 1 + input.below(text.len() + 1);
        // The `x` keeps the padding from forming an escape or a tag with the text.
        for padding in dense::paddings(&mut input, before_edge + 1).map(|padding| padding + "x") {
            let envelope = format!("<{name} source=\"s\">{padding}{text}</{name}>");
            let body = setting.fence.unwrap(&envelope).ok().map(|content| content.body.into_owned());
            let is_closed_early = padding.contains(&format!("</{name}>"));
            let expected = expected.filter(|_| !is_closed_early).map(|body| format!("{padding}{body}"));
            assert!(body == expected, "{envelope:?} gives {body:?}");
        }
    }

    let as_attributes = format!("<{name}{text}>b</{name}>");
    let as_value = format!(" <{name} received_at=\"{text}\" source=\"{text}\">b</{name}>\n");
    for text in [&text, input.pick(&[&as_body, &as_attributes, &as_value])] {
        unwraps_or_explains(&setting, text);
        inspects(&setting, text);
    }
}

fn unwraps_or_explains(setting: &Setting, text: &str) {
    match setting.fence.unwrap(text) {
        Err(error) => {
            points_into(&error, text);
            let shown = error.render(text);
            let is_safe = shown.matches(laws::breaks_line).eq(["\n", "\n"]) && shown.len() < 2000;
            assert!(is_safe, "not fit for a terminal: {shown:?}");
        }
        Ok(content) => {
            let origin = Origin {
                source: content.source.map(Cow::into_owned),
                sender: content.sender.map(Cow::into_owned),
                received_at: content.received_at.map(xpia::arbitrary::Moment),
            };
            assert!(origin.source.is_some() || setting.name() != escapes::NAME, "no source in {text:?}");
            laws::round_trip(
                setting,
                &content.body,
                &origin,
                &setting.fence.wrap(&content.body, &origin.provenance()),
            );
        }
    }
}

fn inspects(setting: &Setting, text: &str) {
    let transcript = setting.fence.inspect(text);
    let inspection = setting.fence.inspection(text);
    let streamed = inspection.envelopes().map(|mut found| {
        found.escapes = inspection.escapes(&found).collect();
        found
    });
    assert_eq!(Vec::from_iter(streamed), transcript.envelopes, "in {text:?}");
    assert_eq!(Vec::from_iter(inspection.problems()), transcript.problems, "in {text:?}");
    let (mut expected, mut done) = (String::new(), 0);
    for found in &transcript.envelopes {
        is_place_in(found.position, text);
        found.escapes.iter().take(4).for_each(|escape| is_place_in(escape.position, text));
        assert!(
            found.escapes.iter().all(|escape| found.content.body.get(escape.span.clone()).is_some()),
            "{found:?}"
        );
        expected.extend([&text[done..found.span.start], &found.content.body]);
        done = found.span.end;
    }
    assert_eq!(setting.fence.strip(text), expected + &text[done..], "strip and inspect disagree on {text:?}");
    transcript.problems.iter().take(4).for_each(|problem| is_place_in(problem.position, text));
    let is_hidden = |at| judge::tokens::is_hidden_tag_character(text, at);
    let markers = setting.reserved.markers(text, judge::Bound::Certain).len();
    let is_suspect = markers > 2 * transcript.envelopes.len() || judge::offsets(text).any(is_hidden);
    assert!(
        !is_suspect || !transcript.problems.is_empty(),
        "inspect reports nothing in {text:?} under {:?}",
        setting.fence
    );
}

fn is_place_in(position: Position, text: &str) {
    assert_eq!((position.line, position.column), line_and_column(text, position.offset), "in {text:?}");
}

fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let lines = || text[..offset].strip_prefix('\u{FEFF}').unwrap_or(&text[..offset]).split('\n');
    (lines().count(), lines().next_back().unwrap_or_default().chars().count() + 1)
}

/// An error names a real place, and what it expected there.
pub(super) fn points_into(error: &ParseError, text: &str) {
    assert_eq!((error.line(), error.column()), line_and_column(text, error.offset()), "in {text:?}");
    assert!(!error.expected().is_empty());
}
