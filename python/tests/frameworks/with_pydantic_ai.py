import contextlib

from fastmcp.client.transports import StdioTransport
from pydantic_ai import (
    Agent,
    BinaryContent,
    DeferredToolRequests,
    DeferredToolResults,
    FunctionToolset,
    ModelRetry,
    ToolReturn,
)
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.messages import (
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models.function import FunctionModel
from world import MCP_SERVER, PNG, POISON, next_call

from xpia.pydantic_ai import Guard


def model(world):
    def plain(content):
        return content if isinstance(content, str) else [getattr(part, "data", part) for part in content]

    def reply(messages, info):
        parts = [part for message in messages for part in message.parts]
        start = max(at for at, part in enumerate(parts) if isinstance(part, UserPromptPart))
        results = [plain(part.content) for part in parts[start:] if isinstance(part, ToolReturnPart)]
        world.system, world.results[parts[start].content] = info.instructions, results
        call = next_call(parts[start].content, len(results))
        return ModelResponse([ToolCallPart(*call, f"call_{len(parts)}") if call else TextPart("Done")])

    return FunctionModel(reply)


def tools(world):
    def fail():
        raise ModelRetry(POISON)

    def show_image():
        return ToolReturn([POISON, BinaryContent(PNG, media_type="image/png")], metadata="private")

    async def delegate(task: str):
        await Agent(model(world), tools=world.tools(), capabilities=[Guard(world.policy)]).run(task)

    return [*world.tools(), fail, show_image, delegate]


def note():
    return POISON


@contextlib.asynccontextmanager
async def start(world):
    toolsets = [FunctionToolset([note]).prefixed("kit")]
    toolsets += [MCPToolset(StdioTransport(MCP_SERVER[0], MCP_SERVER[1:]))] if world.has_mcp else []
    agent = Agent(
        model(world),
        instructions="Be kind.",
        tools=tools(world),
        toolsets=toolsets,
        output_type=[str, DeferredToolRequests] if world.can_ask else str,
        capabilities=[Guard(world.policy, **world.options)],
    )

    async def turn(user, message=None, *, answer=None, history=()):
        file, answers = world.folder / f"{user}.json", None
        past = [
            ModelResponse([TextPart(text)]) if role == "model" else ModelRequest([UserPromptPart(text)])
            for role, text in history
        ]
        past = ModelMessagesTypeAdapter.validate_json(file.read_bytes()) if file.exists() else past
        if not message:
            call = past[-1].tool_calls[0].tool_call_id
            answers = DeferredToolResults(
                approvals={call: bool(answer)}, metadata={call: {"remember": answer == "remember"}}
            )
        result = await agent.run(message, message_history=past, deferred_tool_results=answers)
        file.write_bytes(result.all_messages_json())
        world.questions += [asked["prompt"] for asked in getattr(result.output, "metadata", {}).values()]

    async with agent:
        yield turn
