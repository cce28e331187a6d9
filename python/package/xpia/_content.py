"""The texts in a tool's result, wherever a framework keeps them. It imports no framework."""

import copy
import dataclasses
import functools
import sys
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ._json import dumps_anything
from ._media import holds_no_text, is_media, without_text
from ._native import Run, unrepeated

_PACKAGES = {"agents", "fastmcp", "langchain_core", "langgraph", "mcp", "mcp_types", "pydantic_ai"}

# What the frameworks' classes are to us, by name.
_KINDS = {
    **dict.fromkeys(["Image", "Audio", "File", "ImageContent", "AudioContent"], "media"),
    **dict.fromkeys(["BinaryContent", "FileUrl", "UploadedFile", "CachePoint"], "media"),
    **dict.fromkeys(["ToolOutputImage", "ToolOutputFileContent"], "media"),
    **dict.fromkeys(["TextContent", "ToolOutputText"], "text"),
    **dict.fromkeys(["BaseMessage", "CallToolResult"], "message"),
    "ToolReturn": "tool return",
    "Command": "command",
}
RICH_TYPE_NAMES = frozenset(_KINDS) | {"BinaryImage", "ImageUrl", "AudioUrl", "DocumentUrl", "ToolMessage"}

_TEXT_LABELS = {"type", "id", "mime_type", "cache_control"}
_OPENAI_KEYS = ("file_data", "file_url", "file_id", "image_url")
# Frameworks keep these from the model.
_TEXT_METADATA = {"annotations", "citations", "extras", "index", "_meta"}


@dataclasses.dataclass(slots=True)
class Rewrite:
    """What to make of a result's own texts, and of those that are added to it."""

    run: Run
    text: Callable[[Any], str]
    aside: Callable[[Any], str]

    def __call__(self, part: Any) -> str:
        return self.text(part)


@functools.lru_cache(maxsize=1024)
def _kind_of_class(cls: type) -> str | None:
    bases = (base for base in cls.__mro__ if base.__module__.partition(".")[0] in _PACKAGES)
    return next((_KINDS[base.__name__] for base in bases if base.__name__ in _KINDS), None)


def _kind(value: object) -> str | None:
    if not isinstance(value, dict):
        return _kind_of_class(value.__class__)  # type: ignore[arg-type]
    return "media" if is_media(value) else None


def rewritten(result: Any, rewrite: Rewrite, *, is_blocks: bool = False) -> Any:
    """`result` with what the model would read given to `rewrite`: each text, or plain data as a whole.

    Media stay, and so does what a framework keeps from the model. With `is_blocks`, a list is one of
    content blocks even if it has no media.
    """
    if isinstance(result, str):
        return rewrite(result)
    if isinstance(result, list | tuple) and (is_blocks or any(map(_kind, result))):
        return [block for item in result for block in _blocks(item, rewrite)]
    if not is_blocks and not _kind(result):
        return rewrite(result)
    blocks = _blocks(result, rewrite)
    return blocks if len(blocks) > 1 else blocks[0]


def _blocks(block: Any, rewrite: Rewrite) -> list[Any]:
    """The block, and then the texts that a medium's fields could not keep."""
    if _kind(block) != "media":
        return [_block(block, rewrite)]
    taken: list[str] = []
    kept = without_text(block, rewrite.run, taken)
    return [kept, *(_text_beside(block, rewrite.aside(text)) for text in dict.fromkeys(taken))]


def _text_beside(block: Any, text: str) -> Any:
    """OpenAI Agents makes one string of a list in which any item is not a block of its own."""
    if isinstance(block, dict):
        return text if block.keys().isdisjoint(_OPENAI_KEYS) else {"type": "text", "text": text}
    is_openai = any(base.__module__.startswith("agents.") for base in type(block).__mro__)
    return sys.modules["agents"].ToolOutputText(text=text) if is_openai else text


