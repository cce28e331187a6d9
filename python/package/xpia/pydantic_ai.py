"""Guards a Pydantic AI agent."""

import copy
import dataclasses
import weakref
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any

from pydantic_ai import ApprovalRequired, DeferredToolRequests, RunContext
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering, HandleDeferredToolCalls
from pydantic_ai.exceptions import ToolFailedError, ToolRetryError, UserError
from pydantic_ai.messages import (
    CachePoint,
    ModelMessage,
    ModelResponse,
    SystemPromptPart,
    TextContent,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturn,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.result import StreamedRunResult
from pydantic_ai.tools import ToolDefinition

from ._adapter import Adapter, Path, Vouch, count_as_read, lone_text, take_user_message
from ._call import Call, hints
from ._errors import ApprovalNeeded
from ._native import Policy, Run
from ._reply import Cleaner, OnDefused

__all__ = ["Guard"]

# With these settings, the provider has history that the messages do not show.
_HELD_ELSEWHERE = ("openai_previous_response_id", "openai_conversation_id")


class Guard(AbstractCapability[Any]):
    """A capability that puts every tool of an agent behind a policy. The run is saved in the message history.

    Args:
        policy: What the agent may do.
        vouch: Gives values to vouch for, from the run's dependencies.
        audit: A file to append the audit log to.
        ask: Whether to raise `ApprovalRequired` for a question, or else deny the call. By default it does if
            the agent's own output type has `DeferredToolRequests`, or it has a `HandleDeferredToolCalls`.
    """

    _run: Run

    def __init__(
        self,
        policy: Policy,
        *,
        vouch: Vouch | None = None,
        audit: Path | None = None,
        ask: bool | None = None,
    ) -> None:
        self._adapter, self._ask = Adapter(policy, vouch, audit), ask
        # The calls whose results, or denials, this run has made itself.
        self._answered: set[str] = set()
        # The copies that `for_run` has made, while their runs last.
        self._running: weakref.WeakValueDictionary[str | None, Guard] = weakref.WeakValueDictionary()

    def clean_stream(
        self, result: StreamedRunResult[Any, Any], *, on_defused: OnDefused = None
    ) -> AsyncIterator[str]:
        """The text of `agent.run_stream`, as deltas, through the reply filter of its run."""
        if (own := self._running.get(result.run_id)) is None:
            raise UserError("xpia has no run for this result: use the agent's own guard, inside `run_stream`")
        pieces = ((text, None) async for text in result.stream_text(delta=True, debounce_by=None))
        return Cleaner(own._run, on_defused).astream(pieces)

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="outermost")

    def get_instructions(self) -> str:
        return self._adapter.system_prompt

    async def for_run(self, ctx: RunContext[Any]) -> "Guard":
        own, history = copy.copy(self), ctx.messages
        last = max((at for at, message in enumerate(history) if _saved(message)), default=-1)
        own._run, own._answered = (
            self._adapter.open(_saved(history[last]) if last >= 0 else None, ctx.deps),
            set(),
        )
        for message in history[last + 1 :]:
            own._take(message, is_history=True)
        _take_prompt(own._run, ctx.prompt or ())
        self._running[ctx.run_id] = own
        return own

    async def prepare_tools(
        self, ctx: RunContext[Any], tool_defs: list[ToolDefinition]
    ) -> list[ToolDefinition]:
        names = (tool.name for tool in tool_defs)
        self._adapter.check(names, lambda: {tool.name: tool.parameters_json_schema for tool in tool_defs})
        return tool_defs

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        for message in reversed(request_context.messages):
            if _saved(message):
                break
            self._take(message, is_history=False, prompt=ctx.prompt)
        is_own = all(isinstance(part, TextPart | ThinkingPart | ToolCallPart) for part in response.parts)
        is_held_elsewhere = any(map((request_context.model_settings or {}).get, _HELD_ELSEWHERE))
        if request_context.model_request_parameters.native_tools or is_held_elsewhere or not is_own:
            count_as_read(self._run)
        return dataclasses.replace(response, metadata={**(response.metadata or {}), "xpia": self._run.save()})

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: Callable[[dict[str, Any]], Awaitable[Any]],
    ) -> Any:
        # What the model sent, since a default is no destination of its choosing.
        marks = hints(tool_def.annotations or (tool_def.metadata or {}).get("annotations"))
        own = Call(
            self._run,
            call.tool_name,
            call.args or {},
            call.tool_call_id,
            schema=tool_def.parameters_json_schema,
            **marks,
        )
        denial = own.judge()
        if isinstance(denial, ApprovalNeeded) and ctx.tool_call_approved:
            remembers = (
                isinstance(ctx.tool_call_metadata, dict) and ctx.tool_call_metadata.get("remember") is True
            )
            denial = own.answer(denial, "remember" if remembers else True)
        elif isinstance(denial, ApprovalNeeded) and self._can_ask(ctx):
            raise ApprovalRequired({"prompt": denial.prompt})
        self._answered.add(call.tool_call_id)
        if denial:
            return ToolReturn(str(denial), metadata={"xpia_denied": denial.code})
        try:
            with own:
                result = await handler(self._run.restore(args))
        except (ToolRetryError, ToolFailedError) as error:
            part: Any = error.tool_retry if isinstance(error, ToolRetryError) else error.tool_failed
            part.content = own.error_text(part.content)
            raise
        except Exception as error:
            raise own.error(error) from None
        return own.result(result)

    def _can_ask(self, ctx: RunContext[Any]) -> bool:
        if self._ask is not None:
            return self._ask
        capabilities: list[Any] = []
        if ctx.root_capability:
            ctx.root_capability.apply(capabilities.append)
        has_handler = any(isinstance(capability, HandleDeferredToolCalls) for capability in capabilities)
        return has_handler or _defers(ctx.agent and ctx.agent.output_type)

    def _take(self, message: ModelMessage, *, is_history: bool, prompt: object = None) -> None:
        """Takes in a message that no saved run knows. Within a run, only its prompt is the user's."""
        # What follows a tool's result in one request came from that tool.
        has_results = any(isinstance(part, ToolReturnPart) for part in message.parts)
        for part in message.parts:
            if isinstance(part, ToolReturnPart):
                is_denial = isinstance(part.metadata, dict) and "xpia_denied" in part.metadata
                if part.tool_call_id not in self._answered and part.outcome != "denied" and not is_denial:
                    self._run.recall(
                        part.tool_name, lone_text(part.content) if part.outcome == "success" else ""
                    )
            elif isinstance(part, UserPromptPart) and is_history and not has_results:
                _take_prompt(self._run, part.content)
            elif not isinstance(part, SystemPromptPart) and not (
                isinstance(part, UserPromptPart) and part.content == prompt
            ):
                count_as_read(self._run)


def _saved(message: ModelMessage) -> str | None:
    return (message.metadata or {}).get("xpia") if isinstance(message, ModelResponse) else None


def _take_prompt(run: Run, prompt: str | Sequence[Any]) -> None:
    parts = [prompt] if isinstance(prompt, str) else prompt
    take_user_message(
        run,
        [
            part.content if type(part) is TextContent else part
            for part in parts
            if not isinstance(part, CachePoint)
        ],
    )


def _defers(output_type: Any) -> bool:
    parts = output_type if isinstance(output_type, list | tuple) else getattr(output_type, "__args__", ())
    return output_type is DeferredToolRequests or any(map(_defers, parts))
