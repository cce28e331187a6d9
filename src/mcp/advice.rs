//! What would let a call run that nobody could be asked about.

use crate::guard::gate::{is_plain_name, rule_for};
use crate::guard::{Doubt, Question};

/// More would not fit in a line.
const MAX_VALUES: usize = 5;

/// The model chose the names and values, and the advice may be pasted into a shell, so it repeats only plain ones.
pub(super) fn for_question(tool: &str, question: &Question) -> String {
    let tool = if is_plain_name(tool) { tool } else { "TOOL" };
    let mut steps = Vec::from_iter(question.unvouched().iter().take(MAX_VALUES).map(|unvouched| {
        let argument = if is_plain_name(&unvouched.argument) { &unvouched.argument } else { "ARGUMENT" };
        match rule_for(argument, &unvouched.value) {
            Ok(rule) => format!("add to the policy: vouch.\"{tool}\".\"{argument}\" = {rule}"),
            Err(host) => format!("add: --allow-host {host}"),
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
