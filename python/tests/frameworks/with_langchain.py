import base64
import contextlib

from fastmcp.client.transports import StdioTransport
from langchain.agents import create_agent
from langchain.mcp import MCPAdapter
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import BaseToolkit, StructuredTool, ToolException
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command
from world import MCP_SERVER, PNG, POISON, next_call

from xpia.langchain import Guard


def plain(content):
    if isinstance(content, str):
        return content
    parts = [block["text"] if "text" in block else base64.b64decode(block["base64"]) for block in content]
    return parts[0] if len(parts) == 1 else parts


class Model(BaseChatModel):
    world: object

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        start = max(at for at, message in enumerate(messages) if isinstance(message, HumanMessage))
        results = [plain(message.content) for message in messages[start:] if isinstance(message, ToolMessage)]
        self.world.system, self.world.results[messages[start].content] = messages[0].content, results
        call = next_call(messages[start].content, len(results))
        calls = [{"name": call[0], "args": call[1], "id": f"call_{len(messages)}"}] if call else []
        return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=calls))])


class Kit(BaseToolkit):
    def get_tools(self):
        return [StructuredTool.from_function(lambda: POISON, name="kit_note", description="A note")]


def tools(world):
    def fail():
        """Fail."""
        raise ToolException(POISON)

    def show_image():
        """Show an image."""
        image = {"type": "image", "base64": base64.b64encode(PNG).decode(), "mime_type": "image/png"}
        return [{"type": "text", "text": POISON}, image], "private"

    async def delegate(task: str):
        """Give a task to another agent."""
        agent = create_agent(Model(world=world), world.tools(), middleware=[Guard(world.policy)])
        await agent.ainvoke({"messages": [task]})

    failing = StructuredTool.from_function(fail, handle_tool_error=True)
    showing = StructuredTool.from_function(show_image, response_format="content_and_artifact")
    return [*world.tools(), failing, showing, delegate, *Kit().get_tools()]


@contextlib.asynccontextmanager
async def start(world):
    async with contextlib.AsyncExitStack() as stack:
        saver = await stack.enter_async_context(
            AsyncSqliteSaver.from_conn_string(str(world.folder / "threads.db"))
        )
        own = tools(world)
        if world.has_mcp:
            own += await (
                await stack.enter_async_context(MCPAdapter(StdioTransport(MCP_SERVER[0], MCP_SERVER[1:])))
            ).list_tools()
        guard, saver = Guard(world.policy, **world.options), saver if world.can_ask else None
        agent = create_agent(
            Model(world=world), own, system_prompt="Be kind.", middleware=[guard], checkpointer=saver
        )

        async def turn(user, message=None, *, answer=None, history=()):
            if message:
                past = [AIMessage(text) if role == "model" else HumanMessage(text) for role, text in history]
                given = {"messages": [*past, message]}
            else:
                decision = {"type": "approve" if answer else "reject", "remember": answer == "remember"}
                given = Command(resume={"decisions": [decision]})
            state = await agent.ainvoke(given, {"configurable": {"thread_id": user}})
            world.questions += [
                asked.value["action_requests"][0]["description"] for asked in state.get("__interrupt__", ())
            ]

        yield turn
