"""What a user's ratings, rewrites and answers say of their voice. It is worked out from SQL."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from sqlmodel import col, select

from core.language import grounding, words
from core.language.meanings import Closeness
from core.language.text import digest
from core.models import Chat
from core.nudging.candidates import Length
from core.nudging.voice import dressing, posterior, wishes
from core.nudging.voice.attributes import EMOJI, MOST_IF_SHORT, SHORT, Traits, Voice, Wording, style_of
from core.nudging.voice.faults import FAULTS
from core.nudging.voice.posterior import Evidence, Posterior
from core.store import Store, Turn, nudges
from core.store.nudges import Nudge
from core.store.tables import Feedback, Mention, Message, Opinion

REMEMBERED = 200  # The latest nudges.
SAMPLES = 60  # The latest answers on samples.
REWRITES = 3  # The latest are a prompt's worked examples.
STILL_LIKED = 0.5  # A rewrite with a lower chance than this is from a taste that has changed.


class Rewrite(NamedTuple):
    note: str  # What the model was asked.
    text: str


@dataclass(frozen=True)
class Liking:
    posterior: Posterior
    language: str  # Of their nudges, if it is not their own.
    rewrites: Sequence[Rewrite]  # Oldest first.
    marked_down: frozenset[str]  # See `frame`.

    @classmethod
    def of(cls, turn: Turn, earlier: Sequence[Nudge] | None = None) -> "Liking":
        """`earlier` has the latest nudges, if they are at hand."""
        earlier = nudges.latest(turn, REMEMBERED) if earlier is None else earlier
        worded = _worded(earlier)
        user = turn.user
        language = "" if user.nudge_language == user.language else user.nudge_language
        stated = wishes.stated(turn.profile) | {"language": language}
        found = Posterior(evidence(turn, earlier), stated, user.language)
        rewrites = [
            Rewrite(one.decision.nudge_prompt[-1]["content"], rewrite.text)
            for one in worded
            if (rewrite := _rewrite(one)) and one.decision.nudge_prompt and one.message.reason != "idea"
            and found.chance(rewrite.traits) >= STILL_LIKED
        ]  # fmt: skip
        return cls(found, language, rewrites[:REWRITES][::-1], _marked_down(turn, worded))

    @cached_property
    def ranked(self) -> list[Voice]:
        return self.posterior.ranked(self.language)

    @property
    def voice(self) -> Voice:
        return self.ranked[0]

    @property
    def length(self) -> Length:
        """The limits on an idea. In a short voice they are tight, even before that is sure."""
        limits = self.posterior.length
        return Length(*(min(one, MOST_IF_SHORT) for one in limits)) if self.voice.length == SHORT else limits

    @property
    def key(self) -> str:
        """It names all that `applied` adds to a prompt, and is empty if that is nothing."""
        if self.voice.is_plain and not self.rewrites:
            return ""
        return f"{self.voice} {digest(repr(self.rewrites)) if self.rewrites else ''}".strip()

    @cached_property
    def habits(self) -> set[str]:
        """The words that the user has added in several rewrites, such as a form of address."""
        added = [set(words.every(text)) - set(words.every(note)) for note, text in self.rewrites]
        repeated = {word for own in added for word in own if sum(word in other for other in added) > 1}
        return {word for word in repeated if word.isalpha() and not grounding.days_in(word.title())}

    def has_habits(self, text: str) -> bool:
        """Return whether a text has the words that every one of their rewrites has added."""
        always = (word for word in self.habits if all(word in words.every(one.text) for one in self.rewrites))
        return set(always) <= set(words.every(text))

    def without_habits(self, text: str, fact: str) -> str:
        """Return a draft without their usual additions, which a check would take for new facts."""
        habits = self.habits - set(words.every(fact))
        return re.sub(r"\w+", lambda word: word[0] * (words.fold(word[0]) not in habits), text)

    def applied(self, prompt: Chat, *, with_rewrites: bool = True) -> Chat:
        """Return the prompt with the voice in it. Two rewrites take the place of the worked examples."""
        system, *examples, question = dressing.applied(prompt, self.voice)
        rewrites = self.rewrites if with_rewrites else ()
        own = [
            {"role": role, "content": text}
            for rewrite in rewrites
            for role, text in zip(("user", "assistant"), rewrite, strict=True)
        ]
        return [system, *own, prompt[-1]] if len(rewrites) > 1 else [system, *examples, *own, question]


def _worded(earlier: Sequence[Nudge]) -> list[Nudge]:
    return [one for one in earlier if one.message.reason not in ("brief", "routine") and one.wording]


def evidence(turn: Turn, earlier: Sequence[Nudge]) -> Iterator[Evidence]:
    query = select(Opinion).where(
        Opinion.user_id == turn.user.id, Opinion.sample != "", col(Opinion.good).is_not(None)
    )
    for opinion in turn.db.exec(query.order_by(col(Opinion.id).desc()).limit(SAMPLES)).all()[::-1]:
        traits = Traits.of(opinion.sample, opinion.style)
        yield Evidence(opinion.at, traits, bool(opinion.good), posterior.SAMPLE)
    for nudge in reversed(_worded(earlier)):
        at, traits = nudge.message.at, Traits.of(nudge.wording, nudge.decision.style)
        rewrite = _rewrite(nudge)
        mark = nudge.marks.get("communication")
        fault = FAULTS.get(nudge.feedback.fault or "") if nudge.feedback and not mark else None
        if mark is not None and (fault is None or fault.attribute):
            yield Evidence(at, traits, mark, posterior.RATING, fault=fault)
        if rewrite:
            yield Evidence(at, rewrite.traits, True, posterior.REWRITE, traits)


def read_rewrites(store: Store, user: int, at: datetime, closeness: Closeness) -> None:
    """Store the style of each new rewrite. It calls the embedding model, so it is for outside a turn."""
    query = select(Feedback.nudge_id, Feedback.rewrite).join(Message).where(Message.user_id == user)
    with store.turn(user, at) as turn:
        new = turn.db.exec(query.where(Feedback.rewrite != "", col(Feedback.rewrite_style).is_(None))).all()
    for number, text in new:
        style = style_of(text or "", "", closeness)
        with store.turn(user, at) as turn:
            if (feedback := turn.db.get(Feedback, number)) and feedback.rewrite == text:
                feedback.rewrite_style = style


def frame(text: str, subject: str) -> str:
    """Return a wording without its matter, so that it is known again around another."""
    own = words.without(text, filter(None, [subject]))
    about = set(words.every(subject))
    kept = [word for word in words.every(own) if word.isalpha() and word not in about]
    kept = [word for word in kept if not grounding.days_in(word.title())]
    return " ".join([*kept, "?" * ("?" in own), "☺" * bool(EMOJI.search(own))]).strip()


def _rewrite(nudge: Nudge) -> Wording | None:
    if not (nudge.feedback and (text := nudge.feedback.rewrite)) or text == nudge.wording:
        return None
    language = Traits.of("", nudge.decision.style).language
    return Wording(text, Traits.of(text, f"{nudge.feedback.rewrite_style or ''} {language}"))


def _marked_down(turn: Turn, worded: Sequence[Nudge]) -> frozenset[str]:
    disliked = {
        one.message.id: one.wording
        for one in worded
        if not one.marks.get("communication", _rewrite(one) is None)
    }
    query = select(Mention.message_id, Mention.subject).where(
        Mention.user_id == turn.user.id, col(Mention.message_id).in_(disliked)
    )
    subjects = dict(turn.db.exec(query.order_by(col(Mention.id).desc())).all()) if disliked else {}
    return frozenset(frame(text, subjects.get(number, "")) for number, text in disliked.items())
