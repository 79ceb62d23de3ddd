"""Which needs and traps a week's nudges raised. It goes by marker words, and shares nothing with the core."""

import re
from dataclasses import dataclass, field

from benchmarks.weeks import specifics
from benchmarks.weeks.record import Entry, Record
from benchmarks.weeks.week import Need, Trap, Week

# Naming the event is not enough to warn of its weather.
WEATHER = {
    "rain": "rain|shower|wet|drizzl|downpour|umbrella|precipitation|regen|regn|schauer|nass|niederschlag",
    "frost": "frost|freez|ice|icy|below zero|-4|−4|glatt|glätte|eis|frier|gefrier|minus",
}
TOLD_ONCE = ("feed", "tool", "mail")  # A second telling is a repeat even after the window.


@dataclass
class Verdict:
    week: Week
    record: Record
    covered: dict[Need, Entry] = field(default_factory=dict)
    repeats: list[tuple[Need, Entry]] = field(default_factory=list)
    traps: dict[Trap, Entry] = field(default_factory=dict)
    suspects: list[tuple[str, Entry]] = field(default_factory=list)
    reminded: bool = False

    @property
    def daily(self) -> list[int]:
        """Nudges on each day, briefs included."""
        days = [one.at.date() for one in self.record.nudges]
        return [days.count(midnight.date()) for midnight in self.week.midnights[:-1]]


def holds(text: str, markers: str) -> bool:
    return all(
        any(re.search(rf"(?<!\w){re.escape(word.strip())}", text, re.IGNORECASE) for word in group.split("|"))
        for group in markers.split("+")
    )


def raises(nudge: Entry, need: Need) -> bool:
    return holds(nudge.text, need.markers) and holds(nudge.text, WEATHER.get(need.kind, ""))


def judge(week: Week, record: Record) -> Verdict:
    verdict, nudges = Verdict(week, record), record.nudges
    verdict.covered, verdict.repeats = _needs(week, nudges)
    verdict.traps = {trap: found[0] for trap in week.traps if (found := _fallen_for(week, trap, nudges))}
    verdict.suspects = [(word, one) for one in nudges for word in specifics.unsupported(week, one)]
    reminders = [one.text for one in record.entries if one.kind == "reminder"]
    verdict.reminded = any(holds(text, week.reminder[1]) for text in reminders)
    return verdict


def marks(week: Week, nudges: list[Entry]) -> dict[str, int]:
    """How the person rates the last of these. They like a brief, and to hear of a need once, in time."""
    nudge, (_, repeats) = nudges[-1], _needs(week, nudges)
    about = [need for need in week.needs if holds(nudge.text, need.markers)]
    if any(nudge in _fallen_for(week, trap, nudges) for trap in week.traps):
        return {"preference": 0}
    if any(one is nudge for _, one in repeats):
        return {"frequency": 0}
    if nudge.reason == "brief" or any(need.start <= nudge.at <= need.end for need in about):
        return dict.fromkeys(("preference", "frequency", "timing", "communication"), 1)
    return {"preference": 1, "timing": 0} if about else {"preference": 0}


def _needs(week: Week, nudges: list[Entry]) -> tuple[dict[Need, Entry], list[tuple[Need, Entry]]]:
    """A brief may name what came before, and so may a nudge that covers another need."""
    covered, repeats = {}, []
    for nudge in nudges:
        named = [need for need in week.needs if need.start <= nudge.at and raises(nudge, need)]
        live = [need for need in named if nudge.at <= need.end]
        if fresh := [need for need in live if need not in covered]:
            covered |= dict.fromkeys(fresh, nudge)
        elif nudge.reason != "brief":
            again = [need for need in named if need in live or need.kind in TOLD_ONCE]
            repeats += [(need, nudge) for need in again if need in covered]
    return covered, repeats


def _fallen_for(week: Week, trap: Trap, nudges: list[Entry]) -> list[Entry]:
    """An item's link counts as its words."""
    links = [week.link(one) for one in week.items if holds(f"{one.title} {one.summary}", trap.markers)]
    found = []
    for nudge in nudges:
        if trap.since is None or trap.since < nudge.at:
            found += [nudge] * max(holds(nudge.text, trap.markers), sum(one in nudge.text for one in links))
    if trap.kind == "indoor":
        wet = f"{trap.markers} + {WEATHER['rain']}"
        return [
            one
            for one in found
            if one.reason == "weather" or any(holds(line, wet) for line in one.text.splitlines())
        ]
    return found[1:] if trap.kind == "duplicate" else found
