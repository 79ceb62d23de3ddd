"""From the requests of a message to actions. What is not sure is offered, and never done."""

from dataclasses import replace
from functools import partial

from core.actions import Action, Question, TextQuestion, waiting
from core.actions.answers import Choose, Tell, Together
from core.actions.scene import Scene
from core.conversation import commands
from core.conversation.fast_path import scales
from core.conversation.fast_path.meaning import Meaning
from core.conversation.fast_path.reading import Part, Reading
from core.conversation.fast_path.talk import Answer, Recall, Talk
from core.errors import InputError
from core.features.agenda.reminding import Remind
from core.language.i18n import tr
from core.language.times import numbers
from core.models import tagger
from core.store import Turn
from core.userdata.requests import ForgetThis

SURE_TO_INTERRUPT = 0.9


def meaning(
    turn: Turn, reading: Reading, quoted: str | None = None, question: Question | None = None
) -> Meaning:
    actions: list[Action] = []
    is_order, wants_reply, remembered = False, False, True
    earlier = person = ""
    done = []
    for part in reading.parts:
        request, chance = part.options[0]
        scene = Scene(
            turn,
            reading.text,
            part.text,
            chance,
            reading.language,
            quoted,
            question,
            earlier,
            person,
            partial(commands.pressed, turn),
        )
        its = scales.wish_in(part) or (
            request.actions(scene) if part.is_sure or request.only_shows else _offer(part, scene)
        )
        if not its and (request.label == Talk.label or not part.is_sure):
            its = _if_unsure(part, scene)
        actions += its
        is_order |= bool(its) and request.is_order
        asks = isinstance(request, Recall) or (isinstance(request, Talk) and request.kind != "remark")
        wants_reply |= asks and part.is_sure and not its
        if its and any(isinstance(one.request, ForgetThis) for one in part.likely):
            remembered = False  # The message names the thing.
        if its:
            done.append(part.text)
            earlier = next(iter(request.spans), part.text)
        person = request.person(scene)
    return Meaning(_in_one_message(actions), is_order, remembered, wants_reply, done=done)


def interrupts(reading: Reading) -> bool:
    """Whether it is plainly no answer to a question that takes any words."""
    best = (part.options[0] for part in reading.parts)
    return any(request.interrupts and chance >= SURE_TO_INTERRUPT for request, chance in best)


def typed_tap(turn: Turn, reading: Reading, question: Question | None) -> Action | None:
    """ "Yes", "the second one" or a bare number, in answer to the buttons of our last message."""
    agrees, offer = waiting.yes_or_no(reading.text), waiting.latest_offer(turn)
    match reading.sure_requests:
        case _ if agrees is not None:
            answer = Answer(kind="yes" if agrees else "no")
        case _ if offer and numbers.ordinal(reading.text):
            answer = Answer(kind="pick", place=reading.text)
        case [Answer() as answer] if offer or not (
            isinstance(question, TextQuestion) or reading.text.isdecimal()
        ):
            pass
        case _:
            return None
    return answer.tap(Scene(turn, reading.text, reading.text, chance=1))


def reminder(turn: Turn, reading: Reading, quoted: str | None) -> Action:
    """For /remind, which leaves no doubt about what is asked for."""
    requests = [one.request for part in reading.parts[:1] for one in part.options]
    request = next((one for one in requests if isinstance(one, Remind)), Remind())
    if request.spans or quoted:
        scene = Scene(
            turn,
            reading.text,
            reading.text,
            1,
            reading.language,
            quoted,
            press=partial(commands.pressed, turn),
        )
        return request.actions(scene)[0]
    raise InputError(tr("Say when and what, as in: remind me tomorrow at 9 to call the bank."))


def _in_one_message(actions: list[Action]) -> list[Action]:
    """What could not be done is told once, after what was."""
    told = [one for one in actions if isinstance(one, Tell) and one.then is None]
    if len(told) < 2:
        return actions
    text = "\n".join(dict.fromkeys(one.text for one in told))
    return [*(one for one in actions if one not in told), Tell(text=text)]


def _if_unsure(part: Part, scene: Scene) -> list[Action]:
    possible = (one for one in part.options if one.chance >= tagger.POSSIBLE)
    return next(
        filter(None, (request.if_unsure(replace(scene, chance=chance)) for request, chance in possible)), []
    )


def _offer(part: Part, scene: Scene) -> list[Action]:
    """A button for each order that the words may be. A remark that is not sure is left to chat."""
    options = []
    for request, chance in part.likely:
        actions = request.actions(replace(scene, chance=chance))
        if isinstance(request, ForgetThis) and actions:
            return actions  # It asks by itself.
        if request.title and request.is_order and actions and not isinstance(actions[0], Tell):
            if isinstance(actions[0], Choose) and part.forbids:
                return [Tell(text=tr("I've changed nothing."))]
            if isinstance(actions[0], Choose):
                return actions[:1] if actions[0].named else []  # Only if there are things that fit.
            label = ": ".join(filter(None, [tr(request.title), ", ".join(request.spans)]))
            options.append((label, Together.of(actions)))
    if part.forbids and options:
        return [Choose(question=tr("I've changed nothing. Did you want this after all?"), options=options)]
    question = tr("I'm not sure I understood. Is this what you want?")
    return [Choose(question=question, options=options)] if options else []
