"""The operator's tools, over the Model Context Protocol.

Each listing and each call has a connection of its own, and so a process of its own if the server is a
program. Nothing has to be kept alive or reconnected, but a server cannot keep a session between calls.
"""

import json
import logging
import os
import re
import threading
import time
from collections.abc import Mapping
from concurrent.futures import CancelledError, Future
from contextlib import AsyncExitStack, ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from bot.connectors.mcp_config import Server
from core.features.tools.toolbox import Tool, ToolError
from core.language.i18n import tr
from core.language.text import clip

log = logging.getLogger(__name__)

TIMEOUT = 30.0  # Seconds to connect and list the tools, and as many again for a call.
LIST_LIFETIME = 300.0  # Seconds until a server is asked for its tools again, whether or not it answered.
MOST_PAGES = 100  # Of a server's list of tools.
RESULT_LIMIT = 20_000  # Characters.
CAUSE_LIMIT = 200  # Characters of a server's error.
EVENT_LIMIT = 16 * 2**20  # Bytes of one server-sent event. A larger one fails the call.


@dataclass
class _Exchange:
    """What one connection asks for, and how far it got. A fault in hanging up then loses no answer."""

    server: str
    tool: str | None = None
    arguments: dict[str, Any] | None = None
    listed: list[types.Tool] | None = None
    sent: bool = False
    result: types.CallToolResult | None = None
    error: BaseException | None = None


class McpToolbox:
    def __init__(
        self, servers: Mapping[str, Server], timeout: float = TIMEOUT, list_lifetime: float = LIST_LIFETIME
    ) -> None:
        self._servers = dict(servers)
        self._timeout = timeout
        self._list_lifetime = list_lifetime
        self._tools: list[Tool] = []
        self._fresh_until = float("-inf")
        self._dead: set[str] = set()
        self._listing = threading.Lock()
        self._closing = threading.Lock()
        self._closed = False
        self._stack = ExitStack()
        self._portal = self._stack.enter_context(
            start_blocking_portal()
        )  # The SDK's event loop, in a thread.
        for name in ("mcp", "client", "httpx2", "httpcore2"):  # The SDK's logs quote URLs and raw messages.
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)

    def tools(self) -> list[Tool]:
        """Return all servers' tools. While one caller renews the list, the others get the last one."""
        if self._listing.acquire(blocking=self._fresh_until == float("-inf")):
            try:
                if time.monotonic() >= self._fresh_until:
                    self._tools = self._list_all()
                    self._fresh_until = time.monotonic() + self._list_lifetime
            finally:
                self._listing.release()
        return list(self._tools)

    def call(self, tool: Tool, arguments: dict[str, Any]) -> str:
        exchange = _Exchange(tool.server, tool.name, arguments)
        self._run([exchange])
        if exchange.result is None:
            raise self._failure(exchange)
        text = _text(exchange.result)
        if exchange.result.is_error:
            cause = self._safe_line(tool.server, text) or tr("no reason given")
            raise ToolError(tr("{tool} failed: {cause}.", tool=tool.name, cause=cause))
        if len(text) > RESULT_LIMIT:
            note = tr("[Cut after {limit:,} characters of {n:,}.]", limit=RESULT_LIMIT, n=len(text))
            return f"{text[:RESULT_LIMIT]}\n{note}"
        return text

    def check(self, name: str) -> str:
        """One line for `tact doctor`. It asks the server afresh."""
        exchange = _Exchange(name)
        self._run([exchange])
        tools = self._listed(exchange)
        if unknown := self._servers[name].read_only - {tool.name for tool in tools}:
            raise ToolError(
                f'The tool server {name} has no {", ".join(sorted(unknown))}. Correct its "readOnly". '
                f"Its tools are: {', '.join(tool.name for tool in tools) or 'none'}."
            )
        count = "1 tool" if len(tools) == 1 else f"{len(tools)} tools"
        return f"{count}, {sum(tool.read_only for tool in tools)} read-only"

    def close(self) -> None:
        """Ends the calls in progress, and waits until their processes are gone."""
        with self._closing:
            if not self._closed:
                self._closed = True
                self._portal.call(self._portal.stop, True)
                self._stack.close()

    def _list_all(self) -> list[Tool]:
        exchanges = [_Exchange(name) for name in self._servers]
        self._run(exchanges)
        tools = []
        for exchange in exchanges:
            try:
                tools += self._listed(exchange)
                self._dead.discard(exchange.server)
            except ToolError as error:
                if exchange.server not in self._dead and not self._closed:
                    log.warning("%s", error)
                self._dead.add(exchange.server)
        return tools

    def _listed(self, exchange: _Exchange) -> list[Tool]:
        if exchange.listed is None:
            raise self._failure(exchange)
        server = self._servers[exchange.server]
        return [
            Tool(
                server=exchange.server,
                name=_clean(tool.name),
                description=_clean(tool.description or ""),
                parameters=tool.input_schema,
                read_only=tool.name in server.read_only,
                shared=server.shared,
            )
            for tool in exchange.listed
        ]

    def _run(self, exchanges: list[_Exchange]) -> None:
        """Side by side, so that several silent servers cost one timeout."""
        for exchange in exchanges:
            if exchange.server not in self._servers:
                raise ToolError(tr("The tool server {server} is not set up.", server=exchange.server))
        futures: list[Future[None]] = []
        with self._closing:
            if not self._closed:
                futures = [self._portal.start_task_soon(self._talk, exchange) for exchange in exchanges]
        for future in futures:
            with suppress(CancelledError):
                future.result()

    async def _talk(self, exchange: _Exchange) -> None:
        try:
            with anyio.fail_after(self._timeout) as scope:
                async with AsyncExitStack() as stack:
                    client = await _connect(self._servers[exchange.server], stack)
                    # Before a call too: the SDK takes some of the call's headers from the tool's schema.
                    exchange.listed = await _list_tools(client)
                    if exchange.tool is not None:
                        scope.deadline = anyio.current_time() + self._timeout
                        exchange.sent = True
                        # Unlike the client's method of this name, the session's never sends a call again.
                        exchange.result = await client.session.call_tool(exchange.tool, exchange.arguments)
        except Exception as error:  # The SDK passes on the errors of every library beneath it.
            exchange.error = error

    def _failure(self, exchange: _Exchange) -> ToolError:
        error = exchange.error
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if error is None:
            cause = tr("Tact is stopping")
        elif isinstance(error, TimeoutError):
            cause = tr("no answer in {seconds:g} s", seconds=self._timeout)
        elif isinstance(error, OSError) and error.strerror:
            cause = error.strerror
        else:
            cause = self._safe_line(exchange.server, str(error)) or type(error).__name__
        if not exchange.sent:
            return ToolError(
                tr(
                    "Cannot reach the tool server {server}: {cause}. Check it, and its entry in TACT_MCP.",
                    server=exchange.server,
                    cause=cause,
                )
            )
        if isinstance(error, MCPError) and error.code in (types.INVALID_PARAMS, types.METHOD_NOT_FOUND):
            return ToolError(tr("{tool} failed: {cause}.", tool=exchange.tool, cause=cause))
        return ToolError(
            tr(
                "{tool} gave no result: {cause}. It may have run, so check before you try again.",
                tool=exchange.tool,
                cause=cause,
            )
        )

    def _safe_line(self, name: str, text: str) -> str:
        """Redacted before it is cut, since half a secret would not be found."""
        text = _clean(text).strip()
        for secret in self._servers[name].secrets():
            if len(secret) > 3:  # As in the log. A shorter value is a switch, such as "1".
                text = text.replace(secret, "<secret>")
        return clip(text.partition("\n")[0], CAUSE_LIMIT).rstrip(".")


