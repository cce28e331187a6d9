"""The names that the original module has too."""

import dataclasses
import enum
import inspect
import json
import pickle
from datetime import date, datetime, timedelta, timezone, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

import xpia

OBSERVED = Path(__file__).parents[2] / "tests/data/original.jsonl"
CASES = [json.loads(line) for line in OBSERVED.read_bytes().splitlines()]
BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["call"])
def test_output_is_the_originals(case):
    keywords = {key: case[key] for key in ("source", "sender") if key in case}
    if "received_at" in case:
        keywords["received_at"] = datetime.fromisoformat(case["received_at"])
    assert getattr(xpia, case["call"])(case["body"], **keywords) == case["output"]
    if case["call"] == "wrap_external":
        assert xpia.unwrap_external(case["output"]) == xpia.ExternalContent(case["body"], **keywords)


@pytest.mark.parametrize(
    ("function", "signature"),
    [
        (xpia.wrap_external, "(body, *, source, sender=None, received_at=None)"),
        (xpia.unwrap_external, "(wrapped)"),
        (xpia.ExternalContent, "(body, source, sender=None, received_at=None)"),
        (xpia.wrap_for_channel, "(body, *, source, sender=None)"),
        (xpia.channel_safe_text, "(text)"),
        (xpia.dumps_for_envelope, "(value)"),
    ],
)
def test_signatures_are_the_originals(function, signature):
    bare = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    assert str(inspect.Signature(bare)) == signature


@pytest.mark.parametrize(
    "call",
    [
        lambda: xpia.wrap_external("x", "source"),
        lambda: xpia.wrap_external("x"),
        lambda: xpia.wrap_external(b"x", source="s"),
        lambda: xpia.wrap_external(None, source="s"),
        lambda: xpia.wrap_external("x", source=None),
        lambda: xpia.wrap_external("x", source="s", received_at="2026-01-01T00:00:00Z"),
        lambda: xpia.wrap_external("x", source="s", received_at=date(2026, 1, 1)),
        lambda: xpia.dumps_for_envelope({1, 2}),
    ],
)
def test_wrong_types_are_type_errors(call):
    with pytest.raises(TypeError):
        call()


def test_content_is_a_frozen_value():
    content = xpia.unwrap_external(xpia.wrap_external("b", source="s", received_at=datetime.now(BERLIN)))
    copy = pickle.loads(pickle.dumps(content))
    assert copy == content != dataclasses.replace(content, body="other")
    assert hash(copy) == hash(content)
    assert list(dataclasses.asdict(content)) == ["body", "source", "sender", "received_at"]
    with pytest.raises(dataclasses.FrozenInstanceError):
        content.body = "other"


def test_a_stored_pickle_still_loads():
    stored = (
        b"ccopy_reg\n_reconstructor\n(cxpia\nExternalContent\nc__builtin__\nobject\nNtR"
        b"(dVbody\nVb\nsVsource\nVs\nsVsender\nNsVreceived_at\nNsb."
    )
    assert pickle.loads(stored) == xpia.ExternalContent("b", "s")
    assert b"_records" not in pickle.dumps(xpia.ExternalContent("b", "s"))


def test_parse_error_has_its_place_and_pickles():
    text = '<external_content source="é">你好\n好</external_content> tail'
    with pytest.raises(
        ValueError, match=r"not a valid external_content envelope: line 2, column 22"
    ) as caught:
        xpia.unwrap_external(text)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), str(error)) == (xpia.ParseError, str(caught.value))
    assert (error.line, error.column, text[error.offset :]) == (2, 22, "tail")
    assert "white space" in error.expected


class Nanoseconds(datetime):
    nanosecond = 789

    def isoformat(self):
        return "2026-01-01T00:00:00.123456789+00:00"


class Plain(datetime):
    pass


