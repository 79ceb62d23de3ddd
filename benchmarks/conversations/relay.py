"""Play the model behind a run of the conversations, from its requests alone.

    python -m benchmarks.conversations.relay FOLDER next [--share K/N] [--fresh]
    python -m benchmarks.conversations.relay FOLDER answer < answers.jsonl

Each answer is a line: {"id": ID, "content": TEXT} or {"id": ID, "calls": [{"name": …, "arguments": {…}}]}.
"""

# It is started for every batch, and so imports only the standard library.

import argparse
import hashlib
import json
import os
import shutil
import sys
import time
from itertools import groupby
from pathlib import Path

BATCH = 25_000  # Characters
LONGEST_WAIT = 480  # Seconds
SETTLING = 3  # Seconds to wait for further requests, once there is one.
ABOUT = "About the user:"  # Up to here, the system prompt is the same for all users.


def read(file):
    try:
        return json.loads(file.read_text())
    except FileNotFoundError:
        return None


def write(file, value):
    """Write it so that a reader finds all of it or nothing."""
    draft = file.with_suffix(".part")
    draft.write_text(json.dumps(value, ensure_ascii=False))
    draft.replace(file)


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def basis(answer, tools):
    """Return a digest of the tools' names, and of the whole of those that the answer calls."""
    called = {call["name"] for call in answer.get("calls") or []}
    schemas = [tool["function"] for tool in tools]
    return digest([schema if schema["name"] in called else schema["name"] for schema in schemas])


