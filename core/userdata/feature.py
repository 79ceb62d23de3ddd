"""/memory, /forget, /export, /erase and /undo."""

from itertools import groupby
from operator import itemgetter

from core.actions import Action, Effect, Outcomes, Show
from core.actions.paging import Page, split
from core.errors import InputError
from core.features.base import Command, CommandLine, Feature
from core.features.beliefs import beliefs
from core.features.beliefs.actions import CorrectBelief, ShowBelief, with_standing
from core.features.beliefs.beliefs import CONSTRAINT, FACT
from core.features.beliefs.people import USER, People, Person
from core.features.beliefs.tables import Belief
from core.features.profile import fields
from core.features.sources import actions as sources
from core.features.status import actions as status
from core.features.status import pausing
from core.language.i18n import mark, tr
from core.language.text import first_word
from core.nudging import brief, muting
from core.status import situation
from core.store import Turn
from core.store.tables import in_rows
from core.userdata.parts import PARTS
from core.userdata.requests import ForgetBelief, ForgetThis
from core.userdata.undoing import Undo
from core.userdata.whole import Erase, Export

BELIEFS_ON_A_PAGE = 10


class ShowMemory(Action):
    page: int = 1

    def run(self, turn: Turn) -> Outcomes:
        beliefs.follow_profile(turn)
        page = Page.of(_grouped(beliefs.held(turn)), self.page, BELIEFS_ON_A_PAGE)
        lines = []
        for title, group in groupby(page.items, key=itemgetter(0)):
            lines += ["", f"{title}:"] if title else []
            lines += [f"{one.id}. {with_standing(turn, one)}" for _, one in group]
        heading = tr("What I believe about you. Tap a number for its evidence, or to correct or delete it.")
        paragraphs = ["\n".join([heading, *lines]) if lines else tr("I hold no beliefs about you yet.")]
        if page.number == 1:
            paragraphs += filter(None, (part.summary(turn) for part in PARTS))
        numbers = in_rows([(str(one.id), f"/memory #{one.id}") for _, one in page.items], 5)
        return Show("\n\n".join(paragraphs), [*numbers, *page.buttons("/memory")])


class ShowSettings(Action):
    """Show the user's profile, quiet hours, status, pause, brief, muted topics and sources."""

    effect = Effect.READ

    def run(self, turn: Turn) -> Outcomes:
        lines = [fields.summary(turn), status.describe(turn)]
        lines += [f"{tr('Nudges')}: {pause}" for pause in [pausing.describe(turn)] if pause]
        lines += [f"{tr('Brief')}: {brief.schedule(turn) or tr('not set')}", muting.describe(turn)]
        return Show(
            "\n".join([*lines, sources.describe(turn)]), outside=situation.is_outside(situation.doing(turn))
        )


def _grouped(held: list[Belief]) -> list[tuple[str, Belief]]:
    """Each under its title: people, then constraints, then the rest. The rest alone needs no title."""
    known = People(held)
    persons: dict[Person, list[Belief]] = {}
    for one in sorted(held, key=lambda one: one.id):
        if one.kind == FACT and known.of(one) != USER:
            persons.setdefault(known.of(one), []).append(one)
    titled = [(str(person), one) for person, facts in persons.items() for one in facts]
    titled += [(tr("Constraints"), one) for one in held if one.kind == CONSTRAINT]
    shown = {one.id for _, one in titled}
    return titled + [(tr("About you") if titled else "", one) for one in held if one.id not in shown]


def _memory(line: CommandLine) -> Action:
    argument, page = split(line.argument)
    if not argument:
        return ShowMemory(page=page)
    verb, rest = first_word(line.argument)
    number, text = first_word(rest)
    if verb.lstrip("#").isdecimal():
        return ShowBelief(belief=verb)
    if verb == "delete":
        return ForgetBelief(belief=number)
    if verb == "correct":
        return CorrectBelief(belief=number, text=text)
    raise InputError(
        tr("Send /memory for the list, and then /memory 3, /memory correct 3 or /memory delete 3.")
    )


def _erase(line: CommandLine) -> Action:
    return Erase(confirmed=line.argument.casefold() in ("confirm", "yes"))


def _undo(line: CommandLine) -> Action:
    return Undo(step=line.argument if line.argument.startswith("#") else None)


FEATURE = Feature(
    actions=[ShowSettings, Undo, ForgetThis, Export, Erase],
    commands=(
        Command("memory", _memory, mark("See, correct or delete what I believe about you")),
        Command("erase", _erase, mark("Delete all your data")),
        Command("undo", _undo, Undo.title),
        Command("redo", lambda line: Undo(redo=True)),
    ),
)
