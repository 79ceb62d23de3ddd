"""A mailbox's set-up: `imaps://USER:PASSWORD@HOST[:PORT][/FOLDER]`, or an address with its app password."""

from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from core.errors import SourceError
from core.language.i18n import tr

PORTS = {"imaps": 993, "imap": 143}

_SERVERS = {
    "imap.gmail.com": ("gmail.com", "googlemail.com"),
    "imap.mail.me.com": ("icloud.com", "me.com", "mac.com"),
    "imap.fastmail.com": ("fastmail.com", "fastmail.fm"),
}
_MICROSOFT = ("outlook", "hotmail", "live", "msn", "office365")  # The name before a domain's ending.


class Setup(NamedTuple):
    host: str
    port: int
    user: str
    password: str
    folder: str
    is_secure: bool


def as_url(text: str) -> str:
    """Turn "ADDRESS PASSWORD [SERVER]" into a URL."""
    if "://" in text:
        return text.strip()
    user, *rest = text.split() or [""]
    host = server_of(user) or (rest.pop() if len(rest) > 1 and "." in rest[-1] else "")
    return url_of(user, " ".join(rest), host)


def server_of(address: str) -> str:
    """Return the IMAP server of a well-known provider, or nothing."""
    _refuse_microsoft(domain := address.rpartition("@")[2].casefold())
    return next((server for server, domains in _SERVERS.items() if domain in domains), "")


def url_of(user: str, password: str, host: str) -> str:
    if not (password and host):
        raise SourceError(
            tr(
                "Give your address and an app password. Unless it is at Gmail, iCloud or Fastmail, add its "
                "IMAP server too, such as imap.example.org."
            )
        )
    if host == "imap.gmail.com":  # Google shows an app password with spaces, which are no part of it.
        password = password.replace(" ", "")
    return f"imaps://{quote(user, safe='')}:{quote(password, safe='')}@{host}"


def parse(setup: str) -> Setup:
    with suppress(ValueError):
        url = urlsplit(setup)
        if (
            url.scheme in PORTS
            and url.hostname
            and url.username
            and url.password
            and not (url.query or url.fragment)
        ):
            _refuse_microsoft(url.hostname)
            if url.scheme == "imap" and not _is_loopback(url.hostname):
                raise SourceError(tr("Use imaps://. Plain imap:// would show your password to the network."))
            login, folder = (unquote(url.username), unquote(url.password)), unquote(url.path[1:]) or "INBOX"
            return Setup(url.hostname, url.port or PORTS[url.scheme], *login, folder, url.scheme == "imaps")
    raise SourceError(
        tr("Give imaps://USER:PASSWORD@HOST, and write a /, ?, # or comma in them as %2F, %3F, %23 or %2C.")
    )


def _refuse_microsoft(domain: str) -> None:
    if domain.replace(".co.uk", ".uk").split(".")[-2:][0] in _MICROSOFT:
        raise SourceError(
            tr("Outlook and Microsoft 365 need OAuth, which I lack. Have that mail forwarded elsewhere.")
        )


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