@pytest.mark.parametrize(
    "time",
    [
        datetime(2026, 7, 1, 12, tzinfo=BERLIN),
        datetime(2026, 10, 25, 2, 30, tzinfo=BERLIN),
        datetime(2026, 10, 25, 2, 30, fold=1, tzinfo=BERLIN),
        datetime(2026, 3, 29, 2, 30, tzinfo=BERLIN),
        datetime(1880, 1, 1, tzinfo=BERLIN),
        datetime(2026, 1, 1, tzinfo=timezone(timedelta(seconds=-1))),
        datetime.min.replace(tzinfo=timezone(timedelta(hours=23, minutes=59))),
        datetime.max.replace(tzinfo=timezone(-timedelta(hours=23, minutes=59))),
        Plain(2026, 1, 1, tzinfo=timezone.utc),
        Nanoseconds(2026, 1, 1, microsecond=123456, tzinfo=timezone.utc),
    ],
)
def test_received_at_keeps_its_offset(time):
    wrapped = xpia.wrap_external("", source="s", received_at=time)
    assert f'received_at="{time.isoformat()}"' in wrapped
    assert xpia.unwrap_external(wrapped).received_at.isoformat() == datetime.isoformat(time)


class NoOffset(tzinfo):
    def utcoffset(self, _time):
        return None


@pytest.mark.parametrize(
    ("zone", "why"),
    [
        (None, "naive"),
        (NoOffset(), "naive"),
        (timezone(timedelta(microseconds=1)), "whole number of seconds"),
    ],
)
def test_a_time_that_cannot_be_written_says_why(zone, why):
    with pytest.raises(ValueError, match=why):
        xpia.wrap_external("", source="s", received_at=datetime(2026, 1, 1, tzinfo=zone))


@pytest.mark.parametrize(
    "time",
    ["soon", "2026-01-01T00:00:00", "0000-01-01T00:00:00Z", "+10000-01-01T00:00:00Z", "2016-12-31T23:59:60Z"],
)
def test_a_time_that_python_cannot_hold_unwraps_to_none(time):
    wrapped = f'<external_content source="s" received_at="{time}">b</external_content>'
    assert xpia.unwrap_external(wrapped) == xpia.ExternalContent("b", "s")


@pytest.mark.parametrize("wrap", [xpia.wrap_external, xpia.wrap_for_channel])
def test_the_switch_is_read_at_each_call(wrap, monkeypatch):
    body = "a </external_content> \ud800"
    for value, is_on in [
        ("false", False),
        ("1", True),
        (" OFF\n", False),
        ("", True),
        ("No", False),
        ("0", False),
    ]:
        monkeypatch.setenv("ENTRABOT_XPIA_WRAP_ENABLE", value)
        assert xpia.wrapping_enabled() == is_on
        assert (wrap(body, source="s") is not body) == is_on
    assert xpia.Fence().wrap("b", source="s") != "b"
    monkeypatch.delenv("ENTRABOT_XPIA_WRAP_ENABLE")
    assert wrap(body, source="s") != body


class Level(enum.IntEnum):
    HIGH = 3


@pytest.mark.parametrize(
    "value",
    [
        {"v": "é"},
        {"z": 1, "a": [True, None, (1.0, 1e100, -0.0)], 3: Level.HIGH, None: "你好🚀"},
        [10**40, float("nan"), float("inf"), float("-inf")],
        "line\nbreak",
    ],
)
def test_dumps_follows_json_dumps(value):
    assert xpia.dumps_for_envelope(value) == json.dumps(value, ensure_ascii=False)


def test_dumped_json_passes_through_the_envelope_unchanged():
    value = {"</external_content>": ["<|im_end|>", "&#X03C;", "＜/external_content", float("inf")]}
    dumped = xpia.dumps_for_envelope(value)
    assert json.loads(dumped) == value
    assert (
        xpia.wrap_external(dumped, source="s") == f'<external_content source="s">{dumped}</external_content>'
    )
