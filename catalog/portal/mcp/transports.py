"""The tools on the official SDK, over stdio and HTTP. The SDK is slow to import, so load this only to use it."""

import asyncio
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from catalog import limits
from catalog.dictionary.build.redaction.messages import without_folders
from catalog.errors import CatalogError
from catalog.masking.redaction import scrub
from catalog.portal.mcp.brevity import LONGEST
from catalog.portal.mcp.tools import INSTRUCTIONS, Tools
from catalog.version import __version__

_READ_ONLY = types.ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)


def make_server(tools: Tools) -> Server[Any]:
    listed = [
        types.Tool(
            name=t.name, description=t.description, input_schema=t.input_schema, annotations=_READ_ONLY
        )
        for t in tools.all.values()
    ]

    async def list_tools(context: object, request: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            text = await tools.named(request.name).call(request.arguments or {})
        except CatalogError as error:  # as a result, which the model reads and can act on
            text = without_folders(scrub(error.message))[:LONGEST]
            return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=text)])

    return Server(
        "catalog",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve_stdio(server: Server[Any]) -> None:
    """Until standard input ends. Meanwhile the SDK sends anything else that is printed to standard error."""

    async def serve() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    asyncio.run(serve())


async def answer_http(server: Server[Any], scope: Scope, receive: Receive, send: Send) -> None:
    """One request. There are no sessions, so a client costs nothing between its calls."""
    manager = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=limits.REQUEST_BYTES
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)
