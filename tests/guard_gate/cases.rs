//! The runs of `corpus/gate/cases.jsonl`.

use super::*;

/// `between` may put another run in the place of the first, before each step.
fn play(case: &Value, mut run: Run, between: impl Fn(Run) -> Run) {
    for step in case["steps"].as_array().unwrap() {
        run = between(run);
        if let Some(words) = step["user"].as_str() {
            run.user_said(words).unwrap();
        } else if let Some(tool) = step["result"].as_str() {
            assert_eq!(run.after_tool(tool, &step["value"].to_string()).fault, None);
        } else {
            let call = Call::new(step["call"].as_str().unwrap()).read_only(step["read_only"] == true);
            let verdict = match run.before_tool(call, &step["arguments"]) {
                Ok(()) => "allow",
                Err(denial) => denial.question().map_or("deny", |_| "ask"),
            };
            assert_eq!(verdict, step["expect"], "{step} in {case}");
        }
    }
}

#[test]
fn every_case_holds_also_across_saves_and_processes() {
    let folder = tempfile::tempdir().unwrap();
    for (number, line) in include_str!("../../corpus/gate/cases.jsonl").lines().enumerate() {
        let case: Value = line.parse().unwrap();
        let policy = policy(case["policy"].as_str().unwrap());
        play(&case, policy.start(), |run| run);
        play(&case, policy.start(), |run| policy.resume(&run.save()).unwrap());
        play(&case, policy.start(), |_| {
            policy.start_session(folder.path().join(number.to_string())).unwrap()
        });
    }
}
