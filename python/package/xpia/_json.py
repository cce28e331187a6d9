"""Python values as JSON text, for the native module."""

import copy
import dataclasses
import itertools
import json
from collections import deque
from collections.abc import Callable, ItemsView, Iterator, KeysView, Mapping, ValuesView
from datetime import date, time
from enum import Enum
from pathlib import PurePath
from typing import Any

_SCALARS = (str, int, float, type(None))
_MOST_ITEMS = 10_000_000


def _plain(value: Any) -> Any:
    """One step towards JSON for a value that `json` does not know."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="replace")
    if hasattr(type(value), "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    if dataclasses.is_dataclass(type(value)):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        # A set's own order changes from process to process, which would defeat prompt caches.
        return sorted(value, key=dumps_anything)
    if hasattr(type(value), "tolist"):
        return value.tolist()
    if isinstance(value, deque | range | KeysView | ValuesView | ItemsView):
        return list(value)
    return str(value)


def _plain_result(value: Any) -> Any:
    """Nobody else will read an iterator in a result, as the tool will one in its arguments."""
    if not isinstance(value, Iterator):
        return _plain(value)
    items = list(itertools.islice(value, _MOST_ITEMS + 1))
    if len(items) > _MOST_ITEMS:
        raise ValueError(f"an iterator in the result has more than {_MOST_ITEMS:,} items")
    return items


def _plain_unless_iterator(value: Any) -> Any:
    # A second try would find it used up.
    if isinstance(value, Iterator):
        raise TypeError
    return _plain(value)


def _with_plain_keys(value: Any, plain: Callable[[Any], Any]) -> Any:
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, dict):
        return {_plain_key(key): _with_plain_keys(item, plain) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_plain_keys(item, plain) for item in value]
    return _with_plain_keys(plain(value), plain)


def _plain_key(key: Any) -> Any:
    plain = _with_plain_keys(key, _plain)
    return plain if isinstance(plain, _SCALARS) else dumps(plain)


dumps = json.JSONEncoder(ensure_ascii=False).encode
_dumps_leniently = json.JSONEncoder(ensure_ascii=False, default=_plain).encode
_dumps_unless_iterator = json.JSONEncoder(ensure_ascii=False, default=_plain_unless_iterator).encode


def dumps_anything(value: Any) -> str:
    try:
        return _dumps_leniently(value)
    except TypeError:
        # `json` asks `default` about values only, never about keys.
        return dumps(_with_plain_keys(value, _plain))


def dumps_result(value: Any) -> str:
    try:
        return _dumps_unless_iterator(value)
    except TypeError:
        return dumps(_with_plain_keys(value, _plain_result))


def dumps_schema(schema: Any) -> str:
    if isinstance(schema, type) and hasattr(schema, "model_json_schema"):
        schema = schema.model_json_schema()
    return dumps(dict(schema) if isinstance(schema, Mapping) else schema)


def with_strings_replaced(value: Any, pairs: list[tuple[str, str]]) -> Any:
    """A copy of arguments, which may be JSON text, in which each string that has a pair is replaced."""
    strings, is_json = dict(pairs), isinstance(value, str)
    arguments = json.loads(value.lstrip("\ufeff")) if is_json else value
    replaced = _replaced(arguments, lambda text: strings.get(text, text))
    return dumps(replaced) if is_json else replaced


def strings_in(value: Any) -> list[str]:
    """Each string that `with_strings_replaced` could replace."""
    found: list[str] = []

    def note(text: str) -> str:
        found.append(text)
        return text

    _replaced(value, note)
    return found


def _replaced(value: Any, strings: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return strings(value)
    if isinstance(value, PurePath):
        return type(value)(strings(str(value)))
    if isinstance(value, Mapping):
        return {_replaced(key, strings): _replaced(item, strings) for key, item in value.items()}
    if type(value) in (list, tuple, set, frozenset):
        return type(value)(_replaced(item, strings) for item in value)
    if isinstance(value, deque):
        return deque((_replaced(item, strings) for item in value), value.maxlen)
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(_replaced(item, strings) for item in value)
    if hasattr(type(value), "model_copy"):
        changed = {name: new for name, item in value if (new := _replaced(item, strings)) != item}
        return value.model_copy(update=changed)
    if dataclasses.is_dataclass(type(value)):
        value = copy.copy(value)
        for field in dataclasses.fields(value):
            object.__setattr__(value, field.name, _replaced(getattr(value, field.name), strings))
    return value
