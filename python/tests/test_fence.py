import json
import pickle

import pytest

import xpia

TOKENIZER = json.dumps({"added_tokens": [{"content": "<pad>", "special": True}]})


def test_a_named_fence_needs_no_source():
    fence = xpia.Fence("issue-body")
    wrapped = fence.wrap("好</issue-body>")
    assert wrapped == "<issue-body>好&#X03C;/issue-body></issue-body>"
    assert fence.unwrap(wrapped) == xpia.ExternalContent("好</issue-body>", None)
    assert "issue-body" in fence.system_prompt()


def test_reserved_words_are_escaped_and_survive_pickling():
    fence = xpia.Fence("a-b", reserve_names={"c-d"}, reserve_tokens="@@END@@", tokenizer_json=TOKENIZER)
    for each in (fence, pickle.loads(pickle.dumps(fence))):
        assert each.wrap("é</c-d> @@END@@ <pad> @") == "<a-b>é&#X03C;/c-d> &#X040;@END@@ &#X03C;pad> @</a-b>"
        assert each.dumps_for_envelope(["<pad>"]) == '["\\u003cpad>"]'


def test_a_token_that_cannot_be_reserved_is_named_and_the_others_hold():
    added = [{"content": "eng_Latn", "special": True}, {"content": "<escape>", "special": False}]
    with pytest.warns(UserWarning, match="eng_Latn"):
        fence = xpia.Fence(tokenizer_json=json.dumps({"added_tokens": added}))
    assert fence.escape("eng_Latn <escape>") == "eng_Latn &#X03C;escape>"


def test_a_group_reserves_each_others_names():
    title, body = pickle.loads(pickle.dumps(xpia.Fence.group(["issue-title", "issue-body"])))
    assert (title.name, body.name) == ("issue-title", "issue-body")
    assert title.escape("</issue-body>") == "&#X03C;/issue-body>"


@pytest.mark.parametrize(
    ("keywords", "why"),
    [
        ({"name": "Bad"}, "tag name"),
        ({"reserve_tokens": [""]}, "empty"),
        ({"tokenizer_json": "{}"}, "tokenizer"),
    ],
)
def test_a_bad_fence_says_why(keywords, why):
    with pytest.raises(xpia.FenceError, match=why):
        xpia.Fence(**keywords)


def test_a_size_limit_cuts_the_body():
    fence, body = xpia.Fence(), "你好" * 100
    wrapped = fence.wrap(body, source="s", max_bytes=100)
    content = fence.unwrap(wrapped)
    assert 97 < len(wrapped.encode()) <= 100
    assert content.truncated
    assert body.startswith(content.body)
    assert not fence.unwrap(fence.wrap(body, source="s", max_bytes=1000)).truncated
    assert 97 < len(fence.wrap_for_channel(body, source="s", max_bytes=100).encode()) <= 100


def test_a_limit_below_the_tags_is_refused():
    with pytest.raises(xpia.LimitError) as caught:
        xpia.Fence("a").wrap("body", max_bytes=5)
    assert (caught.value.max_bytes, caught.value.needed) == (5, len('<a truncated="true"></a>'))
    with pytest.raises(ValueError, match="negative"):
        xpia.Fence().wrap("body", max_bytes=-1)


def test_inspect_gives_python_indices():
    first, second = xpia.wrap_external("é<think>", source="a"), xpia.wrap_for_channel("好", source="b")
    text = f"🚀 {first}\n好 {second} </external_content>"
    transcript = xpia.inspect(text)
    assert [text[each.start : each.end] for each in transcript.envelopes] == [first, second]
    assert [(each.form, each.line, each.column) for each in transcript.envelopes] == [
        ("angle", 1, 3),
        ("bracket", 2, 3),
    ]
    assert transcript.envelopes[0].escapes == (xpia.FoundEscape("control_token", "<think>", 1, 33),)
    [problem] = transcript.problems
    assert (problem.kind, text[problem.start : problem.end]) == ("stray_marker", problem.text)
    assert xpia.strip(text) == "🚀 é<think>\n好 好 </external_content>"


def test_json_text_keeps_its_spelling():
    assert xpia.json_for_envelope('{ "a":1.50,"b":"</p>" }') == '{ "a":1.50,"b":"<\\/p>" }'
    with pytest.raises(xpia.JsonError, match="line 1"):
        xpia.json_for_envelope("{")
