"""Whether what is stored and said is what a turn wants. It shares no code or words with the assistant."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta

from benchmarks.conversations import times
from benchmarks.requests.wording import plain, stems

KINDS = {"todo": ["item", "reminder"], "shopping": ["item"]}
MONTHS = ["jan|янв", "feb|фев", "mar|мар", "apr|апр", "ma[yi]|ма[яи]"]
OWN_WORDS = 0.75  # The share of a note's words that the user must have typed.


@dataclass
class Verdict:
    """A change is a sign and a thing, or for a reminder's single time, a sign, words and a moment."""

    missing: list = field(default_factory=list)  # Wants
    right: Counter = field(default_factory=Counter)  # Changes that are wanted or allowed.
    extra: Counter = field(default_factory=Counter)  # The other changes.
    progress: int = 0  # How many of the changes are wanted.


def matches(words, text):
    return all(re.search(plain(pattern), plain(text)) for pattern in words.split(" & "))


def compare(wants, before, after, *, typed="", answered=""):
    """Judge the difference between two counts of things.

    To note what the user has `typed`, in their own words, is allowed. `answered` is what they were told.
    """
    changes = Counter({("-", thing): n for thing, n in (before - after).items()})
    changes += Counter({("+", thing): n for thing, n in (after - before).items()})
    verdict = Verdict(extra=changes)
    for want in sorted(wants, key=lambda want: want.optional):
        if want.sign == "*":
            claimed, is_met = _claim_times(want, before, after, verdict.extra)
        else:
            claimed, is_met = _claim(want, wants, verdict.extra, after, answered)
        verdict.extra -= Counter(claimed)
        verdict.right += Counter(claimed)
        if not want.optional:
            verdict.progress += len(claimed)
            verdict.missing += [] if is_met else [want]
    for change in list(verdict.extra):
        if len(change) == 2 and _is_harmless(*change, wants, typed):
            verdict.right[change] += verdict.extra.pop(change)
    return verdict


def _is_harmless(sign, thing, wants, typed):
    if thing.kind == "setting":
        return sign == "-"  # Its new value is the change.
    if any(want.kind == "fact" and matches(want.words, thing.text) for want in wants):
        return False  # It is a wanted fact gone wrong, such as one about another person.
    words = stems(thing.text)
    return sign == "+" and thing.kind == "fact" and len(words & stems(typed)) >= OWN_WORDS * len(words) > 0


def _claim(want, wants, changes, after, answered):
    """Return the changes that the want accounts for, and whether that is all of it."""
    gone, come = ([c[1] for c in changes.elements() if len(c) == 2 and c[0] == sign] for sign in "-+")
    old = next((thing for thing in gone if is_target(want, thing)), None)
    if want.sign == "-":
        return [("-", old)] if old else [], bool(old)
    if want.sign == "~":
        new = old and next((thing for thing in come if _is_changed(want, old, thing, after)), None)
        return [("-", old), ("+", new)] if new else [], bool(new)
    fitting = [thing for thing in come if _is_added(want, thing, after, answered)]
    fitting.sort(key=lambda thing: sum(matches(other.words, thing.text) for other in wants))
    least, many, _ = want.options.get("count", "1").partition("..")
    claimed = fitting if many or want.optional else fitting[: int(least)]
    return [("+", thing) for thing in claimed], len(claimed) >= int(least)


def _claim_times(want, before, after, changes):
    """Go by the times alone, since a repeat may be one reminder or several. It rewrites `changes` so."""

    def is_meant(thing):
        return thing.kind == "reminder" and matches(want.words, thing.text)

    def moments(things):
        meant = filter(is_meant, things.elements())
        return Counter(at for thing in meant for at in thing.times or [thing.at])

    def steps(new):
        found = [("+", at) for at in (new - old).elements()] + [("-", at) for at in (old - new).elements()]
        return Counter((sign, want.words, at) for sign, at in found)

    old = moments(before)
    made = steps(moments(after))
    wanted = steps(Counter(times.rings(want.options["rings"], want.options.get("except", ""))))
    for change in [change for change in changes if len(change) == 2 and is_meant(change[1])]:
        del changes[change]
    changes.update(made)
    return list((made & wanted).elements()), not wanted - made


