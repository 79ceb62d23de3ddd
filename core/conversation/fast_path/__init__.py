"""From a command, a button or a sentence to actions. It reads what is stored, and changes nothing."""

from dataclasses import replace

from core import credentials
from core.actions import Action, Question, TextQuestion, waiting
from core.actions.answers import Choose, Together
from core.conversation import commands
from core.conversation.fast_path import constraints, emergencies, sentences
from core.conversation.fast_path.reading import LONGEST_READ, Reading
from core.conversation.fast_path.sentences import Meaning
from core.conversation.fast_path.talk import Answer, Talk
from core.events import MAX_INPUT, Input, Place, Upload
from core.features.agenda.received import OfferEvents, OfferForward
from core.features.beliefs.actions import CorrectBelief
from core.features.beliefs.statements import Statement
from core.features.documents import TakeDocument
from core.features.profile.actions import AnswerInterview, SetField
from core.features.sources.actions import ConnectSource
from core.features.sources.setups import WEATHER
from core.language.i18n import tr
from core.language.pastes import is_paste
from core.language.text import check_length, flatten, links_in
from core.language.times import finding, zones
from core.store import Turn


def understand(turn: Turn, message: Input, reading: Reading) -> Meaning:
    """Work out what a message asks for. `reading` is that of `commands.sentence_in(message)`."""
    text = message.text.strip()
    question = waiting.question(turn)
    attached = _attached(message, question)
    if emergencies.found_in(reading):
        actions = [*sentences.taken_as_read(turn, reading), *(attached.actions if attached else ())]
        return Meaning(actions, remembered=not attached, wants_reply=True, keeps_question=True)
    check_length(text, MAX_INPUT)
    if (
        message.forwarded
        and text
        and not (message.calendar or message.place or message.upload)
        and (reading.model_reads != "never" or is_paste(text) or _names_a_later_day(turn, text))
    ):
        return Meaning(remembered=True, keeps_question=True)
    if attached:
        return attached
    if message.upload and (message.forwarded or not commands.is_command(text)):
        return _with_upload(turn, message, message.upload, reading)
    lasting = question is not None and question.outlasts_commands
    if commands.is_command(text):
        check_length(text, LONGEST_READ)  # It runs inside the turn, for which other users wait.
        if commands.name_of(text) == "remind":
            return Meaning([sentences.reminder(turn, reading, message.quoted)], keeps_question=lasting)
        return Meaning([_completed(turn, commands.parse(turn, message), reading)], keeps_question=lasting)
    if picked := sentences.typed_tap(turn, reading, question):
        return Meaning([picked], keeps_question=lasting)

    may_answer = isinstance(question, TextQuestion) or not is_paste(text)
    answer = question.answered(turn, _as_answer(question, reading)) if question and may_answer else None
    if question and answer and question.goes_first:
        return Meaning([*constraints_in(turn, reading), answer])
    if question and answer and not (sentences.interrupts(reading) or text.endswith("?")):
        told = [] if isinstance(answer, CorrectBelief) else constraints_in(turn, reading)
        return Meaning([*told, _completed(turn, answer, reading)], keeps_question=lasting)
    if link := _link_to_read(reading):
        take = TakeDocument(link=link, caption="" if text == link else text)
        return Meaning([take], remembered=text == link, keeps_question=lasting)
    meaning = sentences.meaning(turn, reading, message.quoted, question)
    if question is None:
        return meaning
    if answer:
        return replace(meaning, keeps_question=True)
    if meaning.is_order or (meaning.wants_reply and reading.model_reads != "never"):
        return meaning  # A capable model has seen the question, and may find its answer in the words.
    return replace(meaning, notice=question.unanswered(turn))


def constraints_in(turn: Turn, reading: Reading) -> list[Action]:
    """Return the actions that note a message's constraints. They run whatever becomes of the rest."""
    if is_paste(reading.text):
        return []
    return list(sentences.meaning(turn, constraints.alone(reading)).actions)


def _with_upload(turn: Turn, message: Input, upload: Upload, reading: Reading) -> Meaning:
    """Take in a file. Its caption goes with it, unless that is a reminder or a thing to buy."""
    caption = message.text.strip()
    if message.forwarded:  # Then the caption is someone else's too.
        caption, upload = "", upload.model_copy(update={"text": f"{caption}\n{upload.text}".strip()})
    requests = reading.sure_requests
    if requests and all(
        request.label == "remind" or getattr(request, "kind", "") == "shopping" for request in requests
    ):
        return Meaning(
            [*sentences.taken_as_read(turn, reading), TakeDocument(upload=upload)], remembered=True
        )
    return Meaning(
        [*constraints_in(turn, reading), TakeDocument(upload=upload, caption=caption)], keeps_question=True
    )


def _names_a_later_day(turn: Turn, text: str) -> bool:
    runs = finding.runs(finding.fold(flatten(text)), turn.local)
    return any(run.when and run.when.days and run.when.days[-1] > turn.today for run in runs)


def _link_to_read(reading: Reading) -> str:
    """Return a message's one web link, if it stands alone or with words that ask for no change."""
    found = links_in(reading.text)
    if len(found) != 1 or not found[0].startswith(("https://", "http://")) or is_paste(reading.text):
        return ""
    if credentials.HIDDEN in reading.text:  # With a password, it is a source's set-up and no page.
        return ""
    if found[0] == reading.text:
        return "" if any(request.label == "follow" for request in reading.sure_requests) else found[0]
    return found[0] if all(isinstance(part.options[0].request, Talk) for part in reading.parts) else ""


def _as_answer(question: Question, reading: Reading) -> str:
    """To a question that does not take the words as they are, "sure, go on" is "yes"."""
    match reading.sure_requests:
        case [Answer(kind="yes" | "no" as word)] if not isinstance(question, TextQuestion):
            return word
    return reading.text


def _completed(turn: Turn, action: Action, reading: Reading) -> Action:
    """The correction of a belief is a sentence of its own, such as "I moved to Ghent"."""
    if isinstance(action, CorrectBelief) and len(action.text.split()) > 2:
        read = sentences.taken_as_read(turn, reading)
        return action.with_(statements=[one for one in read if isinstance(one, Statement)])
    return action


def _attached(message: Input, question: Question | None) -> Meaning | None:
    """Return the meaning of a calendar file, a location or a forward, which are not the user's own words."""
    if message.calendar:
        return Meaning([OfferEvents(file=message.calendar)], keeps_question=True)
    if message.place:
        return _place(message.place, question, is_theirs=not message.forwarded)
    if message.forwarded and not message.upload:
        return Meaning([OfferForward(quoted=message.text.strip())], keeps_question=True)
    return None


def _place(place: Place, question: Question | None, *, is_theirs: bool) -> Meaning:
    # Two decimals are about a kilometre: enough for a forecast, and not the user's door.
    coordinates, zone = f"{place.latitude:.2f},{place.longitude:.2f}", zones.at(*place)
    weather: Action = ConnectSource(name=WEATHER, setup=coordinates)
    actions = [SetField(field="timezone", text=zone), weather]
    if not is_theirs:
        ask = tr("Shall I take this as your place, for the weather and your time zone?")
        offer = Choose(question=ask, options=[(f"{coordinates} ({zone})", Together.of(actions))])
        return Meaning([offer], keeps_question=True)
    if isinstance(question, AnswerInterview | SetField) and question.field == "timezone":
        return Meaning([question.with_(text=zone), weather], keeps_question=question.outlasts_commands)
    return Meaning(actions, keeps_question=True)
