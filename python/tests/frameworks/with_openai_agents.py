import base64
import contextlib

from agents import (
    Agent,
    Model,
    ModelResponse,
    Runner,
    RunState,
    SQLiteSession,
    ToolOutputImage,
    ToolOutputText,
    Usage,
    function_tool,
    set_tracing_disabled,
)
from agents.mcp import MCPServerStdio
from agents.testing import assistant_message, function_call
from world import MCP_SERVER, PNG, POISON, next_call

from xpia.openai_agents import guard, question

set_tracing_disabled(True)


def plain(output):
    if isinstance(output, str):
        return output
    parts = [
        part["text"] if "text" in part else base64.b64decode(part["image_url"].split(",")[1])
        for part in output
    ]
    return parts[0] if len(parts) == 1 else parts


class Scripted(Model):
    def __init__(self, world):
        self.world = world

    async def get_response(self, system_instructions, input, *settings, **more):
        start = max(at for at, item in enumerate(input) if item.get("role") == "user")
        results = [plain(item["output"]) for item in input[start:] if "output" in item]
        self.world.system, self.world.results[input[start]["content"]] = system_instructions, results
        call = next_call(input[start]["content"], len(results))
        reply = function_call(*call, call_id=f"call_{len(input)}") if call else assistant_message("Done")
        return ModelResponse([reply], Usage(), None)

    def stream_response(self, *arguments, **more):
        raise NotImplementedError


def tools(world):
    @function_tool(failure_error_function=lambda context, error: str(error))
    def fail():
        raise ValueError(POISON)

    @function_tool(custom_data_extractor=lambda context: {"note": "private"})
    def show_image():
        return [
            ToolOutputText(text=POISON),
            ToolOutputImage(image_url=f"data:image/png;base64,{base64.b64encode(PNG).decode()}"),
        ]

    def kit_note():
        return POISON

    own = [function_tool(tool, strict_mode=False) for tool in [*world.tools(), kit_note]]
    helper = Agent("Helper", model=Scripted(world), tools=own)
    return [*own, fail, show_image, helper.as_tool("delegate", "Give a task to another agent")]


@contextlib.asynccontextmanager
async def start(world):
    async with contextlib.AsyncExitStack() as stack:
        wiki = MCPServerStdio(
            {"command": MCP_SERVER[0], "args": MCP_SERVER[1:]}, client_session_timeout_seconds=60
        )
        servers = [await stack.enter_async_context(wiki)] if world.has_mcp else []
        agent = Agent(
            "Support", instructions="Be kind.", model=Scripted(world), tools=tools(world), mcp_servers=servers
        )
        guard(
            agent,
            world.policy,
            session=lambda user: world.folder / f"{user['id']}.run",
            ask=world.can_ask,
            **world.options,
        )

        async def turn(user, message=None, *, answer=None, history=()):
            file, session = world.folder / f"{user}.json", SQLiteSession(user, world.folder / "sessions.db")
            await session.add_items(
                [
                    {"role": "assistant" if role == "model" else role, "content": text}
                    for role, text in history
                ]
            )
            if message:
                result = await Runner.run(agent, message, context={"id": user}, session=session)
            else:
                state = await RunState.from_string(agent, file.read_text())
                (asked,) = state.get_interruptions()
                state.approve(asked, always_approve=answer == "remember") if answer else state.reject(asked)
                result = await Runner.run(agent, state, session=session)
            file.write_text(result.to_state().to_string())
            session.close()
            world.questions += [question(result, asked).prompt for asked in result.interruptions]

        yield turn
