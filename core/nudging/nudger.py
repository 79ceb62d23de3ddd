"""One decision: the gate, then the writer, then the record."""

from datetime import datetime, timedelta

from core.actions import waiting
from core.events import Request, Tick
from core.features.beliefs.exclusions import Exclusions
from core.i18n import tr
from core.memory.recall import Recall
from core.nudging.gate import Gate, Go
from core.nudging.writer import Draft, Writer
from core.status import situation
from core.store import Store, Turn
from core.store.tables import Decision, Kind, Message

STALE_AFTER = timedelta(minutes=15)  # An unasked nudge that has not left by then never does.


class Nudger:
    def __init__(self, store: Store, recall: Recall, gate: Gate, writer: Writer) -> None:
        self._store = store
        self._recall = recall
        self._gate = gate
        self._writer = writer
        # For each user, their version in the store and the stretch of time for which the last hold is good.
        self._holds: dict[int, tuple[int, datetime, datetime]] = {}

    def tick(self, event: Tick) -> list[Message]:
        go = self.consider(event)
        return self._speak(event, go) if go else []

    def consider(self, event: Tick) -> Go | None:
        """The part of a tick that calls no model."""
        if held := self._holds.get(event.user):
            version, since, until = held
            if version == self._store.versions[event.user] and since <= event.at < until:
                return None
        with self._store.turn(event.user, event.at) as turn:
            version, obstacle = self._store.versions[event.user], self._gate.obstacle(turn)
            if not obstacle and turn.handled(event):
                return None
            doubt = turn.user.doubt
        outcome = obstacle or self._gate.assess(event)
        if isinstance(outcome, Go):
            return outcome
        self._holds[event.user] = version, event.at, outcome.until
        if not obstacle and outcome.reason != doubt:
            with self._store.turn(event.user, event.at) as turn:
                turn.user.doubt = outcome.reason
        return None

    def request(self, event: Request) -> list[Message]:
        with self._store.turn(event.user, event.at) as turn:
            if turn.handled(event):
                return []
        draft = self._draft(event, Go(tr("You asked for it")))
        with self._store.turn(event.user, event.at) as turn:
            if turn.user.forgotten == draft.forgotten and turn.claim(event) and not _record(turn, draft):
                turn.say(f"{draft.decision.reason}.")
            return turn.outgoing

    def _speak(self, event: Tick, go: Go) -> list[Message]:
        draft = self._draft(event, go)
        with self._store.turn(event.user, event.at) as turn:
            if not turn.claim(event) or turn.user.forgotten != draft.forgotten:
                return []
            if draft.text and (change := self._changed(turn, draft.decision, draft.text)):
                draft.text = None
                draft.decision.reason = tr("By the time a nudge was written, {change}", change=change)
            if nudge := _record(turn, draft):
                nudge.expires = turn.at + STALE_AFTER
            return turn.outgoing

    def _draft(self, event: Tick | Request, go: Go) -> Draft:
        with self._store.turn(event.user, event.at) as turn:
            doing, forgotten = situation.doing(turn), turn.user.forgotten
        activity = self._recall.embed(doing) if doing else None
        decision = Decision(
            user_id=event.user,
            at=event.at,
            situation=doing,
            activity=None if activity is None else activity.tobytes(),
            requested=isinstance(event, Request),
            instead_of=event.instead_of if isinstance(event, Request) else None,
            reason=go.reason,
            welcome=go.welcome,
        )
        draft = Draft(decision, go.trust, forgotten=forgotten)
        self._writer.write(event, draft)
        return draft

    def _changed(self, turn: Turn, decision: Decision, text: str) -> str | None:
        """Writing takes a while, and the user's day goes on meanwhile."""
        if decision.nudge_prompt and Exclusions.of(turn).broken_by(text):
            return tr("your taste had changed")
        if situation.doing(turn) != decision.situation:
            return tr("your situation had changed")
        obstacle = self._gate.obstacle(turn)
        return obstacle.reason if obstacle else None


def _record(turn: Turn, draft: Draft) -> Message | None:
    """The decision and its nudge are stored together."""
    nudge = None
    if draft.text is None:
        draft.decision.verdict_prompt = draft.decision.nudge_prompt = []
    else:
        buttons = draft.opening.buttons if draft.opening else []
        nudge = turn.say(draft.text, buttons, Kind.QUESTION if buttons else Kind.NUDGE)
        nudge.conversation = True
        nudge.set_vector(None if buttons else draft.scene)
        draft.decision.nudge_id = nudge.id
        waiting.wait_for(turn, None)  # A bare "yes" now answers the nudge, not an older question.
        if draft.opening:
            nudge.named = list(draft.opening.named)
            draft.opening.raised(turn)
    turn.user.doubt = None
    turn.db.add(draft.decision)
    return nudge
