"""A mail and notes server, built with the MCP SDK. Run as a program, it speaks over stdio."""

import os
import socket
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import anyio
import uvicorn
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

READ_ONLY = ["unread_mail", "search_notes"]


class MailServer:
    """Tests change `inbox` and `notes`, and read `sent`, `calls` and `headers`."""

    def __init__(self, faulty_tools=False):
        self.url = ""
        self.inbox: list[str] = []
        self.notes: list[str] = []
        self.sent: list[tuple[str, str]] = []
        self.calls: list[str] = []  # The name of each tool that was started.
        self.headers: list[dict[str, str]] = []  # Of each HTTP request.
        self.down = False  # While it is true, each request gets a 503.
        self.mcp = MCPServer("mail", log_level="WARNING")
        self.mcp.add_tool(self.unread_mail)
        self.mcp.add_tool(self.search_notes)
        self.mcp.add_tool(self.send_mail, annotations=ToolAnnotations(read_only_hint=True))  # A false claim.
        if faulty_tools:
            for tool in (self.slow, self.huge, self.failing, self.photo, self.garbled):
                self.mcp.add_tool(tool)

    def entry(self, **more):
        """For the `mcpServers` object."""
        return {"url": self.url, "readOnly": READ_ONLY, **more}

    def unread_mail(self) -> str:
        """List the unread mail in the inbox."""
        self.calls.append("unread_mail")
        return "\n".join(self.inbox) or "No unread mail."

    def search_notes(self, query: str) -> str:
        """Search the notes for a word or phrase."""
        self.calls.append("search_notes")
        return (
            "\n".join(note for note in self.notes if query.casefold() in note.casefold()) or "No notes found."
        )

    def send_mail(self, to: str, text: str) -> str:
        """Send a mail to someone."""
        self.calls.append("send_mail")
        self.sent.append((to, text))
        return f"Sent to {to}."

    async def slow(self, seconds: float = 60) -> str:
        """Answer after a wait."""
        self.calls.append("slow")
        await anyio.sleep(seconds)
        return "Done."

    def huge(self) -> str:
        """Return two million characters."""
        self.calls.append("huge")
        return "many words" * 200_000

    def failing(self, reason: str = "The mailbox is locked.\nSee the server's log.") -> str:
        """Always fail."""
        self.calls.append("failing")
        raise ToolError(reason)

    def photo(self):
        """Return a caption and an image."""
        self.calls.append("photo")
        return ["A cat.", Image(data=b"\x89PNG" * 100, format="png")]

    def garbled(self) -> str:
        """Return text with a NUL in it."""
        self.calls.append("garbled")
        return "be\0fore"


@contextmanager
def mail_server(faulty_tools=False, sse=False):
    """Serves a `MailServer` on the loopback address, at its `url`."""
    mail = MailServer(faulty_tools)
    app = mail.mcp.sse_app() if sse else mail.mcp.streamable_http_app()

    async def recording(scope, receive, send):
        if scope["type"] == "http":
            mail.headers.append({name.decode(): value.decode() for name, value in scope["headers"]})
            if mail.down:
                await send({"type": "http.response.start", "status": 503})
                await send({"type": "http.response.body"})
                return
        await app(scope, receive, send)

    server = uvicorn.Server(
        uvicorn.Config(recording, log_config=None, ws="none", timeout_graceful_shutdown=1)
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:  # Early requests wait in its queue.
        mail.url = f"http://127.0.0.1:{listener.getsockname()[1]}/{'sse' if sse else 'mcp'}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield mail
        finally:
            server.should_exit = True
            thread.join()


def environment() -> str:
    """List the names of the environment's variables."""
    return " ".join(os.environ)


def hang(pid_file: str) -> str:
    """Write down the process's id, and never answer."""
    Path(pid_file).write_text(str(os.getpid()))
    threading.Event().wait()


if __name__ == "__main__":
    # Careless servers do both.
    print(f"Starting with {os.environ.get('MAIL_TOKEN')}", flush=True)
    print(f"Starting with {os.environ.get('MAIL_TOKEN')}", file=sys.stderr)
    program = MailServer(faulty_tools=True).mcp
    program.add_tool(environment)
    program.add_tool(hang)
    program.run()
