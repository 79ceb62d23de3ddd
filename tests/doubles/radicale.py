"""A real CalDAV server on the loopback address."""

import logging
import threading
from contextlib import contextmanager
from uuid import uuid4
from wsgiref.simple_server import WSGIRequestHandler, make_server
from xml.sax.saxutils import escape

import httpx
import icalendar
from radicale import Application, config

from core.features.sources.setups import CalDavSetup

USER, PASSWORD = "ada", "correct-horse"
MAKE = """<C:mkcalendar xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav"><set><prop>
<displayname>{name}</displayname>
<C:supported-calendar-component-set><C:comp name="{holds}"/></C:supported-calendar-component-set>
</prop></set></C:mkcalendar>"""


class Account:
    """A calendar is known by its address."""

    def __init__(self, port):
        self.port, self.url, self.user, self.password = port, f"http://127.0.0.1:{port}", USER, PASSWORD
        self.client = httpx.Client(auth=(USER, PASSWORD), trust_env=False, timeout=30)

    def setup(self, url=None):
        return CalDavSetup(httpx.URL(url or self.url), self.user, self.password)

    def calendar(self, name, holds="VEVENT"):
        url = f"{self.url}/{self.user}/{uuid4().hex}/"
        body = MAKE.format(name=escape(name), holds=holds)
        self.client.request("MKCALENDAR", url, content=body).raise_for_status()
        return url

    def put(self, calendar, subject, starts, ends, **more):
        """`more` are further properties, such as rrule={"freq": "weekly"}."""
        event, document = icalendar.Event(), icalendar.Calendar({"VERSION": "2.0", "PRODID": "test"})
        fields = {"uid": uuid4().hex, "summary": subject, "dtstart": starts, "dtend": ends} | more
        for name, value in fields.items():
            event.add(name, value)
        document.add_component(event)
        document.add_missing_timezones()
        self.client.put(f"{calendar}{uuid4().hex}.ics", content=document.to_ical()).raise_for_status()

    def events(self, calendar):
        """As icalendar's events."""
        data = self.client.get(calendar).raise_for_status().content
        return icalendar.Calendar.from_ical(data).walk("VEVENT")


class _Quiet(WSGIRequestHandler):
    def log_message(self, *args):
        pass


@contextmanager
def radicale(tmp_path):
    """An account without calendars."""
    folder = tmp_path / "radicale"
    folder.mkdir()
    (folder / "users").write_text(f"{USER}:{PASSWORD}\n")
    auth = {"type": "htpasswd", "htpasswd_filename": str(folder / "users"), "htpasswd_encryption": "plain"}
    storage = {"filesystem_folder": str(folder / "data")}
    settings = config.load()
    settings.update({"auth": auth | {"delay": "0"}, "storage": storage}, "test")
    logging.getLogger("radicale").disabled = True  # Tests look for addresses in our own log.
    with make_server("127.0.0.1", 0, Application(settings), handler_class=_Quiet) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        account = Account(server.server_port)
        try:
            yield account
        finally:
            account.client.close()
            server.shutdown()
