"""One decision: the rules, the openings, the gate, the writer, and then the record."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from core.actions import waiting
from core.events import Brief, Request, Tick
from core.features.beliefs.exclusions import Exclusions
from core.language.i18n import speaking, tr
from core.memory.recall import Recall
from core.nudging import answers, brief, choosing, mentions, rules, tuning
from core.nudging.brief import Briefer
from core.nudging.choosing import Choice
from core.nudging.gate import Gate, Go, Hold
from core.nudging.writer import EVEN, Draft, Writer
from core.openings import PRESSING, Opening
from core.status import situation
from core.store import Store, Turn
from core.store.tables import Decision, Kind, Message

STALE_AFTER = timedelta(minutes=15)  # An unasked nudge that has not left by then never does.
DOUBTED_RESTS = timedelta(hours=2)  # So that an opening which the model doubts does not block the others.
IDEAS_KEEP = timedelta(hours=2)
PASSED_OVER = 3  # That /why names.


class Chance(NamedTuple):
    go: Go
    choice: Choice | None  # Without one, the nudge is an idea.
    is_brief: bool = False


class Nudger:
    def __init__(self, store: Store, recall: Recall, gate: Gate, writer: Writer) -> None:
        self._store = store
        self._recall = recall
        self._gate = gate
        self._writer = writer
        self._briefer = Briefer(store, recall.closeness)
        # For each user, their version in the store and the stretch of time for which the last hold is good.
        self._holds: dict[int, tuple[int, datetime, datetime]] = {}
        self._only_ideas: dict[int, tuple[int, datetime, list[Opening]]] = {}

    def tick(self, event: Tick) -> list[Message]:
        chance = self.consider(event)
        if chance is None:
            return []
        return self._briefer.send(event) if chance.is_brief else self._speak(event, chance)

    def consider(self, event: Tick) -> Chance | None:
        """The part of a tick that calls no language model."""
        if held := self._holds.get(event.user):
            version, since, until = held
            if version == self._store.versions[event.user] and since <= event.at < until:
                return None
        with self._store.turn(event.user, event.at) as turn:
            if brief.is_due(turn):
                return Chance(Go(""), None, is_brief=True)
            ordered = choosing.ordered(turn)
            if ordered and ordered.ordered_for and not rules.against_ordered(turn, ordered.ordered_for):
                return Chance(Go(tr("It was the time that you picked")), Choice(ordered))
            version, obstacle = self._store.versions[event.user], self._gate.obstacle(turn)
            if not obstacle and turn.handled(event):
                return None
            doubt, next_brief = turn.user.doubt, brief.due_at(turn)
            openings = [] if obstacle else self._openings(turn, version)
            unembedded = situation.unembedded(turn)
        self._embed(event, unembedded)
        outcome = obstacle or self._weigh(event, openings)
        if isinstance(outcome, Chance):
            return outcome
        self._holds[event.user] = version, event.at, min(outcome.until, next_brief)
        if not obstacle and outcome.reason != doubt:
            with self._store.turn(event.user, event.at) as turn:
                turn.user.doubt = outcome.reason
        return None

    def _weigh(self, event: Tick, openings: list[Opening]) -> Chance | Hold:
        """While the best matter waits for its moment, a lesser one may be unable to."""
        holds = []
        choices: list[Choice | None] = [*choosing.choices(openings, self._recall.closeness, bundled=True)]
        for choice in choices or [None]:
            outcome = self._gate.assess(event, choice)
            if isinstance(outcome, Go):
                return Chance(outcome, choice)
            holds.append(outcome)
        return Hold(holds[0].reason, min(hold.until for hold in holds))

    def _embed(self, event: Tick, statuses: Sequence[str]) -> None:
        """Store the vectors of new statuses, so that a turn can read the user's week."""
        found = {
            text: vector.tobytes() for text in statuses if (vector := self._recall.embed(text)) is not None
        }
        if found:
            with self._store.turn(event.user, event.at) as turn:
                situation.keep_vectors(turn, found)

    def _openings(self, turn: Turn, version: int) -> list[Opening]:
        """Asking every feature is most of a tick's work. With nothing but ideas, it is done less often."""
        if kept := self._only_ideas.get(turn.user.id):
            kept_version, since, openings = kept
            if kept_version == version and since <= turn.at < since + IDEAS_KEEP:
                return openings
        openings = _ranked(turn, requested=False)
        if [one.reason for one in openings] == ["idea"] and not choosing.has_reasons(turn):
            self._only_ideas[turn.user.id] = version, turn.at, openings
        return openings

    def brief(self, event: Brief) -> list[Message]:
        return self._briefer.send(event)

    def request(self, event: Request) -> list[Message]:
        with self._store.turn(event.user, event.at) as turn:
            if turn.handled(event):
                return []
            openings = _ranked(turn, requested=True)
        choice = next(choosing.choices(openings, self._recall.closeness, bundled=False), None)
        draft = self._draft(event, Chance(Go(tr("You asked for it")), choice))
        with self._store.turn(event.user, event.at) as turn:
            if turn.user.forgotten == draft.forgotten and turn.claim(event) and not _record(turn, draft):
                turn.say(f"{draft.decision.reason}.")
            return turn.outgoing

    def _speak(self, event: Tick, chance: Chance) -> list[Message]:
        draft = self._draft(event, chance)
        with self._store.turn(event.user, event.at) as turn:
            if not turn.claim(event) or turn.user.forgotten != draft.forgotten:
                return []
            if draft.text is None and draft.choice.opening.fact:
                _note_declined(turn, draft)
            if draft.text and (change := self._changed(turn, draft, draft.text)):
                draft.text = None
                draft.decision.reason = tr("By the time a nudge was written, {change}", change=change)
            if nudge := _record(turn, draft):
                nudge.expires, nudge.silent = turn.at + STALE_AFTER, chance.go.is_silent
            return turn.outgoing

    def _draft(self, event: Tick | Request, chance: Chance) -> Draft:
        with self._store.turn(event.user, event.at) as turn:
            doing, forgotten = situation.doing(turn), turn.user.forgotten
        activity = self._recall.embed(doing) if doing else None
        decision = Decision(
            user_id=event.user,
            at=event.at,
            situation=doing,
            activity=None if activity is None else activity.tobytes(),
            at_break=chance.go.is_break,
            requested=isinstance(event, Request) or bool(chance.choice and chance.choice.opening.ordered_for),
            instead_of=event.instead_of if isinstance(event, Request) else None,
            reason=chance.go.reason,
            welcome=chance.go.welcome,
        )
        choice = chance.choice or Choice(choosing.idea(event.at))
        draft = Draft(decision, choice, chance.go.trust, forgotten=forgotten)
        self._writer.write(event, draft)
        return draft

    def _changed(self, turn: Turn, draft: Draft, text: str) -> str | None:
        """Writing takes a while, and the user's day goes on meanwhile."""
        opening = draft.choice.opening
        if opening.ordered_for:  # No model was asked, so no time has passed.
            return None
        if opening.fact:
            still_open = {one.key for one in choosing.available(turn, also=tuning.openings(turn))}
            if opening.key not in still_open:
                return tr("its reason had gone")
            draft.choice = replace(
                draft.choice, others=[one for one in draft.choice.others if one.key in still_open]
            )
        if not opening.fact and draft.decision.nudge_prompt and Exclusions.of(turn).broken_by(text):
            return tr("your taste had changed")
        if situation.doing(turn) != draft.decision.situation:
            return tr("your situation had changed")
        obstacle = self._gate.obstacle(turn)
        return obstacle.reason if obstacle else None


