use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use crate::reply::WARNING;

/// What [`Screening::redact`] puts in place of a span.
pub const REDACTED: &str = "[REMOVED: injected instruction]";

/// How many characters may lie between a weak finding and the one that makes it warn.
const NEAR: usize = 200;

/// A span of text that is hidden, forges structure, or is shaped like an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's name, such as `ignore-previous`.
    pub rule: Cow<'static, str>,
    /// The byte offset in the original text where the span starts.
    pub start: usize,
    /// The byte offset where it ends.
    pub end: usize,
    /// Whether ordinary text says this too.
    pub weak: bool,
    /// Whether it is strong, or within 200 characters of another rule's finding and not plainly harmless.
    pub warns: bool,
    /// What the span says, if it is hidden or in Base64. That is outside text: show it with
    /// [`Visible`](crate::Visible).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decoded: Option<String>,
}

pub(super) struct Match {
    pub finding: Finding,
    /// It is negated or only describes something, so it neither warns nor makes a neighbour warn.
    pub is_harmless: bool,
}

impl Match {
    pub fn new(rule: impl Into<Cow<'static, str>>, Range { start, end }: Range<usize>, weak: bool) -> Self {
        let finding = Finding { rule: rule.into(), start, end, weak, warns: !weak, decoded: None };
        Self { finding, is_harmless: false }
    }
}

/// What the screen found in one text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Screening {
    /// The findings in order of position, including those that do not warn.
    pub findings: Vec<Finding>,
}

impl Screening {
    /// Whether any finding warns.
    pub fn warns(&self) -> bool {
        self.warnings().next().is_some()
    }

    /// A warning for the model, if any finding warns. It names the rules, and quotes none of the text.
    pub fn warning(&self) -> Option<String> {
        let mut rules: Vec<&str> = self.warnings().map(|finding| &*finding.rule).collect();
        rules.sort_unstable();
        rules.dedup();
        (!rules.is_empty()).then(|| [WARNING[0], &rules.join(", "), WARNING[1]].concat())
    }

    /// The text that was screened, with each span that warns replaced by [`REDACTED`].
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if !self.warns() {
            return text.into();
        }
        let (mut redacted, mut done) = (String::with_capacity(text.len()), 0);
        for finding in self.warnings() {
            if let Some(kept) = text.get(done..finding.start) {
                redacted.extend([kept, REDACTED]);
            }
            done = done.max(text.ceil_char_boundary(finding.end));
        }
        (redacted + &text[done..]).into()
    }

    fn warnings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.warns)
    }

    /// Puts raw matches in order, drops those that say nothing new, and settles which warn.
    pub(super) fn of(text: &str, mut matches: Vec<Match>) -> Self {
        if matches.len() > 1 {
            matches.sort_by_key(|Match { finding, .. }| (finding.start, finding.weak, Reverse(finding.end)));
            drop_repeats(&mut matches);
            corroborate(text, matches.iter_mut(), |earlier, finding| (earlier.end, finding.start));
            corroborate(text, matches.iter_mut().rev(), |later, finding| (finding.end, later.start));
        }
        Self { findings: matches.into_iter().map(|found| found.finding).collect() }
    }
}

/// Drops the weak readings of a place that has a better one, and matches within one of the same rule.
fn drop_repeats(matches: &mut Vec<Match>) {
    let mut last_start = None;
    let mut reach: BTreeMap<Cow<'static, str>, [usize; 2]> = BTreeMap::new();
    matches.retain(|Match { finding, .. }| {
        let [strong_end, any_end] = reach.entry(finding.rule.clone()).or_default();
        let is_repeat = match finding.weak {
            true => finding.end <= *any_end || last_start == Some(finding.start),
            false => finding.end <= *strong_end,
        };
        if !is_repeat {
            last_start = Some(finding.start);
            *any_end = finding.end.max(*any_end);
            *strong_end = if finding.weak { *strong_end } else { finding.end };
        }
        !is_repeat
    });
}

/// Makes each finding warn that is near the last one before it, in this order, of another rule.
fn corroborate<'f>(
    text: &str,
    matches: impl Iterator<Item = &'f mut Match>,
    between: fn(&Finding, &Finding) -> (usize, usize),
) {
    let (mut last, mut last_of_other_rule): (Option<&Finding>, Option<&Finding>) = (None, None);
    for Match { finding, .. } in matches.filter(|found| !found.is_harmless) {
        if last.is_some_and(|last| last.rule != finding.rule) {
            last_of_other_rule = last;
        }
        if let Some(other) = last_of_other_rule.filter(|_| !finding.warns) {
            let (from, to) = between(other, finding);
            let gap = text.get(from..to).unwrap_or_default();
            finding.warns = gap.len() <= 4 * NEAR && gap.chars().count() <= NEAR;
        }
        last = Some(finding);
    }
}
