"""Guards a LangChain agent, or the `ToolNode` of a LangGraph graph."""

from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Annotated, Any

from langchain.agents.middleware.types import (
    AgentMiddleware,
    AgentState,
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    PrivateStateAttr,
)
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.constants import CONFIG_KEY_CHECKPOINTER
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command, interrupt
from typing_extensions import NotRequired

from ._adapter import Adapter, Path, Vouch, count_as_read, lone_text, take_user_message
from ._call import Call, enclosing_run, hints
from ._errors import ApprovalNeeded
from ._native import Policy, Run
from ._reply import Cleaner, OnDefused, Piece

__all__ = ["Guard"]

_Outcome = ToolMessage | Command[Any]
_MAX_SCHEMAS = 4096
# Blocks of a model's reply that no hosted tool has written.
_OWN_BLOCKS = {"text", "reasoning", "tool_call", "invalid_tool_call"}
# The run that vouches for the stream being read. The graph's own is in its private state, out of reach.
_streamed_run: ContextVar[Run | None] = ContextVar("xpia_streamed_run", default=None)


class GuardState(AgentState[Any]):
    """`xpia` has the saved run, and the ids of the messages that it has taken in."""

    xpia: NotRequired[Annotated[dict[str, Any], PrivateStateAttr]]


class Guard(AgentMiddleware[GuardState, Any]):
    """Middleware that puts every tool of an agent behind a policy. List it last, nearest to the tools.

    Args:
        policy: What the agent may do.
        vouch: Gives values to vouch for, from the runtime's context.
        audit: A file to append the audit log to.
    """

    state_schema = GuardState

    def __init__(self, policy: Policy, *, vouch: Vouch | None = None, audit: Path | None = None) -> None:
        self._adapter = Adapter(policy, vouch, audit)
        self._schemas: dict[int, tuple[BaseTool, Any]] = {}

    def clean_stream(self, stream: Iterable[Any], *, on_defused: OnDefused = None) -> Iterator[str]:
        """The model's text in `agent.stream(..., stream_mode="messages")`, through the run's reply filter."""
        run, items = self._adapter.policy.start(), iter(stream)

        def pieces() -> Iterator[Piece]:
            while True:
                with _vouching(run):
                    item = next(items, None)
                if item is None:
                    return
                yield _piece(item)

        return Cleaner(run, on_defused).stream(pieces())

    def aclean_stream(
        self, stream: AsyncIterable[Any], *, on_defused: OnDefused = None
    ) -> AsyncIterator[str]:
        """The same for `agent.astream`."""
        run, items = self._adapter.policy.start(), aiter(stream)

        async def pieces() -> AsyncIterator[Piece]:
            while True:
                with _vouching(run):
                    item = await anext(items, None)
                if item is None:
                    return
                yield _piece(item)

        return Cleaner(run, on_defused).astream(pieces())

    def before_agent(self, state: GuardState, runtime: Any) -> dict[str, Any]:
        run = self._run(state, runtime.context, state["messages"], from_user=True)
        return {"xpia": {"run": run.save(), "seen": [message.id for message in state["messages"]]}}

    async def abefore_agent(self, state: GuardState, runtime: Any) -> dict[str, Any]:
        return self.before_agent(state, runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        return self._after_model(request, handler(self._before_model(request)))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ExtendedModelResponse[Any]:
        return self._after_model(request, await handler(self._before_model(request)))

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Outcome]
    ) -> _Outcome:
        """Also fits `ToolNode(tools, wrap_tool_call=...)`."""
        step = self._admit(request)
        if isinstance(step, ToolMessage):
            return step
        try:
            with step.call:
                outcome = handler(step.request)
        except Exception as error:
            raise step.call.error(error) from None
        return step.finish(outcome)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Outcome]]
    ) -> _Outcome:
        step = self._admit(request)
        if isinstance(step, ToolMessage):
            return step
        try:
            with step.call:
                outcome = await handler(step.request)
        except Exception as error:
            raise step.call.error(error) from None
        return step.finish(outcome)

    def _run(self, state: Any, context: Any, messages: Sequence[BaseMessage], *, from_user: bool) -> Run:
        """The saved run, with those of `messages` that it has yet to take in."""
        saved = _field(state, "xpia") or {}
        run, seen = (
            self._adapter.open(saved.get("run"), context),
            set(saved.get("seen", ()) if messages else ()),
        )
        for message in messages:
            if message.id is None or message.id not in seen:
                _take(run, message, from_user=from_user)
        return run

    def _before_model(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        tools = {tool.name: tool for tool in request.tools if isinstance(tool, BaseTool)}
        self._adapter.check(tools, lambda: {name: self._schema(tool) for name, tool in tools.items()})
        if (streamed := _streamed_run.get()) and enclosing_run.get() is None:
            known = self._run(request.state, request.runtime.context, request.messages, from_user=False)
            streamed.merge(known.save())
        own, prompt = request.system_message, self._adapter.system_prompt
        if own is None:
            return request.override(system_message=SystemMessage(prompt))
        content = (
            f"{own.content}\n\n{prompt}"
            if isinstance(own.content, str)
            else [*own.content, {"type": "text", "text": prompt}]
        )
        return request.override(system_message=own.model_copy(update={"content": content}))

    def _after_model(
        self, request: ModelRequest[Any], response: ModelResponse[Any]
    ) -> ExtendedModelResponse[Any]:
        """Saves the run as the model knew it, which is what its calls are judged by."""
        run = self._run(request.state, request.runtime.context, request.messages, from_user=False)
        replies = [reply for reply in response.result if isinstance(reply, AIMessage)]
        if any(isinstance(tool, dict) for tool in request.tools) or any(map(_has_hosted_content, replies)):
            count_as_read(run)
        known = [
            *_field(request.state, "xpia", {}).get("seen", ()),
            *(message.id for message in [*request.messages, *replies]),
        ]
        alive = {message.id for message in [*request.state["messages"], *replies]}
        seen = [id_ for id_ in dict.fromkeys(known) if id_ in alive]
        return ExtendedModelResponse(response, Command(update={"xpia": {"run": run.save(), "seen": seen}}))

    def _admit(self, request: ToolCallRequest) -> "_Step | ToolMessage":
        asked, tool, state = request.tool_call, request.tool, request.state
        if _field(state, "xpia"):
            run = self._run(state, request.runtime.context, (), from_user=False)
        else:
            # A graph of one's own has only its messages. The model's last one makes this call.
            messages = state if isinstance(state, list) else _field(state, "messages", ())
            last = max(
                (at for at, message in enumerate(messages) if isinstance(message, AIMessage)), default=0
            )
            run = self._run(None, request.runtime.context, messages[:last], from_user=True)
            if not last or _has_hosted_content(messages[last]):
                count_as_read(run)
            self._adapter.check(
                (tool.name for tool in request.runtime.tools),
                lambda: {tool.name: self._schema(tool) for tool in request.runtime.tools},
            )
        metadata = (tool and tool.metadata) or {}
        marks = hints(metadata.get("mcp", {}).get("tool", {}).get("annotations", metadata))
        call = Call(
            run, asked["name"], asked["args"], asked["id"], schema=tool and self._schema(tool), **marks
        )
        denial, answer = call.judge(), None
        if isinstance(denial, ApprovalNeeded) and request.runtime.config.get("configurable", {}).get(
            CONFIG_KEY_CHECKPOINTER
        ):
            answer = _ask(call, denial)
            denial = call.answer(denial, answer)
        if denial:
            note = {"xpia": {"denied": denial.code}}
            return ToolMessage(
                str(denial), name=call.tool, tool_call_id=call.id, status="error", response_metadata=note
            )
        restored = run.restore(asked["args"])
        request = (
            request if restored is asked["args"] else request.override(tool_call={**asked, "args": restored})
        )
        return _Step(call, request, is_remembered=answer == "remember")

    def _schema(self, tool: BaseTool) -> Any:
        # The tool is kept, so that its id stays its own.
        if (known := self._schemas.get(id(tool))) is None:
            known = tool, convert_to_openai_tool(tool)["function"].get("parameters")
            self._schemas = {**(self._schemas if len(self._schemas) < _MAX_SCHEMAS else {}), id(tool): known}
        return known[1]


class _Step:
    """An allowed call. What it teaches the run travels in its message, since calls run side by side."""

    def __init__(self, call: Call, request: ToolCallRequest, *, is_remembered: bool) -> None:
        self.call, self.request, self._is_remembered = call, request, is_remembered

    def finish(self, outcome: _Outcome) -> _Outcome:
        guarded: _Outcome = self.call.result(outcome, has_failed=getattr(outcome, "status", None) == "error")
        if self._is_remembered and isinstance(guarded, ToolMessage):
            guarded.response_metadata = {**guarded.response_metadata, "xpia": {"run": self.call.run.save()}}
        return guarded


@contextmanager
def _vouching(run: Run) -> Iterator[None]:
    token = _streamed_run.set(run)
    try:
        yield
    finally:
        _streamed_run.reset(token)


def _piece(item: Any) -> Piece:
    match item:
        case (BaseMessage() as message, dict()) | {"type": "messages", "data": (message, _)}:
            return str(message.text) if isinstance(message, AIMessage) else "", message.id
    raise TypeError('xpia cleans only a stream with stream_mode="messages"')


def _field(state: Any, name: str, default: Any = None) -> Any:
    return state.get(name, default) if isinstance(state, dict) else getattr(state, name, default)


def _has_hosted_content(reply: BaseMessage) -> bool:
    has_blocks = not isinstance(reply.content, str)
    return has_blocks and any(
        block["type"] not in _OWN_BLOCKS or block.get("annotations") for block in reply.content_blocks
    )


def _take(run: Run, message: BaseMessage, *, from_user: bool) -> None:
    if isinstance(message, ToolMessage):
        note = message.response_metadata.get("xpia", {})
        if "run" in note:
            run.merge(note["run"])
        elif "denied" not in note:
            run.recall(message.name or "", lone_text(message.content) if message.status == "success" else "")
    elif isinstance(message, HumanMessage) and from_user and "lc_source" not in message.additional_kwargs:
        take_user_message(run, message.content)
    elif not isinstance(message, SystemMessage):
        count_as_read(run)


def _ask(call: Call, question: ApprovalNeeded) -> bool | str:
    """In the shapes of LangChain's own human-in-the-loop middleware."""
    action = {"name": call.tool, "args": call.arguments, "description": question.prompt}
    review = {"action_name": call.tool, "allowed_decisions": ["approve", "reject"]}
    match interrupt({"action_requests": [action], "review_configs": [review]}):
        case {"decisions": [{"type": "approve", "remember": True}]}:
            return "remember"
        case {"decisions": [{"type": "approve"}]}:
            return True
    return False
