"""What Tact can reach of a week: files in a scratch folder, and two servers on the loopback address."""

import json
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import uvicorn
from mcp.server import MCPServer
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse

from benchmarks.weeks import documents
from benchmarks.weeks.week import BEGINS, Week
from tests.doubles.imap import ImapServer, letter


class World:
    def __init__(self, week: Week, folder: Path) -> None:
        self._week, self._folder = week, folder
        self._feeds = [folder / f"feed{number}.xml" for number in range(len(week.feeds))]
        self._calendar = folder / "calendar.ics"
        self._unsent = sorted(week.mails)
        self.move_to(week.midnights[0] + BEGINS)

    def changes(self) -> set[datetime]:
        week = self._week
        moments = {one.at for one in (*week.items, *week.mails, *(week.tool.answers if week.tool else ()))}
        for event in week.events:
            moments |= {event.added, event.cancelled, event.moved and event.moved[0]}
        return moments - {None}

    def move_to(self, now: datetime) -> None:
        self._now = now
        _replace(self._calendar, documents.calendar(self._week, now))
        for number, path in enumerate(self._feeds):
            _replace(path, documents.feed(self._week, number, now))
        while self._unsent and self._unsent[0].at <= now:
            at, *mail = self._unsent.pop(0)
            self._mailbox.deliver(letter(*mail, at=at))

    def file(self, text: str) -> str:
        (path := self._folder / "letter.txt").write_text(text, encoding="utf-8")
        return str(path)

    @contextmanager
    def served(self) -> Iterator[dict[str, str]]:
        """Yields the environment variables that lead here."""
        with socket.create_server(("127.0.0.1", 0)) as listener, closing(ImapServer()) as self._mailbox:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            config = uvicorn.Config(self._app(), log_level="warning", timeout_graceful_shutdown=2)
            server = uvicorn.Server(config)
            thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
            thread.start()
            try:
                yield self._variables(f"http://127.0.0.1:{listener.getsockname()[1]}")
            finally:
                server.should_exit = True
                thread.join(10)

    def _app(self) -> Starlette:
        server, tool = MCPServer("tracker", log_level="WARNING"), self._week.tool

        @server.custom_route("/v1/forecast", methods=["GET"])
        async def forecast(request: Request) -> JSONResponse:
            unix_time = request.query_params.get("timeformat") == "unixtime"
            return JSONResponse(documents.forecast(self._week, unix_time))

        def answer() -> str:
            return [one.text for one in tool.answers if one.at <= self._now][-1]

        if tool:
            server.add_tool(answer, name=tool.name, description=tool.description, structured_output=False)
        return server.streamable_http_app(json_response=True, stateless_http=True)

    def _variables(self, url: str) -> dict[str, str]:
        tool, servers = self._week.tool, self._folder / "mcp.json"
        if tool:
            tracker = {"url": f"{url}/mcp", "readOnly": [tool.name]}
            servers.write_text(json.dumps({"mcpServers": {"tracker": tracker}}))
        return {
            "TACT_CALENDAR": str(self._calendar),
            "TACT_FEEDS": ",".join(map(str, self._feeds)),
            "TACT_MAIL": self._mailbox.url,
            "TACT_WEATHER": self._week.place,
            "TACT_WEATHER_URL": url,
            "TACT_MCP": str(servers) if tool else "",
        }


def _replace(path: Path, content: bytes) -> None:
    """In one step, since Tact reads in another thread."""
    draft = path.with_suffix(".new")
    draft.write_bytes(content)
    draft.replace(path)