def _block(block: Any, rewrite: Rewrite) -> Any:
    match _kind(block):
        case "media":
            return without_text(block, rewrite.run, [])
        case "text" if hasattr(block, "text"):
            return block.model_copy(update={"text": rewrite(block.text)})
        case "text":
            return rewrite(block.content)
        case "message":
            return _message(block, rewrite)
        case "tool return":
            content = block.content and rewritten(block.content, rewrite, is_blocks=True)
            return dataclasses.replace(
                block, return_value=rewritten(block.return_value, rewrite), content=content
            )
        case "command":
            return dataclasses.replace(block, update=_update(block.update, rewrite))
    if (
        isinstance(block, dict)
        and block.get("type") in ("text", "text-plain")
        and isinstance(block.get("text"), str)
    ):
        labels = {key: value for key, value in block.items() if key in _TEXT_LABELS}
        data = {key: value for key, value in block.items() if key not in _TEXT_LABELS | _TEXT_METADATA}
        text = rewrite(data if len(data) > 1 else block["text"])
        return {**(labels if holds_no_text(labels) else {"type": "text"}), "text": text}
    return rewrite(block)


def _message(message: Any, rewrite: Rewrite) -> Any:
    if getattr(message, "type", None) == "remove":
        return message
    content = rewritten(message.content, rewrite, is_blocks=True)
    if not hasattr(message, "structured_content"):
        return message.model_copy(update={"content": content})
    # As in the proxy: it cannot hold envelopes, so it is dropped, and what only it says joins the content.
    if message.structured_content is not None and (
        rest := unrepeated(_as_on_the_wire(message.structured_content), _as_on_the_wire(message.content))
    ):
        content.append(rewrite.aside(rest) if content else rewrite(rest))
    text_block = sys.modules["mcp_types" if "mcp_types" in sys.modules else "mcp.types"].TextContent
    blocks = [text_block(type="text", text=item) if isinstance(item, str) else item for item in content]
    return message.model_copy(update={"content": blocks, "structured_content": None})


def _as_on_the_wire(value: Any) -> str:
    if isinstance(value, list):
        dump = {"mode": "json", "by_alias": True, "exclude_none": True}
        value = [item.model_dump(**dump) if hasattr(item, "model_dump") else item for item in value]
    return dumps_anything(value)


def _update(update: Any, rewrite: Rewrite) -> Any:
    """Of LangGraph's state, the model reads the messages. An update is fields, or messages alone."""
    if isinstance(update, Mapping):
        return {**update, **_message_fields(update, rewrite)}
    if isinstance(update, list | tuple) and all(
        _is_pair(item) and isinstance(item, tuple) for item in update
    ):
        keys = _message_keys(update)
        return [(key, _messages(value, rewrite) if key in keys else value) for key, value in update]
    if _kind(update) or (isinstance(update, list | tuple) and _has_tool_message(update)):
        return _messages(update, rewrite)
    if isinstance(update, list):
        return [_block(item, rewrite) if _kind(item) else item for item in update]
    if changes := _message_fields(_fields(update), rewrite):
        update = copy.copy(update)
        for key, value in changes.items():
            # It may be frozen.
            object.__setattr__(update, key, value)
    return update


def _fields(state: Any) -> Mapping[str, Any]:
    if dataclasses.is_dataclass(state):
        return {field.name: getattr(state, field.name) for field in dataclasses.fields(state)}
    return getattr(state, "__dict__", {})


def _message_fields(fields: Mapping[Any, Any], rewrite: Rewrite) -> dict[Any, Any]:
    return {key: _messages(fields[key], rewrite) for key in _message_keys(fields.items())}


def _message_keys(fields: Collection[tuple[Any, Any]]) -> list[Any]:
    """A graph may call its messages something else. Then they are where the tool's message is."""
    if any(key == "messages" for key, _ in fields):
        return ["messages"]
    return [key for key, value in fields if _has_tool_message(value)]


def _has_tool_message(value: Any) -> bool:
    return any(
        "tool_call_id" in item if isinstance(item, dict) else hasattr(item, "tool_call_id")
        for item in (value if isinstance(value, list | tuple) else [value])
    )


def _is_pair(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str)


def _messages(value: Any, rewrite: Rewrite) -> Any:
    """One message or several, each an object, a dict, a role with its content, or a text."""

    def message(item: Any) -> Any:
        if isinstance(item, dict) and "content" in item:
            return {**item, "content": rewritten(item["content"], rewrite, is_blocks=True)}
        if _is_pair(item):
            return (item[0], rewritten(item[1], rewrite, is_blocks=True))
        return _block(item, rewrite)

    if isinstance(value, list) or (isinstance(value, tuple) and not _is_pair(value)):
        return [message(item) for item in value]
    return None if value is None else message(value)