def prepare(folder, talks):
    """Prepare the folder for a run of these talks. Earlier answers stay."""
    for name in ("pending", "seen", "running"):
        shutil.rmtree(folder / name, ignore_errors=True)
    for name in ("answers", "pending", "seen", "running"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for talk in talks:
        (folder / "running" / str(talk)).touch()
    write(folder / "run.json", os.getpid())


def end_talk(folder, talk):
    (folder / "running" / str(talk)).unlink()


def _is_running(folder):
    try:
        os.kill(read(folder / "run.json"), 0)  # This sends nothing.
    except ProcessLookupError:
        return False
    return True


def _waiting(folder, is_mine):
    """Return the pending requests' files, oldest first, once there are any. None if the run is over."""
    end, earlier = time.monotonic() + LONGEST_WAIT, []
    while time.monotonic() < end:
        if (folder / "run.json").exists():
            running = [file for file in (folder / "running").iterdir() if is_mine(int(file.name))]
            if not (running and _is_running(folder)):
                return None
            files = [file for file in (folder / "pending").glob("*.json") if is_mine(_talk_of(file))]
            if files and len(files) in (len(earlier), len(running)):
                return sorted(files, key=lambda file: file.stat().st_mtime)
            earlier = files
        time.sleep(SETTLING)
    return []


def _talk_of(file):
    return int(file.stem.partition("-")[0])


def next_batch(folder, share, of, fresh):
    """Return the pending requests of one player, without what that player has been shown before."""

    def is_mine(talk):
        return talk % of == share % of

    files = _waiting(folder, is_mine)
    if not files:
        return "The run is over." if files is None else "Nothing is pending yet. Ask again."
    player = folder / "seen" / f"player{share}of{of}.json"
    if fresh:
        talks = [file for file in (folder / "seen").glob("[0-9]*.json") if is_mine(_talk_of(file))]
        for file in (player, *talks):
            file.unlink(missing_ok=True)
    known, parts = read(player) or [], []
    # Talks under way come first, while the player still has them in mind.
    for file in sorted(files, key=lambda file: not (folder / "seen" / f"{_talk_of(file)}.json").exists()):
        request, now_known = read(file), list(known)
        seen = read(folder / "seen" / f"{request['talk']}.json") or {}
        text = _shown(file.stem, request, seen, now_known)
        if parts and sum(map(len, parts)) + len(text) > BATCH:
            break
        known = now_known
        parts.append(text)
    write(player, known)
    return "\n\n".join([*parts, f"({len(parts)} of {len(files)} pending requests)"])


def _shown(name, request, seen, known):
    """Word one request. What all talks share is shown once, and added to `known`."""
    shared, lines = [], [f"===== id {name} (talk {request['talk']}) ====="]

    def label(title, text):
        mark = f"{title} {digest(text)[:3]}"
        if digest(text) not in known:
            known.append(digest(text))
            shared.append(f"##### {mark}\n{text}")
        return mark

    schemas = [tool["function"] for tool in request["tools"]]
    for schema in schemas:
        if digest(schema) not in known:
            known.append(digest(schema))
            parameters = json.dumps(schema["parameters"], ensure_ascii=False, separators=(",", ":"))
            shared.append(f"tool {schema['name']}: {schema['description']} {parameters}")
    tools = label("toolset", ", ".join(schema["name"] for schema in schemas)) if schemas else "no tools"
    if digest(request["tools"]) != seen.get("tools"):
        lines.append(f"[{tools}]")
    marks = [_mark(message) for message in request["messages"]]
    if gone := [mark for mark in seen.get("calls", []) if mark not in marks]:
        lines.append(
            f"[Your calls in earlier turns ({len(gone)}) and their results are no longer in the prompt.]"
        )
    names = {
        call["id"]: call["function"]["name"]
        for message in request["messages"]
        for call in message.get("tool_calls") or []
    }
    unseen = list(seen.get("messages", []))
    for message, mark in zip(request["messages"], marks, strict=True):
        text = message.get("content") or ""
        if mark in unseen:
            unseen.remove(mark)
            continue
        if message["role"] == "system":
            fixed, about, own = text.partition(ABOUT)
            text = f"[{label('system prompt', fixed)}] {about}{own}"
        role = f"result of {names[message['tool_call_id']]}" if message["role"] == "tool" else message["role"]
        calls = [
            f"{call['function']['name']} {call['function']['arguments']}"
            for call in message.get("tool_calls") or []
        ]
        lines.append(
            "\n".join(filter(None, [f"--- {role}", _shortened(text, seen.get("lines", [])), *calls]))
        )
    if request["messages"][-1]["role"] == "tool" and seen:
        asked = [message["content"] for message in request["messages"] if message["role"] == "user"][-1]
        lines.insert(1, f"[Still on: {asked.rpartition('</context>')[2].strip()[:200]!r}]")
    return "\n".join([*shared, *lines])


def _shortened(text, seen):
    """Leave out the middle of each long run of lines that this talk has shown."""
    kept = []
    for is_old, group in groupby(text.splitlines(), key=lambda line: digest(line) in seen):
        lines = list(group)
        if is_old and len(lines) > 3:
            lines = [lines[0][:80], f"[… {len(lines) - 2} lines as before …]", lines[-1][:80]]
        kept += lines
    return "\n".join(kept)


def _mark(message):
    """Identify a message. A player's own calls are known by their names and arguments."""
    calls = [call["function"] for call in message.get("tool_calls") or []]
    if calls:
        return digest([(call["name"], json.loads(call["arguments"])) for call in calls])
    return digest([message["role"], message.get("content"), message.get("tool_call_id")])


def answer(folder, line):
    """Hand one answer to the run, and note what its player has now seen of that talk."""
    given = json.loads(line)
    calls = given.get("calls") or []
    if not (calls or isinstance(given.get("content"), str)):
        raise ValueError('give "content" as text, which may be empty, or "calls"')
    own = [digest([(call["name"], call.get("arguments", {})) for call in calls])] if calls else []
    file = folder / "pending" / f"{Path(str(given['id'])).name}.json"
    if not (request := read(file)):
        raise ValueError(f"no request {given['id']} is pending")
    messages, seen = request["messages"], folder / "seen" / f"{request['talk']}.json"
    texts = [*(message.get("content") or "" for message in messages), given.get("content") or ""]
    lines = {digest(line) for text in texts for line in text.splitlines()}
    now_seen = {
        "tools": digest(request["tools"]),
        "messages": [*map(_mark, messages), *own],
        "calls": [*(_mark(message) for message in messages if message.get("tool_calls")), *own],
        "lines": sorted(lines),
    }
    write(seen, now_seen)
    file.unlink()
    write(folder / "answers" / f"{request['key']}.json", given | {"rests_on": basis(given, request["tools"])})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("job", choices=("next", "answer"))
    parser.add_argument("--share", default="1/1", metavar="K/N", help="you are player K of N")
    parser.add_argument("--fresh", action="store_true", help="show everything again, for a new player")
    given = parser.parse_args()
    if given.job == "next":
        print(next_batch(given.folder, *map(int, given.share.split("/")), given.fresh))
        return
    taken = 0
    for number, line in enumerate(sys.stdin, start=1):
        try:
            if line.strip():
                answer(given.folder, line)
                taken += 1
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            print(f"Line {number} was not taken ({error!r}). Send it again in the form that --help shows.")
    print(f"Answers taken: {taken}")


if __name__ == "__main__":
    main()
