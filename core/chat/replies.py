"""Wording a reply by its plan. The model writes, and code checks that the words keep to the strategy."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from core import honesty, prompts
from core.chat.strategy import Plan, Strategy
from core.config import Config
from core.events import Text
from core.features.beliefs import questions
from core.features.beliefs.beliefs import FACT
from core.features.beliefs.exclusions import Exclusions
from core.features.beliefs.tables import Belief
from core.i18n import tr
from core.memory import words
from core.models import Chat, LanguageModel
from core.models.output import SILENCE_MARKER, first_sentence
from core.nudging.foresight import Foresight
from core.snapshot import Snapshot

MAX_TOKENS = 160
SUGGESTION_TOKENS = 72
SHORT_TOKENS = 40
BRIEF_WORDS = 28
ROUNDS = 2  # Of writing, until an answer is fit to send.

_OPTIONS = re.compile(
    r"(?:prefer|rather|like|fancy)(?: to)? (?P<first>[^?]{2,60}?),? or (?P<second>[^?]{2,60})\?"
)


class Reply(NamedTuple):
    text: str  # Empty if nothing was fit to send.
    about: Belief | None = None  # It asks whether this holds.
    options: tuple[str, ...] = ()


@dataclass(frozen=True)
class Wording:
    model: LanguageModel
    config: Config
    snapshot: Snapshot
    event: Text
    memories: prompts.Memories

    def reply(self, plan: Plan) -> Reply:
        if plan.strategy in (Strategy.ASK, Strategy.REVERIFY) and plan.belief:
            question = self._question(plan.belief, still=plan.strategy == Strategy.REVERIFY)
            lead = "" if plan.belief.kind == FACT else tr("One thing before I suggest something.") + " "
            return Reply(lead + question, plan.belief)
        if plan.strategy == Strategy.OPTIONS and self._in_english and (offer := self._options()):
            return offer
        return Reply(self._answer(plan))

    @property
    def _in_english(self) -> bool:
        """The worked examples are, and so are the checks on what comes of them."""
        return self.event.text.isascii() or not re.search(r"[^\W\da-zà-ÿ_]", self.event.text.casefold())

    @property
    def _exclusions(self) -> Exclusions:
        return self.snapshot.exclusions.apart_from(self.event.text)

    def _question(self, belief: Belief, *, still: bool) -> str:
        if belief.kind != FACT and self._in_english:
            prompt = self._prompt("question", {"subject": belief.subject, "still": still})
            for text in self._write(prompt, SHORT_TOKENS):
                asks = re.match(r"(Do|Are) you\b[^.?]*\?", text)
                if asks and words.names(asks[0], belief.subject) and ("still" in asks[0]) == still:
                    return re.sub(r",? or\b.*\?", "?", asks[0])  # The buttons are Yes and No.
        return questions.wording(belief)

    def _options(self) -> Reply | None:
        prompt = self._prompt("options", {}, self.memories)
        text = self._fit(self._write(prompt, SUGGESTION_TOKENS)[0], prompt, decided=False)
        if not (offer := _OPTIONS.search(text)):
            return Reply(text) if text else None
        return Reply(text[: offer.end()], options=(offer["first"], offer["second"]))

    def _answer(self, plan: Plan) -> str:
        belief = plan.belief
        fact = belief if belief and belief.kind == FACT else None
        liked = belief.subject if belief and not fact else None
        avoid = [one.subject for one in plan.avoids if one.subject in self._exclusions.disliked and not liked]
        tokens = (
            SHORT_TOKENS
            if self.snapshot.profile.brief
            else SUGGESTION_TOKENS
            if liked or avoid
            else MAX_TOKENS
        )
        for attempt in range(ROUNDS):
            # Told what to leave out, a small model tends to name it. So the second round does not tell it.
            facts = {"fact": fact and fact.text, "liked": liked, "avoid": [] if attempt else avoid}
            prompt = self._prompt("reply", facts, self.memories)
            drafts = self._write(prompt, tokens, attempt)
            if text := self._fit(drafts[0], prompt, decided=bool(belief or plan.avoids)):
                break
            if not self._exclusions.broken_by(drafts[0]):
                break  # Another round would mend nothing else.
        if text and self.config.foresight and not fact:
            revised = Foresight(self.model, self.config).revisions(
                self.snapshot, prompt, text, tokens, self._seed
            )
            text = next(filter(None, (self._fit(one, prompt, decided=bool(belief)) for one in revised)), text)
        if fact:
            return text if words.names(text, fact.value) else tr("You told me: “{fact}”.", fact=fact.text)
        return self._prefaced(text, plan, liked)

    def _fit(self, draft: str, prompt: Chat, *, decided: bool) -> str:
        """Without what is no longer wanted. If the taste is `decided`, without asking about it either."""
        if SILENCE_MARKER.search(draft):
            return ""
        parts = words.sentences(draft)
        kept = [one for one in parts if not self._exclusions.broken_by(one)]
        if parts and parts[0] not in kept:
            return ""  # The rest would hang in the air.
        kept = kept[:1] + [one for one in kept[1:] if not (decided and one.endswith("?"))]
        text = draft if kept == parts else " ".join(kept)
        if self.snapshot.profile.brief:
            text = _shorten(first_sentence(text))
        return honesty.vet(text, self.event.text, " ".join(message["content"] for message in prompt))

    def _prefaced(self, text: str, plan: Plan, liked: str | None) -> str:
        """A change is acknowledged once, and without naming what was given up."""
        if not text and plan.avoids:
            return tr(
                "All that comes to my mind is something you have ruled out. What are you in the mood for?"
            )
        says_so = re.match(r"Based on|Since you|Given|As you", text)
        if not text or says_so or plan.strategy != Strategy.UPDATE or self.snapshot.profile.brief:
            return text
        lead = (
            tr("Going by your switch to {thing}:", thing=liked) if liked else tr("As your taste has changed:")
        )
        return f"{lead} {text}"

    def _prompt(
        self, template: str, facts: Mapping[str, object], memories: prompts.Memories | None = None
    ) -> Chat:
        given = self.snapshot.facts | {"text": self.event.text, "quoted": self.event.quoted} | dict(facts)
        return prompts.build(template, self.model, self.config.prompt_tokens, given, memories or {})

    @property
    def _seed(self) -> int:
        return self.config.seed + int(self.event.at.timestamp())

    def _write(self, prompt: Chat, tokens: int, attempt: int = 0) -> list[str]:
        seed = self._seed + attempt
        return self.model.write(prompt, count=1, max_tokens=tokens, seed=seed, adapter=self.snapshot.adapter)


def _shorten(sentence: str) -> str:
    """By whole clauses."""
    while len(sentence.split()) > BRIEF_WORDS and ", " in sentence:
        sentence = sentence.rpartition(", ")[0] + "."
    return sentence
