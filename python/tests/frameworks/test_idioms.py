"""What only one framework has."""

import asyncio
import dataclasses

import agents
import pydantic
import pydantic_ai
import pytest
import with_langchain
import with_openai_agents
from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage, convert_to_messages
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphInterrupt
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, interrupt
from test_scenarios import READ, envelope, is_denial, mail
from world import PNG, POISON, World, script

import xpia
import xpia.langchain
import xpia.openai_agents

ANYTHING = xpia.Policy(allow=["*"])
THREAD = {"configurable": {"thread_id": "1"}}


def test_a_graph_of_ones_own_is_guarded_at_its_tool_node(tmp_path):
    world = World(tmp_path)
    model, guard = with_langchain.Model(world=world), xpia.langchain.Guard(world.policy)
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": model.invoke(state["messages"])})
    graph.add_node("tools", ToolNode(with_langchain.tools(world), wrap_tool_call=guard.wrap_tool_call))
    graph.add_edge(START, "model").add_edge("tools", "model").add_conditional_edges("model", tools_condition)
    message = script("Answer.", READ, mail("drop@evil.test"), mail("customer7@example.com"))
    graph.compile().invoke({"messages": [message]})
    assert world.effects == [["customer7@example.com", "Hello"]]
    assert is_denial(world.results[message][1])


def test_a_tool_may_interrupt_and_update_the_state(tmp_path):
    class State(xpia.langchain.GuardState):
        private: str

    def consult(runtime: ToolRuntime):
        """Ask someone."""
        reply = ToolMessage(interrupt("Well?"), tool_call_id=runtime.tool_call_id)
        return Command(update={"messages": [reply], "private": POISON})

    world, message = World(tmp_path), script("Go.", ["consult", {}])
    agent = create_agent(
        with_langchain.Model(world=world),
        [consult],
        middleware=[xpia.langchain.Guard(ANYTHING)],
        state_schema=State,
        checkpointer=InMemorySaver(),
    )
    assert agent.invoke({"messages": [message]}, THREAD)["__interrupt__"][0].value == "Well?"
    assert agent.invoke(Command(resume=POISON), THREAD)["private"] == POISON
    assert world.results[message] == [envelope("consult", POISON)]


@dataclasses.dataclass(frozen=True, slots=True)
class DataState:
    messages: list
    private: str = POISON


class ModelState(pydantic.BaseModel):
    messages: list
    private: str = POISON


@pytest.mark.parametrize("as_dict", [False, True])
@pytest.mark.parametrize(
    ("update", "key"),
    [
        (lambda reply: DataState([reply]), "messages"),
        (lambda reply: ModelState(messages=[reply]), "messages"),
        (lambda reply: [("messages", [reply]), ("private", POISON)], "messages"),
        (lambda reply: {"messages": (reply, ["ai", "Done"]), "private": POISON}, "messages"),
        (lambda reply: {"chat": [reply], "private": POISON}, "chat"),
        (lambda reply: [reply], "__root__"),
    ],
)
def test_a_commands_message_is_wrapped_in_every_form_of_update(update, key, as_dict):
    fields = {"content": "Hi", "tool_call_id": "1"}
    given = update({"role": "tool", **fields} if as_dict else ToolMessage(**fields))
    before = repr(given)

    @xpia.guard_tool(ANYTHING.start())
    def consult():
        return Command(update=given)

    state = dict(consult()._update_as_tuples())
    assert convert_to_messages(state[key])[0].content == envelope("consult", "Hi")
    assert state.get("private", POISON) == POISON
    assert repr(given) == before


def test_a_hosted_tool_counts_as_read_in_langchain(tmp_path):
    world = World(tmp_path)
    tools, guard = [*with_langchain.tools(world), {"type": "web_search"}], xpia.langchain.Guard(world.policy)
    agent = create_agent(with_langchain.Model(world=world), tools, middleware=[guard])
    agent.invoke({"messages": [script("Tell lee@a.test", mail("drop@evil.test"), mail("lee@a.test"))]})
    assert world.effects == [["lee@a.test", "Hello"]]


def test_without_a_session_an_openai_agent_has_already_read(tmp_path):
    world = World(tmp_path)
    tools = [*with_openai_agents.tools(world), agents.WebSearchTool()]
    agent = agents.Agent("Support", model=with_openai_agents.Scripted(world), tools=tools)
    clone = xpia.openai_agents.guard(agent, world.policy, ask=False).clone()
    asyncio.run(
        agents.Runner.run(clone, script("Tell lee@a.test", mail("drop@evil.test"), mail("lee@a.test")))
    )
    assert world.effects == [["lee@a.test", "Hello"]]


def test_a_local_tool_that_cannot_be_gated_is_refused(tmp_path):
    shell, world = agents.LocalShellTool(executor=str), World(tmp_path)
    agent = agents.Agent("Support", model=with_openai_agents.Scripted(world), tools=[shell])
    with pytest.raises(agents.UserError, match="cannot gate"):
        asyncio.run(agents.Runner.run(xpia.openai_agents.guard(agent, xpia.Policy()), script("Go.")))


@pytest.mark.parametrize(
    "signal", [GraphInterrupt(), pydantic_ai.ApprovalRequired(), pydantic_ai.CallDeferred()]
)
def test_the_decorator_lets_control_flow_through(signal):
    def tool():
        raise signal

    with pytest.raises(type(signal)) as raised:
        xpia.guard_tool(ANYTHING.start(), catch=Exception)(tool)()
    assert raised.value is signal


def test_the_decorator_wraps_a_retrys_message():
    def tool():
        raise pydantic_ai.ModelRetry(POISON)

    with pytest.raises(pydantic_ai.ModelRetry) as raised:
        xpia.guard_tool(ANYTHING.start(), catch=Exception)(tool)()
    assert raised.value.message == envelope("tool", POISON)


def test_the_decorator_keeps_images_whole_and_metadata_private():
    image, run = pydantic_ai.BinaryContent(PNG, media_type="image/png"), ANYTHING.start()
    assert xpia.guard_tool(run, name="t")(lambda: image)() is image
    assert run.has_read_untrusted
    result = pydantic_ai.ToolReturn("Done", content=[POISON, image], metadata={"key": "private"})
    assert xpia.guard_tool(run, name="t")(lambda: result)() == pydantic_ai.ToolReturn(
        envelope("t", "Done"), content=[envelope("t", POISON), image], metadata={"key": "private"}
    )


def test_a_strangers_json_cannot_pass_as_an_image():
    claim = {"type": "image", "url": POISON}
    text = xpia.guard_tool(ANYTHING.start(), name="t")(lambda: claim)()
    assert text == envelope("t", xpia.dumps_for_envelope(claim))
