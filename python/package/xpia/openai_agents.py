"""Guards an agent of the OpenAI Agents SDK."""

import copy
import inspect
import weakref
from collections.abc import AsyncIterator, Callable, Iterable
from typing import Any, TypeVar

from agents import (
    Agent,
    AgentHooks,
    CodeInterpreterTool,
    FileSearchTool,
    FunctionTool,
    HostedMCPTool,
    ImageGenerationTool,
    RunContextWrapper,
    RunResult,
    RunResultStreaming,
    Tool,
    ToolApprovalItem,
    ToolSearchTool,
    UserError,
    WebSearchTool,
)
from agents.tool_context import ToolContext

from ._adapter import Adapter, Path, Vouch, count_as_read, lone_text, take_user_message
from ._call import Call, hints
from ._errors import ApprovalNeeded, ToolDenied
from ._native import Policy, Run
from ._reply import Cleaner, OnDefused, Piece

__all__ = ["clean_stream", "guard", "question"]

_Agent = TypeVar("_Agent", bound=Agent[Any])
_HOSTED = (
    CodeInterpreterTool,
    FileSearchTool,
    HostedMCPTool,
    ImageGenerationTool,
    ToolSearchTool,
    WebSearchTool,
)


def guard(
    agent: _Agent,
    policy: Policy,
    *,
    vouch: Vouch | None = None,
    audit: Path | None = None,
    session: Callable[[Any], Path] | None = None,
    ask: bool = True,
) -> _Agent:
    """Put every tool of `agent` behind a policy, and those of the agents that it hands off to or calls.

    It changes the agent, and returns it. The SDK does not say whether the provider holds earlier turns, so
    without `session` untrusted content counts as already read.

    Args:
        agent: The agent. Its clones are guarded too.
        policy: What it may do.
        vouch: Gives values to vouch for, from the run's context.
        audit: A file to append the audit log to.
        session: Gives the conversation's session file, from the run's context.
        ask: Whether a question interrupts the run for approval, or else denies the call.
    """
    _Guard(Adapter(policy, vouch, audit), session, ask).install(agent)
    return agent


def question(result: RunResult | RunResultStreaming, interruption: ToolApprovalItem) -> ApprovalNeeded | None:
    """The gate's question behind one of `result.interruptions`, or None if the tool itself asks."""
    agent = interruption.agent
    if not isinstance(agent, _GuardedAgent):
        return None
    _, denial = agent._xpia.conversation(result.context_wrapper).verdicts.get(
        interruption.call_id or "", (None, None)
    )
    return denial if isinstance(denial, ApprovalNeeded) else None


async def clean_stream(result: RunResultStreaming, *, on_defused: OnDefused = None) -> AsyncIterator[str]:
    """The text of `Runner.run_streamed`, through the reply filter of its run. It uses up the events."""
    agent = result.current_agent
    if not isinstance(agent, _GuardedAgent):
        raise UserError("xpia has no run for this result: pass the agent to `guard` first")

    async def pieces() -> AsyncIterator[Piece]:
        async for event in result.stream_events():
            if event.type == "raw_response_event" and event.data.type == "response.output_text.delta":
                yield event.data.delta, event.data.item_id

    # The conversation starts from the run's input, which its context has only by the first text.
    texts = pieces()
    if first := await anext(texts, None):

        async def all_pieces() -> AsyncIterator[Piece]:
            yield first
            async for piece in texts:
                yield piece

        run = agent._xpia.conversation(result.context_wrapper).run
        async for shown in Cleaner(run, on_defused).astream(all_pieces()):
            yield shown


class _Conversation:
    """One `Runner.run`, with the history that it was given."""

    def __init__(self, run: Run) -> None:
        self.run = run
        # The gate's verdicts between the SDK's question about approval and the call itself.
        self.verdicts: dict[str, tuple[Call, ToolDenied | None]] = {}
        self.taken: set[str] = set()
        # Calls before that are those of a resumed run, which were put to the person.
        self.has_called_model = False

    def take(self, items: Iterable[Any], *, from_user: bool) -> None:
        tools = {}
        for item in items:
            kind, call_id = item.get("type", "message"), item.get("call_id")
            if kind == "function_call":
                tools[call_id] = item["name"]
            elif kind == "function_call_output" and call_id not in self.taken:
                self.taken.add(call_id)
                self.run.recall(tools.get(call_id, ""), lone_text(item["output"]))
            elif kind == "message" and item.get("role") == "user" and from_user:
                take_user_message(self.run, item["content"])
            elif kind not in ("message", "reasoning", "function_call_output"):
                count_as_read(self.run)


