"""The benchmark's own servers on loopback: the lives' weather, and the model behind the relay."""

import hashlib
import json
import threading
import time
from contextlib import contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from benchmarks.conversations import lives, relay

MODEL = "played"
CONTEXT = 128_000  # Tokens
POLL = 0.5  # Seconds


@contextmanager
def serving(respond):
    """Yield the address of a server. `respond` is given a path and its query or body, and returns JSON."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            self._send(respond(url.path, dict(parse_qsl(url.query))))

        def do_POST(self):
            self._send(respond(self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))

        def _send(self, answer):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def weather(path, query):
    """Answer as Open-Meteo does, for the lives' towns alone. A town's latitude is its place in the list."""
    known = [lives.load(file.stem) for file in sorted(lives.FOLDER.glob("*.toml"))]
    if path.endswith("/search"):
        name = query["name"].partition(",")[0].casefold()
        towns = [
            {"name": life["town"], "country": life["country"], "latitude": place, "longitude": 0}
            for place, life in enumerate(known)
            if life["town"].casefold() == name
        ]
        return {"results": towns}
    life = known[round(float(query["latitude"]))]
    midnight = lives.start(life).replace(hour=0, minute=0)
    rows = []
    for day, (low, high, *rain) in enumerate(life["weather"][: int(query["forecast_days"])]):
        for hour in range(24):
            is_wet = bool(rain) and rain[0] < hour <= rain[1]  # A row tells of the hour before it.
            warmth = max(0, 1 - abs(hour - 14) / 9)
            at = f"{midnight + timedelta(days=day, hours=hour):%Y-%m-%dT%H:%M}"
            rows.append((at, round(low + (high - low) * warmth, 1), 2.0 * is_wet, 5 + 85 * is_wet))
    names = "time", "temperature_2m", "precipitation", "precipitation_probability"
    hourly = dict(zip(names, zip(*rows, strict=True), strict=True))
    return {"utc_offset_seconds": midnight.utcoffset().total_seconds(), "hourly": hourly}


class PlayedModel:
    """An OpenAI-compatible server at /TALK/v1, which leaves each request in a folder for a player."""

    def __init__(self, folder):
        self._folder = folder
        self.kept = self.played = 0  # How many answers came from an earlier run, and how many are new.

    def __call__(self, path, request):
        if path.endswith("/models"):
            return {"data": [{"id": MODEL, "context_length": CONTEXT}]}
        key = hashlib.sha256(json.dumps(request["messages"], sort_keys=True).encode()).hexdigest()
        answer = self._answer(int(path.split("/")[1]), key, request)
        message = {"role": "assistant", "content": answer.get("content") or ""}
        if calls := answer.get("calls"):
            message["tool_calls"] = [
                {
                    "id": f"{key[:7]}{place:02}",
                    "type": "function",
                    "function": {
                        "name": call["name"],
                        "arguments": json.dumps(call.get("arguments", {}), ensure_ascii=False),
                    },
                }
                for place, call in enumerate(calls)
            ]
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
        return {"id": key, "object": "chat.completion", "created": 0, "model": MODEL, "choices": [choice]}

    def _answer(self, talk, key, request):
        """An earlier answer to the same messages holds while the tools that it rests on are the same."""
        file, tools = self._folder / "answers" / f"{key}.json", request.get("tools", [])
        kept = relay.read(file)
        if kept and kept["rests_on"] == relay.basis(kept, tools):
            self.kept += 1
            return kept
        file.unlink(missing_ok=True)
        pending = {"talk": talk, "key": key, "messages": request["messages"], "tools": tools}
        relay.write(self._folder / "pending" / f"{talk}-{key[:3]}.json", pending)
        while not file.exists():
            time.sleep(POLL)
        self.played += 1
        return relay.read(file)
