"""What a message leaves for chat to answer, going by the tagger's labels."""

from dataclasses import dataclass

from core.events import Gist, GistPart
from core.models import tagger

_QUESTIONS = ("recall", "chat.advice", "chat.question", "chat.outside")
# These tell something, and a question may build on it. Any other label is an order.
_STATEMENTS = (
    *("chat.remark", "answer", "taste", "fact", "constraint", "status", "forget.loose"),
    *("plan.told", "plan.moved", "add.told", "add.more", "done.did", "done.bought", "done.over"),
)


class Part(GistPart):
    @property
    def sure(self) -> bool:
        return self.chance >= tagger.SURE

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


def read(text: str, gist: Gist) -> Asking:
    """An order beside a question has been confirmed already. One that stands alone has not."""
    parts = [Part(*part) for part in gist.parts]
    questions = [one for one in parts if one.label in _QUESTIONS]
    if not questions:
        if sought := tuple(one for one in parts if one.sure and one.label == "agenda.find"):
            return Asking(recalls=sought)
        if any(one.is_order for one in parts) and not gist.acted and not gist.tells_constraint:
            return Asking(in_vain=True)
        return Asking(text, text, gist.language)
    by_code = [one for one in questions if one.sure and one.label in ("recall", "chat.outside")]
    by_code = [one for one in by_code if one.label != "recall" or not gist.tells_constraint]
    by_model = [one for one in questions if one not in by_code]
    kept = [one for one in parts if one in by_model or one.is_statement] if by_model else []
    return Asking(
        text=text if kept == parts else joined(kept),
        question=joined(by_model),
        language=gist.language,
        is_question=True,
        wants_advice=any(one.label == "chat.advice" for one in by_model),
        may_be_recall=any(one.recall_chance >= tagger.POSSIBLE for one in by_model),
        recalls=tuple(one for one in by_code if one.label == "recall"),
        outside=any(one.label == "chat.outside" for one in by_code),
    )


def joined(parts: list[Part]) -> str:
    return " ".join(one.text for one in parts)
