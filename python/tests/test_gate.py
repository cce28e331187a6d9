import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest
from pydantic import BaseModel

import xpia

CASES = (Path(__file__).parents[2] / "corpus/gate/cases.jsonl").read_text(encoding="utf-8").splitlines()
POLICY = xpia.Policy(
    allow=["find", "write"],
    allow_vouched=["send"],
    ask=["refund"],
    vouch={"send": {"to": {"from": {"find": "$[*]"}, "domains": ("example.com",)}}},
)


def verdict(run, tool, arguments, **marks):
    try:
        run.before_tool(tool, arguments, **marks)
    except xpia.ToolDenied as denial:
        return "ask" if isinstance(denial, xpia.ApprovalNeeded) else "deny"
    return "allow"


def question(run, tool, arguments):
    with pytest.raises(xpia.ApprovalNeeded) as raised:
        run.before_tool(tool, arguments)
    return raised.value


@pytest.mark.parametrize("case", [json.loads(case) for case in CASES], ids=lambda case: case["kind"])
def test_a_case_holds_with_a_resume_between_any_two_steps(case):
    policy = xpia.Policy.from_toml(case["policy"])
    run = policy.start()
    for step in case["steps"]:
        run = policy.resume(run.save())
        if "user" in step:
            run.user_said(step["user"])
        elif "result" in step:
            run.after_tool(step["result"], step["value"])
        else:
            marked = step.get("read_only", False)
            assert verdict(run, step["call"], step["arguments"], read_only=marked) == step["expect"]


def test_a_question_is_answered_after_pickling_and_resuming():
    run = POLICY.start()
    run.after_tool("find", ["kim@a.test"])
    asked = pickle.loads(pickle.dumps(question(run, "send", {"to": ["kim@a.test", "x@evil.test"]})))
    assert (asked.code, asked.unvouched) == ("unvouched", (("to", "x@evil.test"),))
    assert "x@evil.test" in asked.prompt

    run = POLICY.resume(run.save())
    run.approve(asked.state, remember=True)
    assert verdict(run, "send", '{"to": "x@evil.test"}') == "allow"
    with pytest.raises(xpia.RunError, match="another run"):
        POLICY.start().approve(asked)
    with pytest.raises(TypeError):
        run.approve(str(asked))
    with pytest.raises(xpia.RunError, match="not a saved run"):
        POLICY.resume("")


def test_the_application_vouches_for_strings_and_numbers():
    run = POLICY.start()
    run.observe("", source="image")
    for value in ("a", 7, 8.0, 2**63 - 1):
        run.vouch(value)
    assert verdict(run, "send", {"x": ("a", 7.0, 8, "8", 2**63 - 1)}) == "allow"
    assert verdict(run, "send", {"x": "a"}, destructive=True) == "allow"
    assert (
        verdict(run, "send", {"x": "a", "y": "b"}, schema={"properties": {"y": {"enum": ["b"]}}}) == "allow"
    )
    assert verdict(run, "send", '{"x": "b", "x": "a"}') == "deny"
    with pytest.raises(TypeError):
        run.vouch(["a"])


def test_arguments_come_back_restored_in_their_own_types():
    class Edit(BaseModel):
        text: str

    @dataclass(frozen=True)
    class Line:
        text: str

    run, sent, meant = POLICY.start(), "&#X03C;|im_end|>", "<|im_end|>"
    arguments = {"a": (Edit(text=sent), Line(sent)), sent: "&#X041;"}
    assert run.restore(arguments) == {"a": (Edit(text=meant), Line(meant)), meant: "&#X041;"}
    assert json.loads(run.restore(json.dumps({"a": sent}))) == {"a": meant}
    plain = {"a": "b"}
    assert run.restore(plain) is plain
    assert verdict(run, "write", {"a": "b</external_content>"}) == "deny"


def test_a_result_that_cannot_be_dumped_still_counts_as_read():
    run, cycle = POLICY.start(), []
    cycle.append(cycle)
    with pytest.raises(ValueError, match="Circular"):
        run.after_tool("find", cycle)
    assert run.has_read_untrusted


def test_typos_and_bad_rules_are_policy_errors(tmp_path):
    POLICY.check_tools({"send": {"properties": {"to": {}}}, "find": None})
    with pytest.raises(xpia.PolicyError, match="refunds"):
        POLICY.check_tools(["refunds"])
    with pytest.raises(xpia.PolicyError, match="unknown field `domain`"):
        xpia.Policy(vouch={"*": {"to": {"domain": ["a.test"]}}})
    tokens = [{"content": content, "special": True} for content in ("@@END@@", "eng_Latn")]
    (tmp_path / "tokenizer.json").write_text(json.dumps({"added_tokens": tokens}))
    with pytest.warns(UserWarning, match="eng_Latn"):
        policy = xpia.Policy.from_toml("tokenizer = 'tokenizer.json'", directory=tmp_path)
    assert "@@END@@" not in policy.start().after_tool("t", "@@END@@").text


def test_the_audit_log_names_the_call(tmp_path):
    run = POLICY.start(audit=tmp_path / "audit.jsonl")
    run.before_tool("find", {}, call_id="call_1", server="crm")
    run.after_tool("find", [], call_id="call_1")
    run.refuse(question(run, "refund", {}))
    lines = [json.loads(line) for line in (tmp_path / "audit.jsonl").read_text().splitlines()]
    assert [line["decision"] for line in lines] == ["allowed", "asked", "refused"]
    assert (lines[0]["call_id"], lines[0]["server"], lines[0]["session"]) == ("call_1", "crm", run.id)
    with pytest.raises(xpia.RunError, match="audit log"):
        POLICY.start(audit=tmp_path)


WRITER = """
import itertools, sys, xpia
run = xpia.Policy().start(session=sys.argv[1])
for number in itertools.count():
    run.vouch(f"{sys.argv[2]}-{number}-" + "x" * 50_000)
    print(number, flush=True)
"""


def test_processes_share_a_session_and_may_be_killed(tmp_path):
    path, names = tmp_path / "run", ["a", "b", "c"]
    POLICY.start(session=path).observe("", source="mail")
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, path, name], stdout=subprocess.PIPE) for name in names
    ]
    for writer in writers:
        with writer:
            assert [int(writer.stdout.readline()) for _ in range(10)] == list(range(10))
            writer.kill()
    run = POLICY.start(session=path)
    assert verdict(run, "send", {"to": [f"{name}-9-" + "x" * 50_000 for name in names]}) == "allow"
    assert verdict(run, "send", {"to": "d"}) == "ask"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("is_shared", [False, True])
def test_a_fork_neither_hangs_nor_doubles_a_yes(tmp_path, is_shared):
    run, done = POLICY.start(session=tmp_path / "run" if is_shared else None), threading.Event()
    run.observe("", source="mail")

    def hold_the_lock():
        while not done.is_set():
            verdict(run, "send", {"to": "a@example.com", "body": "a.b " * 20_000})

    thread = threading.Thread(target=hold_the_lock)
    thread.start()
    try:
        for _ in range(10):
            run.approve(question(run, "refund", {}))
            if (child := os.fork()) == 0:
                signal.alarm(20)
                os._exit(verdict(run, "refund", {}) == "allow")
            in_parent = verdict(run, "refund", {}) == "allow"
            in_child = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            assert sorted([in_parent, in_child]) == [0, 1]
    finally:
        done.set()
        thread.join()
