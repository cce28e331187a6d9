"""The decorator that puts a tool function behind a run."""

import contextlib
import functools
import inspect
import re
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Mapping
from typing import Any, ParamSpec, Protocol, cast, overload

from ._call import Call
from ._content import RICH_TYPE_NAMES
from ._errors import ApprovalNeeded, ToolDenied
from ._exceptions import is_control_flow, is_retry
from ._native import Run

_P = ParamSpec("_P")
_Errors = type[Exception] | tuple[type[Exception], ...]
_Ask = Callable[[ApprovalNeeded], bool | str | Awaitable[bool | str]]


class ToolDecorator(Protocol):
    """What `guard_tool` returns. The tool keeps its parameters, and returns text in envelopes."""

    @overload
    def __call__(
        self, function: Callable[_P, Awaitable[object]], /
    ) -> Callable[_P, Coroutine[Any, Any, Any]]: ...
    @overload
    def __call__(self, function: Callable[_P, object], /) -> Callable[_P, Any]: ...


def guard_tool(
    run: Run | Callable[[], Run],
    *,
    name: str | None = None,
    read_only: bool = False,
    destructive: bool = False,
    schema: Mapping[str, Any] | None = None,
    ask: _Ask | None = None,
    ignore: Iterable[str] = (),
    catch: _Errors = (),
    raise_denials: bool = False,
) -> ToolDecorator:
    """Guard a sync or async tool: ask the gate, call the tool, then screen and wrap what it returns.

    Images pass as they are, and other data is dumped as JSON. A denied call returns a sentence for the model.

    Args:
        run: The run, or a function that gives the current one at each call, such as a ContextVar's `get`.
        name: The tool's name in the policy. The default is the function's.
        read_only: Marks the tool as changing nothing, for a policy with `allow_read_only`.
        destructive: Marks the tool as destroying things.
        schema: The JSON Schema of its arguments, whose enums need no vouching for.
        ask: Puts a question to a person, and gives True, False or "remember". Without it, the answer is no.
        ignore: Parameters that the model does not supply, such as a framework's context.
            The gate does not see them.
        catch: Exceptions to return, wrapped like a result. Others propagate with their message wrapped.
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

        if ask and _is_async(ask) and not _is_async(function):
            raise TypeError("only an async tool can wait for an async `ask`")

        def guarded(*args: Any, **kwargs: Any) -> Any:
            current = run if isinstance(run, Run) else run()
            if not isinstance(current, Run):
                raise TypeError("the function given to guard_tool must return a Run")
            bound = signature.bind(*args, **kwargs)
            arguments = _arguments(bound, ignored | receiver)
            call = Call(current, tool, arguments, read_only=read_only, destructive=destructive, schema=schema)

            def go_on(denial: ToolDenied | None) -> Any:
                if denial and raise_denials:
                    raise denial
                if denial:
                    return str(denial)
                if current.restore(arguments) is arguments:
                    return _finish(call, lambda: function(*args, **kwargs), catch)
                for key in bound.arguments.keys() - ignored - receiver:
                    bound.arguments[key] = current.restore({key: bound.arguments[key]})[key]
                return _finish(call, lambda: function(*bound.args, **bound.kwargs), catch)

            denial = call.judge()
            if not ask or not isinstance(denial, ApprovalNeeded):
                return go_on(denial)
            return _then(ask(denial), lambda answer: go_on(call.answer(denial, answer)))

        async def guarded_async(*args: Any, **kwargs: Any) -> Any:
            outcome = guarded(*args, **kwargs)
            return await outcome if inspect.isawaitable(outcome) else outcome

        return _described_as(function, guarded_async if _is_async(function) else guarded, name)

    return cast(ToolDecorator, decorate)


def _then(value: Any, go_on: Callable[[Any], Any]) -> Any:
    """`go_on(value)`, or if the value has to be awaited, an awaitable of that."""

    async def later() -> Any:
        outcome = go_on(await value)
        return await outcome if inspect.isawaitable(outcome) else outcome

    return later() if inspect.isawaitable(value) else go_on(value)


def _finish(call: Call, function: Callable[[], object], catch: _Errors) -> Any:
    """Run an allowed call, and guard what it returns or raises."""

    def failed(error: Exception) -> str:
        if isinstance(error, catch) and not is_control_flow(error) and not is_retry(error):
            return call.error_text(f"{type(error).__name__}: {error}")
        raise call.error(error) from None

    async def later(pending: Awaitable[object]) -> Any:
        try:
            with call:
                result = await pending
        except Exception as error:
            return failed(error)
        outcome = _finish(call, lambda: result, catch)
        return await outcome if inspect.isawaitable(outcome) else outcome

    try:
        with call:
            result = function()
            if inspect.isawaitable(result):
                return later(result)
            return call.result(list(result) if isinstance(result, Iterator) else result)
    except Exception as error:
        return failed(error)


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

    Frameworks check a result against the declared type, and would refuse the envelope. A type that names an
    image or a framework's own result stays.
    """
    functools.update_wrapper(wrapper, function)
    wrapper.__doc__ = _without_partial(function).__doc__
    wrapper.__name__ = name or _name_of(function)
    signature = inspect.signature(function)
    is_rich = not RICH_TYPE_NAMES.isdisjoint(re.findall(r"\w+", str(signature.return_annotation)))
    if signature.return_annotation not in (str, "str", signature.empty) and not is_rich:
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
