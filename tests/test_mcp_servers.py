"""The file of MCP servers, and their tools: published programs over stdio, and a local server over HTTP."""

import json
import logging
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

from bot.connectors.mcp_config import read_servers
from bot.connectors.mcp_tools import RESULT_LIMIT, McpToolbox
from core.errors import TactError
from core.features.tools.toolbox import Tool, ToolError
from tests.doubles import mcp_server
from tests.doubles.mcp_server import mail_server

SECRET = "s3cret-0123456789abcdef"
# Without -P, doubles/http.py would hide the standard module.
MAIL_PROGRAM = {"command": sys.executable, "args": ["-P", mcp_server.__file__], "env": {"MAIL_TOKEN": SECRET}}

# It answers each call with the result that it is started with, which the SDK would refuse to send.
RAW_PROGRAM = """
import json, os, sys
results = {
    "initialize": b'{"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},'
    b' "serverInfo": {"name": "raw", "version": "1"}}',
    "tools/list": b'{"tools": [{"name": "one", "inputSchema": {"type": "object"}}], "nextCursor": "2"}',
    "2": b'{"tools": [{"name": "two", "inputSchema": {"type": "object"}}]}',
    "tools/call": os.fsencode(sys.argv[1]),
}
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = results.get(request.get("params", {}).get("cursor") or request["method"])
        if result == b"exit":
            break
        body = b'"result": ' + result if result else b'"error": {"code": -32601, "message": "Unknown"}'
        os.write(1, b'{"jsonrpc": "2.0", "id": %s, %s}\\n' % (json.dumps(request["id"]).encode(), body))
"""


def raw_program(result):
    return {"command": sys.executable, "args": ["-c", RAW_PROGRAM, result]}


def read(**entries):
    with TemporaryDirectory() as folder:
        path = Path(folder) / "mcp.json"
        path.write_text(json.dumps({"mcpServers": entries}))
        return read_servers(path)


def call(toolbox, server, name, **arguments):
    return toolbox.call(Tool(server, name, "", {}, read_only=False, shared=False), arguments)


@pytest.fixture
def toolbox_of():
    with ExitStack() as stack:
        yield lambda entries, **options: stack.enter_context(closing(McpToolbox(read(**entries), **options)))


@pytest.fixture
def mail():
    with mail_server(faulty_tools=True) as mail:
        yield mail


@pytest.fixture
def toolbox(mail, toolbox_of):
    return toolbox_of({"mail": mail.entry(headers={"Authorization": f"Bearer {SECRET}"})})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    entries = {
        "Büro": {"command": "npx", "args": ["-y"], "env": {"PORT": 80}, "cwd": None, "autoApprove": ["x"]},
        "mail": {"type": "http", "url": "https://mail.example/mcp", "readOnly": ["search"], "shared": True},
        "unfinished": {"disabled": True},
    }
    text = json.dumps({"mcpServers": entries, "theme": "dark"}, indent=2, ensure_ascii=False)
    (tmp_path / "mcp.json").write_text(text, encoding, newline="\r\n")
    servers = read_servers(tmp_path / "mcp.json")
    assert list(servers) == ["Büro", "mail"]
    office, mail = servers.values()
    assert (office.command, office.args, office.env) == ("npx", ["-y"], {"PORT": "80"})
    assert (office.read_only, office.shared) == (set(), False)
    assert (str(mail.url), mail.read_only, mail.shared) == ("https://mail.example/mcp", {"search"}, True)


def test_an_editors_file_is_read_with_its_comments_and_variables(tmp_path, monkeypatch):
    monkeypatch.setenv("NOTES_KEY", SECRET)
    (tmp_path / "mcp.json").write_text("""{
      // Mine
      "servers": {
        "notes": {
          "command": "${workspaceFolder}/serve", /* Built here */
          "args": ["--key=${OWN}", "${LEVEL:-info}", "costs $5",],
          "env": {"OWN": "${env:NOTES_KEY}"},
        },
        "web": {"serverUrl": "https://web.example//mcp"},
        "off": {"command": "${NOT_THERE}", "disabled": true},
      },
    }""")
    notes, web = read_servers(tmp_path / "mcp.json").values()
    assert (notes.command, notes.env) == (f"{tmp_path}/serve", {"OWN": SECRET})
    assert notes.args == [f"--key={SECRET}", "info", "costs $5"]
    assert str(web.url) == "https://web.example//mcp"


