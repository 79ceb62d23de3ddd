"""Whether what changed is what a case wants."""

import re
from itertools import permutations
from typing import NamedTuple

from benchmarks.requests import wording
from benchmarks.requests.cases import Thing
from benchmarks.requests.times import NOW


class Change(NamedTuple):
    before: Thing | None
    after: Thing | None

    def __str__(self):
        return " -> ".join(
            f"{one.kind} {one.text!r} {one.at or ''} {one.details or ''}".strip() if one else "nothing"
            for one in self
        )


def changes(before, after):
    """To remove a thing and add one of the same text is to change it."""
    added = [after[key] for key in after if key not in before]
    found = []
    for key, old in before.items():
        new = after.get(key)
        if new is None and (new := next((one for one in added if one.text == old.text), None)):
            added.remove(new)
        if new != old:
            found.append(Change(old, new))
    return found + [Change(None, one) for one in added]


def compare(wants, found):
    """Whether every want is met, and the changes that meet none."""
    outcomes = []
    for order in permutations(wants) if len(wants) < 5 else [wants]:
        left, met = list(found), True
        for want in order:
            meeting = [one for one in left if _meets(want, one)][: None if want.many else 1]
            met &= bool(meeting) or want.optional
            for one in meeting:
                left.remove(one)
        outcomes.append((met, left))
    return min(outcomes, key=lambda one: (len(one[1]), not one[0]))


def _meets(want, change):
    old, new = change
    verb = "added" if old is None else "removed" if new is None else "changed"
    if verb not in want.verb.split("|") or (new or old).kind not in want.kind.split("|"):
        return False
    if want.target is not None and old and old.text.strip() != want.target:
        return False
    if new is None:
        return True
    same = all(_same(new.details.get(name), value) for name, value in want.details.items())
    return same and _worded(want, new) and (want.time is None or _timed(want.time, new))


def _same(stored, wanted):
    if isinstance(wanted, str) and wanted:
        return any(one in wording.plain(str(stored)) for one in wording.plain(wanted).split("|"))
    return stored == wanted


def _worded(want, thing):
    if want.part_of:
        return wording.is_part(thing.text, want.part_of)
    if want.text and not wording.holds(thing.text, want.text):
        return False
    own_words = thing.kind in ("reminder", "item", "event")
    return not own_words or wording.says_only(thing.text, f"{want.text or want.target or ''} {want.besides}")


def _timed(time, thing):
    rule = thing.details.get("repeat")
    if thing.kind == "reminder" and time.repeats != bool(rule):
        return False
    if rule and time.minutes:
        return rule.get("minutes") == time.minutes
    if rule and time.weekdays:
        daily = rule.get("unit") == "day" and rule.get("interval", 1) == 1
        weekdays = range(7) if daily else rule.get("weekdays") or [thing.at.weekday()]
        if set(weekdays) != set(time.weekdays):
            return False
    return time.fits(thing.at)


def shown(thing, reply, line):
    """A reply that only repeats the line's words shows nothing."""
    if not wording.holds(reply, thing.text) and thing.text != "Timer":
        return False
    if thing.kind == "reminder":
        minutes_left = int((thing.at - NOW).total_seconds() // 60)
        return f"{thing.at:%H:%M}" in reply or bool(re.search(rf"\b{minutes_left} min", reply))
    echoed = wording.holds(line, thing.text)
    return not (echoed and re.search(r"(?i)\b(no|not|nothing)\b|n't", reply))
