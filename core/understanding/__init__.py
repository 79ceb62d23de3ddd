"""From a command, a button or a sentence to actions. It reads what is stored, and changes nothing."""

from dataclasses import replace

from core.actions import Action, waiting
from core.actions.waiting import Cancel, Pick
from core.errors import check_length
from core.events import MAX_INPUT, Input
from core.features.agenda.reminder_actions import OfferReminder
from core.features.beliefs.actions import CorrectBelief
from core.features.beliefs.statements import Statement
from core.store import Turn
from core.understanding import commands, phrases
from core.understanding.meaning import Meaning


def understand(turn: Turn, message: Input) -> Meaning:
    text = message.text.strip()
    if message.forwarded:
        return Meaning([OfferReminder(quoted=text)], keeps_question=True)
    check_length(text, MAX_INPUT)
    question = waiting.question(turn)
    lasting = question is not None and question.outlasts_commands
    if commands.is_command(text):
        return Meaning([_completed(turn, commands.parse(turn, message))], keeps_question=lasting)
    if picked := _typed_pick(turn, text):
        return Meaning([picked], keeps_question=lasting)

    answer = question.answered(turn, text) if question else None
    if question and answer and question.goes_first:
        return Meaning([answer])
    meaning = phrases.read(turn, text, message.quoted)
    if question is None:
        return meaning
    if answer is None:
        return meaning if meaning.is_order else replace(meaning, notice=question.unanswered())
    if meaning.is_order or text.endswith("?"):
        return replace(meaning, keeps_question=True)
    return Meaning([_completed(turn, answer)], keeps_question=lasting)


def _typed_pick(turn: Turn, text: str) -> Action | None:
    """A yes or no to the offer that we have just made."""
    agrees = waiting.yes_or_no(text)
    offer = None if agrees is None else waiting.latest_offer(turn)
    if offer is None or (agrees and len(offer.offers) > 1):
        return None
    return Pick(message=f"#{offer.id}") if agrees else Cancel(message=f"#{offer.id}")


def _completed(turn: Turn, action: Action) -> Action:
    """The correction of a belief is a sentence of its own, such as "I moved to Ghent"."""
    if isinstance(action, CorrectBelief) and action.text:
        read = phrases.read(turn, action.text).actions
        return action.with_(statements=[one for one in read if isinstance(one, Statement)])
    return action
