"""Times what each adapter adds to a tool call with a 4 KiB result. Run: python python/benches/adapters.py

A framework's own step takes milliseconds, and varies by more than the guard costs. So this times
the guard's hooks inside real runs, less the time of the tool or model that they wrap.
"""

import asyncio
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import agents
import pydantic_ai
from agents.testing import assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from pydantic_ai.models.test import TestModel

import xpia
import xpia.langchain
import xpia.openai_agents
import xpia.pydantic_ai

RESULT = (Path(__file__).parents[2] / "docs/threat-model.md").read_text(encoding="utf-8")[:4096]
POLICY = xpia.Policy(allow=["read"])
ROUNDS = 300
spent: dict[str, float] = {}


async def read(number: int) -> str:
    """Read a ticket."""
    return RESULT


def timed(name: str, function: Callable[..., Any], sign: int = 1) -> Callable[..., Any]:
    """Adds the time of `function` to `spent`, without that of the handler that it is given."""

    async def wrapper(*args: Any, **kwargs: Any) -> Any:
        if "handler" in kwargs:
            kwargs["handler"] = timed(name, kwargs["handler"], -1)
        elif sign > 0 and len(args) == 2 and callable(args[1]):
            args = (args[0], timed(name, args[1], -1))
        start = time.perf_counter()
        result = await function(*args, **kwargs)
        spent[name] = spent.get(name, 0) + sign * (time.perf_counter() - start)
        return result

    return wrapper


def with_langchain() -> Callable[[], Any]:
    class Model(GenericFakeChatModel):
        def bind_tools(self, *args: Any, **kwargs: Any) -> Any:
            return self

    call = {"name": "read", "args": {"number": 7}, "id": "1"}
    replies = (AIMessage("", tool_calls=calls) for _ in range(ROUNDS) for calls in ([call], []))
    guard: Any = xpia.langchain.Guard(POLICY)
    guard.awrap_tool_call = timed("call", guard.awrap_tool_call)
    guard.awrap_model_call = timed("model", guard.awrap_model_call)
    agent = create_agent(Model(messages=replies), [read], middleware=[guard])
    return lambda: agent.ainvoke({"messages": ["Read it."]})


def with_pydantic_ai() -> Callable[[], Any]:
    class Guard(xpia.pydantic_ai.Guard):
        wrap_tool_execute = timed("call", xpia.pydantic_ai.Guard.wrap_tool_execute)
        after_model_request = timed("model", xpia.pydantic_ai.Guard.after_model_request)

    agent = pydantic_ai.Agent(TestModel(), tools=[read], capabilities=[Guard(POLICY)])
    return lambda: agent.run("Read it.")


def with_openai_agents() -> Callable[[], Any]:
    class Model(agents.Model):
        async def get_response(self, system_instructions: Any, input: Any, *args: Any, **kwargs: Any) -> Any:
            call = function_call("read", {"number": 7}, call_id="1")
            return agents.ModelResponse([assistant_message("") if input[1:] else call], agents.Usage(), None)

        def stream_response(self, *args: Any, **kwargs: Any) -> Any:
            raise NotImplementedError

    tool = agents.function_tool(read)
    tool.on_invoke_tool = timed("call", tool.on_invoke_tool, -1)
    agent: Any = xpia.openai_agents.guard(agents.Agent("Reader", model=Model(), tools=[tool]), POLICY)
    list_tools = timed("model", agent.get_all_tools)

    async def get_all_tools(context: Any) -> Any:
        (guarded,) = await list_tools(context)
        guarded.on_invoke_tool = timed("call", guarded.on_invoke_tool)
        guarded.needs_approval = timed("call", guarded.needs_approval)
        return [guarded]

    agent.get_all_tools = get_all_tools
    return lambda: agents.Runner.run(agent, "Read it.")


async def measure(start: Callable[[], Any], rounds: int = ROUNDS) -> list[float]:
    """Medians in µs: the guard in the tool call and in one of two model calls, and the whole run."""
    rows = []
    for _ in range(rounds):
        spent.clear()
        await timed("run", start)()
        rows.append((spent["call"], spent["model"] / 2, spent["run"]))
    return [statistics.median(column) * 1e6 for column in zip(*rows, strict=True)]


if __name__ == "__main__":
    agents.set_tracing_disabled(True)
    print("| Framework | Each tool call, µs | Each model call, µs | The whole run, µs |")
    for build in (with_langchain, with_pydantic_ai, with_openai_agents):
        figures = asyncio.run(measure(build()))
        print(f"| {build.__name__[5:]} |", *(f"{figure:.0f} |" for figure in figures))
