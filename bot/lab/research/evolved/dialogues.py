"""Dialogues between a person and an assistant: our JSON lines, Tact's /export, or Telegram Desktop's."""

import gzip
import json
import random
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from core.errors import TactError, first_line

LEAST = 10  # Dialogues
HELD_OUT = 1 / 3
PAUSE = timedelta(hours=1)  # In a chat, a longer pause starts a new dialogue.
CHAT_TASK = "Chat with your personal assistant about your day, and ask for help with something."
COPIED = 4  # A copy has at least this many words, since people and models alike say "thank you".


class Line(BaseModel):
    role: Annotated[Literal["user", "assistant"], BeforeValidator(lambda role: str(role).strip().casefold())]
    text: str


class Dialogue(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: int | str = 0
    writer: str = ""
    task: str = CHAT_TASK
    turns: list[Line]

    def said(self, role: str = "user") -> list[str]:
        return [turn.text for turn in self.turns if turn.role == role and turn.text.strip()]


def read(file: Path) -> list[Dialogue]:
    found = [one for one in _parse(file, _text(file)) if one.said()]
    if len(found) < LEAST:
        raise TactError(f"{file} has {len(found)} dialogues in which the user speaks. Give at least {LEAST}.")
    return found


def write(file: Path, dialogues: Iterable[Dialogue]) -> None:
    file.write_text("".join(one.model_dump_json() + "\n" for one in dialogues), encoding="utf-8")


def split(dialogues: Sequence[Dialogue], rng: random.Random) -> tuple[list[Dialogue], list[Dialogue], bool]:
    """Return the dialogues to evolve on, those held out, and whether the split is by writer.

    With too few writers, as in one person's chat, the split is by dialogue.
    """
    writers = sorted({one.writer for one in dialogues})
    left_out = set(rng.sample(writers, round(len(writers) * HELD_OUT)))
    held = {index for index, one in enumerate(dialogues) if one.writer in left_out}
    by_writer = 3 <= len(held) <= len(dialogues) - 3
    if not by_writer:
        held = set(rng.sample(range(len(dialogues)), round(len(dialogues) * HELD_OUT)))
    kept = [one for index, one in enumerate(dialogues) if index not in held]
    return kept, [dialogues[index] for index in sorted(held)], by_writer


class Originals:
    """The people's own sentences, which no persona may hold."""

    def __init__(self, dialogues: Iterable[Dialogue]) -> None:
        self._known: set[tuple[str, ...]] = set()
        for dialogue in dialogues:
            for turn in dialogue.turns:
                self._known.update(_sentences(turn.text))

    def copied_in(self, text: str) -> bool:
        return not self._known.isdisjoint(_sentences(text))


def _sentences(text: str) -> Iterator[tuple[str, ...]]:
    for sentence in [text, *re.split(r"[.!?\n]+", text)]:
        words = tuple(re.findall(r"\w+", sentence.casefold()))
        if len(words) >= COPIED:
            yield words


def _text(file: Path) -> str:
    if not file.is_file():
        raise TactError(f"There is no file {file}. Give dialogues as JSON lines, or an exported chat.")
    data = file.read_bytes()
    try:
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        return data.decode(json.detect_encoding(data))
    except (OSError, EOFError, zlib.error, UnicodeDecodeError):
        raise TactError(f"{file} is not text in UTF-8. Save it again so.") from None


def _parse(file: Path, text: str) -> list[Dialogue]:
    found = []
    decoder = json.JSONDecoder()
    end = counted = 0
    line = 1
    while start := re.compile(r"\S").search(text, end):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        place = f"{file}, line {line}"
        try:
            value, end = decoder.raw_decode(text, start.start())
            found += _dialogues(value)
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"])) or "the line"
            raise TactError(f"{place}: {where}: {problem['msg']}. docs/personas.md has the format.") from None
        except (ValueError, RecursionError) as error:
            raise TactError(f"{place} is not JSON ({first_line(error)}). Correct or remove it.") from None
        except (LookupError, TypeError, AttributeError):
            raise TactError(
                f"{place} is no export of Tact's or of one Telegram chat. Export it again."
            ) from None
    return found


def _dialogues(value: Any) -> list[Dialogue]:
    match value:
        case {"format": _, "message": list(messages)}:
            chat = [
                (one["at"], one["kind"] == "heard", one["text"]) for one in messages if one["conversation"]
            ]
        case {"type": _, "id": other, "messages": list(messages)}:
            typed = [one for one in messages if one["type"] == "message"]
            chat = [(one["date"], one["from_id"] != f"user{other}", _plain(one["text"])) for one in typed]
        case _:
            items = value if isinstance(value, list) else [value]
            return [Dialogue.model_validate(item) for item in items]
    found: list[Dialogue] = []
    last = None
    for stamp, from_user, text in chat:
        at = datetime.fromisoformat(stamp)
        if last is None or at - last > PAUSE:
            found.append(Dialogue(id=len(found) + 1, writer="you", turns=[]))
        if not text.startswith("/"):
            found[-1].turns.append(Line(role="user" if from_user else "assistant", text=text))
        last = at
    return found


def _plain(text: str | list[Any]) -> str:
    """Telegram gives a text with links or styles as a list of pieces."""
    return "".join(piece if isinstance(piece, str) else piece["text"] for piece in text)
