"""HTTP for sources. An address from chat reaches the public internet, and what the operator lists."""

import socket
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv6Address, ip_address, ip_network
from ssl import SSLContext

import httpx

from core.features.sources.setups import SourceError, address
from core.i18n import tr

TIMEOUT = 15  # Seconds
MAX_BYTES = 20_000_000
REDIRECTS = 3
_NAT64 = ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class Fetcher:
    trusted: bool = False  # The address is the operator's own.
    private_hosts: Collection[str] = ()  # Each is a host, or a host and its port.

    def get(self, url: httpx.URL, token: str | None = None) -> bytes:
        """With a token, no redirect is followed."""
        headers = {"Accept-Encoding": "identity"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        deadline = time.monotonic() + TIMEOUT
        try:
            for _ in range(REDIRECTS + 1):
                # Only a trusted address may use a proxy, since a proxy would look the host up again.
                proxied = self.trusted and url.scheme == "https"
                with httpx.Client(timeout=TIMEOUT, verify=_certificates(), trust_env=proxied) as client:
                    response = client.send(self._request(client, url, headers), stream=True)
                    if token or not response.has_redirect_location:
                        return _body(response, deadline)
                    url = address(str(url.join(response.headers["Location"])))
        except httpx.TimeoutException:
            raise _too_slow() from None
        except (httpx.HTTPError, OSError):
            raise SourceError(
                tr("It cannot be reached. Check that it is running, and its address.")
            ) from None
        raise SourceError(tr("It answers with error {code}. Check the address.", code=response.status_code))

    def _request(self, client: httpx.Client, url: httpx.URL, headers: dict[str, str]) -> httpx.Request:
        port = url.port or (443 if url.scheme == "https" else 80)
        if self.trusted or url.host in self.private_hosts or f"{url.host}:{port}" in self.private_hosts:
            return client.build_request("GET", url, headers=headers)
        host = url.raw_host.decode()
        found = [str(one[4][0]) for one in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        if not all(map(is_public, found)):
            raise SourceError(
                tr("That address is on a private network. The operator can allow it in TACT_PRIVATE_HOSTS.")
            )
        # We connect to the address that was checked, whatever a second look-up would say.
        return client.build_request(
            "GET",
            url.copy_with(host=found[0]),
            headers=headers | {"Host": url.netloc.decode()},
            extensions={"sni_hostname": host},
        )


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


def _body(response: httpx.Response, deadline: float) -> bytes:
    code = response.status_code
    if code in (401, 403):
        raise SourceError(
            tr("It refuses access ({code}). Check the token, or the secret address.", code=code)
        )
    if not response.is_success:
        raise SourceError(tr("It answers with error {code}. Check the address.", code=code))
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            raise SourceError(tr("It sends more than {n} MB. Use a smaller one.", n=MAX_BYTES // 10**6))
        if time.monotonic() > deadline:
            raise _too_slow()
    return bytes(body)


def _too_slow() -> SourceError:
    return SourceError(tr("It did not answer within {n} seconds. Check its load.", n=TIMEOUT))


@cache
def _certificates() -> SSLContext:
    return httpx.create_ssl_context()
