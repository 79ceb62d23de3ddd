"""Answering "What did I tell you about my sister?" Code quotes what is stored, so nothing can be made up."""

from dataclasses import dataclass

from core import credentials
from core.conversation.small_model import asking, strategy
from core.conversation.small_model.replies import Reply
from core.events import Text
from core.features.agenda import appointments, lists, matching, reminders
from core.features.agenda.tables import Appointment
from core.features.beliefs import beliefs, facts_on, memories, people, questions
from core.features.beliefs.beliefs import CONSTRAINT, TASTE
from core.features.beliefs.exclusions import Exclusions
from core.features.beliefs.memories import Memory, Room
from core.features.beliefs.tables import Belief
from core.language import grounding, words
from core.language.i18n import tr
from core.language.text import clip
from core.memory import stream
from core.memory.recall import Recall
from core.snapshot import Snapshot
from core.store import Store, Turn
from core.store.tables import Kind

QUOTES = 3
BELIEFS = 8
LONGEST = 400  # Characters in a quote.
SURE = 0.8  # See `Hit.fit`.
SHORTEST_ASIDE = 60  # Characters. A question of this length can tell something too.
ROOM = Room(beliefs=0, records=2 * QUOTES, wishes=0, answers=1, length=LONGEST)


@dataclass(frozen=True)
class Recollection:
    store: Store
    recall: Recall
    snapshot: Snapshot
    event: Text

    def answer(self, question: asking.Part) -> Reply:
        """Quote what fits a question. One without a subject asks for all, if its words find nothing."""
        telling = " ".join(word for word in words.split(question.text) if words.distinctive(word))
        if reply := self._look_up(question.text, question.subject or telling):
            return reply
        asks_for_all = question.label == "recall" and not question.subject and not telling
        return Reply(self._everything() if asks_for_all else tr(grounding.DONT_KNOW))

    def _look_up(self, question: str, about: str) -> Reply | None:
        with self.store.turn(self.event.user, self.event.at) as turn:
            facts = facts_on(turn, question) or facts_on(turn, about)
            agenda = _agenda(turn, about)
            may_ask = questions.may_ask(turn)
        if len(facts) == 1 and may_ask and not beliefs.trusted(facts[0], self.event.at):
            return Reply(questions.wording(facts[0]), about=facts[0])
        if not about and not facts:
            return None
        meant = [belief for belief in self.snapshot.beliefs if self._is_meant(belief, about)]
        told = [memories.believed(belief, self.event.at) for belief in [*facts, *meant][:BELIEFS]]
        known = {memory.name for memory in told}
        found = memories.bearing_on(self, self.event, question, ROOM)
        found = [memory for memory in found if memory.name not in known and self._fits(memory, question)]
        if told or agenda:  # Beside a stored answer, only what names the very thing is worth adding.
            found = [memory for memory in found if words.names(memory.text, about)]
            found = [memory for memory in found if credentials.HIDDEN not in memory.text]
        said = [memory for memory in found if memory.kind == Kind.HEARD][:QUOTES]
        is_sure = told or any(
            words.names(memory.text, about) or (memory.hit and memory.hit.fit >= SURE) for memory in said
        )
        heading = tr("You told me:") if is_sure else tr("I'm not sure. This is the closest that you told me:")
        answered = [memory for memory in found if memory.kind == Kind.REPLY]
        lines = [*self._quoted(tr("I told you:"), answered), *self._quoted(heading, told + said), *agenda]
        return Reply("\n".join(lines)) if lines else None

    def _quoted(self, heading: str, found: list[Memory]) -> list[str]:
        lines = dict.fromkeys(memory.quoted(self.snapshot.local) for memory in found)
        return [heading, *lines] if lines else []

    def _everything(self) -> str:
        sure = [belief for belief in self.snapshot.beliefs if beliefs.trusted(belief, self.event.at)]
        if not sure:
            return tr("I hold no beliefs about you yet.")
        lines = list(dict.fromkeys(map(beliefs.describe, sure)))[:BELIEFS]
        return "\n".join([*lines, tr("/memory has the rest, with my evidence.")])

    def _is_meant(self, belief: Belief, about: str) -> bool:
        """Say whether it is a taste or a constraint that is named, or of that kind, as jazz is of "music"."""
        if not about or belief.kind not in (TASTE, CONSTRAINT) or belief.confidence < beliefs.DOUBTFUL:
            return False
        is_a_kind = belief.kind == TASTE and len(about.split()) == 1
        return words.names(f"{belief.about} {belief.subject} {belief.text}", about) or (
            is_a_kind and strategy.bears_on(belief, about, self.recall.closeness)
        )

    def _fits(self, memory: Memory, question: str) -> bool:
        """Say whether it answers the question. A sister is close in meaning to a brother, but is none."""
        exclusions = self.snapshot.exclusions
        if not memory.standing and Exclusions(former=exclusions.former, allowed=exclusions.allowed).stale_in(
            memory.text
        ):
            return False
        has_aside = len(memory.text) >= SHORTEST_ASIDE and people.says(memory.text, "self")
        only_asks = memory.kind == Kind.HEARD and stream.is_question(memory.text) and not has_aside
        asked, named = _relations(question), _relations(memory.text)
        return memory.is_close and not only_asks and not (asked and named and asked.isdisjoint(named))


def _relations(text: str) -> set[str]:
    return {people.relation_key(word) for word in words.split(text) if people.is_relation(word)}


def _agenda(turn: Turn, about: str) -> list[str]:
    lines = []
    for number in matching.find(appointments.coming_subjects(turn), about):
        plan = turn.db.get_one(Appointment, number)
        lines.append(f"📅 {plan.subject}: {appointments.describe_time(turn, plan)}")
    for reminder in reminders.with_ids(turn, matching.find(reminders.open_texts(turn), about)):
        lines.append(f"⏰ {clip(reminder.text, LONGEST)}: {reminders.describe_time(turn, reminder)}")
    for task in lists.with_ids(turn, matching.find(lists.open_texts(turn), about)):
        lines.append(f"{lists.shown(task.list_name)}: {lists.describe(turn, task)}")
    return lines[:QUOTES]