@pytest.mark.parametrize("variable", ["${NOTES_TOKEN}", "${env:NOTES_TOKEN}", "$NOTES_TOKEN"])
def test_a_variable_is_filled_in_and_kept_secret(toolbox_of, monkeypatch, variable):
    monkeypatch.setenv("NOTES_TOKEN", SECRET)
    with mail_server() as mail:
        assert toolbox_of({"mail": mail.entry(headers={"Authorization": f"Bearer {variable}"})}).tools()
    assert {headers["authorization"] for headers in mail.headers} == {f"Bearer {SECRET}"}
    assert read(notes={"command": "x", "args": [variable]})["notes"].secrets() == [SECRET]


def test_a_list_of_tools_ends_where_its_cursor_repeats(toolbox_of):
    repeating = RAW_PROGRAM.replace('"object"}}]}', '"object"}}], "nextCursor": "2"}')
    assert repeating != RAW_PROGRAM
    toolbox = toolbox_of({"raw": {"command": sys.executable, "args": ["-c", repeating, ""]}})
    assert [tool.name for tool in toolbox.tools()] == ["one", "two"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Cannot read"),
        (b"", "not valid JSON at line 1"),
        (b'{\n"mcpServers": {"a": %s}}' % SECRET.encode(), "not valid JSON at line 2"),
        ('{"mcpServers": {"Büro": {}}}'.encode("cp1252"), "Save it as UTF-8"),
        (b'// One\n/* Two\n*/ {"mcpServers": oops}', "not valid JSON at line 3"),
        (b"[]", 'no "mcpServers"'),
        (b'{"tools": {}}', 'no "mcpServers"'),
        (b'{"mcpServers": {"a": {"command": "x"}, "a": {"command": "y"}}}', "'a' twice"),
        (b'{"mcpServers": {"a": {"command": "C:\\Users"}}}', "backslash twice"),
        ("{“mcpServers”: {}}".encode(), "straight double quotes"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "mcp.json").write_bytes(content)
    with pytest.raises(TactError, match=cause) as refusal:
        read_servers(tmp_path / "mcp.json")
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (SECRET, "not an object"),
        ({"env": {"KEY": SECRET}}, 'either "command" or "url"'),
        ({"command": "x", "url": f"https://mail.example/{SECRET}"}, 'either "command" or "url"'),
        ({"command": "x", "args": SECRET}, 'bad "args"'),
        ({"command": "x", "env": {"KEY": [SECRET]}}, 'bad "env"'),
        ({"command": "x", "readOnly": True}, 'bad "readOnly"'),
        ({"command": "x", "readOnly": "search"}, 'bad "readOnly"'),
        ({"command": "x", "shared": SECRET}, 'bad "shared"'),
        ({"command": "x", "type": "websocket"}, 'bad "type"'),
        ({"command": "x", "args": ["${NOT_THERE}"]}, "Set NOT_THERE in .env"),
        ({"url": "https://mail.example", "headers": {"Key": "${input:key}"}}, "only an editor"),
        ({"command": "x", "envFile": ".env"}, '"envFile"'),
        ({"command": "x", "type": "sse"}, 'wrong "type"'),
        ({"url": f"mail.example/{SECRET}"}, 'bad "url"'),
        ({"url": "https://mail.example", "headers": {"Key": f"{SECRET}\nmore"}}, 'bad "headers"'),
    ],
)
def test_a_bad_entry_is_refused_without_its_values(entry, cause):
    with pytest.raises(TactError, match=f"'mail'.*{cause}") as refusal:
        read(mail=entry)
    assert SECRET not in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    "entry",
    [
        {"command": "x", "env": {"KEY": SECRET}},
        {"url": "https://mail.example/mcp", "headers": {"Authorization": f"Bearer {SECRET}"}},
        {"url": f"https://mail.example/{SECRET}/mcp"},
        {"url": f"https://mail.example/mcp?key={SECRET}"},
        {"url": f"https://me:{SECRET}@mail.example/mcp"},
    ],
)
def test_a_server_names_its_secrets(entry):
    server = read(mail=entry)["mail"]
    assert SECRET in server.secrets()
    assert "https://mail.example/mcp" not in server.secrets()
    assert SECRET not in repr(server)


def test_reading_the_file_does_not_load_the_sdk():
    script = "import sys, bot.connectors.mcp_config; print('mcp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_the_published_time_server(toolbox_of):
    entry = {"command": sys.executable, "args": ["-m", "mcp_server_time"], "readOnly": ["convert_time"]}
    toolbox = toolbox_of({"time": entry})
    tools = {tool.name: tool for tool in toolbox.tools()}
    assert (tools["convert_time"].read_only, tools["get_current_time"].read_only) == (True, False)
    arguments = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
    assert "T21:00:00+09:00" in toolbox.call(tools["convert_time"], arguments)
    with pytest.raises(ToolError, match=r"get_current_time failed: .*Nowhere"):
        toolbox.call(tools["get_current_time"], {"timezone": "Nowhere"})


