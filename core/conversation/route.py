"""One message from the user: it is understood, its actions run, and what is left goes to chat."""

from collections.abc import Sequence
from contextlib import suppress

from core import credentials
from core.actions import Ack, Action, edits, limits, runner, waiting
from core.conversation import commands
from core.conversation.fast_path import confidential, constraints_in, reader, understand
from core.conversation.fast_path.reading import Reading
from core.conversation.registry import FINISHERS
from core.errors import InputError
from core.events import MAX_AUDIO, Input, Text, Voice
from core.language.i18n import tr
from core.language.pastes import is_paste
from core.memory import messages
from core.store import Turn
from core.userdata.parts import LIMITS


def respond(turn: Turn, message: Input, reading: Reading) -> Ack | None:
    """It never waits for a model. A tap's answer is returned, and all else goes to the outbox."""
    if message.edited and edits.changes_nothing(turn, message):
        return None
    if message.key:
        turn.origin = f"{message.key} "
    if message.key and not message.edited:
        edits.note(turn, message)
    turn.note_answer()
    turn.user.via = message.channel
    turn.user.locale = reader.locale_after(message, reading, turn.user.locale)
    said_before = len(turn.outgoing)
    try:
        with turn.db.begin_nested():
            ack = (_redo if message.edited else _act)(turn, message, reading)
    except InputError as error:
        del turn.outgoing[said_before:]
        with suppress(InputError), turn.db.begin_nested():
            runner.run(turn, constraints_in(turn, reading))
        text = str(error)
        ack = Ack(text[0].upper() + text[1:].removesuffix(".") + ".")
    if message.tapped:
        return ack
    if ack and ack.notice:
        turn.say(ack.notice)
    return None


def _redo(turn: Turn, edit: Input, reading: Reading) -> Ack | None:
    said_before = len(turn.outgoing)
    with limits.within(turn, LIMITS), edits.redoing(turn, edit) as taken_back:
        ack = _act(turn, edit, reading)
    if taken_back:
        note = tr("You edited that, so I took back: “{what}”", what="; ".join(taken_back))
        if answers := turn.outgoing[said_before:]:
            answers[0].text = f"{note}\n{answers[0].text}"
        else:
            turn.say(note)
    return ack


def _act(turn: Turn, message: Input, reading: Reading) -> Ack | None:
    text = message.text.strip()
    if not commands.is_command(text):
        turn.user.talked_at = turn.at
    if message.audio:
        turn.defer(Voice, audio=message.audio, forwarded=message.forwarded, quoted=message.quoted)
        return None
    if message.audio is not None:
        megabytes = MAX_AUDIO // 10**6
        raise InputError(
            tr("I could not fetch that recording. Send one under {n} MB, or type it.", n=megabytes)
        )
    if not (text or message.calendar or message.place or message.upload):
        raise InputError(
            tr("I can only read text, documents and photos, and hear voice messages. Please type it.")
        )

    meaning = understand(turn, message, reading)
    _note_what_it_answers(turn, message, meaning.actions)
    if not meaning.keeps_question:
        waiting.wait_for(turn, None)
    heard = None  # It is stored first, since the ids give the order of the talk that a model sees.
    if meaning.remembered and (meaning.actions or credentials.HIDDEN in text):
        heard = messages.hear(turn, credentials.redact(text))
        heard.conversation = False  # Shown a confirmation, a small model makes up more of them.
        heard.outside = message.forwarded or is_paste(text)
    if meaning.notice:
        turn.say(meaning.notice)
    said_before = len(turn.outgoing)
    result = runner.run(turn, meaning.actions, FINISHERS, tapped=message.tapped)
    if credentials.HIDDEN in text and not commands.is_command(text):
        turn.say(tr(confidential.LEFT_OUT))
    # An action that leaves work to the backlog gets its answer from there.
    confirmed = len(turn.outgoing) > said_before or bool(turn.deferred)
    if meaning.remembered and (meaning.wants_reply or not confirmed):
        turn.db.flush()
        turn.defer(
            Text,
            text=credentials.redact(text),
            quoted=message.quoted,
            gist=reading.gist_after(meaning.done if confirmed else (), meaning.handed_on),
            forwarded=message.forwarded,
            stored=heard and heard.id,
        )
    return result.ack


def _note_what_it_answers(turn: Turn, message: Input, actions: Sequence[Action]) -> None:
    """If "remind me at 9" is edited, the "pm" that completed it goes too. An interview's answers stay."""
    question = waiting.question(turn)
    if question is None or question.outlasts_commands or message.edited:
        return
    if any(type(one) is type(question) for one in actions) and (asked := waiting.latest_question(turn)):
        turn.follow(asked)
