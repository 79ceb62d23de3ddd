"""The part of `tact setup` that asks for a calendar, a place, feeds and a mailbox, and tries each."""

import re
import sys
from functools import partial
from pathlib import Path

from pydantic import SecretStr

from bot.cli import asking
from bot.doctor import try_source
from bot.service.settings import Settings, check, variable
from bot.service.subscriptions import subscriptions
from core.errors import TactError
from core.features.sources import mailboxes, setups

QUESTIONS = {
    "calendar": "Your calendar's secret iCalendar address, or its file (Enter: none)",
    "weather": "Your town, for the weather (Enter: none)",
    "feeds": "Sites or feeds that you follow, with commas between them (Enter: none)",
    "mail": "Your mail address, to have Tact read that mailbox. Outlook does not work (Enter: none)",
}


def choose(answers: asking.Answers, settings: Settings) -> None:
    for field, question in QUESTIONS.items():
        answers.ask(variable(field), question, partial(_tried, settings, field))


def _tried(settings: Settings, field: str, answer: str) -> str:
    """A source may only be down for now, so one that fails can be kept. A script's is."""
    value = with_schemes(answer) if field == "feeds" else _mailbox(answer) if field == "mail" else answer
    check(variable(field), value)
    only_this = settings.apart(settings.home, **{field: SecretStr(value)})
    works = True
    for one in subscriptions({}, only_this, owner=True):
        label = setups.LABELS[one.kind] + (
            f" ({setups.host(one.setup)})" if one.kind in setups.SEVERAL else ""
        )
        try:
            print(f"  {label}: {try_source(one, settings)}")
        except TactError as error:
            print(f"  {label}: {error}")
            works = False
    if works or not sys.stdin.isatty() or asking.agrees("Keep that all the same?"):
        return value
    raise TactError("It was not kept.")


def _mailbox(address: str) -> str:
    if "://" in address:
        return address
    server = mailboxes.server_of(address) or asking.line("Its IMAP server, such as imap.example.org") or ""
    return mailboxes.url_of(address, asking.line("An app password for it", hidden=True) or "", server)


def with_schemes(answer: str) -> str:
    """People name a site without https://, which a setting would take for a file."""
    if Path(answer).expanduser().is_file():
        return answer
    parts = re.split(r"\s*,(?:\s+|(?=\S*[.:/]))", answer.strip(", "))
    return ", ".join(one if Path(one).expanduser().is_file() else setups.with_scheme(one) for one in parts)
