"""A simulated user and an assistant talk a task through. Both are the model."""

import random
import re
from dataclasses import dataclass, field
from itertools import pairwise

from bot.lab.research.evolved import scripts
from bot.lab.research.evolved.dialogues import Dialogue, Line, Originals
from bot.lab.research.evolved.generator import LINE, Generator, Policy
from core.language.words import sentences
from core.models import Chat, LanguageModel
from core.models.output import first_sentence

MOST_TURNS = 8  # Only the user's turns count.
USER_TOKENS = 40
ASSISTANT_TOKENS = 24
TASK_CHARACTERS = 600
ECHO = 0.5  # A line is an echo if this share of its word pairs was said before.

_LABEL = re.compile(r"^\W*(customer|user|assistant)\W*:\s*", re.IGNORECASE)
_SILENT_USER = "Go on."
_SILENT_ASSISTANT = "I see. Anything else?"


@dataclass(frozen=True)
class Transcript:
    """A dialogue, and the model's lines before the policy shaped them."""

    dialogue: Dialogue
    lines: list[str]

    def reworded(self, generator: Generator, seed: str) -> Dialogue:
        """Reword it as another persona might. That costs no model call, and leaves out the instruction."""
        policy = generator.policy(generator.traits(random.Random(seed)))
        turns = list(self.dialogue.turns)
        lines = list(self.lines)
        count = len(turns) // 2
        for turn in range(count):
            rng = random.Random(f"{seed}/{turn}")
            text = policy.template(turn, count, rng)
            if LINE in text:
                text = policy.fill(text, lines.pop(0), rng) if lines else policy.filler(rng)
            turns[2 * turn] = Line(role="user", text=text)
        return Dialogue.model_construct(turns=turns)


@dataclass(frozen=True)
class RolePlay:
    model: LanguageModel
    originals: Originals

    def play(self, like: Dialogue, generator: Generator | None, seed: str) -> Transcript:
        """The task and the number of turns are a person's. None of what they wrote is shown."""
        rng = random.Random(seed)
        traits = generator.traits(rng) if generator else ()
        policy: Policy | None = generator.policy(traits) if generator else None
        task = re.sub(r"(?<!\w)'|'(?!\w)", "", " ".join(like.task.split()))[:TASK_CHARACTERS]
        brief = f"{task} {policy.instruction if policy else ''}".strip()
        conversation = _Conversation(self, brief, sentences(task), rng)
        lines = []
        count = min(len(like.said()), MOST_TURNS)
        for turn in range(count):
            text = template = policy.template(turn, count, rng) if policy else LINE
            if LINE in template or self.originals.copied_in(template):
                if line := conversation.customer():
                    lines.append(line)
                    text = policy.fill(template, line, rng) if policy else line
                else:
                    text = policy.filler(rng) if policy else _SILENT_USER
                if self.originals.copied_in(text):
                    text = line or _SILENT_USER
            conversation.turns.append(Line(role="user", text=text))
            confirms = turn % 3 == 2 or turn == count - 1
            answer = conversation.assistant(scripts.CONFIRM if confirms else scripts.ASK)
            conversation.turns.append(Line(role="assistant", text=answer or _SILENT_ASSISTANT))
        writer = "+".join(traits or ["evolved"]) if generator else "plain"
        return Transcript(Dialogue(writer=writer, task=like.task, turns=conversation.turns), lines)


@dataclass
class _Conversation:
    """Shown a whole dialogue, a small model soon echoes it. From then on it sees one line at a time."""

    role_play: RolePlay
    brief: str
    notes: list[str]  # The task's sentences.
    rng: random.Random
    turns: list[Line] = field(default_factory=list)
    lost: bool = False  # This is set once the model has failed with the whole dialogue in view.

    def customer(self) -> str:
        """Return the customer's next line, which is empty if they have nothing new to say."""
        line = self._in_context(USER_TOKENS)
        while not line and self.notes:
            note = self.notes.pop(0)
            if not self._echoes(note):
                line = self._say(scripts.customer(note), USER_TOKENS)
        return line

    def assistant(self, move: str) -> str:
        line = self._in_context(ASSISTANT_TOKENS)
        return first_sentence(
            line or self._say(scripts.assistant(self.turns[-1].text, move), ASSISTANT_TOKENS)
        )

    def _in_context(self, tokens: int) -> str:
        line = "" if self.lost else self._say(scripts.whole(self.brief, self.turns), tokens)
        self.lost = not line
        return line

    def _say(self, chat: Chat, tokens: int) -> str:
        (draft,) = self.role_play.model.write(
            chat, count=1, max_tokens=tokens, seed=self.rng.getrandbits(31), adapter=None
        )
        line = _LABEL.sub("", draft).partition("\n")[0].strip(' "')
        return "" if self._echoes(line) or self.role_play.originals.copied_in(line) else line

    def _echoes(self, line: str) -> bool:
        new = _pairs(line)
        said = {pair for turn in self.turns for pair in _pairs(turn.text)}
        return len(new & said) >= ECHO * len(new)


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(["", *re.findall(r"\w+", text.casefold())]))
