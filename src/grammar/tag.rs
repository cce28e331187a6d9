//! Open tags, close tags and attributes, in both forms.

use super::primitive::{Parsed, any_case, expect, literal, miss, not_empty, run, space};
use super::{Print, public_rule};

/// Which brackets a tag is written with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// `<name>`, which can be unwrapped.
    Angle,
    /// `[name]`, for channels that cannot carry angle brackets.
    Bracket,
}

impl Form {
    /// Its name for programs: `angle` or `bracket`.
    #[must_use]
    pub fn code(self) -> &'static str {
        match self {
            Self::Angle => "angle",
            Self::Bracket => "bracket",
        }
    }

    #[inline]
    pub(crate) const fn brackets(self) -> (&'static str, &'static str) {
        match self {
            Self::Angle => ("<", ">"),
            Self::Bracket => ("[", "]"),
        }
    }

    /// The form of a tag that starts `input`.
    pub(crate) fn of(input: &str) -> Self {
        if input.starts_with('[') { Self::Bracket } else { Self::Angle }
    }
}

/// `name="value"`, with the space before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute<'a> {
    /// Not empty.
    pub space: &'a str,
    /// ASCII letters, digits and `_-:.`.
    pub name: &'a str,
    /// As written, with its escapes. It holds no `"`, `<` or `>`, nor square brackets in that form.
    pub value: &'a str,
}

const IN_NAME: u8 = 1;
const ENDS_VALUE: u8 = 2;
const SQUARE: u8 = 4;

#[inline(always)]
fn is(byte: u8, kinds: u8) -> bool {
    const KINDS: [u8; 256] = {
        let (mut kinds, mut byte) = ([0; 256], 0);
        while byte < 128 {
            kinds[byte as usize] = match byte {
                b'"' | b'<' | b'>' => ENDS_VALUE,
                b'[' | b']' => SQUARE,
                _ if is_name_byte(byte) || matches!(byte, b':' | b'.') => IN_NAME,
                _ => 0,
            };
            byte += 1;
        }
        kinds
    };
    KINDS[usize::from(byte)] & kinds != 0
}

/// ```abnf
/// attribute = 1*SPACE 1*(ALPHA / DIGIT / "_" / "-" / ":" / ".") "=" DQUOTE value DQUOTE
/// value     = *(value-escape / CHAR)  ; no DQUOTE, "<" or ">", nor "[" or "]" in the bracket form
/// ```
#[inline(always)]
fn attribute(form: Form, input: &str) -> Parsed<'_, Attribute<'_>> {
    let ends_value = if form == Form::Bracket { ENDS_VALUE | SQUARE } else { ENDS_VALUE };
    let (rest, space) = expect("white space or the end of the tag", not_empty(space))(input)?;
    let (rest, name) =
        expect("an attribute or the end of the tag", not_empty(run(|byte| is(byte, IN_NAME))))(rest)?;
    let (rest, _) = expect("`=\"` after the attribute's name", literal("=\""))(rest)?;
    let (rest, value) = run(|byte| !is(byte, ends_value))(rest)?;
    let (rest, _) = expect("`\"` to end the value", literal("\""))(rest)?;
    Ok((rest, Attribute { space, name, value }))
}

impl Print for Attribute<'_> {
    fn print(&self, out: &mut String) {
        print_attribute(out, self.space, self.name, |out| out.push_str(self.value));
    }
}

/// Lets the encoder write a value in place.
#[inline(always)]
pub(crate) fn print_attribute(out: &mut String, space: &str, name: &str, value: impl FnOnce(&mut String)) {
    out.push_str(space);
    out.push_str(name);
    out.push_str("=\"");
    value(out);
    out.push('"');
}

public_rule!(Attribute<'a>, "an attribute", |text| attribute(Form::Angle, text));

/// `<name attribute…>` or `[name attribute…]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenTag<'a> {
    /// Its brackets.
    pub form: Form,
    /// In the case that it was written in.
    pub name: &'a str,
    /// In the order that they were written in.
    pub attributes: Vec<Attribute<'a>>,
    /// Before the closing bracket.
    pub space: &'a str,
}

/// ```abnf
/// name = ALPHA *(ALPHA / DIGIT / "_" / "-")  ; the same in both tags, in any ASCII case
/// ```
#[inline(always)]
pub(crate) fn name(input: &str) -> Parsed<'_, &str> {
    if !input.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return miss(input, "a tag name");
    }
    run(is_name_byte)(input)
}

