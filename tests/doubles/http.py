"""A loopback HTTP server for the doubles to build on."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Server:
    """Subclasses define `respond(path, headers, body)`: a status, a payload and any headers, or None."""

    def __init__(self, tls=None):
        self.port, self._tls = 0, tls
        self.closing = threading.Event()
        self.up()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def answer(self, method, path, headers, body):
        return self.respond(path, headers, body)

    def up(self):
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(length := int(self.headers.get("Content-Length", 0)))
                if len(body) < length:
                    return  # The client hung up halfway.
                if response := owner.answer(self.command, self.path, self.headers, body):
                    status, payload, *headers = response
                    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
                    with suppress(OSError):
                        self.send_response(status)
                        if "Content-Type" not in dict(headers):
                            self.send_header("Content-Type", "application/json")
                        self.send_header("Content-Length", str(len(data)))
                        self.send_header("Retry-After-Ms", "10")
                        for header in headers:
                            self.send_header(*header)
                        self.end_headers()
                        self.wfile.write(data)

            do_GET = do_HEAD = do_PUT = do_DELETE = do_POST  # noqa: N815

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        self._server.block_on_close = False
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def down(self):
        self._server.shutdown()
        self._server.server_close()

    def close(self):
        self.closing.set()
        self.down()


class Eavesdropper(Server):
    """Notes every request, and has nothing to give."""

    def __init__(self):
        self.paths = []
        super().__init__()

    def respond(self, path, headers, body):
        self.paths.append(path)
        return 404, {}


class Dripper:
    """Sends `start` to each client, and then `drop` again and again, until the client hangs up."""

    HEADERS = b"HTTP/1.1 200 OK\r\nX-Padding: "
    BODY = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n"
    EVENTS = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"

    def __init__(self, start=HEADERS, drop=b" "):
        self.start, self.drop = start, drop
        self.hung_up, closing = threading.Event(), threading.Event()
        owner = self

        class Handler(BaseRequestHandler):
            def handle(self):
                try:
                    self.request.recv(2**16)
                    self.request.sendall(owner.start)
                    while not closing.wait(0.02):
                        self.request.sendall(owner.drop)
                except OSError:
                    owner.hung_up.set()

        self._closing, self._server = closing, ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
