"""/memory and /forget: seeing, correcting and deleting what the assistant believes."""

from datetime import date

from sqlmodel import func, select

from bot.commands import fields, presence
from bot.commands.base import Ack, Input, ask, owned, split
from core import i18n, matters
from core.errors import InputError, check_length
from core.events import Sweep, Text
from core.i18n import mark, tr
from core.memory import beliefs, forgetting, words
from core.memory.beliefs import CHAT, FACT, TASTE, WISH, Fact, Taste
from core.memory.forgetting import Target
from core.store import Turn, nudges
from core.store.tables import Belief, Keyboard, Kind, Message, State, in_rows

PAGE = 10
QUOTE = 120  # Characters
YES, NO = ("yes", "yeah", "yep", "sure", "i do", "да"), ("no", "nope", "not really", "not any more", "нет")
_STATES = mark("established"), mark("uncertain"), mark("revised")


def memory(turn: Turn, event: Input, argument: str) -> Ack | None:
    beliefs.follow_profile(turn)
    verb, rest = split(argument)
    if not verb or verb == "page":
        _list(turn, int(rest) if rest.isdecimal() and len(rest) < 6 else 1)
        return None
    if verb.lstrip("#").isdecimal():
        _show(turn, _named(turn, verb))
        return None
    number, text = split(rest)
    match verb:
        case "delete":
            forget(turn, event, Target.of([_named(turn, number)]))
            return Ack("", [])
        case "correct":
            _correct(turn, _named(turn, number), text)
            return None
    raise InputError(
        tr("Send /memory for the list, and then /memory 3, /memory correct 3 or /memory delete 3.")
    )


def forget_command(turn: Turn, event: Input, argument: str) -> None:
    if not argument:
        raise InputError(tr("Say what, as in: /forget that I like jazz."))
    forget(turn, event, Target.described(turn, argument))


def forget(turn: Turn, event: Input, target: Target) -> None:
    """The answer does not name the thing, since it is stored too."""
    outcome = forgetting.forget(turn, target)
    turn.defer(Sweep(user=turn.user.id, id=f"{event.id}/sweep", at=event.at))
    if outcome.removed:
        lines = [tr("Forgotten. It is gone from my beliefs, our history and what I learn from.")]
    else:
        lines = [tr("I found nothing about that. /memory shows what I believe.")]
    lines += [tr("Your adapter unlearns it at its next training.")] * outcome.adapter
    lines += [tr("A reminder still names it; /reminders can cancel that.")] * bool(outcome.reminders)
    turn.say(" ".join(lines))


def confirm_deletion(turn: Turn, belief: Belief) -> None:
    """Until they answer, it is not acted on."""
    belief.state, belief.confidence, belief.asked_at = State.UNCERTAIN, beliefs.UNSURE, turn.at
    buttons = [(tr("🗑 Forget it"), f"/memory delete #{belief.id}"), (tr("Cancel"), "/cancel")]
    turn.say(
        tr("Shall I forget this for good? {belief}", belief=beliefs.describe(belief)),
        [buttons],
        Kind.QUESTION,
    )


def believe(turn: Turn, event: Input, argument: str) -> Ack:
    """The answer to a question about a belief. If a request of theirs led to it, that is answered next."""
    number, *rest = argument.split() or [""]
    asked = rest.pop(0) if rest and rest[0].startswith("#") else None
    belief, agrees = _named(turn, number), answer(" ".join(rest))
    if agrees is None:
        raise InputError(tr("Answer yes or no."))
    turn.user.awaiting = None
    quote = tr("You said yes when I asked") if agrees else tr("You said no when I asked")
    if belief.kind == TASTE:
        turned, belief.liked = belief.liked != agrees, agrees
        beliefs.settle(turn, belief, CHAT, quote, revised=turned)
    elif agrees:
        beliefs.settle(turn, belief, CHAT, quote)
    else:
        turn.db.delete(belief)
    if asked and (request := owned(turn, Message, asked)) and request.kind == Kind.HEARD and request.text:
        turn.defer(Text(user=event.user, id=f"{event.id}/text", at=event.at, text=request.text, heard=True))
    return Ack(tr("Thank you, noted."), [])


def choose(turn: Turn, event: Input, argument: str) -> Ack:
    """One of two options that a reply offered. One choice is weak evidence of a taste."""
    number, place = split(argument)
    offer = owned(turn, Message, number)
    labels = (
        [label for row in offer.buttons for label, command in row if command.endswith(f" {place}")]
        if offer
        else []
    )
    if not labels:
        raise InputError(tr("That choice is no longer open. Tell me in words."))
    beliefs.note_taste(turn, Taste(labels[0], liked=True, sure=False), CHAT, tr("You chose it over another"))
    turn.defer(Text(user=event.user, id=f"{event.id}/text", at=event.at, text=labels[0]))
    return Ack(labels[0], [])