pub(crate) const fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// ```abnf
/// open-tag         = "<" name *attribute *SPACE ">"
/// bracket-open-tag = "[" name *attribute *SPACE "]"
/// ```
pub(crate) fn open_tag(form: Form, input: &str) -> Parsed<'_, OpenTag<'_>> {
    let mut attributes = Vec::new();
    let (rest, _) = expect("an open tag", literal(form.brackets().0))(input)?;
    let (rest, name) = name(rest)?;
    let (rest, space) = open_tag_rest(form, rest, |attribute, _| attributes.push(attribute))?;
    Ok((rest, OpenTag { form, name, attributes, space }))
}

/// What follows the name. `each` gets an attribute and the length of the text from its name on.
#[inline(always)]
pub(crate) fn open_tag_rest<'a>(
    form: Form,
    mut input: &'a str,
    mut each: impl FnMut(Attribute<'a>, usize),
) -> Parsed<'a, &'a str> {
    loop {
        let (rest, space) = space(input)?;
        if let Ok((rest, _)) = literal(form.brackets().1)(rest) {
            return Ok((rest, space));
        }
        let (rest, attribute) = attribute(form, input)?;
        each(attribute, input.len() - attribute.space.len());
        input = rest;
    }
}

impl Print for OpenTag<'_> {
    fn print(&self, out: &mut String) {
        print_open_tag(out, self.form, self.name, |out| {
            self.attributes.iter().for_each(|attribute| attribute.print(out));
            out.push_str(self.space);
        });
    }
}

/// Lets the encoder write attributes in place.
#[inline(always)]
pub(crate) fn print_open_tag(out: &mut String, form: Form, name: &str, inside: impl FnOnce(&mut String)) {
    out.push_str(form.brackets().0);
    out.push_str(name);
    inside(out);
    out.push_str(form.brackets().1);
}

public_rule!(OpenTag<'a>, "an open tag", |text| open_tag(Form::of(text), text));

/// `</name>` or `[/name]`, in any ASCII case and spacing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CloseTag<'a> {
    /// Its brackets.
    pub form: Form,
    /// In the case that it was written in.
    pub name: &'a str,
    /// Before the slash, after the slash, and after the name.
    pub spaces: [&'a str; 3],
}

/// Streaming.
///
/// ```abnf
/// close-tag         = "<" *SPACE "/" *SPACE name *SPACE ">"
/// bracket-close-tag = "[" *SPACE "/" *SPACE name *SPACE "]"
/// ```
#[inline(always)]
pub(crate) fn close_tag<'a>(form: Form, name: &str, input: &'a str) -> Parsed<'a, CloseTag<'a>> {
    let (rest, (spaces, name)) = close_between(form.brackets(), any_case(name), input)?;
    Ok((rest, CloseTag { form, name, spaces }))
}

fn any_close_tag(input: &str) -> Parsed<'_, CloseTag<'_>> {
    let form = Form::of(input);
    let (rest, (spaces, name)) = close_between(form.brackets(), name, input)?;
    Ok((rest, CloseTag { form, name, spaces }))
}

/// A close tag with any two brackets. Streaming.
#[inline(always)]
pub(super) fn close_between<'a>(
    (open, close): (&str, &str),
    name: impl Fn(&'a str) -> Parsed<'a, &'a str>,
    input: &'a str,
) -> Parsed<'a, ([&'a str; 3], &'a str)> {
    let (rest, _) = literal(open)(input)?;
    let (rest, before_slash) = space(rest)?;
    let (rest, _) = literal("/")(rest)?;
    let (rest, after_slash) = space(rest)?;
    let (rest, name) = name(rest)?;
    let (rest, after_name) = space(rest)?;
    let (rest, _) = literal(close)(rest)?;
    Ok((rest, ([before_slash, after_slash, after_name], name)))
}

#[inline(always)]
pub(super) fn print_close_between(
    out: &mut String,
    (open, close): (&str, &str),
    spaces: [&str; 3],
    name: &str,
) {
    for part in [open, spaces[0], "/", spaces[1], name, spaces[2], close] {
        if !part.is_empty() {
            out.push_str(part);
        }
    }
}

impl Print for CloseTag<'_> {
    fn print(&self, out: &mut String) {
        print_close_between(out, self.form.brackets(), self.spaces, self.name);
    }
}

public_rule!(CloseTag<'a>, "a close tag", any_close_tag);
