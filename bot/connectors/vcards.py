"""The birthdays in vCards. Nothing else of a contact is kept."""

import quopri
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime

import webencodings

from core.errors import SourceError
from core.events import Planned
from core.features import agenda
from core.language.i18n import tr

_BIRTHDAY = re.compile(r"(?:\d{4}-?|--)(\d\d)-?(\d\d)(?:T.*)?")
_WANTED = re.compile(r"(?:\w+\.)?(?:BEGIN|END|FN|N|BDAY)[;:]", re.IGNORECASE)


def birthdays(data: bytes, now: datetime) -> list[Planned]:
    """Return each contact's next birthday. `now` is in the user's zone."""
    text: str = webencodings.decode(data, webencodings.UTF8)[0]
    if "BEGIN:VCARD" not in text.upper():
        raise SourceError(tr("That file holds no contacts. Export them again, as a vCard (.vcf) in UTF-8."))
    found = []
    for card in _cards(text):
        name = card.get("FN") or " ".join(reversed(card.get("N", "").split(";")[:2])).strip()
        if "\ufffd" in name:
            raise SourceError(
                tr("That file holds no contacts. Export them again, as a vCard (.vcf) in UTF-8.")
            )
        if name and (born := _BIRTHDAY.fullmatch(card.get("BDAY", ""))):
            with suppress(ValueError):
                found.append(agenda.next_birthday(name, date(2000, int(born[1]), int(born[2])), now))
    return found


def _cards(text: str) -> Iterator[dict[str, str]]:
    """Yield each card's fields. Android writes vCard 2.1, with names in quoted-printable."""
    card: dict[str, str] = {}
    lines = re.sub(r"=\n(?==)", "", re.sub(r"\r\n?", "\n", text))
    for line in re.sub(r"\n[ \t]", "", lines).split("\n"):
        if _WANTED.match(line):
            head, _, value = line.partition(":")
            name = head.partition(";")[0].rpartition(".")[2].upper()
            if "QUOTED-PRINTABLE" in head.upper():
                value = quopri.decodestring(value.encode()).decode(errors="replace")
            if name == "END":
                yield card
                card = {}
            else:
                card[name] = value.replace("\\,", ",").strip()
