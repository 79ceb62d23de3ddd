"""Tastes, facts, constraints, rules, wishes and insights: what Tact believes, and on what evidence."""

from core.actions import Action, waiting
from core.errors import InputError
from core.features.base import Command, CommandLine, Feature
from core.features.beliefs import birthdays, forgetting, memories, questions
from core.features.beliefs.actions import ChooseOption, ConfirmBelief
from core.features.beliefs.beliefs import allergens, follow_profile, likes, note_wish, told
from core.features.beliefs.birthdays import birthday, names_a_birthday
from core.features.beliefs.lookup import facts_named, facts_on
from core.features.beliefs.people import bare, is_relation
from core.features.beliefs.requests import TellConstraint, TellFact, TellTastes
from core.features.beliefs.statements import EndBelief, Remember
from core.language.i18n import tr
from core.language.text import first_word, leading_id

__all__ = [
    "FEATURE",
    "Remember",
    "allergens",
    "bare",
    "birthday",
    "facts_named",
    "facts_on",
    "follow_profile",
    "is_relation",
    "likes",
    "names_a_birthday",
    "note_wish",
    "told",
]


def _believe(line: CommandLine) -> Action:
    belief, rest = first_word(line.argument)
    request, answer = leading_id(rest)
    agrees = waiting.yes_or_no(answer)
    if agrees is None:
        raise InputError(tr("Answer yes or no."))
    return ConfirmBelief(belief=belief, request=request, agrees=agrees)


def _choose(line: CommandLine) -> Action:
    message, option = first_word(line.argument)
    return ChooseOption(message=message, option=option)


FEATURE = Feature(
    actions=(Remember, EndBelief, memories.SearchMemory, TellTastes, TellFact, TellConstraint),
    commands=(Command("believe", _believe), Command("choose", _choose)),
    openings=lambda turn: [*birthdays.openings(turn), *questions.openings(turn)],
    today=memories.today,
    holding=forgetting.holding,
    scrub=forgetting.scrub,
)