class _Guard:
    def __init__(self, adapter: Adapter, session: Callable[[Any], Path] | None, ask: bool) -> None:
        self.adapter, self._session, self._ask = adapter, session, ask
        self._conversations: dict[int, _Conversation] = {}

    def install(self, agent: Agent[Any]) -> None:
        """A subclass, unlike an attribute, is kept by `clone`."""
        if not isinstance(agent, _GuardedAgent):
            agent.__class__ = type(type(agent).__name__, (_GuardedAgent, type(agent)), {"_xpia": self})

    def conversation(self, context: RunContextWrapper[Any]) -> _Conversation:
        # Of all that the contexts of one run share, only `usage` is public and lives as long.
        key = id(context.usage)
        if key not in self._conversations:
            session = self._session and self._session(context.context)
            run = self.adapter.open(None, context.context, session)
            # A new session file says nothing of the turns before it.
            if not session or any(item.get("role") == "assistant" for item in context.turn_input):
                count_as_read(run)
            self._conversations[key] = _Conversation(run)
            self._conversations[key].take(context.turn_input, from_user=True)
            weakref.finalize(context.usage, self._conversations.pop, key)
        return self._conversations[key]

    def guarded(self, tool: Tool) -> Tool:
        if not isinstance(tool, FunctionTool):
            if not isinstance(tool, _HOSTED) and self.adapter.policy.permission(tool.name) != "allowed":
                raise UserError(
                    f"xpia cannot gate the calls of {tool.name!r}: remove it, or name it under `allow`"
                )
            return tool
        if tool._agent_instance is not None:
            self.install(tool._agent_instance)
        guarded, marks = copy.copy(tool), {"schema": tool.params_json_schema, **hints(tool.mcp_annotations)}

        def judge(
            context: RunContextWrapper[Any], arguments: Any, call_id: str
        ) -> tuple[Call, ToolDenied | None]:
            call = Call(self.conversation(context).run, tool.name, arguments, call_id, **marks)
            return call, call.judge()

        async def needs_approval(
            context: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str
        ) -> bool:
            _, denial = self.conversation(context).verdicts[call_id] = judge(context, arguments, call_id)
            if denial:
                return self._ask and isinstance(denial, ApprovalNeeded)
            own = (
                tool.needs_approval(context, arguments, call_id)
                if callable(tool.needs_approval)
                else tool.needs_approval
            )
            return bool(await own if inspect.isawaitable(own) else own)

        async def invoke(context: ToolContext[Any], arguments: str) -> Any:
            conversation, call_id = self.conversation(context), context.tool_call_id
            early = conversation.verdicts.pop(call_id, None)
            call, denial = early or judge(context, arguments, call_id)
            # "Always approve" covers only calls that were put to the person.
            is_always = context.is_tool_approved(tool.name, f"not {call_id}")
            if (
                isinstance(denial, ApprovalNeeded)
                and context.is_tool_approved(tool.name, call_id)
                and (early or not conversation.has_called_model or not is_always)
            ):
                denial = call.answer(denial, "remember" if is_always else True)
            conversation.taken.add(call_id)
            if denial:
                return str(denial)
            try:
                with call:
                    result = await tool.on_invoke_tool(context, call.run.restore(arguments))
            except Exception as error:
                call.error_text(str(error))
                raise
            return call.result(
                result, is_blocks=tool._mcp_server_ref is not None and isinstance(result, list | dict)
            )

        guarded.on_invoke_tool, guarded.needs_approval = invoke, needs_approval
        guarded.output_json_schema = guarded._output_type_adapter = None
        return guarded


class _Hooks(AgentHooks[Any]):
    """Sees what the model is sent and answers, and leaves all else to the agent's own hooks."""

    def __init__(self, guard: _Guard, own: AgentHooks[Any] | None) -> None:
        self._guard, self._own = guard, own or AgentHooks()
        for name in ("on_start", "on_end", "on_handoff", "on_tool_start", "on_tool_end"):
            setattr(self, name, getattr(self._own, name))

    async def on_llm_start(
        self, context: RunContextWrapper[Any], agent: Any, system_prompt: str | None, input_items: list[Any]
    ) -> None:
        conversation = self._guard.conversation(context)
        conversation.take(input_items, from_user=False)
        conversation.has_called_model = True
        await self._own.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: RunContextWrapper[Any], agent: Any, response: Any) -> None:
        if any(item.type not in ("message", "reasoning", "function_call") for item in response.output):
            count_as_read(self._guard.conversation(context).run)
        await self._own.on_llm_end(context, agent, response)


class _GuardedAgent(Agent[Any]):
    _xpia: _Guard

    async def get_system_prompt(self, run_context: RunContextWrapper[Any]) -> str:
        own = await super().get_system_prompt(run_context)
        return "\n\n".join(filter(None, [own, self._xpia.adapter.system_prompt]))

    async def get_all_tools(self, run_context: RunContextWrapper[Any]) -> list[Tool]:
        if not isinstance(self.hooks, _Hooks):
            self.hooks = _Hooks(self._xpia, self.hooks)
        for handoff in self.handoffs:
            target = handoff if isinstance(handoff, Agent) else handoff._agent_ref and handoff._agent_ref()
            if not isinstance(target, Agent):
                raise UserError("xpia cannot tell whom a handoff leads to: make it with `handoff(agent)`")
            self._xpia.install(target)
        tools = await super().get_all_tools(run_context)
        functions = {tool.name: tool.params_json_schema for tool in tools if isinstance(tool, FunctionTool)}
        self._xpia.adapter.check(functions, lambda: functions)
        return [self._xpia.guarded(tool) for tool in tools]