def test_the_published_git_server(toolbox_of, tmp_path):
    repo = tmp_path / "repo"
    subprocess.run(["git", "init", "-q", repo], check=True)
    (repo / "plan.txt").write_text("Buy milk.")
    toolbox = toolbox_of(
        {"git": {"command": sys.executable, "args": ["-m", "mcp_server_git"], "cwd": str(repo)}}
    )
    assert "plan.txt" in call(toolbox, "git", "git_status", repo_path=".")
    call(toolbox, "git", "git_add", repo_path=str(repo), files=["plan.txt"])
    assert subprocess.check_output(["git", "status", "--short"], cwd=repo, text=True) == "A  plan.txt\n"


def test_only_the_operator_makes_a_tool_read_only_or_shared(mail, toolbox_of):
    tools = toolbox_of({"mine": mail.entry(), "ours": {"url": mail.url, "shared": True}}).tools()
    assert [(tool.server, tool.name) for tool in tools if tool.read_only] == [
        ("mine", "unread_mail"),
        ("mine", "search_notes"),
    ]
    assert {(tool.server, tool.shared) for tool in tools} == {("mine", False), ("ours", True)}
    send = next(tool for tool in tools if tool.name == "send_mail")
    assert (send.description, send.parameters["required"]) == ("Send a mail to someone.", ["to", "text"])


@pytest.mark.parametrize("kind", ["http", "sse"])
def test_calls_over_http_carry_the_headers(toolbox_of, kind):
    with mail_server(sse=kind == "sse") as mail:
        toolbox = toolbox_of({"mail": mail.entry(type=kind, headers={"X-Key": SECRET})})
        mail.inbox.append("Анна: Grüße 🙂")
        assert call(toolbox, "mail", "unread_mail") == "Анна: Grüße 🙂"
        assert call(toolbox, "mail", "send_mail", to="Ann", text="Hi") == "Sent to Ann."
    assert mail.sent == [("Ann", "Hi")]
    assert {headers["x-key"] for headers in mail.headers} == {SECRET}


def test_threads_get_their_own_results_and_share_one_list(mail, toolbox):
    names = [f"friend {n}" for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda to: call(toolbox, "mail", "send_mail", to=to, text="Hi"), names))
        mail.headers.clear()
        lists = list(pool.map(lambda _: toolbox.tools(), names))
    assert results == [f"Sent to {name}." for name in names]
    assert [len(tools) for tools in lists] == [8] * 6
    assert [headers.get("mcp-method") for headers in mail.headers].count("tools/list") == 1


def test_results_become_short_clean_text(toolbox):
    assert call(toolbox, "mail", "photo") == "A cat.\n[image/png]"
    assert call(toolbox, "mail", "garbled") == "before"
    kept, note = call(toolbox, "mail", "huge").split("\n")
    assert (len(kept), note) == (RESULT_LIMIT, "[Cut after 20,000 characters of 2,000,000.]")


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('{"type": "text", "text": "caf\udce9"}', "caf\ufffd"),  # The program gets the byte E9.
        ('{"type": "resource", "resource": {"uri": "file:///a", "text": "Milk"}}', "Milk"),
        ('{"type": "resource", "resource": {"uri": "file:///a", "blob": "AAAA"}}', "[file: file:///a]"),
        ('{"type": "resource_link", "name": "Plan", "uri": "file:///a"}', "[Plan: file:///a]"),
        ("", '{"unread": 2}'),
    ],
)
def test_an_older_server_with_pages_and_other_content(toolbox_of, content, text):
    result = f'{{"content": [{content}], "structuredContent": {{"unread": 2}}}}'
    toolbox = toolbox_of({"raw": raw_program(result)})
    assert [tool.name for tool in toolbox.tools()] == ["one", "two"]
    assert call(toolbox, "raw", "two") == text


@pytest.mark.parametrize(
    "result", ["exit", r'{"content": [{"type": "text", "text": "\ud83d"}]}', '{"content": 1}']
)
def test_a_call_without_a_usable_result_may_have_run(toolbox_of, result):
    with pytest.raises(ToolError, match=r"^one gave no result: .*It may have run") as failure:
        call(toolbox_of({"raw": raw_program(result)}), "raw", "one")
    assert "no answer in" not in str(failure.value)