async def _connect(server: Server, stack: AsyncExitStack) -> Client:
    if server.command:
        # The SDK adds PATH, HOME and a few more to `env`, and nothing else of our environment.
        program = StdioServerParameters(
            command=os.path.expanduser(server.command),  # noqa: PTH111 (a Path would drop a leading "./")
            args=server.args,
            env=server.env,
            cwd=server.cwd and Path(server.cwd).expanduser(),
        )
        discard = stack.enter_context(Path(os.devnull).open("w"))  # noqa: SIM115
        transport = stdio_client(program, errlog=discard)  # Its stderr may hold secrets.
    elif server.type == "sse":
        transport = sse_client(
            str(server.url), server.headers, timeout=TIMEOUT, max_sse_event_size=EVENT_LIMIT
        )
    else:
        http = await stack.enter_async_context(httpx2.AsyncClient(headers=server.headers, timeout=None))
        transport = streamable_http_client(str(server.url), http_client=http, max_sse_event_size=EVENT_LIMIT)
    # Only text is used, and a tool that has run must not look failed because its result misses its schema.
    return await stack.enter_async_context(Client(transport, validate_tool_results=False))


async def _list_tools(client: Client) -> list[types.Tool]:
    """Read each page of the list once. Some servers give the same cursor for ever."""
    tools: dict[str, types.Tool] = {}
    cursors: list[str | None] = [None]
    while len(cursors) <= MOST_PAGES:
        page = await client.list_tools(cursor=cursors[-1])
        tools |= {tool.name: tool for tool in page.tools}
        if not page.next_cursor or page.next_cursor in cursors:
            return list(tools.values())
        cursors.append(page.next_cursor)
    raise ValueError(f"its list of tools has over {MOST_PAGES} pages")


def _text(result: types.CallToolResult) -> str:
    if not result.content and result.structured_content is not None:
        return _clean(json.dumps(result.structured_content, ensure_ascii=False))
    return _clean("\n".join(_block_text(block) for block in result.content))


def _block_text(block: types.ContentBlock) -> str:
    match block:
        case (
            types.TextContent(text=text)
            | types.EmbeddedResource(resource=types.TextResourceContents(text=text))
        ):
            return text
        case types.ImageContent() | types.AudioContent():
            return f"[{block.mime_type}]"
        case types.ResourceLink():
            return f"[{block.name}: {block.uri}]"
        case _:
            return f"[{block.resource.mime_type or 'file'}: {block.resource.uri}]"


def _clean(text: str) -> str:
    """Without NUL and lone surrogates, which the database and the channels refuse."""
    return re.sub("[\0\ud800-\udfff]", "", text)
