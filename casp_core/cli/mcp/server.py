"""`casp mcp`: the tools of `tools`, served over standard input and output."""

import functools
import inspect
import os
from collections.abc import Awaitable, Callable
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from casp_core import __version__
from casp_core.cli.mcp.tools import READERS, WRITERS
from casp_core.cli.output import unexpected
from casp_core.errors import CaspError
from casp_core.render.bounded import LIMIT, bounded_json
from casp_core.render.json_data import Json
from casp_core.text import printable, shorten

_INSTRUCTIONS = (
    "This project keeps its plan in git. `brief` gives your bearings. Call `work` to start and after each step, and "
    "follow its directive. Committing, and any casp command that has no tool here, are for your shell."
)
_TOOLS = {tool.__name__: tool for tool in (*READERS, *WRITERS)}


class _Server(MCPServer[None]):
    async def call_tool(self, name: str, arguments: dict[str, Any], *more: Any, **named: Any) -> Any:
        """The SDK drops an unknown argument, so a misspelt `dry_run` would write."""
        known = inspect.signature(_TOOLS[name]).parameters if name in _TOOLS else arguments
        if unknown := [key for key in arguments if key not in known]:
            return _refusal(CaspError(f"{name} has no argument '{unknown[0]}'; it takes {', '.join(known)}"))
        return await super().call_tool(name, arguments, *more, **named)


def serve(folder: str, session: str | None) -> None:
    os.chdir(folder)
    if session:
        os.environ["CASP_SESSION"] = session
    server = _Server("casp", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    for tool in _TOOLS.values():
        hints = ToolAnnotations(read_only_hint=tool in READERS, destructive_hint=False, open_world_hint=False)
        server.add_tool(_served(tool), description=inspect.getdoc(tool), annotations=hints, structured_output=False)
    server.run("stdio")


def _served(tool: Callable[..., Json]) -> Callable[..., Awaitable[CallToolResult]]:
    """As a coroutine, a tool runs on the main thread: one call at a time, where a signal can stop a slow rule."""

    @functools.wraps(tool)
    async def call(**arguments: Any) -> CallToolResult:
        try:
            return CallToolResult(content=[TextContent(type="text", text=bounded_json(tool(**arguments)))])
        except Exception as error:
            return _refusal(error if isinstance(error, CaspError) else unexpected(error))

    return call


def _refusal(error: CaspError) -> CallToolResult:
    text = shorten("\n".join(map(printable, error.lines)), LIMIT)
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=True)
