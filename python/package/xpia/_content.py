"""The texts in a tool's result, wherever a framework keeps them. It imports no framework."""

import dataclasses
import functools
import re
from collections.abc import Callable, Mapping
from typing import Any

_Rewrite = Callable[[Any], str]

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
_TEXT_LABELS = {"type", "id", "mime_type", "cache_control"}
_WORD = re.compile(r"[!#-;=?-Z^-~]*")
_FILE_NAME = re.compile(r"[\w .,()+-]{0,255}")


@functools.lru_cache(maxsize=1024)
def _kind_of_class(cls: type) -> str | None:
    bases = (base for base in cls.__mro__ if base.__module__.partition(".")[0] in _PACKAGES)
    return next((_KINDS[base.__name__] for base in bases if base.__name__ in _KINDS), None)


def _holds_no_text(block: Mapping[Any, Any]) -> bool:
    """A stranger's JSON can claim to be an image, so a block passes only if no sentence fits in it."""
    return block.keys() <= _MEDIA_KEYS and all(
        _holds_no_text(value)
        if isinstance(value, dict)
        else value is None
        or (isinstance(value, str) and (_FILE_NAME if key == "filename" else _WORD).fullmatch(value))
        for key, value in block.items()
    )


def _kind(value: object) -> str | None:
    if not isinstance(value, dict):
        return _kind_of_class(value.__class__)  # type: ignore[arg-type]
    if value.get("type") in _MEDIA_TYPES and not _PAYLOAD_KEYS.isdisjoint(value) and _holds_no_text(value):
        return "media"
    return None


def rewritten(result: Any, rewrite: _Rewrite, *, is_blocks: bool = False) -> Any:
    """`result` with what the model would read given to `rewrite`: each text, or plain data as a whole.

    Media stay, and so does what a framework keeps from the model. With `is_blocks`, a list is one of
    content blocks even if it has no media.
    """
    if isinstance(result, str):
        return rewrite(result)
    if isinstance(result, list | tuple) and (is_blocks or any(map(_kind, result))):
        return [_block(item, rewrite) for item in result]
    return _block(result, rewrite) if is_blocks or _kind(result) else rewrite(result)


def _block(block: Any, rewrite: _Rewrite) -> Any:
    match _kind(block):
        case "media":
            return block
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
        return {**(labels if _holds_no_text(labels) else {"type": "text"}), "text": rewrite(block["text"])}
    return rewrite(block)


def _message(message: Any, rewrite: _Rewrite) -> Any:
    if getattr(message, "type", None) == "remove":
        return message
    changes = {"content": rewritten(message.content, rewrite, is_blocks=True)}
    if getattr(message, "structured_content", None) is not None:
        changes["structured_content"] = None
    return message.model_copy(update=changes)


def _update(update: Any, rewrite: _Rewrite) -> Any:
    """Of LangGraph's state, the model reads the messages."""

    def message(item: Any) -> Any:
        if isinstance(item, dict) and "content" in item:
            return {**item, "content": rewritten(item["content"], rewrite, is_blocks=True)}
        if isinstance(item, tuple):
            return (*item[:-1], rewritten(item[-1], rewrite, is_blocks=True))
        return [message(one) for one in item] if isinstance(item, list) else _block(item, rewrite)

    if isinstance(update, Mapping) and "messages" in update:
        return {**update, "messages": message(update["messages"])}
    return (
        [_block(item, rewrite) if _kind(item) else item for item in update]
        if isinstance(update, list)
        else update
    )
