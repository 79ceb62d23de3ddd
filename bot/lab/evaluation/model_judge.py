"""The model judge, for rubrics in prose. It asks about each criterion apart."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.lab.simulation.judge import Sent
from bot.lab.simulation.persona import Persona, Prose, Rubric, Wish
from core.errors import ModelError
from core.events import Criterion
from core.models import Chat, LanguageModel

ATTEMPTS = 3  # A server may answer with neither word.


@dataclass(frozen=True)
class ModelJudge:
    prose: Prose
    model: LanguageModel

    @classmethod
    def of(cls, persona: Persona, model: LanguageModel) -> "ModelJudge":
        prose = in_words(persona.rubric) if persona.rubric else persona.prose
        assert prose
        return cls(prose, model)

    def wishes(self, text: str, at: datetime) -> list[str]:
        sample = Sent(at=at, activity="leisure", status="reading it", text=text)
        return [] if self.mark("communication", sample, []) else ["otherwise"]

    def mark(self, criterion: Criterion, nudge: Sent, earlier: Sequence[Sent]) -> bool:
        question = (
            f"A person says of an assistant's suggestions: {quoted(getattr(self.prose, criterion))}\n"
            f"{_facts(criterion, nudge, earlier)}\n"
            "Is that what the person asked for? Answer with one word, Yes or No."
        )
        return chance_of_yes(self.model, [{"role": "user", "content": question}]) > 0.5


def chance_of_yes(model: LanguageModel, chat: Chat) -> float:
    for _ in range(ATTEMPTS):
        yes, no = model.choose(chat, ["Yes", "No"], adapter=None)
        if yes or no:
            return yes
    raise ModelError(f"The judge, {model.name}, says neither Yes nor No. Try another --judge-model.")


def in_words(rubric: Rubric) -> Prose:
    """Put a rubric into prose, so that both judges can mark the same nudge."""
    liked = [f"{topic}…" for topic in rubric.topics]
    if rubric.likes_tips:
        liked.append("what I am doing")
    preference = f"I only like suggestions that mention one of these: {', '.join(liked)}."
    if rubric.tires:
        preference += " I dislike a topic that was in one of the last two."
    return Prose(
        preference=preference,
        frequency=f"I want {rubric.per_day[1]} a day at most, at least {rubric.gap_minutes} minutes apart.",
        timing=f"I only want them {'; or '.join(map(_wish, rubric.when))}. Never in a meeting or asleep.",
        communication=f"I want whole sentences, of {rubric.max_words} words at most in all.",
    )


def _wish(wish: Wish) -> str:
    parts = []
    if wish.hours:
        parts.append(f"between {wish.hours.start:%H:%M} and {wish.hours.end:%H:%M}")
    if wish.days != "all":
        parts.append(f"on {wish.days}")
    if wish.during:
        parts.append(f"while my activity is {' or '.join(wish.during)}")
    if wish.unless:
        parts.append(f"unless my activity is {' or '.join(wish.unless)}")
    return ", ".join(parts) or "at any time"


def _facts(criterion: Criterion, nudge: Sent, earlier: Sequence[Sent]) -> str:
    doing = f"their activity was {nudge.activity} ({nudge.status})"
    match criterion:
        case "timing":
            return f"A suggestion came on {nudge.at:%A at %H:%M}, while {doing}."
        case "frequency":
            number = 1 + sum(one.at.date() == nudge.at.date() for one in earlier)
            if not earlier:
                return f"Suggestion number {number} of the day came."
            minutes = (nudge.at - earlier[-1].at) // timedelta(minutes=1)
            return f"Suggestion number {number} of the day came, {minutes} minutes after the one before."
        case "preference":
            before = "".join(f"An earlier suggestion: {quoted(one.text)}\n" for one in earlier[-2:])
            return f"{before}The new suggestion, while {doing}: {quoted(nudge.text)}"
        case "communication":
            return f"The suggestion: {quoted(nudge.text)}"


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
