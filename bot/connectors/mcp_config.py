"""The operator's file of MCP servers, as Claude Desktop and Cursor write it. This does not load the SDK."""

import json
import re
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, StringConstraints, ValidationError

from core.errors import TactError

TOKEN_LENGTH = 16  # A piece of a URL's path or query that is this long is taken for a token.

_HeaderText = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[ -~]*$")]

_EXPECTED = {
    "command": "the name or path of a program",
    "args": "a list of texts",
    "env": "an object of names and texts",
    "cwd": "the path of a folder",
    "url": "an address that starts with http:// or https://",
    "headers": "an object of names and texts, each in ASCII and on one line",
    "type": '"stdio", "http" or "sse"',
    "readOnly": 'a list of tool names, such as ["search"]',
    "shared": "true or false",
    "disabled": "true or false",
}


class Server(BaseModel):
    """A program to start, or a URL."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True)

    command: str | None = None
    args: list[str] = Field(default=[], repr=False)
    env: dict[str, str] = Field(default={}, repr=False)
    cwd: str | None = None
    url: HttpUrl | None = Field(default=None, repr=False)
    headers: dict[_HeaderText, _HeaderText] = Field(default={}, repr=False)
    type: Literal["stdio", "http", "streamable-http", "streamableHttp", "sse"] | None = None
    read_only: frozenset[str] = Field(default=frozenset(), alias="readOnly")
    shared: bool = False
    disabled: bool = False

    def secrets(self) -> list[str]:
        """The longest comes first, so that none is redacted only in part."""
        found = {*self.env.values(), *self.headers.values()}
        found |= {value.rpartition(" ")[2] for value in self.headers.values()}  # The token after "Bearer".
        url = urlsplit(str(self.url or ""))
        tokens = [
            piece for piece in re.split("[/&=]", f"{url.path}/{url.query}") if len(piece) >= TOKEN_LENGTH
        ]
        if tokens or url.query or url.password:
            found |= {str(self.url), url.query, url.password or "", *tokens}
        return sorted(found - {""}, key=len, reverse=True)


def read_servers(path: Path) -> dict[str, Server]:
    """By name, without the disabled ones. No error quotes a value, since any may be a secret."""
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise TactError(
            f"Cannot read {path}: {error.strerror}. Set TACT_MCP to your file of servers."
        ) from None
    except json.JSONDecodeError as error:
        raise TactError(
            f"{path} is not valid JSON at line {error.lineno}, column {error.colno}. "
            "Check the commas, quotes and backslashes there, and remove any comment."
        ) from None
    except UnicodeDecodeError:
        raise TactError(f"{path} is not Unicode text. Save it as UTF-8.") from None
    entries = content.get("mcpServers") if isinstance(content, dict) else None
    if not isinstance(entries, dict):
        raise TactError(f'{path} has no "mcpServers" object. Write {{"mcpServers": {{"NAME": {{...}}}}}}.')
    servers = {name: _server(entry, f"The server {name!r} in {path}") for name, entry in entries.items()}
    return {name: server for name, server in servers.items() if not server.disabled}


def _server(entry: object, where: str) -> Server:
    if not isinstance(entry, dict):
        raise TactError(f'{where} is not an object. Write {{"command": "..."}} or {{"url": "..."}}.')
    if entry.get("disabled") is True:  # It may be unfinished.
        return Server(disabled=True)
    try:
        server = Server.model_validate({key: value for key, value in entry.items() if value is not None})
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        raise TactError(f'{where} has a bad "{key}". Make it {_EXPECTED[key]}.') from None
    if bool(server.command) == bool(server.url):
        raise TactError(f'{where} needs either "command" or "url". Give exactly one of them.')
    if server.type and (server.type == "stdio") != bool(server.command):
        raise TactError(
            f'{where} has the wrong "type". Use "stdio" with "command", "http" or "sse" with "url".'
        )
    return server
