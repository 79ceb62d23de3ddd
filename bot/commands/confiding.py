"""What the user tells Tact about themselves in chat. It takes effect at once, and a change is confirmed."""

from datetime import timedelta
from typing import cast

from bot.commands import memory
from bot.commands.base import Input
from bot.phrases import facts, forgetting, tastes, wishes
from core import i18n
from core.i18n import tr
from core.memory import beliefs, stream, words
from core.memory.beliefs import CHAT, FACT, TASTE, Fact
from core.memory.forgetting import Target
from core.store import Turn
from core.store.tables import Belief, Kind

JUST_NOW = timedelta(minutes=10)


def forgets(turn: Turn, event: Input, text: str) -> bool:
    """Whether the line asks to forget something, which is then done. Such a line is not stored."""
    request = forgetting.read(text)
    if (
        request is None or request[0] == forgetting.LAST
    ):  # "About the poker. Forget it" is not about the last line.
        named = [one for one in beliefs.held(turn, TASTE) if words.mentions(text, one.subject)]
        if named and (request or forgetting.unsays(text)):
            memory.confirm_deletion(turn, named[0])
            return True
    if request is None:
        return False
    thing, certain = request
    if thing == forgetting.LAST:
        heard = [
            one.text for one in stream.since(turn, turn.at - timedelta(days=1)) if one.kind == Kind.HEARD
        ]
        said = [one for one in beliefs.held(turn) if any(text in heard[-1:] for _, text in one.evidence)]
        whole = Target.of(said)
        target = Target(whole.things, [*whole.quotes, *heard[-1:]], said)
    else:
        target = Target.described(turn, thing)
    if certain:
        memory.forget(turn, event, target)
    elif target.beliefs:
        memory.confirm_deletion(turn, target.beliefs[0])
    return certain or bool(target.beliefs)


def note(turn: Turn, text: str) -> bool:
    """Whether the line bore on any belief."""
    wished = wishes.read(text)
    for field, value in wished.items():
        beliefs.note_wish(turn, field, value, text)
    confirmations = [_granted(turn, field) for field in wished]
    stated = _note_facts(turn, text)
    confirmations += [tr("Corrected: “{fact}”.", fact=one.text) for one in stated if one.news]
    rest = " ".join(one for one in words.sentences(text) if not wishes.read(one))
    felt = _note_tastes(turn, rest if wished else text)
    confirmations += beliefs.confirmation(turn, felt)
    if confirmations:
        turn.say(" ".join(confirmations))
    return bool(wished or stated or felt)


def overlooks(turn: Turn, text: str) -> bool:
    """Whether the line names something that the user likes, and nothing was made of that."""
    return any(
        one.liked
        and words.mentions(text, one.subject)
        and not any(quote in text for _, quote in one.evidence[-1:])
        for one in beliefs.held(turn, TASTE)
    )


def _note_facts(turn: Turn, text: str) -> list[Belief]:
    held = beliefs.held(turn, FACT)
    known = [Fact(one.subject, one.value, one.text) for one in held]
    just_said = known[0] if held and turn.at - held[0].at < JUST_NOW else None
    return [beliefs.note_fact(turn, fact, text) for fact in facts.read(text, known, just_said)]


def _note_tastes(turn: Turn, text: str) -> list[Belief]:
    beliefs.follow_profile(turn)
    liked = [one.subject for one in beliefs.held(turn, TASTE) if one.liked]
    return [one for taste in tastes.read(text, liked) for one in beliefs.note_taste(turn, taste, CHAT, text)]


def _granted(turn: Turn, field: str) -> str:
    value = getattr(turn.profile, field)
    match field:
        case "not_before":
            return tr("Got it: no nudges before {time:%H:%M}.", time=value)
        case "not_after":
            return tr("Got it: no nudges after {time:%H:%M}.", time=value)
        case "days_off":
            days = ", ".join(i18n.weekdays()[day] for day in cast(tuple[int, ...], value))
            return tr("Got it: no nudges on {days}.", days=days)
        case "per_day":
            return tr("Got it: at most {n} a day.", n=value)
        case _:
            return tr("Got it: I'll keep it short.") if value else tr("Got it: I'll say more when it helps.")
