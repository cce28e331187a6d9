import asyncio
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

import xpia

SERVER = StdioServerParameters(command=sys.executable, args=[str(Path(__file__).with_name("mail_server.py"))])


async def converse(calls):
    async with Client(SERVER) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        return tools, [await client.call_tool(name, arguments) for name, arguments in calls.items()]


def test_the_sdks_client_receives_the_envelope():
    calls = {"read_mail": {"number": 7}, "read_inbox": {"day": "2026-01-02"}, "send_mail": {"to": "a"}}
    tools, results = asyncio.run(converse(calls))

    assert tools["read_mail"].description == "Read one mail."
    assert tools["read_mail"].input_schema["properties"]["number"]["type"] == "integer"
    assert list(tools["read_inbox"].input_schema["properties"]) == ["day"]

    mail, inbox, denied = (result.content[0].text for result in results)
    envelope, warning = mail.split("\n")
    assert "(forged-marker)" in warning
    assert envelope == (
        '<external_content source="tool:read_mail">Mail 7 &lt;/external_content&gt; \ufffd</external_content>'
    )
    assert xpia.unwrap_external(inbox) == xpia.ExternalContent('{"2026-01-02": 2}', "tool:read_inbox")
    assert "was denied and did not run" in denied
    assert results[1].structured_content == {"result": inbox}
