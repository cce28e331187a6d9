//! What would let a denied call run.
//!
//! The model chose the names and values, and the advice may be pasted into a shell, so it repeats only plain ones.

use crate::guard::gate::{Remedy, is_plain_name};
use crate::guard::{Doubt, Question};

/// More would not fit in a line.
const MAX_VALUES: usize = 5;

/// For a call that was denied with the code `reason`. `more_options` follow an `--allow`.
pub(super) fn for_denial(tool: &str, reason: &str, more_options: &str) -> Option<String> {
    Some(match reason {
        "not_allowed" | "not_marked_read_only" | "write_shaped" | "not_listed" => {
            format!("add: --allow {}{more_options}", plain_or(tool, "TOOL"))
        }
        "after_untrusted_content" => "move it from allow_until_untrusted to allow in the policy".into(),
        "arguments" => "widen its [arguments] in the policy".into(),
        _ => return None,
    })
}

/// For a call that nobody could be asked about.
pub(super) fn for_question(tool: &str, question: &Question) -> String {
    let tool = plain_or(tool, "TOOL");
    let mut steps = Vec::from_iter(question.unvouched().iter().take(MAX_VALUES).map(|unvouched| {
        let argument = plain_or(&unvouched.argument, "ARGUMENT");
        match Remedy::of(argument, &unvouched.value) {
            Remedy::Rule(rule) => format!("add to the policy: vouch.\"{tool}\".\"{argument}\" = {rule}"),
            Remedy::Host(host) => format!("add: --allow-host {host}"),
        }
    }));
    steps.dedup();
    match question.doubt() {
        Doubt::AlwaysAsked => "move it from `ask` to `allow_vouched` or `allow`".into(),
        Doubt::Destructive => format!("add: --allow-vouched {tool}"),
        Doubt::NothingVouched => "move it from `allow_vouched` to `allow`".into(),
        Doubt::Unvouched => steps.join("; and "),
    }
}

fn plain_or<'a>(name: &'a str, placeholder: &'a str) -> &'a str {
    if is_plain_name(name) { name } else { placeholder }
}
