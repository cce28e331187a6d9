"""A tool's exceptions, whose messages frameworks show to the model."""

import contextlib
import functools
from typing import Any

# Frameworks raise these to pause or steer a run. Neither their text nor a copy of them would do.
_CONTROL_FLOW = {
    "langgraph": {"GraphBubbleUp"},
    "mcp": {"UrlElicitationRequiredError"},
    "pydantic_ai": {"ApprovalRequired", "CallDeferred", "SkipToolExecution"},
}


def _is_one_of(error: BaseException, names: dict[str, set[str]]) -> bool:
    return any(
        base.__name__ in names.get(base.__module__.partition(".")[0], ()) for base in type(error).__mro__
    )


def is_control_flow(error: BaseException) -> bool:
    return _is_one_of(error, _CONTROL_FLOW)


def is_retry(error: BaseException) -> bool:
    """It must propagate, and the model reads its message."""
    return _is_one_of(error, {"pydantic_ai": {"ModelRetry", "ToolFailed"}})


@functools.lru_cache(maxsize=256)
def _quiet_subclass(cls: type[Exception]) -> type[Exception]:
    def __str__(self: Any) -> str:
        return str(self._xpia_message)

    def __repr__(self: Any) -> str:
        return f"{cls.__name__}({self._xpia_message!r})"

    def __reduce__(self: Any) -> tuple[Any, ...]:
        return with_message, (self.original, self._xpia_message)

    members = {member.__name__: member for member in (__str__, __repr__, __reduce__)}
    return type(
        cls.__name__, (cls,), {**members, "__module__": cls.__module__, "__qualname__": cls.__qualname__}
    )


def _members(error: BaseException) -> tuple[Exception, ...]:
    is_group = any(base.__name__ == "ExceptionGroup" for base in type(error).__mro__)
    return getattr(error, "exceptions", ()) if is_group else ()


def whole_text(error: BaseException) -> str:
    """Its message, its notes, and those of the exceptions that it groups."""
    notes = map(str, getattr(error, "__notes__", ()))
    return "\n".join([str(error), *notes, *map(whole_text, _members(error))])


def with_message(error: Exception, message: str) -> Exception:
    """A copy of `error` that says only `message`, and is caught as `error` is. Its `original` is `error`."""
    copy: Any = None
    members = [with_message(member, message) for member in _members(error)]
    # A class that cannot be derived from gives way to its nearest base that can.
    for cls in (base for base in type(error).__mro__ if issubclass(base, Exception)):
        with contextlib.suppress(Exception):
            quiet = cls if hasattr(error, "_xpia_message") else _quiet_subclass(cls)  # type: ignore[arg-type]
            copy = quiet.__new__(quiet, *((message, members) if members else error.args))
            break
    vars(copy).update(vars(error), _xpia_message=message, original=getattr(error, "original", error))
    vars(copy).pop("__notes__", None)
    for name, value in [
        ("errno", getattr(error, "errno", None)),
        ("message", getattr(error, "message", None) and message),
    ]:
        with contextlib.suppress(AttributeError):
            if value is not None:
                setattr(copy, name, value)
    copy.args = (message,)
    quiet_copy: Exception = copy.with_traceback(error.__traceback__)
    return quiet_copy