def answer(text: str) -> bool | None:
    word = text.casefold().strip(" .!")
    return True if word in YES else False if word in NO else None


def _list(turn: Turn, page: int) -> None:
    held = beliefs.held(turn)
    shown = held[max(page - 1, 0) * PAGE :][:PAGE]
    lines = [f"{one.id}. {beliefs.describe(one)} ({_standing(turn, one)})" for one in shown]
    buttons = in_rows([(str(one.id), f"/memory #{one.id}") for one in shown], 5)
    if len(held) > page * PAGE:
        buttons.append([(tr("More"), f"/memory page {page + 1}")])
    heading = tr("What I believe about you. Tap a number for its evidence, or to correct or delete it.")
    text = "\n".join([heading, *lines]) if lines else tr("I hold no beliefs about you yet.")
    turn.say(text if page > 1 else f"{text}\n\n{_besides(turn)}", buttons)


def _besides(turn: Turn) -> str:
    sent = nudges.latest(turn, None)
    heard = select(func.count()).where(
        Message.user_id == turn.user.id, Message.kind == Kind.HEARD, Message.text != ""
    )
    plans = "; ".join(f"{one.subject} ({turn.clock(one.starts)})" for one in matters.unfinished(turn)[:10])
    return tr(
        "Your profile, which /profile edits:\n{profile}\n\n{status}\n\nYour plans that I know of: {plans}\n"
        "Your messages that I remember: {heard}\nNudges sent: {sent}, with feedback on {rated}",
        profile=fields.summary(turn),
        status=presence.describe(turn),
        plans=plans or tr("none"),
        heard=turn.db.exec(heard).one(),
        sent=len(sent),
        rated=sum(nudge.feedback is not None for nudge in sent),
    )


def _standing(turn: Turn, belief: Belief) -> str:
    day = i18n.short_date(belief.at.astimezone(turn.profile.zone).date(), turn.local.date())
    return f"{tr(beliefs.state(belief, turn.at))}; {tr(belief.source)}, {day}"


def _show(turn: Turn, belief: Belief) -> None:
    sure = tr("I am {share:.0%} sure.", share=beliefs.confidence(belief, turn.at))
    lines = [f"{beliefs.describe(belief)} ({_standing(turn, belief)}). {sure}"]
    for day, text in belief.evidence:
        quote = text if len(text) <= QUOTE else text[:QUOTE] + "…"
        lines.append(f"{i18n.short_date(date.fromisoformat(day), turn.local.date())}: {quote}")
    rows: Keyboard = [[(tr("🗑 Forget it"), f"/memory delete #{belief.id}")]]
    if belief.kind != WISH:
        right = "yes" if belief.liked else "no"
        rows[0][:0] = [
            (tr("👍 True"), f"/believe #{belief.id} {right}"),
            (tr("✏️ Correct it"), f"/memory correct #{belief.id}"),
        ]
    turn.say("\n".join(lines), rows)


def _correct(turn: Turn, belief: Belief, text: str) -> None:
    from bot.commands import confiding

    if not text:
        question = tr("What is true instead of this? {belief}", belief=beliefs.describe(belief))
        other = "no" if belief.liked else "yes"
        opposite = [(tr("The opposite"), f"/believe #{belief.id} {other}")] * (belief.kind == TASTE)
        ask(turn, question, [[*opposite, (tr("Cancel"), "/cancel")]], then=f"/memory correct #{belief.id}")
        return
    check_length(text, fields.MAX_ANSWER)
    turn.user.awaiting, said, before = None, len(turn.outgoing), list(belief.evidence)
    understood = confiding.note(turn, text)
    if belief.evidence == before:  # The words were about something else, or are a bare value.
        if belief.kind == FACT and not understood:
            sentence = text.join(belief.text.rsplit(belief.value, 1))
            beliefs.note_fact(turn, Fact(belief.subject, text, sentence), text)
        elif belief.kind == WISH:
            raise InputError(tr("Say the wish anew, as in: nothing before 10am."))
        elif belief.kind == beliefs.INSIGHT and not understood:
            belief.subject = belief.text = text
            beliefs.settle(turn, belief, CHAT, text, revised=True)
        else:
            turn.edit_profile(
                interests=[one for one in turn.profile.interests if not words.names(one, belief.subject)]
            )
            turn.db.delete(belief)
            if not understood:
                beliefs.note_taste(turn, Taste(text, belief.liked, change=True), CHAT, text)
    if len(turn.outgoing) == said:
        turn.say(tr("Corrected: “{fact}”.", fact=text))


def _named(turn: Turn, number: str) -> Belief:
    if (belief := owned(turn, Belief, number)) and belief.kind != beliefs.SHUNNED:
        return belief
    raise InputError(tr("I hold no belief with that number. /memory lists them."))
