"""The night's look back: observations go into the stream, and conclusions come out as uncertain beliefs."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import col, select

from core import prompts
from core.config import Config
from core.errors import ModelError
from core.events import Event
from core.features import agenda
from core.features.beliefs import beliefs
from core.features.beliefs.beliefs import INSIGHT, RATINGS, TASTE, Taste
from core.features.beliefs.exclusions import Exclusions
from core.language import grounding, words
from core.memory import stream
from core.memory.recall import Recall
from core.models import LanguageModel
from core.models.output import first_sentence
from core.nudging.topics import subject_of
from core.profile import DAY
from core.store import Store, Turn, nudges
from core.store.nudges import Nudge
from core.store.tables import Kind, Message, Situation

log = logging.getLogger(__name__)

PILE = 30  # The sum of importance that sets off a reflection.
LOOKS_BACK = 14 * DAY
EVIDENCE = 3, 6  # The least and the most records behind one.
ALIKE = 0.45  # The cosine from which two records are on one theme.
GROUNDED = 0.35  # Between a conclusion and its evidence.
SAID_BEFORE = 0.75
STREAK = 3  # Marks in a row for preference on one topic.


@dataclass(frozen=True)
class Reflector:
    store: Store
    config: Config
    model: LanguageModel
    recall: Recall

    def night(self, event: Event) -> None:
        with self.store.turn(event.user, event.at) as turn:
            beliefs.follow_profile(turn)
            _observe(turn)
            _weigh_ratings(turn)
        try:
            self.reflect(event)
        except ModelError as error:
            log.warning("No reflection. %s", error)

    def reflect(self, event: Event) -> Message | None:
        """One conclusion at most, once enough has piled up since the last."""
        self.recall.digest(event)
        with self.store.turn(event.user, event.at) as turn:
            records, held = stream.since(turn, turn.at - LOOKS_BACK), beliefs.held(turn)
            last, zone = turn.user.reflected_at or turn.user.created_at, turn.profile.zone
            if (
                sum(one.importance or 0 for one in records if one.at >= last and (one.importance or 0) > 1)
                < PILE
            ):
                return None
            turn.user.reflected_at, exclusions = turn.at, Exclusions.of(turn)
        cited = {number for one in records for number in one.cites}
        fresh = [
            record
            for record in records
            if record.vector
            and record.id not in cited
            and not (stream.is_question(record.text) or exclusions.stale_in(record.text))
        ]
        if not (evidence := _theme(fresh, last)):
            return None
        notes = [{"at": one.at.astimezone(zone), "text": one.text} for one in evidence]
        prompt = prompts.build("reflection", self.model, self.config.prompt_tokens, {}, {"notes": notes})
        (draft,) = self.model.write(prompt, count=1, max_tokens=40, seed=self.config.seed, adapter=None)
        text, known = first_sentence(draft), " ".join(one.text for one in evidence)
        sound = (
            text.startswith("You")
            and not grounding.adds_specifics(text, known)
            and not grounding.invents(text, known)
        )
        stale = any(
            self.recall.closeness(text, one.text) >= SAID_BEFORE for one in held if one.kind == INSIGHT
        )
        if not sound or stale or self.recall.closeness(text, known) < GROUNDED:
            return None
        with self.store.turn(event.user, event.at) as turn:
            if any(turn.db.get_one(Message, one.id).text != one.text for one in evidence):
                return None  # Forgotten meanwhile.
            conclusion = stream.record(turn, Kind.REFLECTION, text, 7)
            conclusion.cites = [one.id for one in evidence]
            beliefs.note_insight(
                turn, text, [(one.at.astimezone(zone).date().isoformat(), one.text) for one in evidence]
            )
            return conclusion


def _theme(records: list[Message], last: datetime) -> list[Message]:
    """The weightiest group that is alike in meaning, has something new, and spans more than one occasion."""
    groups, meanings = [], {record.id: stream.meaning(record) for record in records}
    for seed in sorted((one for one in records if one.at >= last), key=lambda one: -(one.importance or 0))[
        :20
    ]:
        cosines = {number: float(vector @ meanings[seed.id]) for number, vector in meanings.items()}
        alike = sorted(records, key=lambda record: -cosines[record.id])[: EVIDENCE[1]]
        group = sorted((record for record in alike if cosines[record.id] >= ALIKE), key=lambda one: one.at)
        if len(group) >= EVIDENCE[0] and group[-1].at - group[0].at > DAY / 8:
            groups.append(group)
    return max(groups, key=lambda group: sum(one.importance or 0 for one in group), default=[])


def _observe(turn: Turn) -> None:
    """What the user did since the last night. A thing that they do every day is noted once a fortnight."""
    seen = [one for one in stream.since(turn, turn.at - LOOKS_BACK) if one.kind == Kind.OBSERVATION]
    known, start = {one.text for one in seen}, max((one.at for one in seen), default=turn.at - LOOKS_BACK)
    query = select(Situation).where(Situation.user_id == turn.user.id, Situation.until > start)
    for situation in turn.db.exec(query.order_by(col(Situation.since))).all():
        # A calendar's titles are other people's text, and a model makes habits of them.
        if situation.text not in known and situation.source != agenda.CALENDAR:
            known.add(situation.text)
            stream.record(turn, Kind.OBSERVATION, situation.text, at=situation.since)


def _weigh_ratings(turn: Turn) -> None:
    """A run of marks on one topic confirms a taste, casts doubt on it, or hints at a new one."""
    rated: dict[str, list[Nudge]] = defaultdict(list)
    for nudge in nudges.latest(turn, 100):
        kind = nudge.decision.topic_kind
        if "preference" in nudge.marks and kind in ("interest", "everyday"):
            rated[subject_of(nudge.decision.topic or "", kind)].append(nudge)
    tastes = beliefs.held(turn, TASTE)
    for subject, run in rated.items():
        belief = next((one for one in tastes if words.keys(one.subject) == words.keys(subject)), None)
        latest = [one for one in run[:STREAK] if belief is None or one.message.at > belief.at]
        marks = {one.marks["preference"] for one in latest}
        if len(latest) < STREAK or len(marks) > 1:
            continue
        liked = marks.pop()
        quote = f"{'👍' if liked else '👎'} × {STREAK}: {subject}"
        if belief is None:
            beliefs.note_taste(turn, Taste(subject, liked, sure=False), RATINGS, quote)
        elif belief.liked and liked and belief.confidence >= beliefs.DOUBTFUL:
            beliefs.settle(turn, belief, belief.source, quote)
        elif belief.liked and not liked:
            beliefs.doubt(turn, belief, quote)
