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
_LONGEST_LABEL = 128
# A name that is too short to give an order, with its suffix.
_SHORT_FILE_NAME = re.compile(r"(?=.{0,32}$)(?:[^\W_]+[\W_]*){0,4}")
_SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,5}$")
# Frameworks keep these from the model.
_TEXT_METADATA = {"annotations", "citations", "extras", "index", "_meta"}


@functools.lru_cache(maxsize=1024)
def _kind_of_class(cls: type) -> str | None:
    bases = (base for base in cls.__mro__ if base.__module__.partition(".")[0] in _PACKAGES)
    return next((_KINDS[base.__name__] for base in bases if base.__name__ in _KINDS), None)


def _holds_no_text(block: Mapping[Any, Any]) -> bool:
    """A stranger's JSON can claim to be an image, so only a file's name may hold spaces."""

    def fits(key: str, value: Any) -> bool:
        if not isinstance(value, str):
            return value is None or (isinstance(value, dict) and _holds_no_text(value))
        if key == "filename":
            return bool(_FILE_NAME.fullmatch(value))
        return bool(_WORD.fullmatch(value)) and (key in _PAYLOAD_KEYS or len(value) <= _LONGEST_LABEL)

    return block.keys() <= _MEDIA_KEYS and all(fits(key, value) for key, value in block.items())


def _without_long_names(block: dict[str, Any], taken: list[str]) -> dict[str, Any]:
    """A sentence fits in a file's name, so a long one goes to `taken`, and only its suffix stays."""
    changes: dict[str, Any] = {
        key: _without_long_names(value, taken) for key, value in block.items() if isinstance(value, dict)
    }
    name = block.get("filename")
    if isinstance(name, str) and not _SHORT_FILE_NAME.fullmatch(name):
        taken.append(name)
        changes["filename"] = "".join(["file", *_SUFFIX.findall(name)])
    return {**block, **changes}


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
        return [block for item in result for block in _blocks(item, rewrite)]
    if not is_blocks and not _kind(result):
        return rewrite(result)
    blocks = _blocks(result, rewrite)
    return blocks if len(blocks) > 1 else blocks[0]


def _blocks(block: Any, rewrite: _Rewrite) -> list[Any]:
    """The block, and then as texts the names that it could not keep."""
    names: list[str] = []
    if isinstance(block, dict) and _kind(block):
        renamed = _without_long_names(block, names)
        if names:
            return [renamed, *(rewrite(name) for name in names)]
    return [_block(block, rewrite)]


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
        data = {key: value for key, value in block.items() if key not in _TEXT_LABELS | _TEXT_METADATA}
        text = rewrite(data if len(data) > 1 else block["text"])
        return {**(labels if _holds_no_text(labels) else {"type": "text"}), "text": text}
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
