"""The official Python client, through `xpia proxy`, to official servers on this machine.

`.ci/proxy` installs them, and puts them and `xpia` on PATH.
"""

import pytest
from mcp import Client, StdioServerParameters, types


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Person:
    """Answers each elicitation as it is told to, and keeps the messages."""

    def __init__(self):
        self.agrees, self.remembers, self.questions = False, False, []

    async def __call__(self, context, params):
        self.questions.append(params.message)
        if not self.agrees:
            return types.ElicitResult(action="decline")
        return types.ElicitResult(action="accept", content={"remember": self.remembers})


@pytest.fixture
def person():
    return Person()


@pytest.fixture(params=["legacy", "auto"])
def connect(request):
    """Connects with `initialize`, or with `server/discover` where the server has it."""

    def client(*arguments, person=None, env=None):
        proxy = StdioServerParameters(command="xpia", args=["proxy", *map(str, arguments)], env=env)
        return Client(
            proxy, mode=request.param, read_timeout_seconds=60, elicitation_callback=person
        )

    client.mode = request.param
    return client
