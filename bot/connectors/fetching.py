"""HTTP for sources. An address from chat reaches the public internet, and what the operator lists."""

import socket
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from ipaddress import IPv6Address, ip_address, ip_network
from ssl import SSLContext
from typing import NamedTuple, Self

import httpx

from core.deadline import Deadline
from core.errors import SourceError
from core.features.sources.setups import address
from core.language.i18n import tr

TIMEOUT = 15  # Seconds
SLOWEST = 250_000  # Bytes a second. A large answer that comes this fast is not cut off.
MAX_BYTES = 50_000_000
REDIRECTS = 5
_NAT64 = ip_network("64:ff9b::/96")


class Answer(NamedTuple):
    url: httpx.URL  # Where it came from, after any redirects.
    status: int
    headers: httpx.Headers
    body: bytes  # Empty unless the request succeeded.

    def content(self) -> bytes:
        """The body, or the error that the status stands for."""
        if self.status in (401, 403):
            raise SourceError(
                tr("It refuses access ({code}). Check the token, or the secret address.", code=self.status)
            )
        if not httpx.codes.is_success(self.status):
            raise SourceError(tr("It answers with error {code}. Check the address.", code=self.status))
        return self.body

    @property
    def charset(self) -> str | None:
        """The encoding that the server names."""
        return httpx.Response(self.status, headers=self.headers).charset_encoding

    def redirect(self) -> httpx.URL | None:
        if self.status in (301, 302, 303, 307, 308) and "Location" in self.headers:
            return address(str(self.url.join(self.headers["Location"])))
        return None


@dataclass
class Budget:
    """The time and the bytes that the requests of one reading share."""

    max_bytes: int = field(default_factory=lambda: MAX_BYTES)
    _started: float = field(default_factory=time.monotonic)
    _received: int = 0

    def seconds_left(self) -> float:
        if (left := self._started + TIMEOUT + self._received / SLOWEST - time.monotonic()) <= 0:
            raise _too_slow()
        return left

    def spend(self, size: int) -> None:
        self._received += size
        if self._received > self.max_bytes:
            raise SourceError(tr("It sends more than {n} MB. Use a smaller one.", n=self.max_bytes // 10**6))
        self.seconds_left()


@dataclass(frozen=True)
class Fetcher:
    trusted: bool = False  # The address is the operator's own.
    private_hosts: Collection[str] = ()  # Each is a host, or a host and its port.
    _clients: dict[str, httpx.AsyncClient] | None = field(default=None, compare=False)  # By host.

    @contextmanager
    def keeping_connections(self) -> Iterator[Self]:
        """Give a fetcher whose requests to one host share a connection."""
        clients: dict[str, httpx.AsyncClient] = {}
        try:
            yield replace(self, _clients=clients)
        finally:
            for client in clients.values():
                Deadline(0).clean_up(client.aclose())

    def get(self, url: httpx.URL, token: str | None = None) -> bytes:
        """With a token, no redirect is followed."""
        if token:
            return self.send("GET", url, {"Authorization": f"Bearer {token}"}, Budget()).content()
        return self.follow(url, {}, Budget()).content()

    def follow(self, url: httpx.URL, headers: Mapping[str, str], budget: Budget) -> Answer:
        """A GET that follows redirects. The headers go to every host, so they must hold no secret."""
        for _ in range(REDIRECTS + 1):
            answer = self.send("GET", url, headers, budget)
            if not (target := answer.redirect()):
                break
            url = target
        return answer

    def send(
        self, method: str, url: httpx.URL, headers: Mapping[str, str], budget: Budget, body: bytes = b""
    ) -> Answer:
        """One request, whatever status it gets."""
        if self._clients is None:
            with self.keeping_connections() as fetcher:
                return fetcher.send(method, url, headers, budget, body)
        # Only a trusted address may use a proxy, since a proxy would look the host up again.
        proxied = self.trusted and url.scheme == "https"
        # Each host has its own client: two at one IP address must not share the check of a certificate.
        if (origin := f"{url.scheme}://{url.host}") not in self._clients:
            self._clients[origin] = httpx.AsyncClient(timeout=None, verify=_certificates(), trust_env=proxied)
        client = self._clients[origin]
        try:
            request = client.build_request(
                method,
                self._checked(url),
                content=body,
                headers={**headers, "Accept-Encoding": "identity", "Host": url.netloc.decode()},
                extensions=None if proxied else {"sni_hostname": url.raw_host.decode()},
            )
            response = Deadline(budget.seconds_left()).wait(client.send(request, stream=True))
            return Answer(url, response.status_code, response.headers, _body(response, budget))
        except TimeoutError:
            raise _too_slow() from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError):
            raise SourceError(
                tr("It cannot be reached. Check that it is running, and its address.")
            ) from None

    def _checked(self, url: httpx.URL) -> httpx.URL:
        """Where to connect: to the address that was checked, whatever a second look-up would say."""
        port = url.port or (443 if url.scheme == "https" else 80)
        found = self.check_host(url.raw_host.decode(), port)
        return url.copy_with(host=found) if found else url

    def check_host(self, host: str, port: int) -> str | None:
        """Refuse a private host that is not listed. Return its IP address, if that had to be checked."""
        if self.trusted or host in self.private_hosts or f"{host}:{port}" in self.private_hosts:
            return None
        found = [str(one[4][0]) for one in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        if not all(map(is_public, found)):
            raise SourceError(
                tr("That address is on a private network. The operator can allow it in TACT_PRIVATE_HOSTS.")
            )
        return found[0]


def _body(response: httpx.Response, budget: Budget) -> bytes:
    """Read the body of a request that succeeded, within the budget."""
    chunks, received = response.aiter_bytes(), bytearray()

    async def next_chunk() -> bytes:
        return await anext(chunks, b"")

    try:
        while response.is_success and (chunk := Deadline(budget.seconds_left()).wait(next_chunk())):
            budget.spend(len(chunk))
            received += chunk
    finally:
        Deadline(0).clean_up(response.aclose())
    return bytes(received)


@contextmanager
def parsing() -> Iterator[None]:
    """Any failure inside is a `SourceError`. Parsers raise errors of many types, which may quote a secret."""
    try:
        yield
    except SourceError:
        raise
    except Exception:
        raise SourceError(
            tr("What came back is not in the expected format. Check the address or file.")
        ) from None


def is_public(text: str) -> bool:
    """An address is public unless it is special or this machine's own, however it is wrapped in IPv6."""
    ip = ip_address(text)
    if isinstance(ip, IPv6Address):
        if ip.ipv4_mapped:
            ip = ip.ipv4_mapped
        elif ip.sixtofour:
            ip = ip.sixtofour
        elif ip in _NAT64:
            ip = ip_address(int(ip) % 2**32)
    if not ip.is_global or ip.is_multicast or ip.is_reserved:
        return False
    family = socket.AF_INET6 if ip.version == 6 else socket.AF_INET
    with suppress(OSError), socket.socket(family) as probe:
        probe.bind((str(ip), 0))  # Only an address of our own can be bound.
        return False
    return True


def _too_slow() -> SourceError:
    return SourceError(tr("It did not answer within {n} seconds. Check its load.", n=TIMEOUT))


@cache
def _certificates() -> SSLContext:
    return httpx.create_ssl_context()
