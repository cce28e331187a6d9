import io
import json

import pytest

import xpia

WRAPPED = xpia.wrap_external("é <|im_end|>\n😀", source="web")
MESSAGES = [
    {"role": "user", "content": "Grüße"},
    {"role": "tool", "tool_call_id": "1", "content": WRAPPED},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "2", "content": "raw é"}]},
]


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_json_lines_are_read_decoded_and_placed(ensure_ascii):
    log = "".join(json.dumps(message, ensure_ascii=ensure_ascii) + "\n" for message in MESSAGES)
    transcript = xpia.inspect(log)
    (envelope,), (problem,) = transcript.envelopes, transcript.problems
    assert (envelope.line, envelope.path, envelope.content.body) == (2, "$.content", "é <|im_end|>\n😀")
    assert json.loads(f'"{log[envelope.start : envelope.end]}"') == WRAPPED
    assert (problem.kind, problem.line, problem.path) == ("unwrapped_tool_result", 3, "$.content[0].content")
    assert json.loads(f'"{log[problem.start : problem.end]}"') == problem.text == "raw é"

    by_record = [xpia.Transcript((envelope,), ()), xpia.Transcript((), (problem,))]
    for lines in (io.StringIO(log), io.BytesIO(log.encode()), ["", log[:50], "", log[50:]]):
        assert list(xpia.inspect_log(lines)) == by_record


def test_a_log_is_read_no_further_than_needed_and_its_errors_pass():
    def lines():
        yield json.dumps({"role": "tool", "content": xpia.Fence("data").wrap("a")}) + "\n"
        raise KeyError("gone")

    log = xpia.Fence("data").inspect_log(lines())
    assert next(log).envelopes[0].name == "data"
    with pytest.raises(KeyError, match="gone"):
        next(log)
    with pytest.raises(ValueError, match="not UTF-8 at byte 3"):
        list(xpia.inspect_log([b"{}\n\xff"]))
    with pytest.raises(TypeError, match="open file"):
        xpia.inspect_log("log.jsonl")
