//! Writing the open tag and its attribute values.

use super::fence::{escaped_in_value, needs_source};
use super::{Fence, Provenance};
use crate::grammar::tag::{print_attribute, print_open_tag};
use crate::grammar::{Form, Print, Timestamp, ValueEscape};

impl Fence {
    /// The open and the close tag that [`wrap`](Self::wrap) puts around the escaped body.
    #[inline]
    pub(crate) fn tags(&self, from: &Provenance) -> (String, &str) {
        let mut open = String::with_capacity(self.size_hint("", from));
        self.push_open_tag(&mut open, from, false);
        (open, &self.edges(Form::Angle).close_tag)
    }

    #[inline(always)]
    pub(crate) fn push_open_tag(&self, out: &mut String, from: &Provenance, truncated: bool) {
        self.push_open_tag_with(
            out,
            Form::Angle,
            from,
            truncated,
            #[inline(always)]
            |fence, out, value| fence.push_value(out, value),
        );
    }

    #[inline(always)]
    pub(crate) fn push_open_tag_with(
        &self,
        out: &mut String,
        form: Form,
        from: &Provenance,
        truncated: bool,
        push_value: impl Fn(&Self, &mut String, &str),
    ) {
        print_open_tag(
            out,
            form,
            self.name(),
            #[inline(always)]
            |out| {
                if let Some(source) =
                    from.source.as_deref().or_else(|| needs_source(self.name()).then_some(""))
                {
                    print_attribute(
                        out,
                        " ",
                        "source",
                        #[inline(always)]
                        |out| push_value(self, out, source),
                    );
                }
                if let Some(sender) = &from.sender {
                    print_attribute(out, " ", "sender", |out| push_value(self, out, sender));
                }
                if let Some(time) = from.received_at.filter(|_| form == Form::Angle) {
                    print_attribute(out, " ", "received_at", |out| Timestamp::from(time).print(out));
                }
                if truncated {
                    print_attribute(out, " ", "truncated", |out| out.push_str("true"));
                }
            },
        );
    }

    #[inline]
    pub(crate) fn is_plain_value(&self, value: &str) -> bool {
        value.bytes().fold(true, |plain, byte| plain & self.0.plain_in_value[usize::from(byte)])
    }

    #[inline(always)]
    fn push_value(&self, out: &mut String, value: &str) {
        if self.is_plain_value(value) { out.push_str(value) } else { self.push_escaped_value(out, value) }
    }

    #[inline(never)]
    fn push_escaped_value(&self, out: &mut String, value: &str) {
        let mut hazards = self.value_hazards(value).peekable();
        for (at, c) in value.char_indices() {
            if hazards.next_if(|hazard| hazard.offset == at).is_some() || escaped_in_value(c) {
                ValueEscape::of(c).print(out);
            } else {
                out.push(c);
            }
        }
    }
}
