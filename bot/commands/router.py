"""From a line of input to the command that it names, to an open question, or to chat."""

import re

from bot.commands import (
    coach,
    data,
    explain,
    interview,
    link,
    memory,
    presence,
    project,
    rating,
    reminders,
    sources,
    stats,
)
from bot.commands.base import MAX_AUDIO, Ack, Command, Input, split
from bot.commands.talk import talk
from bot.phrases import forgetting, requests, wishes
from core.errors import InputError, check_length
from core.events import Voice
from core.i18n import mark, tr
from core.store import Store, Turn

MAX_INPUT = 2000  # Characters

MENU = {
    "nudge": mark("Get a suggestion now"),
    "status": mark("Say or see what you are doing"),
    "reminders": mark("See or cancel your reminders"),
    "why": mark("Why the last nudge, or why the silence"),
    "pause": mark("Stop nudges, for a while or until /resume"),
    "resume": mark("Let nudges come again"),
    "quiet": mark("Set your quiet hours"),
    "profile": mark("See or edit your profile"),
    "memory": mark("See, correct or delete what I believe about you"),
    "coach": mark("Score your own actions, for a weekly insight"),
    "project": mark("Keep a log of a project"),
    "stats": mark("What I have learned, in a picture"),
    "source": mark("Connect a calendar, phone or computer"),
    "link": mark("Join your Telegram and Discord accounts"),
    "export": mark("Get all your data as a file"),
    "erase": mark("Delete all your data"),
    "help": mark("How this works"),
}


def receive(store: Store, event: Input) -> Ack | None:
    """Act on the input, once. A tap's answer is returned; all else goes to the outbox."""
    with store.turn(event.user, event.at) as turn:
        return act(turn, event) if turn.claim(event) else None


def act(turn: Turn, event: Input) -> Ack | None:
    turn.note_answer()
    turn.user.via = event.channel
    _note_language(turn, event)
    try:
        with turn.db.begin_nested():
            ack = _route(turn, event)
    except InputError as error:
        text = str(error)
        ack = Ack(text[0].upper() + text[1:].removesuffix(".") + ".")
    if ack and ack.notice and not event.tapped:
        turn.say(ack.notice)
    return ack


def _note_language(turn: Turn, event: Input) -> None:
    """Their app's language is the first guess, and what they write corrects it."""
    russian, latin = (
        len(re.findall(word, event.text, re.IGNORECASE)) for word in (r"\b[а-яё]{2,}", r"\b[a-z]{2,}")
    )
    typed = not event.text.startswith("/") and not re.search("[іїєґўјљњћђ]", event.text, re.IGNORECASE)
    if typed and russian > latin:
        turn.user.locale = "ru"
    elif event.locale and turn.user.locale is None:
        turn.user.locale = event.locale
    elif typed and latin > 2 and not russian:
        turn.user.locale = event.locale or "en"


def _route(turn: Turn, event: Input) -> Ack | None:
    text = event.text.strip()
    check_length(text, MAX_INPUT)
    if event.audio:
        turn.user.talked_at = turn.at
        turn.defer(Voice(user=event.user, id=f"{event.id}/voice", at=event.at, audio=event.audio))
        return None
    if event.audio is not None:
        raise InputError(
            tr("I could not fetch that recording. Send one under {n} MB, or type it.", n=MAX_AUDIO // 10**6)
        )
    if not text:
        raise InputError(tr("I can only read text and hear voice messages. Please type it."))
    if not re.match(r"/\w+(@\w+)?(\s|$)", text):
        turn.user.talked_at = turn.at
        if not _answers(turn, text):
            return talk(turn, event, text)
        text = f"{turn.user.awaiting} {text}"
    elif not (turn.user.awaiting or "").startswith("/answer"):
        turn.user.awaiting = None  # They moved on. Only the interview waits through other commands.
    name, argument = split(text[1:])
    command = _COMMANDS.get(name.partition("@")[0])
    if command is None:
        raise InputError(tr("I don't know /{name}. /help lists the commands.", name=name[:40]))
    return command(turn, event, argument)


def _answers(turn: Turn, text: str) -> bool:
    """Whether the line answers our open question."""
    command, _ = split(turn.user.awaiting or "")
    if command == "/when" and requests.answer(text, turn.local) is None:
        turn.user.awaiting = None
        if not requests.asks(text):
            turn.say(tr("I heard no time in that, so I have not set the reminder."))
        return False
    if command == "/believe" and memory.answer(text) is None:
        turn.user.awaiting = None
        return False
    if command != "/rewrite" and (forgetting.read(text) or ("", False))[1]:
        return False
    if command == "/answer" and wishes.read(text).keys() - {"per_day"}:
        return False
    # "What can you do?" is no answer to a question of ours; but a rewritten nudge may well ask something.
    return command in ("/when", "/rewrite") or bool(
        command and not text.endswith("?") and not requests.asks(text)
    )


def _help(turn: Turn, event: Input, argument: str) -> None:
    text = tr(
        "A few times a day I send a nudge: one small suggestion that fits what you are doing. "
        "You can also chat with me, by text or voice: “remind me tomorrow at 9 to call the bank”, "
        "“heading into a meeting for an hour”, “I have an interview on Thursday”.\n\n{commands}\n\n"
        "Rate a nudge and I learn from it. Tap All good, or mark what was off:\n"
        "Preference – was it something you care about?\n"
        "Frequency – are there the right number of them?\n"
        "Timing – was it a good moment?\n"
        "Communication – was it well put, and safe?\n\n"
        "Another gets you a different nudge, and Rewrite lets you show me how you would have put it.",
        commands="\n".join(f"/{name} – {tr(purpose)}" for name, purpose in MENU.items()),
    )
    turn.say(text)


def _cancel(turn: Turn, event: Input, argument: str) -> Ack:
    turn.user.awaiting = None
    return Ack(tr("Never mind."), [])


_COMMANDS: dict[str, Command] = {
    "nudge": rating.nudge,
    "another": rating.another,
    "rate": rating.rate,
    "rewrite": rating.rewrite,
    "status": presence.status,
    "pause": presence.pause,
    "resume": presence.resume,
    "quiet": interview.quiet,
    "start": interview.start,
    "answer": interview.answer,
    "skip": interview.skip,
    "profile": interview.profile,
    "why": explain.why,
    "memory": memory.memory,
    "forget": memory.forget_command,
    "believe": memory.believe,
    "choose": memory.choose,
    "coach": coach.coach,
    "project": project.project,
    "stats": stats.stats,
    "remind": reminders.remind,
    "when": reminders.when,
    "reminders": reminders.show,
    "done": reminders.done,
    "snooze": reminders.snooze,
    "source": sources.source,
    "link": link.link,
    "export": data.export,
    "erase": data.erase,
    "help": _help,
    "cancel": _cancel,
}
