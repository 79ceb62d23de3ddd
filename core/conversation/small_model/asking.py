"""What a message leaves to be done, going by the tagger's labels: to propose, to look up, and to say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from core.conversation.guard import asks_for_draft
from core.events import GistPart, Text
from core.language import pastes, words
from core.language.meanings import Closeness, kind_of
from core.models import screen, tagger
from core.profile import DAY
from core.store.tables import Kind, Message

_ONLY_ASKS = ("recall", "chat.advice", "chat.question")
_QUESTIONS = (*_ONLY_ASKS, "chat.outside", "help")
# These tell something, and a question may build on it. Any other label is an order.
_STATEMENTS = (
    *("chat.remark", "answer", "taste", "fact", "constraint", "status", "forget.loose"),
    *("plan.told", "plan.moved", "add.told", "add.more", "done.did", "done.bought", "done.over"),
)
_MERE_TALK = ("chat", "answer", "status", "taste", "forget.loose")
# The tagger takes a change to a draft for one of these.
_REDRAFTS = ("wish.short", "wish.long", "set.tone", "set.language")
# Closeness in meaning goes by the topic, and can miss the verb.
_WRITE = re.compile(
    r"(?:^|[,.] | and | und | и )\W*(?:(?:please|can|could|would|you|now|bitte) )*"
    r"(?:write|rewrite|draft|compose|reply|schreib\w*|formulier\w*|antworte|напиши|ответь)\b",
    re.IGNORECASE,
)
OPENING = 3  # Sentences of a paste's first line that may be the user's own.
A_TEXT = 12  # Words, from which an answer may be one to redraft.
DRAFT_HOLDS = timedelta(hours=1)  # For so long, a remark may be a wish for the draft.


class Part(GistPart):
    @property
    def sure(self) -> bool:
        return self.chance >= tagger.SURE

    @property
    def is_statement(self) -> bool:
        return self.label.startswith(_STATEMENTS)

    @property
    def only_asks(self) -> bool:
        return self.sure and self.label in _ONLY_ASKS

    @property
    def is_order(self) -> bool:
        return not self.is_statement and self.label not in _QUESTIONS


@dataclass(frozen=True)
class Asking:
    text: str = ""  # For the model to answer. Empty if code can answer it all.
    question: str = ""  # The same without what the user tells in passing, if they ask anything.
    language: str | None = None
    is_question: bool = False
    wants_advice: bool = False
    may_be_recall: bool = False  # Then a name or a number in the answer must be one that we know.
    # For more than a few sentences: "draft", "redraft", "plan", "text", or "task" if it may be a deed.
    job: str = ""
    recalls: tuple[Part, ...] = ()
    changes: tuple[Part, ...] = ()  # They may ask for a change that has not been made.
    tells: bool = False  # It is more than a question, so it may need a call whatever its labels.
    asks_besides: bool = False  # Apart from those, it asks for something that words have to answer.
    outside: bool = False  # It asks for a deed that Tact cannot do.
    is_search: bool = False  # That deed may be to find something, or to read it out.

    @property
    def is_draft(self) -> bool:
        return self.job in ("draft", "redraft")

    @property
    def must_change(self) -> bool:
        """Whether the tagger took it for a change of some kind, so that the model is not asked whether."""
        return any(part.is_order and (part.handed_on or part.sure) for part in self.changes)

    @property
    def has_order(self) -> bool:
        """Whether it surely asks for a change, so that words alone are no answer."""
        return any(
            part.sure and part.is_order and not part.label.startswith("agenda") for part in self.changes
        )


def read(event: Text, recent: Sequence[Message], closeness: Closeness) -> Asking:
    """Sort the parts that the fast path has left. `recent` is the talk so far, newest first."""
    if event.forwarded or event.document or event.pages or pastes.is_paste(event.text):
        return _read_paste(event, closeness)
    text, gist = event.text, event.gist
    parts = [Part(*part) for part in gist.parts]
    left = [part for part in parts if not part.done]
    requests = (said.text for said in recent if said.kind == Kind.HEARD and event.at - said.at < DRAFT_HOLDS)
    has_draft = any(map(asks_to_write, requests)) and recent[0].kind == Kind.REPLY
    has_text = has_draft or any(_is_a_text(last) and event.at - last.at < DAY for last in recent[:1])
    if has_text and any(part.label.startswith(_REDRAFTS) for part in left):
        orders = tuple(part for part in left if part.handed_on and not part.label.startswith(_REDRAFTS))
        return Asking(joined(left), joined(left), gist.language, True, job="draft", changes=orders)
    jobs = {part: job for part in left if (job := _job(part, closeness))}
    questions = [part for part in left if part in jobs or part.label in _QUESTIONS]
    changes = tuple(part for part in left if _may_change(part, jobs.get(part, "")))
    # What a draft is to say, such as that a date is off, is for its reader, and no order to Tact.
    tells = not all(
        part.only_asks or (part.sure and asks_to_write(part.text) and part in jobs) for part in left
    )
    if has_draft and tells and not asks_to_write(text):
        # The tagger takes most wishes for a text for deeds, of which the model would make tasks.
        orders = tuple(part for part in changes if not part.label.startswith("chat."))
        return Asking(joined(left), joined(left), gist.language, True, job="redraft", changes=orders)
    if not questions:
        if sought := tuple(part for part in parts if part.sure and part.label == "agenda.find"):
            return Asking(recalls=sought, changes=tuple(part for part in changes if part not in sought))
        return Asking(text, text, gist.language, changes=changes, tells=tells)
    sure = [part for part in questions if part.sure and part not in jobs]
    recalls = [part for part in sure if part.label == "recall" and not gist.tells_constraint]
    deeds = [part for part in sure if part.label == "chat.outside"]
    by_model = [part for part in questions if part not in (*recalls, *deeds)]
    kept = [part for part in parts if part in by_model or part.is_statement] if by_model else []
    return Asking(
        text=text if kept == parts else joined(kept),
        question=joined(by_model),
        language=gist.language,
        is_question=True,
        wants_advice=any(part.label == "chat.advice" for part in by_model),
        may_be_recall=not jobs and any(part.recall_chance >= tagger.POSSIBLE for part in by_model),
        job=next(iter(jobs.values()), ""),
        recalls=tuple(recalls),
        changes=changes,
        tells=tells,
        asks_besides=any(part not in changes for part in questions),
        outside=bool(deeds),
        is_search=kind_of(text, "deed", closeness) == "search",
    )


def asks_to_write(text: str) -> bool:
    return _WRITE.search(text) is not None


def joined(parts: list[Part]) -> str:
    return " ".join(part.text for part in parts)


def _is_a_text(message: Message) -> bool:
    return message.kind == Kind.REPLY and len(message.text.split()) >= A_TEXT


def _read_paste(event: Text, closeness: Closeness) -> Asking:
    """A paste is not tagged. What the user wants of it stands first or last, if anywhere."""
    text = event.text
    opening = words.sentences(text.strip().partition("\n")[0])[:OPENING]
    ends = [] if event.forwarded else list(dict.fromkeys([*opening, *words.sentences(text)[-1:]]))
    question = " ".join(sentence for sentence in ends if sentence.rstrip(" :").endswith("?"))
    # Beside a question, an order is most often the pasted text's own.
    requests = [
        end for end in ends if end.endswith((":", "?")) or (not question and screen.stance(end).advises)
    ]
    is_draft = any(asks_to_write(end) or asks_for_draft(end, closeness) for end in requests)
    job = "draft" if is_draft else ""
    question = text.partition("\n")[0] if event.routine else question
    changes = () if job or event.document or event.routine else (Part(text, "paste", 0),)
    asks = bool(question or job)
    return Asking(
        text,
        question or " ".join(ends),
        event.gist.language,
        asks,
        job=job,
        changes=changes,
        asks_besides=asks,
    )


def _may_change(part: Part, job: str) -> bool:
    """A label that is not chat's may be wrong in kind, but is seldom given to mere talk."""
    if job or part.label in _QUESTIONS:
        return part.label == "chat.outside" and job in ("", "task")
    return part.handed_on or not part.label.startswith(_MERE_TALK)


def _job(part: Part, closeness: Closeness) -> str:
    """The tagger takes all that is not Tact's own for a deed, even where words would do."""
    is_plain_question = part.label == "chat.question" and part.text.endswith("?")
    if part.label == "recall" and part.sure:
        return ""
    if part.label not in _QUESTIONS:
        is_unsure = part.label == "agenda.day" and not part.sure
        return "plan" if is_unsure and kind_of(part.text, "job", closeness) == "plan" else ""
    may_draft = part.label == "chat.outside" or not part.text.endswith("?")
    if asks_to_write(part.text) or (may_draft and asks_for_draft(part.text, closeness)):
        return "draft"
    kind = kind_of(part.text, "job", closeness)
    if kind == "text" or (kind == "plan" and not is_plain_question):
        return kind
    return "task" if part.label == "chat.outside" and kind != "deed" else ""
