"""What a message leaves for chat to answer, going by the tagger's labels."""

from dataclasses import dataclass
from typing import NamedTuple

from core.models import screen, tagger

_QUESTIONS = ("recall", "chat.advice", "chat.question", "chat.outside")
# These tell something, and a question may build on it. Any other label is an order.
_STATEMENTS = (
    *("chat.remark", "answer", "taste", "fact", "constraint", "status", "forget.loose"),
    *("plan.told", "plan.moved", "add.told", "add.more", "done.did", "done.bought", "done.over"),
)


class Part(NamedTuple):
    text: str
    label: str
    sure: bool
    subject: str
    recall_chance: float

    @property
    def is_statement(self) -> bool:
        return self.label.startswith(_STATEMENTS)

    @property
    def is_order(self) -> bool:
        return self.sure and not self.is_statement and self.label not in _QUESTIONS


@dataclass(frozen=True)
class Asking:
    text: str = ""  # For the model to answer. Empty if code can answer it all.
    question: str = ""  # The same without what the user tells in passing, if they ask anything.
    language: str | None = None
    is_question: bool = False
    wants_advice: bool = False
    may_be_recall: bool = False  # Then a name or a number in the answer must be one that we know.
    recalls: tuple[Part, ...] = ()
    outside: bool = False  # It asks for something that Tact cannot do.
    in_vain: bool = False  # It is an order that came to nothing.


def read(text: str, *, acted: bool) -> Asking:
    """An order beside a question has been confirmed already. One that stands alone has not."""
    tagged = tagger.tag(text)
    parts = parts_of(text, tagged)
    questions = [one for one in parts if one.label in _QUESTIONS]
    tells_a_constraint = any(told.chance >= tagger.SURE for told in screen.read(text).constraints)
    if not questions:
        if sought := tuple(one for one in parts if one.sure and one.label == "agenda.find"):
            return Asking(recalls=sought)
        if any(one.is_order for one in parts) and not acted and not tells_a_constraint:
            return Asking(in_vain=True)
        return Asking(text, text, tagged.language)
    by_code = [one for one in questions if one.sure and one.label in ("recall", "chat.outside")]
    by_code = [one for one in by_code if one.label != "recall" or not tells_a_constraint]
    by_model = [one for one in questions if one not in by_code]
    kept = [one for one in parts if one in by_model or one.is_statement] if by_model else []
    return Asking(
        text=text if kept == parts else joined(kept),
        question=joined(by_model),
        language=tagged.language,
        is_question=True,
        wants_advice=any(one.label == "chat.advice" for one in by_model),
        may_be_recall=any(one.recall_chance >= tagger.POSSIBLE for one in by_model),
        recalls=tuple(one for one in by_code if one.label == "recall"),
        outside=any(one.label == "chat.outside" for one in by_code),
    )


def parts_of(text: str, tagged: tagger.Tagged) -> list[Part]:
    return [_part(text, one) for one in tagged.parts]


def joined(parts: list[Part]) -> str:
    return " ".join(one.text for one in parts)


def _part(text: str, part: tagger.Part) -> Part:
    """It can be surely an order to cancel, and unsure of which kind."""
    best = part.guesses[0]
    family = best.label.partition(".")[0]
    kin = (
        [best] if family == "chat" else [one for one in part.guesses if one.label.partition(".")[0] == family]
    )
    subject = " ".join(text[start:end] for slot, start, end in best.spans if slot in ("what", "which"))
    sure = sum(one.chance for one in kin) >= tagger.SURE
    recall_chance = sum(one.chance for one in part.guesses if one.label == "recall")
    return Part(text[part.start : part.end], best.label, sure, subject, recall_chance)
