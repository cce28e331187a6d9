"""The decorator that puts a tool function behind a run."""

import contextlib
import functools
import inspect
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ParamSpec, Protocol, cast, overload

from ._errors import ToolDenied
from ._native import Run

_P = ParamSpec("_P")
_Errors = type[Exception] | tuple[type[Exception], ...]


class ToolDecorator(Protocol):
    """What `guard_tool` returns. The tool keeps its parameters, and returns text."""

    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, function: Callable[_P, Awaitable[object]], /
    ) -> Callable[_P, Coroutine[Any, Any, str]]: ...
    @overload
    def __call__(self, function: Callable[_P, object], /) -> Callable[_P, str]: ...


def guard_tool(
    run: Run | Callable[[], Run],
    *,
    name: str | None = None,
    read_only: bool = False,
    ignore: Iterable[str] = (),
    catch: _Errors = (),
    raise_denials: bool = False,
) -> ToolDecorator:
    """Guard a sync or async tool: ask the gate, call the tool, then screen and wrap what it returns.

    A result that is not a string is dumped as JSON. A denied call returns a sentence for the model.

    Args:
        run: The run, or a function that gives the current one at each call, such as a ContextVar's `get`.
        name: The tool's name in the policy. The default is the function's.
        read_only: Marks the tool as changing nothing, for a policy with `allow_read_only`.
        ignore: Parameters that the model does not supply, such as a framework's context.
            The gate does not see them.
        catch: Exceptions to return, wrapped like a result. Others propagate with their message unwrapped.
        raise_denials: Raise `ToolDenied` instead of returning its sentence.
    """
    if not isinstance(run, Run) and not _takes_no_arguments(run):
        raise TypeError("guard_tool needs a Run, or a function that returns one: @guard_tool(policy.start())")
    ignored = frozenset([ignore] if isinstance(ignore, str) else ignore)

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        if inspect.isasyncgenfunction(function):
            raise TypeError("guard_tool needs the whole result, so it cannot guard an async generator")
        signature = inspect.signature(function)
        if unknown := ignored - signature.parameters.keys():
            raise TypeError(f"ignore names what is not a parameter: {', '.join(sorted(unknown))}")
        receiver = {"self", "cls"}.intersection(list(signature.parameters)[:1])
        tool = name or _name_of(function)

        def start(args: tuple[Any, ...], kwargs: dict[str, Any]) -> "_Call | str":
            current = run if isinstance(run, Run) else run()
            if not isinstance(current, Run):
                raise TypeError("the function given to guard_tool must return a Run")
            bound = signature.bind(*args, **kwargs)
            arguments = _arguments(bound, ignored | receiver)
            try:
                current.before_tool(tool, arguments, read_only=read_only)
            except ToolDenied as denial:
                if raise_denials:
                    raise
                return str(denial)
            if current.restore(arguments) is not arguments:
                for key in bound.arguments.keys() - ignored - receiver:
                    bound.arguments[key] = current.restore({key: bound.arguments[key]})[key]
                args, kwargs = bound.args, bound.kwargs
            return _Call(current, tool, catch, functools.partial(function, *args, **kwargs))

        def guarded(*args: Any, **kwargs: Any) -> str | Awaitable[str]:
            call = start(args, kwargs)
            return call if isinstance(call, str) else call.finish(call.function)

        async def guarded_async(*args: Any, **kwargs: Any) -> str:
            outcome = guarded(*args, **kwargs)
            return outcome if isinstance(outcome, str) else await outcome

        return _described_as(function, guarded_async if _is_async(function) else guarded, name)

    return cast(ToolDecorator, decorate)


@dataclass
class _Call:
    """A call that the gate has allowed."""

    run: Run
    tool: str
    catch: _Errors
    function: Callable[[], object]

    def finish(self, call: Callable[[], object]) -> str | Awaitable[str]:
        try:
            result = call()
            if inspect.isawaitable(result):
                return self._finish_later(result)
            result = list(result) if isinstance(result, Iterator) else result
        except Exception as error:
            return self._failed(error)
        return self.run.after_tool(self.tool, result).text

    async def _finish_later(self, pending: Awaitable[object]) -> str:
        try:
            result = await pending
        except Exception as error:
            return self._failed(error)
        outcome = self.finish(lambda: result)
        return outcome if isinstance(outcome, str) else await outcome

    def _failed(self, error: Exception) -> str:
        # Also for an error that propagates: frameworks show it to the model, so it counts as read.
        guarded = self.run.after_error(self.tool, f"{type(error).__name__}: {error}")
        if isinstance(error, self.catch):
            return guarded.text
        raise error


def _arguments(bound: inspect.BoundArguments, ignored: frozenset[str]) -> dict[str, Any]:
    """The arguments by name as the tool will get them, with its defaults and with `**kwargs` spread."""
    bound.apply_defaults()
    arguments: dict[str, Any] = {}
    for name, value in bound.arguments.items():
        if name in ignored:
            continue
        if bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
            arguments = {**value, **arguments}
        else:
            arguments[name] = value
    return arguments


def _described_as(
    function: Callable[..., Any], wrapper: Callable[..., Any], name: str | None
) -> Callable[..., Any]:
    """Give `wrapper` what frameworks read from `function`, but `str` as its return type.

    Frameworks check a result against the declared type, and would refuse the envelope.
    """
    functools.update_wrapper(wrapper, function)
    wrapper.__doc__ = _without_partial(function).__doc__
    wrapper.__name__ = name or _name_of(function)
    signature = inspect.signature(function)
    if signature.return_annotation not in (str, "str", signature.empty):
        # `inspect` does not resolve the string annotations of a stored signature, so do it now.
        with contextlib.suppress(Exception):
            signature = inspect.signature(function, eval_str=True)
        wrapper.__signature__ = signature.replace(return_annotation=str)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {**wrapper.__annotations__, "return": str}
    return wrapper


def _without_partial(function: Callable[..., Any]) -> Callable[..., Any]:
    return _without_partial(function.func) if isinstance(function, functools.partial) else function


def _name_of(function: Callable[..., Any]) -> str:
    function = _without_partial(function)
    return getattr(function, "__name__", type(function).__name__)


def _is_async(function: Callable[..., Any]) -> bool:
    function = _without_partial(function)
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


def _takes_no_arguments(function: Any) -> bool:
    """False for the tool itself under a bare `@guard_tool`, unless that has no parameters."""
    try:
        inspect.signature(function).bind()
    except TypeError:
        return False
    except ValueError:
        # Some built-in functions have no signature.
        pass
    return True
