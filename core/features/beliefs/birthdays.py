"""A birthday, in time to find a present."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time

from core.features.beliefs import beliefs, lookup, people
from core.features.beliefs.beliefs import FACT
from core.features.beliefs.people import USER, People
from core.language import i18n
from core.language.i18n import tr
from core.language.times import finding
from core.openings import USEFUL, Opening
from core.profile import DAY
from core.store import Turn

AHEAD = 5 * DAY
KNOWN = 2  # Facts on the person, as a hint for the present.

_BIRTHDAY = re.compile(
    r"birthday|\bb-?day|geburtstag|день рожд|\bдр\b|cumplea|anniversaire|compleanno|verjaardag|🎂",
    re.IGNORECASE,
)


def names_a_birthday(text: str) -> bool:
    return _BIRTHDAY.search(text) is not None


def openings(turn: Turn) -> Iterator[Opening]:
    """For those that the user has told of."""
    held = beliefs.held(turn, FACT)
    known = People(held)
    for fact in held:
        what, person = people.parts(fact)[1], known.of(fact)
        if person == USER or not names_a_birthday(what):
            continue
        without_year = re.sub(r",? ?\b(19|20)\d\d$", "", fact.value)
        for day in finding.days_in(without_year, turn.local)[:1]:
            whose = tr("{who}'s birthday") if person.name else tr("Your {who}'s birthday")
            subject = whose.format(who=person.key)
            if opening := birthday(turn, f"belief#{fact.id}", subject, day, tr("what you told me")):
                yield opening


def birthday(turn: Turn, matter: str, subject: str, day: date, source: str) -> Opening | None:
    if not turn.today < day <= turn.today + AHEAD:
        return None
    text = tr("{subject} is on {day}. There is still time to find a present.")
    hints = [one for one in lookup.facts_named(turn, subject) if not names_a_birthday(one.text)]
    known = [tr("You told me: “{fact}”.", fact=one.text) for one in hints[:KNOWN]]
    return Opening(
        reason="event",
        key=f"{matter}-{day.year}/birthday",
        subject=subject,
        fact=" ".join([text.format(subject=subject, day=i18n.weekday_and_date(day, turn.today)), *known]),
        source=source,
        worth=USEFUL,
        until=datetime.combine(day, time(), turn.profile.zone),
        answers={"done": None, "later": None},
        named=[f"birthday/{day}"],  # If the calendar has it too, the two come in one nudge.
        in_brief=True,
    )
