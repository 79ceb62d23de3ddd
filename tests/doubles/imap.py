"""A real IMAP server, pymap, with one account, and mails to put in it."""

import socket
import subprocess
import sys
import uuid
from contextlib import contextmanager, suppress
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path

from imapclient import IMAPClient

from tests.drivers import MONDAY, until

USER, PASSWORD = "sam@home.example", "p4ss/w0rd,long"
ME = f"Sam Carter <{USER}>"


def letter(sender, subject, text="", *, at=MONDAY, to=ME, html=None, **headers):
    """Underscores in a header's name stand for hyphens."""
    message = EmailMessage()
    given = {"From": sender, "To": to, "Subject": subject, "Date": format_datetime(at)}
    given["Message-ID"] = f"<{uuid.uuid4()}@mail.example>"
    for name, value in (given | {name.replace("_", "-"): value for name, value in headers.items()}).items():
        message[name] = value
    message.set_content(html or text, subtype="html" if html else "plain")
    return message


class ImapServer:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        command = [Path(sys.executable).with_name("pymap"), "--host", "127.0.0.1", "--port", str(self.port)]
        command += ["--no-tls", "--no-service", "managesieve", "--no-service", "admin", "dict"]
        command += ["--demo-user", USER, "--demo-password", PASSWORD]
        self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        until(self._listens)
        self.url = f"imap://sam%40home.example:p4ss%2Fw0rd%2Clong@127.0.0.1:{self.port}"
        with self.client() as client:
            client.create_folder("Sent")

    @contextmanager
    def client(self):
        with IMAPClient("127.0.0.1", self.port, ssl=False) as client:
            client.login(USER, PASSWORD)
            yield client

    def deliver(self, *messages, folder="INBOX", flags=()):
        with self.client() as client:
            for message in messages:
                client.append(folder, bytes(message).replace(b"\n", b"\r\n"), flags)
        return messages[0]

    def close(self):
        self._process.kill()
        self._process.wait()

    def _listens(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 1):
            return True
        return False