def _ranked(turn: Turn, *, requested: bool) -> list[Opening]:
    with speaking(lambda: turn.user.nudge_language):
        return choosing.ranked(turn, requested=requested, also=() if requested else tuning.openings(turn))


def _note_declined(turn: Turn, draft: Draft) -> None:
    """Keep a No for as long as the opening's key, which changes with its facts.

    A small model's verdict is only a chance, and a pressing matter is too much to lose to that.
    """
    opening, decision = draft.choice.opening, draft.decision
    is_pressing = opening.worth >= PRESSING / 2
    if decision.chance == 0 or ((decision.verdict or 0) < EVEN and not is_pressing):
        for declined in (opening, *draft.choice.along):
            mentions.note(turn, declined, None)
    elif not is_pressing:
        mentions.note(turn, opening, None).rests_until = turn.at + DOUBTED_RESTS


def _record(turn: Turn, draft: Draft) -> Message | None:
    """The decision and its nudge are stored together."""
    nudge = None
    if draft.text is None:
        draft.decision.verdict_prompt = draft.decision.nudge_prompt = []
    else:
        with speaking(lambda: turn.user.nudge_language):
            nudge = _send(turn, draft, draft.text)
        draft.decision.nudge_id = nudge.id
    turn.user.doubt = None
    turn.db.add(draft.decision)
    return nudge


def _send(turn: Turn, draft: Draft, wording: str) -> Message:
    choice = draft.choice
    opening, together = choice.opening, choice.openings
    sources = dict.fromkeys(f"{one.source} {one.link}".strip() for one in together if one.source)
    lines = [wording, *filter(None, [draft.caution]), *(one.fact for one in choice.along if not one.implied)]
    lines += [f"• {one.fact}" for one in choice.others]
    if sources:
        lines.append(tr("From {source}", source=", ".join(sorted(sources, key=lambda one: "://" in one))))
    nudge = turn.say("\n".join(lines), opening.buttons, Kind.QUESTION if opening.buttons else Kind.NUDGE)
    nudge.reason, nudge.conversation = opening.reason, True
    nudge.named = list(dict.fromkeys(row for part in together for row in part.named))
    saw_outside = not opening.fact and situation.is_outside(draft.decision.situation)  # In writing an idea.
    nudge.outside = saw_outside or any(part.is_outside for part in together)
    if not opening.buttons:
        nudge.buttons = answers.buttons(together, choice.others, nudge.id)
        nudge.set_vector(draft.scene)
    if opening.offer:
        nudge.buttons = [waiting.attach(nudge, [opening.offer]), *nudge.buttons]
    waiting.wait_for(turn, None)  # A bare "yes" now answers the nudge, not an older question.
    for one in together:
        mentions.note(turn, one, nudge, choice.passed_over[:PASSED_OVER]).is_extra = one in choice.others
        one.raised(turn)
    return nudge
