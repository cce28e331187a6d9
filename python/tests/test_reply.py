import json
import pickle
from pathlib import Path

import pytest

import xpia

CASES = (Path(__file__).parents[2] / "corpus/replies/cases.jsonl").read_text(encoding="utf-8")


@pytest.mark.parametrize("case", [case for case in map(json.loads, CASES.splitlines()) if "output" in case])
def test_a_reply_is_the_same_whole_and_a_character_at_a_time(case):
    whole, cut = (xpia.ReplyFilter(allow_hosts="docs.example.org") for _ in range(2))
    assert whole.clean(case["reply"]) == case["output"]
    assert "".join(map(cut.push, case["reply"])) + cut.finish() == case["output"]


def test_what_was_defused_is_reported():
    replies = xpia.ReplyFilter()
    assert replies.clean("![](//evil.test/\ud800)") == "![]\\(//evil.test/\ufffd)"
    assert replies.defused == (xpia.Defused("image", "//evil.test/\ufffd"),)
    assert replies.defused_count == 1
    assert pickle.loads(pickle.dumps(replies.defused)) == replies.defused


def test_a_run_vouches_and_has_its_own_tags():
    run = xpia.Policy(fence=xpia.Fence("mail")).start()
    run.after_tool("search", {"url": "https://seen.test/a"})
    kept = "[a](https://seen.test/a) ![b](https://docs.rs/b)"
    assert run.reply_filter(allow_hosts=["docs.rs"]).clean(f"<mail>{kept}</mail>") == kept
    assert xpia.ReplyFilter(fence=xpia.Fence("mail")).clean("<mail>Hi") == "Hi"


def test_a_host_that_is_a_url_is_refused():
    with pytest.raises(xpia.PolicyError, match="not an ASCII host"):
        xpia.ReplyFilter(allow_hosts=["https://docs.rs/"])
