"""From the requests of a message to actions. Each is carried out, offered for a tap, or left to the model."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import dropwhile
from typing import NamedTuple

from core import credentials
from core.actions import Action, Ask, Done, Offer, Question, TextQuestion, runner, waiting
from core.actions.answers import Choose, Tell, Together, instead_of_offering
from core.actions.requests import Request
from core.actions.scene import Scene
from core.conversation import commands
from core.conversation.fast_path import fit, scales
from core.conversation.fast_path.fit import Fit
from core.conversation.fast_path.reading import Part, Reading
from core.conversation.fast_path.talk import REQUESTS, Answer, Recall, Talk
from core.conversation.registry import FINISHERS, PARTS
from core.errors import InputError
from core.features.beliefs.statements import Remember
from core.language import words
from core.language.i18n import tr
from core.language.pastes import is_paste
from core.language.times import numbers
from core.models import tagger
from core.store import Turn

SURE_TO_INTERRUPT = 0.9
COURTESY = 2  # Words. A remark of so few, such as "thanks" or "good morning", needs no answer of its own.
BARE = 10  # Words
AT_ONCE = ("constraint", "danger")  # The labels that never wait for a model.


@dataclass(frozen=True)
class Meaning:
    """What is to happen with a message."""

    actions: Sequence[Action] = ()
    is_order: bool = False  # It asks for something outright.
    remembered: bool = False  # It goes into the memory stream, and the model replies unless an action does.
    wants_reply: bool = False  # The model replies even so: there is more in it.
    keeps_question: bool = False  # The question that we asked stays open.
    done: Sequence[str] = ()  # The parts of the message that the actions deal with.
    handed_on: Sequence[str] = ()  # Those that may ask for a change, and are left to the model.
    notice: str = ""  # To be said first.


class Resolved(NamedTuple):
    """A part of a message, and what it comes to."""

    part: Part
    scene: Scene
    fit: Fit
    actions: list[Action]  # To be run now.
    offers: Sequence[tuple[str, Action]] = ()  # Or else what it may mean, each with a preview.
    outside: bool = False  # A preview holds someone else's words.

    @property
    def request(self) -> Request:
        return self.part.options[0].request

    @property
    def label(self) -> str:
        return self.request.label

    @property
    def asks(self) -> bool:
        """Whether it has found nothing to act on, or too much."""
        return any(isinstance(action, Choose | Tell) for action in self.actions)

    @property
    def is_talk(self) -> bool:
        return self.label in (Talk.label, Recall.label, Answer.label)

    @property
    def is_remark(self) -> bool:
        return self.label == Answer.label or self.request == Talk(kind="remark")

    @property
    def is_courtesy(self) -> bool:
        return self.is_remark and len(self.part.text.strip(" ,").split()) <= COURTESY


def meaning(
    turn: Turn, reading: Reading, quoted: str | None = None, question: Question | None = None
) -> Meaning:
    """A capable or tuned model gets the whole of a message that is not plain. Another gets what is left."""
    scene = _scene(turn, reading, quoted, question)
    if reading.model_reads != "always" and (claimed := _claimed(reading, scene)):
        return Meaning(claimed, is_order=True, remembered=True, done=[reading.text])
    if credentials.found_in(reading.text):  # It is to be kept, and no model may see it.
        reading = replace(reading, model_reads="never", is_model_tuned=False)
    if reading.model_reads == "never" and not reading.is_model_tuned:
        return _by_parts(list(_resolved(reading, scene)))
    with suppress(InputError):  # The model can often put right what code would refuse.
        parts = list(_resolved(reading, scene))
        if (
            _needs_no_tuned_model(parts)
            if reading.is_model_tuned
            else _needs_no_capable_model(reading, parts)
        ):
            return _by_parts(parts)
    urgent = _resolved(replace(reading, parts=list(filter(_cannot_wait, reading.parts))), scene)
    noted = [part for part in urgent if part.actions and not part.asks]
    return Meaning(
        [action for part in noted for action in part.actions],
        remembered=True,
        wants_reply=len(noted) < len(reading.parts),
        done=[part.scene.text for part in noted],
        handed_on=[
            part.text for part in reading.parts if not _cannot_wait(part) and part.options[0].request.is_order
        ],
    )


def taken_as_read(turn: Turn, reading: Reading) -> list[Action]:
    """Return the actions of a sentence whose purpose is known, such as the correction of a belief."""
    parts = [part._replace(account=fit.Account()) for part in reading.parts if part.is_sure]
    found = _resolved(replace(reading, parts=parts, model_reads="never"), _scene(turn, reading))
    return [action for part in found for action in part.actions]


def interrupts(reading: Reading) -> bool:
    """Say whether it is plainly no answer to a question that takes any words."""
    best = (part.options[0] for part in reading.parts)
    return any(request.interrupts and chance >= SURE_TO_INTERRUPT for request, chance in best)


def typed_tap(turn: Turn, reading: Reading, question: Question | None) -> Action | None:
    """Take "yes", "the second one" or a bare number for a tap on a button of our last message."""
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
    """Read the words after /remind, which leaves no doubt about what is asked for."""
    requests = [option.request for part in reading.parts[:1] for option in part.options]
    bare = REQUESTS["remind"].model_validate({})
    request = next((request for request in requests if request.label == "remind"), bare)
    if request.spans or quoted:
        return request.actions(_scene(turn, reading, quoted))[0]
    raise InputError(tr("Say when and what, as in: remind me tomorrow at 9 to call the bank."))


def _scene(
    turn: Turn, reading: Reading, quoted: str | None = None, question: Question | None = None
) -> Scene:
    press = partial(commands.pressed, turn)
    return Scene(turn, reading.text, reading.text, 1, reading.language, quoted, question, press=press)


def _claimed(reading: Reading, scene: Scene) -> list[Action]:
    """Let a feature read a sentence that is wholly about something that it stores."""
    if is_paste(reading.text) or any(request.label in AT_ONCE for request in reading.sure_requests):
        return []
    claimed = next(filter(None, (feature.claim(scene.turn, reading.text) for feature in PARTS)), None)
    if claimed is None:
        return []
    # "Did my stretches" can tick off a task too.
    finished = [
        request for request in reading.sure_requests if request.label == "done" and not request.is_order
    ]
    return [claimed, *(action for request in finished for action in request.actions(scene))]


def _resolved(reading: Reading, scene: Scene) -> Iterator[Resolved]:
    """Resolve each part in turn, since one can be about the one before it."""
    is_capable = reading.model_reads != "never"
    for part in reading.parts:
        request, chance = part.options[0]
        scene = replace(scene, text=part.text, chance=chance)
        how_far = fit.in_context(part.account, request, scene, is_capable=is_capable)
        if not part.is_sure:
            how_far = Fit.PLAUSIBLE if part.forbids else min(how_far, Fit.PLAUSIBLE)
        found = _resolve(Resolved(part, scene, how_far, []))
        yield found
        earlier = next(iter(request.spans), part.text) if found.actions or found.offers else scene.earlier
        scene = replace(scene, earlier=earlier, person=request.person(scene))


def _resolve(found: Resolved) -> Resolved:
    part, scene, request = found.part, found.scene, found.request
    if wished := scales.wish_in(part):
        return found._replace(fit=Fit.WHOLE, actions=wished)
    if request.only_shows:  # To show too much does no harm, but the list of commands answers little.
        is_idle = request.label == "help" and not part.is_sure
        return found._replace(actions=[] if is_idle else request.actions(scene))
    if found.fit == Fit.NONE:
        return found
    if found.fit == Fit.WHOLE and not found.is_talk:
        actions = request.actions(scene)
        asks_which = any(isinstance(action, Choose) and action.options[1:] for action in actions)
        means_all = asks_which and words.speaks_of_a_set(part.text)
        return found._replace(fit=Fit.NONE) if means_all else found._replace(actions=actions)
    found = _offered(found)
    if found.actions or found.offers or (part.is_sure and not found.is_talk):
        return found
    possible = (option for option in part.options if option.chance >= tagger.POSSIBLE)
    doubts = (request.if_unsure(replace(scene, chance=chance)) for request, chance in possible)
    if actions := next(filter(None, doubts), []):
        return found._replace(actions=actions)
    may_be_order = any(request.is_order and not request.only_shows for request, _ in part.likely)
    return found._replace(fit=Fit.NONE) if may_be_order else found


def _offered(found: Resolved) -> Resolved:
    """Try out what the words may mean, to show what each would store. What only asks needs no tap first."""
    part, offers, outside = found.part, dict[str, Action](), False
    for request, chance in [] if found.is_talk and part.is_sure else part.likely:
        is_sure = part.is_sure and request is part.options[0].request
        if request.only_shows or not (request.is_order or is_sure or request.label == "forget"):
            continue
        try:
            actions = request.actions(replace(found.scene, chance=chance))
            outcomes = runner.tried(found.scene.turn, actions, FINISHERS)
        except InputError:
            if is_sure:
                raise
            continue
        if changes := [outcome.text for outcome in outcomes if isinstance(outcome, Done)]:
            outside |= any(isinstance(outcome, Done) and outcome.outside for outcome in outcomes)
            offers.setdefault("\n".join(changes), Together.of(actions))
        elif offers or not actions or (isinstance(actions[0], Tell) and not is_sure):
            continue
        elif part.forbids:
            return found._replace(actions=[Tell(text=tr("I've changed nothing."))])
        elif not is_sure and isinstance(actions[0], Choose) and not actions[0].named:
            continue  # It found no thing that fits.
        elif is_sure or any(isinstance(outcome, Offer) for outcome in outcomes):
            return found._replace(actions=actions)
        elif request.title:
            title = ": ".join(filter(None, [tr(request.title), ", ".join(request.spans)]))
            offers[title] = Together.of(actions)
    return found._replace(offers=list(offers.items()), outside=outside)


def _needs_no_capable_model(reading: Reading, parts: list[Resolved]) -> bool:
    return reading.model_reads == "unsure" and all(map(_is_plain, parts))


def _needs_no_tuned_model(parts: list[Resolved]) -> bool:
    """The tagger keeps plain requests, with any question beside them, and a lone one that it can offer."""
    parts = [part for part in parts if not part.is_courtesy]
    if len(parts) == 1 and parts[0].part.is_sure and parts[0].fit != Fit.NONE:
        lone = parts[0]
        may_answer_us = not lone.request.is_order and waiting.latest_offer(lone.scene.turn)
        is_short = len(lone.scene.text.split()) <= (2 * BARE if lone.offers else BARE)
        if is_short and not may_answer_us:
            return True
    asks = [part for part in parts if part.is_talk and not part.is_remark and part.part.is_sure]
    return all(part in asks or _is_plain(part) for part in dropwhile(_gives_a_reason, parts))


def _gives_a_reason(found: Resolved) -> bool:
    """Say whether it is surely a remark, such as one that leads up to an order."""
    return found.is_remark and found.part.is_sure and found.fit != Fit.NONE


def _is_plain(found: Resolved) -> bool:
    """Say whether code can deal with a part as well as a capable model could."""
    request = found.request
    if found.is_courtesy:
        return True
    if found.label in AT_ONCE:
        return found.fit == Fit.WHOLE and not found.asks
    if found.fit != Fit.WHOLE or found.is_talk or not found.actions:
        return False
    if request.only_shows:  # It may have found nothing, and have only a hint.
        return not any(isinstance(told, Tell) and not (told.named or told.then) for told in found.actions)
    if found.asks:
        return False
    if any(isinstance(action, Remember) and not action.thing for action in found.actions):
        return False  # It could make nothing of the sentence, which a model may.
    outcomes = runner.tried(found.scene.turn, found.actions, FINISHERS)
    return _is_bare(request, found.scene) or not any(isinstance(outcome, Ask) for outcome in outcomes)


def _is_bare(request: Request, scene: Scene) -> bool:
    """Say whether it is so short that a question can only be for what the user has left out."""
    times = getattr(request, "when", None) or []
    said = scene.when([times] if isinstance(times, str) else times)
    is_read = not times or (said is not None and not said.lead)
    if scene.points_back and scene.last_turns and not times:
        return False  # The talk may hold what is missing.
    return is_read and scene.text == scene.message and len(scene.text.split()) <= BARE


def _cannot_wait(part: Part) -> bool:
    """Say whether it tells of an allergy or a diet, which holds even if the model is down."""
    request = part.options[0].request
    is_sure = part.is_sure and part.account.fit == Fit.WHOLE
    return request.label == "constraint" and is_sure and getattr(request, "kind", "") in ("allergy", "diet")


def _by_parts(parts: list[Resolved]) -> Meaning:
    """Do what is whole, offer what is plausible, and leave the rest to the model."""
    if any(part.fit == Fit.NONE for part in parts):  # The model makes one offer for all that is open.
        parts = [part._replace(offers=()) for part in parts]
    dealt = [part for part in parts if part.actions or part.offers]
    ordered = [part for part in dealt if part.request.is_order]
    actions = [action for part in parts for action in part.actions]
    waits = any(part.offers for part in parts)
    left, handed_on = [], []
    for place, part in enumerate(parts):
        if (part in dealt and part.fit != Fit.NONE) or part.is_courtesy:
            continue
        # A remark ahead of an order gives its reason. One after it may well be a second order.
        follows_order = any(earlier in ordered for earlier in parts[:place])
        if part.is_remark and (waits or (ordered and not follows_order)):
            continue
        if part.label in AT_ONCE and dealt:
            continue
        left.append(part)
        if part.fit == Fit.NONE or part.request.is_order or (part.is_remark and follows_order):
            handed_on.append(part.scene.text)
    return Meaning(
        [*_in_one_message(actions), *_offer(parts)],
        is_order=bool(ordered),
        # A message that asks to forget a thing names it.
        remembered=not any(option.request.label == "forget" for part in dealt for option in part.part.likely),
        wants_reply=bool(left),
        done=[part.scene.text for part in dealt if part not in left],
        handed_on=handed_on,
    )


def _offer(parts: list[Resolved]) -> list[Action]:
    """Return the one question for all that waits for a tap."""
    offered = [part for part in parts if part.offers]
    if not offered:
        return []
    options = list(offered[0].offers)
    if len(offered) > 1:
        previews, actions = zip(*(part.offers[0] for part in offered), strict=True)
        options = [("\n".join(previews), Together.of(actions))]
    scene = offered[0].scene
    if len(options) == 1 and (meant := instead_of_offering(scene.turn, scene.message, [options[0][0]])):
        return [meant]
    if any(part.part.forbids for part in offered):
        question = tr("I've changed nothing. Did you want this after all?")
    elif len(options) > 1:
        question = tr("I'm not sure I understood. Is this what you want?")
    else:
        question = tr("Shall I do this? Nothing changes until you say yes.")
    if len(options) == 1:
        options = [("\n".join(f"→ {line}" for line in options[0][0].splitlines()), options[0][1])]
    return [Choose(question=question, options=options, outside=any(part.outside for part in offered))]


def _in_one_message(actions: list[Action]) -> list[Action]:
    """Tell once what could not be done, after what was."""
    told = [action for action in actions if isinstance(action, Tell) and action.then is None]
    if len(told) < 2:
        return actions
    text = "\n".join(dict.fromkeys(tell.text for tell in told))
    return [*(action for action in actions if action not in told), Tell(text=text)]