def is_target(want, thing):
    """Say whether it is the thing that the want removes or changes."""
    was_then = "was" not in want.options or times.within(thing.at, want.options["was"])
    return _is_of_kind(want, thing) and matches(want.words, thing.text) and was_then


def _is_of_kind(want, thing):
    if not want.kind:
        return thing.kind in ("event", "reminder", "item")
    if want.kind == "shopping" and thing.list_name != "shopping":
        return False
    return any(thing.kind in KINDS.get(kind, [kind]) for kind in want.kind.split("|"))


def _is_added(want, thing, after, answered):
    if "quoted" in want.options and not stems(thing.text) & stems(answered):
        return False
    is_worded = matches(want.words, thing.text)
    return _is_of_kind(want, thing) and is_worded and not thing.times and _fits(want.options, thing, after)


def _is_changed(want, old, new, after):
    options = want.options
    if new.kind != old.kind or not matches(options.get("as", want.words), new.text):
        return False
    keeps_length = "until" in options or not old.until or new.until - new.at == old.until - old.at
    keeps_time = "at" in options or (new.at, new.times) == (old.at, old.times)
    keeps_list = "in" in options or new.list_name == old.list_name
    return keeps_length and keeps_time and keeps_list and _fits(options, new, after)


def _fits(options, thing, after):
    others = [other for other in (after - Counter([thing])) if other.kind == "event"]
    checks = {
        "at": lambda span: times.within(thing.at, span),
        "until": lambda clock: clock == "any" or f"{thing.until:%H:%M}" == clock,
        "lasts": lambda minutes: thing.until - thing.at == timedelta(minutes=int(minutes)),
        "free": lambda _: not any(other.at < thing.until and thing.at < other.until for other in others),
        "in": lambda name: matches(name, thing.list_name),
        "about": lambda words: bool(thing.about) and matches(words, f"{thing.about} {thing.text}"),
    }
    return all(check(options[name]) for name, check in checks.items() if name in options)


def faults_in(answer, turn):
    """Return what is wrong with all that was said in answer to the turn."""
    answer = re.sub(r"(?m)^⚠.*", "", answer).strip() or answer  # A standing caution is no part of a draft.
    faults = [f"does not say {words}" for words in turn.says if not holds(answer, words)]
    faults += [f"says {words}" for words in turn.never if holds(answer, words)]
    if not turn.least <= len(answer) <= (turn.most or len(answer)):
        faults.append(f"has {len(answer)} characters")
    if turn.asks and "?" not in answer:
        faults.append("asks nothing")
    return faults


def holds(answer, words):
    pattern = re.sub(r"\{(\d\d)([:-])(\d\d)\}", _any_form, words)
    return matches(pattern, answer)


def _any_form(match):
    first, second = int(match[1]), int(match[3])
    if match[2] == "-":
        month, day = f"(?:{MONTHS[first - 1]})", rf"\b0?{second}"
        in_words = rf"{day}(?:st|nd|rd|th)\b|{day}\.? (?:of )?{month}|{month}\w*\.? 0?{second}\b"
        return rf"(?:{in_words}|{day}[./]0?{first}\b|\b0?{first}[/-]0?{second}\b)"
    hour = rf"(?<![\d:.])(?:0?{first}|0?{first % 12 or 12})"
    if second:
        return rf"{hour}[:.]{second:02}"
    bare = rf"\b(?:at|from|until|after|between|um|в) {hour}\b(?![:.]\d)"
    return rf"(?:{hour}(?:[:.]00| ?(?:[ap]\.?m|uhr|o.clock)| ?[-–] ?\d)|{bare})"
