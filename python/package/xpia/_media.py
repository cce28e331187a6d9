"""Images and documents in a result. They pass as they are, apart from a stranger's text in their fields."""

import copy
import re
from collections.abc import Mapping
from typing import Any

from ._native import Run, inert_uri, is_suspect

_MEDIA_TYPES = (
    "image",
    "image_url",
    "audio",
    "input_audio",
    "video",
    "file",
    "document",
    "input_image",
    "input_file",
)
_PAYLOAD_KEYS = {
    "base64",
    "data",
    "url",
    "image_url",
    "source",
    "file",
    "file_id",
    "file_data",
    "file_url",
    "input_audio",
}
_MEDIA_KEYS = _PAYLOAD_KEYS | {
    "type",
    "id",
    "mime_type",
    "media_type",
    "source_type",
    "detail",
    "format",
    "filename",
    "extras",
    "cache_control",
    "ttl",
}
# The fields of the frameworks' objects that a model may be shown, beside those above.
_OWN_FIELDS = {"_name", "_identifier", "_media_type", "_mime_type", "_format"}

_WORD = re.compile(r"[!#-;=?-Z^-~]*")
_LONGEST_LABEL = 128
_BASE64 = re.compile(r"(?:data:[\w.+/-]{0,128};base64,)?[A-Za-z0-9+/=\r\n]*", re.ASCII)
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,32}/[\w.+-]{1,96}(?:; ?\w{1,16}=[\w.-]{1,32}){0,3}", re.ASCII)
_HEX_ID = re.compile(r"[0-9a-f-]{0,64}")
_SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,5}\Z")
_SHORT_NAME = re.compile(r"[\w .()-]{0,32}", re.ASCII)
_WORD_IN_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


def is_media(block: Mapping[Any, Any]) -> bool:
    return block.get("type") in _MEDIA_TYPES and not _PAYLOAD_KEYS.isdisjoint(block) and holds_no_text(block)


def holds_no_text(block: Mapping[Any, Any]) -> bool:
    """A stranger's JSON can claim to be an image, so only a file's name may hold spaces."""

    def fits(key: str, value: Any) -> bool:
        if not isinstance(value, str):
            return value is None or (isinstance(value, dict) and holds_no_text(value))
        return bool(_WORD.fullmatch(value)) if key in _PAYLOAD_KEYS else key == "filename" or _is_label(value)

    return block.keys() <= _MEDIA_KEYS and all(fits(key, value) for key, value in block.items())


def without_text(block: Any, run: Run, taken: list[str]) -> Any:
    """`block`, or a copy whose fields hold no text. What they held goes to `taken`, for an envelope."""
    changes = {}
    for key, value in (block if isinstance(block, dict) else getattr(block, "__dict__", {})).items():
        if key not in _MEDIA_KEYS and key not in _OWN_FIELDS:
            continue
        if isinstance(value, dict) and (inner := without_text(value, run, taken)) is not value:
            changes[key] = inner
        elif isinstance(value, str) and not (key in _PAYLOAD_KEYS and _BASE64.fullmatch(value)):
            if (kept := _kept(key.lstrip("_"), value, run)) != value:
                changes[key] = kept
            if key in changes or is_suspect(run, value):
                taken.append(value)
    if not changes:
        return block
    if isinstance(block, dict):
        return {**block, **changes}
    block = copy.copy(block)
    vars(block).update(changes)
    return block


def _kept(key: str, value: str, run: Run) -> str | None:
    """What can stand in the field."""
    inert = inert_uri(run, value)
    if key in _PAYLOAD_KEYS:
        # A provider fetches it, so it cannot be taken away.
        return inert.replace(" ", "%20")
    if key in ("filename", "name"):
        return (
            value if inert == value and _is_plain_name(value) else "".join(["file", *_SUFFIX.findall(inert)])
        )
    if key == "identifier":
        return value if inert == value and (_is_plain_name(value) or _HEX_ID.fullmatch(value)) else None
    if inert == value and _is_label(value):
        return value
    if key in ("media_type", "mime_type"):
        return start[0] if (start := _MEDIA_TYPE.match(inert)) else "application/octet-stream"
    return None


def _is_label(text: str) -> bool:
    return len(text) <= _LONGEST_LABEL and bool(_WORD.fullmatch(text))


def _is_plain_name(name: str) -> bool:
    """Three words can give an order, and other scripts do not part their words."""
    return bool(_SHORT_NAME.fullmatch(name)) and len(_WORD_IN_NAME.findall(_SUFFIX.sub("", name))) <= 2
