"""The operator's file of MCP servers, as Claude, Cursor and VS Code write it. This does not load the SDK."""

import json
import os
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, StringConstraints, ValidationError

from core.errors import TactError

TOKEN_LENGTH = 16  # A piece of a URL's path or query that is this long is taken for a token.

_HeaderText = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[ -~]*$")]

# ${NAME}, ${env:NAME} and ${NAME:-default}, or $NAME as the whole of a value or after "Bearer".
_VARIABLE = re.compile(
    r"\$\{(?:env:)?(?P<name>\w+|input:[\w.-]+|/)(?::-(?P<default>[^{}]*))?\}"
    r"|(?:^|(?<=^Bearer ))\$(?P<bare>[A-Z][A-Z\d_]*)$"
)
_STRING = r'"(?:\\.|[^"\\\n])*"'
_WITH_VARIABLES = ("command", "args", "cwd", "url", "headers")
_OTHER_NAMES = {"serverUrl": "url", "httpUrl": "url"}  # Windsurf's and Gemini's.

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
    filled_in: frozenset[str] = Field(default=frozenset(), repr=False)  # The values of its variables.

    def secrets(self) -> list[str]:
        """The longest comes first, so that none is redacted only in part."""
        found = {*self.filled_in, *self.env.values(), *self.headers.values()}
        found |= {value.rpartition(" ")[2] for value in self.headers.values()}  # The token after "Bearer".
        url = urlsplit(str(self.url or ""))
        tokens = [
            piece for piece in re.split("[/&=]", f"{url.path}/{url.query}") if len(piece) >= TOKEN_LENGTH
        ]
        if tokens or url.query or url.password:
            found |= {str(self.url), url.query, url.password or "", *tokens}
        return sorted(found - {""}, key=len, reverse=True)


def read_servers(path: Path) -> dict[str, Server]:
    """Return the servers by name, without the disabled ones. No error quotes a value: any may be a secret."""
    content = _read_json(path)
    entries = content.get("mcpServers", content.get("servers")) if isinstance(content, dict) else None
    if not isinstance(entries, dict):
        raise TactError(f'{path} has no "mcpServers" object. Write {{"mcpServers": {{"NAME": {{...}}}}}}.')
    folder = path.absolute().parent
    workspace = folder.parent if folder.name in (".vscode", ".cursor") else folder
    places = {
        "userHome": str(Path.home()),
        "workspaceFolder": str(workspace),
        "pathSeparator": os.sep,
        "/": os.sep,
    }
    servers = {
        name: _server(entry, f"The server {name!r} in {path}", places) for name, entry in entries.items()
    }
    return {name: server for name, server in servers.items() if not server.disabled}


def _read_json(path: Path) -> object:
    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        for name, times in Counter(name for name, _ in pairs).items():
            if times > 1:
                raise TactError(f"{path} has {name!r} twice in one object. Rename or remove one of them.")
        return dict(pairs)

    try:
        data = path.read_bytes()
        return json.loads(
            _as_plain_json(data.decode(json.detect_encoding(data))), object_pairs_hook=without_repeats
        )
    except OSError as error:
        raise TactError(
            f"Cannot read {path}: {error.strerror}. Set TACT_MCP to your file of servers."
        ) from None
    except json.JSONDecodeError as error:
        raise TactError(f"{path} is not valid JSON at line {error.lineno}. {_remedy(error)}") from None
    except UnicodeDecodeError:
        raise TactError(f"{path} is not Unicode text. Save it as UTF-8.") from None


def _as_plain_json(text: str) -> str:
    """Drop comments and trailing commas, which editors allow. Each line keeps its number, for errors."""
    for extra in (r"//[^\n]*|/\*[\s\S]*?\*/", r",(?=\s*[}\]])"):
        text = re.sub(rf"({_STRING})|{extra}", lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return text


def _remedy(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return "It is empty: add a server, or unset TACT_MCP."
    if "escape" in error.msg:
        return "Write each backslash twice."
    match error.doc[error.pos : error.pos + 1]:
        case "'" | "“" | "”" | "„" | "‘":
            return 'Use straight double quotes (") there.'
        case "`":
            return "Remove the lines with ```."
        case "#":
            return "Start a comment with //."
        case "\N{NO-BREAK SPACE}":
            return "Replace the no-break spaces there with ordinary ones."
    return f"{error.msg.removesuffix(' at')}: check the commas, quotes and brackets there."


class _Variables:
    """Fills in one server's variables, and keeps their values, which may be secrets."""

    def __init__(self, places: Mapping[str, str], where: str) -> None:
        self._places, self._where = places, where
        self.used: set[str] = set()

    def fill_in(self, value: Any, known: Mapping[str, object]) -> Any:
        if isinstance(value, dict):
            return {name: self.fill_in(item, known) for name, item in value.items()}
        if isinstance(value, list):
            return [self.fill_in(item, known) for item in value]
        return (
            _VARIABLE.sub(lambda found: self._value(found, known), value) if isinstance(value, str) else value
        )

    def _value(self, found: re.Match[str], known: Mapping[str, object]) -> str:
        name = found["name"] or found["bare"]
        if name in self._places:
            return self._places[name]
        if value := str(known.get(name, "")):
            self.used.add(value)
            return value
        if found["default"] is not None:
            return found["default"]
        if name.startswith("input:"):
            raise TactError(
                f"{self._where} uses {found[0]}, which only an editor can ask for. "
                "Write ${NAME} there, and set NAME in .env."
            )
        raise TactError(f"{self._where} uses {found[0]}, which is not set. Set {name} in .env.")


def _server(entry: object, where: str, places: Mapping[str, str]) -> Server:
    if not isinstance(entry, dict):
        raise TactError(f'{where} is not an object. Write {{"command": "..."}} or {{"url": "..."}}.')
    if entry.get("disabled") is True:  # It may be unfinished.
        return Server(disabled=True)
    fields = {_OTHER_NAMES.get(key, key): value for key, value in entry.items() if value is not None}
    if "envFile" in fields:
        raise TactError(
            f'{where} has an "envFile", which Tact does not read. Put its lines in .env, and name each under '
            '"env", as "NAME": "${NAME}".'
        )
    variables = _Variables(places, where)
    env = fields["env"] = variables.fill_in(fields.get("env", {}), os.environ)
    known = {**os.environ, **(env if isinstance(env, dict) else {})}
    fields |= {key: variables.fill_in(fields[key], known) for key in _WITH_VARIABLES if key in fields}
    try:
        server = Server.model_validate(fields | {"filled_in": variables.used})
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