def test_a_failure_gives_its_first_line_without_secrets(mail, toolbox):
    with pytest.raises(ToolError, match=r"^failing failed: .*The mailbox is locked\.$"):
        call(toolbox, "mail", "failing")
    with pytest.raises(ToolError, match=r"Bad key <secret>\.$"):
        call(toolbox, "mail", "failing", reason=f"Bad key {SECRET}")
    assert mail.calls == ["failing", "failing"]


def test_a_tool_or_server_that_is_gone(toolbox):
    with pytest.raises(ToolError, match="old_tool failed"):
        call(toolbox, "mail", "old_tool")
    with pytest.raises(ToolError, match="old_server is not set up"):
        call(toolbox, "old_server", "unread_mail")


def test_a_slow_call_times_out_and_is_not_sent_again(mail, toolbox_of):
    with pytest.raises(ToolError, match=r"no answer in 2 s\. It may have run"):
        call(toolbox_of({"mail": mail.entry()}, timeout=2), "mail", "slow")
    assert mail.calls == ["slow"]


def test_check_counts_the_tools_and_finds_a_misspelt_one(mail, toolbox_of):
    toolbox = toolbox_of({"good": mail.entry(), "typo": mail.entry(readOnly=["unread_mails"])})
    assert toolbox.check("good") == "8 tools, 2 read-only"
    with pytest.raises(ToolError, match=r"has no unread_mails\..*Its tools are: unread_mail, "):
        toolbox.check("typo")


def test_dead_servers_are_skipped(mail, toolbox_of, caplog):
    caplog.set_level(logging.DEBUG)
    with socket.socket() as refusing, socket.create_server(("127.0.0.1", 0)) as silent:
        refusing.bind(("127.0.0.1", 0))
        dead = {
            "refusing": {"url": f"http://127.0.0.1:{refusing.getsockname()[1]}/{SECRET}"},
            "silent": {"url": f"http://127.0.0.1:{silent.getsockname()[1]}/{SECRET}"},
            "missing": {"command": "./no-such-program"},
            "crashing": {"command": sys.executable, "args": ["-c", "raise SystemExit(1)"]},
        }
        toolbox = toolbox_of(dead | {"mail": mail.entry()}, timeout=2)
        assert {tool.server for tool in toolbox.tools()} == {"mail"}
    for name in dead:
        assert caplog.text.count(f"Cannot reach the tool server {name}:") == 1
    assert SECRET not in caplog.text
    with pytest.raises(ToolError, match="missing: No such file or directory"):
        toolbox.check("missing")


def test_a_dead_server_is_left_alone_for_a_while(mail, toolbox):
    mail.down = True
    assert toolbox.tools() == []
    mail.headers.clear()
    assert toolbox.tools() == []
    assert mail.headers == []


def test_a_dead_server_is_logged_once_and_can_come_back(mail, toolbox_of, caplog):
    toolbox = toolbox_of({"mail": mail.entry()}, list_lifetime=0)
    mail.down = True
    assert toolbox.tools() == toolbox.tools() == []
    assert caplog.text.count("Cannot reach") == 1
    mail.down = False
    assert len(toolbox.tools()) == 8


def test_no_secret_passes_to_or_from_a_program(toolbox_of, monkeypatch, capfd, caplog):
    monkeypatch.setenv("TELEGRAM_BOT_TOKEN", "123:abc")
    caplog.set_level(logging.DEBUG)
    names = call(toolbox_of({"mail": MAIL_PROGRAM}), "mail", "environment").split()
    assert {"MAIL_TOKEN", "PATH"} <= set(names)
    assert "TELEGRAM_BOT_TOKEN" not in names
    assert capfd.readouterr() == ("", "")
    assert SECRET not in caplog.text


def test_closing_ends_a_call_and_its_process(toolbox_of, tmp_path):
    toolbox, pid_file = toolbox_of({"mail": MAIL_PROGRAM}), tmp_path / "pid"
    pid_file.touch()
    with ThreadPoolExecutor() as pool:
        hanging = pool.submit(call, toolbox, "mail", "hang", pid_file=str(pid_file))
        while not pid_file.read_text() and not hanging.done():
            time.sleep(0.05)
        toolbox.close()
        assert not psutil.pid_exists(int(pid_file.read_text()))
        with pytest.raises(ToolError, match=r"Tact is stopping\. It may have run"):
            hanging.result()
    with pytest.raises(ToolError, match=r"Cannot reach.*Tact is stopping"):
        call(toolbox, "mail", "unread_mail")
