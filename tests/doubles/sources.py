"""Servers in the shapes that calendars, ActivityWatch and Home Assistant document."""

import json
import re
from urllib.parse import parse_qs, urlsplit

from tests.doubles.http import Server
from tests.drivers import MONDAY


def calendar(*events):
    """Each event is its lines, with | between them."""
    parts = [f"BEGIN:VEVENT|UID:{number}|{event}|END:VEVENT" for number, event in enumerate(events)]
    return "|".join(["BEGIN:VCALENDAR|VERSION:2.0", *parts, "END:VCALENDAR|"]).replace("|", "\r\n").encode()


class Site(Server):
    """Gives `response` to any request. None hangs."""

    def __init__(self):
        self.response = 404, b""
        self.paths = []
        super().__init__()

    def respond(self, path, headers, body):
        self.paths.append(path)
        if self.response is None:
            self.closing.wait(60)
        return self.response


class ActivityWatchServer(Server):
    def __init__(self):
        self.events = {"afkstatus": [], "currentwindow": []}  # Newest first.
        super().__init__()

    def saw(self, kind, start, seconds, **data):
        self.events[kind].insert(
            0, {"id": 1, "timestamp": start.isoformat(), "duration": seconds, "data": data}
        )

    def respond(self, path, headers, body):
        if not headers["Host"].startswith(("127.0.0.1", "localhost")):
            return 400, {"message": "Host header is invalid"}
        buckets = {f"aw-{kind}_laptop": {"type": kind, "hostname": "laptop"} for kind in self.events}
        url = urlsplit(path)
        match url.path.split("/"):
            case ["", "api", "0", "buckets", ""]:
                return 200, buckets
            case ["", "api", "0", "buckets", name, "events"] if name in buckets:
                return 200, self.events[buckets[name]["type"]][: int(parse_qs(url.query)["limit"][0])]
        return 404, {"message": "Not found"}


class HomeAssistantServer(Server):
    TOKEN = "long-lived-token"

    def __init__(self):
        self.states = {}
        self.changed = {}  # When each entity last got a new value.
        self.reported = {}  # When it was last heard from. Only a template shows that.
        self.is_admin = True
        self.refusals = 0
        super().__init__()

    def respond(self, path, headers, body):
        if headers["Authorization"] != f"Bearer {self.TOKEN}" or (
            path == "/api/template" and not self.is_admin
        ):
            self.refusals += 1
            return 401, b"401: Unauthorized"
        if path == "/api/template":
            entity = re.fullmatch(r"{{ states\['(.*)'\].last_reported }}", json.loads(body)["template"])[1]
            return 200, str(self.reported.get(entity, self.changed.get(entity, MONDAY))).encode()
        if (entity := path.removeprefix("/api/states/")) not in self.states:
            return 404, {"message": "Entity not found."}
        changed = self.changed.get(entity, MONDAY).isoformat()
        stamps = dict.fromkeys(("last_changed", "last_updated", "last_reported"), changed)
        return 200, {"entity_id": entity, "state": self.states[entity], "attributes": {}, **stamps}
