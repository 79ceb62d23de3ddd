"""An agent's memory. It uses the assistant's memory stream, in a separate store."""

import random
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from bot.lab.simulation.days import START
from bot.lab.simulation.persona import Persona
from bot.service.home import Home
from core.config import Config
from core.errors import ModelError
from core.events import Event
from core.learning.reflection import Reflector
from core.memory import stream
from core.memory.index import Index
from core.memory.recall import Recall
from core.models import Chat, Embedder, LanguageModel
from core.models.output import first_sentence
from core.profile import DAY
from core.store import Store
from core.store.tables import Kind

RECALLED = 4
CHECKED = 2  # So many of the nearest memories are held against a claim.
ATTEMPTS = 3  # A server may answer with none of the options.

_SUPPORT_EXAMPLES = (
    ("I talked with the glazier at the pier on Friday.", "I have met the beekeeper.", "No"),
    ("I share my home with the organist.", "I have met the organist.", "Yes"),
    ("The organist told me: Lovely weather for a walk.", "I have heard of a concert.", "No"),
    ("The glazier told me: Come to the concert on Sunday!", "I have heard of a concert.", "Yes"),
    ("The beekeeper told me: The hives are thriving.", "I have met the beekeeper.", "Yes"),
    ("The organist told me: You should meet the glazier.", "I have met the glazier.", "No"),
)


class Record(BaseModel):
    at: datetime
    kind: Kind
    text: str
    importance: int


def display_name(persona: Persona) -> str:
    return "the " + persona.name.replace("-", " ")


@dataclass(frozen=True)
class Minds:
    store: Store
    recall: Recall
    model: LanguageModel

    @classmethod
    @contextmanager
    def open(cls, model: LanguageModel, embedder: Embedder) -> Iterator["Minds"]:
        with tempfile.TemporaryDirectory(prefix="tact-agents-") as folder:
            home = Home(Path(folder))
            store = home.open_store()
            store.forgo_durability()
            with closing(Index(store, home.index)) as index:
                yield cls(store, Recall(store, index, embedder), model)
            store.close()

    def of(self, persona: Persona, seed: int) -> "Mind":
        user = self.store.enrol("agent", persona.name, START - DAY, "UTC").id
        return Mind(self, persona, user, random.Random(f"mind/{persona.name}/{seed}"))


@dataclass(frozen=True)
class Mind:
    minds: Minds
    persona: Persona
    user: int
    rng: random.Random

    def note(self, at: datetime, text: str, importance: int, kind: Kind = Kind.OBSERVATION) -> None:
        with self.minds.store.turn(self.user, at) as turn:
            stream.record(turn, kind, text, importance)

    def records(self) -> list[Record]:
        """Return all of the agent's records, oldest first."""
        with self.minds.store.turn(self.user, START) as turn:
            return [
                Record.model_validate(one, from_attributes=True)
                for one in stream.since(turn, START - 2 * DAY)
            ]

    def remember(self, at: datetime, query: str, kinds: Collection[Kind] = stream.KINDS) -> list[str]:
        found = self.minds.recall.search(self._event(at), query, 5 * RECALLED).records if kinds else []
        self.minds.recall.note_use(self._event(at), found)
        return [hit.text for hit in found if hit.kind in kinds][:RECALLED]

    def reflect(self, at: datetime) -> None:
        config = Config(seed=self.rng.getrandbits(31))
        Reflector(self.minds.store, config, self.minds.model, self.minds.recall).reflect(self._event(at))

    def write(self, memories: Sequence[str], request: str, tokens: int = 40) -> str:
        chat = self._chat(memories, request)
        seed = self.rng.getrandbits(31)
        return self.minds.model.write(chat, count=1, max_tokens=tokens, seed=seed, adapter=None)[0].strip('"')

    def say(self, memories: Sequence[str], request: str) -> str:
        text = self.write(memories, f"{request} Answer in one short sentence.")
        return first_sentence(" ".join(text.split())).strip('"')

    def can_confirm(self, at: datetime, claim: str) -> bool:
        """Say whether a memory bears a claim out. Asked in character, a model agrees to almost anything."""
        notes = self.remember(at, claim, (Kind.HEARD, Kind.OBSERVATION))[:CHECKED]
        return any(self._choose(_supports(note, claim), ["Yes", "No"])[0] > 0.5 for note in notes)

    def pick(self, memories: Sequence[str], question: str, options: Sequence[str]) -> str:
        """Draw by the model's odds, so that one inclination does not make every day alike."""
        chat = self._chat(memories, f"{question} Answer with one word: {' or '.join(options)}.")
        return self.rng.choices(options, self._choose(chat, options))[0]

    def _choose(self, chat: Chat, options: Sequence[str]) -> list[float]:
        for _ in range(ATTEMPTS):
            chances = self.minds.model.choose(chat, options, adapter=None)
            if any(chances):
                return chances
        raise ModelError(
            f"{self.minds.model.name} answers with none of {', '.join(options)}. Try another model."
        )

    def _chat(self, memories: Sequence[str], request: str) -> Chat:
        """The prompt leaves out the rubric, since an agent's words reach the assistant as statuses."""
        persona = self.persona
        about = [f"You are {display_name(persona)}, a person. Speak as yourself, in the first person."]
        if persona.background:
            about.append(f"{persona.background}.")
        if persona.interests:
            about.append(f"You enjoy {', '.join(persona.interests)}.")
        if persona.goals:
            about.append(f"You want to {', '.join(persona.goals)}.")
        if memories:
            notes = "".join(f"- {text}\n" for text in memories)
            request = f"Your own notes:\n{notes}{request}"
        return [{"role": "system", "content": " ".join(about)}, {"role": "user", "content": request}]

    def _event(self, at: datetime) -> Event:
        return Event(user=self.user, id="", at=at)


def _supports(note: str, claim: str) -> Chat:
    """Ask whether a note proves a claim."""

    def case(note: str, claim: str) -> dict[str, str]:
        return {"role": "user", "content": f"Note: {note}\nClaim: {claim}"}

    chat = [{"role": "system", "content": "Does the note prove the claim? Answer with one word, Yes or No."}]
    for *example, answer in _SUPPORT_EXAMPLES:
        chat += [case(*example), {"role": "assistant", "content": answer}]
    return [*chat, case(note, claim)]
