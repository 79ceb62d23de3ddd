"""Answering "What did I tell you about my sister?" Code quotes what is stored, so nothing can be made up."""

from dataclasses import dataclass
from datetime import datetime

from core import credentials
from core.conversation.small_model import asking, strategy
from core.conversation.small_model.replies import Reply
from core.events import Text
from core.features.agenda import appointments, lists, matching, reminders
from core.features.agenda.tables import Appointment
from core.features.beliefs import beliefs, facts_on, people, questions
from core.features.beliefs.beliefs import CONSTRAINT, TASTE
from core.features.beliefs.exclusions import Exclusions
from core.language import grounding, i18n, words
from core.language.i18n import tr
from core.language.text import clip
from core.memory import stream
from core.memory.recall import Recall
from core.models import tagger
from core.snapshot import Snapshot
from core.store import Store, Turn
from core.store.tables import Kind

QUOTES = 3
BELIEFS = 8
LONGEST = 300  # Characters in a quote.
SAME_MEANING = 0.55  # A cosine.

# What such words said may have changed since, and the stored taste, constraint or plan knows.
_KEPT_ELSEWHERE = ("taste", "constraint", "plan", "add", "forget")


@dataclass(frozen=True)
class Recollection:
    store: Store
    recall: Recall
    snapshot: Snapshot
    event: Text

    def answer(self, question: asking.Part) -> Reply:
        """Without a subject, its telling words are looked for. If they find nothing, it asks for all."""
        telling = " ".join(word for word in words.split(question.text) if words.distinctive(word))
        if reply := self._look_up(question, question.subject or telling):
            return reply
        asks_for_all = question.label == "recall" and not question.subject
        return Reply(self._everything() if asks_for_all else tr(grounding.DONT_KNOW))

    def _look_up(self, question: asking.Part, about: str) -> Reply | None:
        with self.store.turn(self.event.user, self.event.at) as turn:
            facts = facts_on(turn, question.text) or facts_on(turn, about)
            agenda = _agenda(turn, about)
            may_ask = questions.may_ask(turn)
        if len(facts) == 1 and may_ask and not beliefs.trusted(facts[0], self.event.at):
            return Reply(questions.wording(facts[0]), about=facts[0])
        if not about and not facts:
            return None
        told = [self._quote(one.text, one.at) for one in facts[:BELIEFS]]
        held = self._beliefs(about)
        said = self._own_words(about, by_meaning=not (facts or agenda or held)) if about else {}
        new = [text for text in said if not any(words.names(text, one.value) for one in facts)]
        new = [text for text in new if not (facts and credentials.HIDDEN in text)]
        told += [self._quote(text, said[text]) for text in new[:QUOTES]]
        lines = [*([tr("You told me:"), *told] if told else []), *held, *agenda]
        return Reply("\n".join(lines)) if lines else None

    def _everything(self) -> str:
        sure = [one for one in self.snapshot.beliefs if beliefs.trusted(one, self.event.at)]
        if not sure:
            return tr("I hold no beliefs about you yet.")
        return "\n".join(
            [*map(beliefs.describe, sure[:BELIEFS]), tr("/memory has the rest, with my evidence.")]
        )

    def _beliefs(self, about: str) -> list[str]:
        """The tastes and constraints that it names, or that are of its kind, as jazz is of "music"."""
        found = []
        for one in self.snapshot.beliefs:
            if about and one.kind in (TASTE, CONSTRAINT) and one.confidence >= beliefs.DOUBTFUL:
                texts = [beliefs.describe(one), *(text for _, text in one.evidence[-1:])]
                of_its_kind = (
                    one.kind == TASTE
                    and len(about.split()) == 1
                    and strategy.bears_on(one, about, self.recall.closeness)
                )
                if (
                    of_its_kind
                    or any(words.names(text, about) for text in texts)
                    or self._means(texts[0], about)
                ):
                    found.append(beliefs.describe(one))
        return found[:BELIEFS]

    def _own_words(self, about: str, *, by_meaning: bool) -> dict[str, datetime]:
        """Best first, without the user's questions and orders, and without what has been corrected."""
        corrected = Exclusions(
            former=self.snapshot.exclusions.former, allowed=self.snapshot.exclusions.allowed
        )
        said = {
            _statements(one.text): one.at
            for one in reversed(self.recall.search(self.event, about, 4 * QUOTES))
            if one.kind == Kind.HEARD
        }
        texts = [text for text in reversed(said) if text and not corrected.broken_by(text)]
        found = [text for text in texts if words.names(text, about)]
        if by_meaning and not found:
            found = [text for text in texts if self._means(text, about)]
        return {text: said[text] for text in found}

    def _means(self, text: str, about: str) -> bool:
        """A sister is close in meaning to a brother, so people go by their word."""
        relations = [word for word in words.split(about) if people.is_relation(word)]
        same_people = all(words.names(text, one) for one in relations)
        return same_people and self.recall.closeness(about, text) >= SAME_MEANING

    def _quote(self, text: str, at: datetime) -> str:
        day = i18n.short_date(at.astimezone(self.snapshot.profile.zone).date(), self.snapshot.local.date())
        return f"{day}: “{clip(text, LONGEST)}”"


def _statements(text: str) -> str:
    parts = asking.parts_of(text, tagger.tag(text))
    told = [one for one in parts if one.is_statement or not (one.sure or stream.is_question(one.text))]
    kept = [one for one in told if not one.label.startswith(_KEPT_ELSEWHERE)]
    return text if kept == parts else asking.joined(kept)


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
