//! Finding what must be escaped in a body or an attribute value.

use super::Fence;
use crate::grammar::Form;
use crate::grammar::automaton::{Automaton, finish};
use crate::grammar::hazard::{LEADING_MARK, Reason};
use crate::grammar::primitive::Extent;
use crate::scan::{Following, Hazard, Waiting, decide};
use crate::unicode::is_droppable;

impl Fence {
    /// What wrapping would escape in `body`, in order.
    #[inline]
    pub fn hazards<'a>(&'a self, body: &'a str) -> impl Iterator<Item = Hazard> + 'a {
        self.whole_body_hazards(Form::Angle, body)
    }

    /// [`hazards`](Self::hazards) without the fast path: the grammar runs at every character.
    pub(crate) fn hazards_unscanned<'a>(&'a self, body: &'a str) -> impl Iterator<Item = Hazard> + 'a {
        self.hazards_among(Form::Angle, body, body.char_indices().map(|(at, _)| at))
    }

    #[inline]
    pub(crate) fn whole_body_hazards<'a>(
        &'a self,
        form: Form,
        body: &'a str,
    ) -> impl Iterator<Item = Hazard> + 'a {
        self.hazards_among(form, body, self.scanner().sieve.candidates(body))
    }

    #[inline]
    fn hazards_among<'a>(
        &'a self,
        form: Form,
        body: &'a str,
        candidates: impl Iterator<Item = usize> + 'a,
    ) -> impl Iterator<Item = Hazard> + 'a {
        let following = Following::Text(&self.edges(form).close_tag);
        self.body_hazards(Some(form), body, following, candidates).map_while(Result::ok)
    }

    /// The hazards of a part of a body. `after` is the form of the open tag that it directly follows.
    #[inline]
    pub(super) fn body_hazards<'a>(
        &'a self,
        after: Option<Form>,
        text: &'a str,
        following: Following<'a>,
        candidates: impl Iterator<Item = usize> + 'a,
    ) -> impl Iterator<Item = Result<Hazard, Waiting>> + 'a {
        let leading = after
            .filter(|&form| self.starts_with_lead(form, text))
            .and_then(|form| self.leading_hazard(form, text, following));
        let mut resume = usize::from(leading.is_some());
        let others =
            candidates.filter_map(move |at| self.scanner().hazard_at(text, at, following, &mut resume));
        leading.into_iter().chain(others)
    }

    #[inline]
    pub(super) fn starts_with_lead(&self, form: Form, text: &str) -> bool {
        match text.chars().next() {
            Some(first) => self.may_lead(form, first),
            None => false,
        }
    }

    /// Whether a body that starts with `c` could form something with the open tag's last bracket.
    #[inline]
    pub(super) fn may_lead(&self, form: Form, c: char) -> bool {
        !self.edges(form).started_tokens.is_empty() || (!matches!(c, ' '..='~') && is_droppable(c))
    }

    /// What the first character of a body could form with the open tag's last bracket.
    #[cold]
    pub(super) fn leading_hazard(
        &self,
        form: Form,
        text: &str,
        following: Following,
    ) -> Option<Result<Hazard, Waiting>> {
        let verdict = decide(text, following, |text, _| {
            let started = self.edges(form).started_tokens.clone();
            match finish(&*self.scanner().rules.tokens, started, text, Extent::Prefix) {
                Err(nom::Err::Error(_)) if form == Form::Angle => {
                    let mark = finish(&*LEADING_MARK, LEADING_MARK.start('>'), text, Extent::Prefix);
                    mark.map(|(rest, _)| (rest, Some(Reason::LeadingMark)))
                }
                token => token.map(|(rest, _)| (rest, Some(Reason::ControlToken))),
            }
        });
        match verdict {
            Some((len, reason)) => Some(Ok(Hazard { offset: 0, len, reason: reason? })),
            None => Some(Err(Waiting(0))),
        }
    }

    /// The hazards of an attribute value. An opener that the closing quote leaves undecided is one,
    /// because the body could complete it.
    pub(crate) fn value_hazards<'a>(&'a self, value: &'a str) -> impl Iterator<Item = Hazard> + 'a {
        self.body_hazards(None, value, Following::Text("\""), self.scanner().sieve.candidates(value))
            .map_while(Result::ok)
    }
}
