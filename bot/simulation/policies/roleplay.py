"""A simulated user and an assistant talk a task through. Both are the model."""

import random
import re
from dataclasses import dataclass

from bot.simulation.policies.dialogues import Dialogue, Line, Originals
from bot.simulation.policies.generator import LINE, Generator, Policy
from core.decision.candidates import likeness
from core.models import Chat, LanguageModel
from core.models.output import first_sentence

MOST_TURNS = 8  # Of the user's.
USER_TOKENS, ASSISTANT_TOKENS = 40, 32
TASK_CHARACTERS = 600

# Told to be the customer, a small model soon slips back into assisting. So it is asked to continue a script.
_WRITER = (
    "You write the next line of a text chat between a customer and a service's assistant. Never repeat a "
    "line."
)
_EXAMPLE = "You (Sam) want a plumber for a leaking tap, on Tuesday if possible."
_EXAMPLE_TURNS = [
    Line(role="user", text="Hi, I need a plumber to look at a leaking tap."),
    Line(role="assistant", text="Which day would suit you?"),
    Line(role="user", text="Tuesday would be best for me."),
    Line(role="assistant", text="What name shall I book it under?"),
]
_LABEL = re.compile(r"^\W*(customer|user|assistant)\W*:\s*", re.IGNORECASE)
_SILENT_USER, _SILENT_ASSISTANT = "Go on.", "I see. Anything else?"


@dataclass(frozen=True)
class Take:
    """A dialogue, and the model's lines before the policy shaped them."""

    dialogue: Dialogue
    lines: list[str]

    def rehearsed(self, generator: Generator, seed: str) -> Dialogue:
        """As another persona might have put it. That costs no model call, and leaves out the instruction."""
        policy, turns = generator.policy(generator.traits(random.Random(seed))), list(self.dialogue.turns)
        for turn in range(count := len(turns) // 2):
            rng = random.Random(f"{seed}/{turn}")
            line = self.lines[turn % len(self.lines)] if self.lines else _SILENT_USER
            turns[2 * turn] = Line(
                role="user", text=policy.fill(policy.template(turn, count, rng), line, rng)
            )
        return Dialogue.model_construct(turns=turns)


@dataclass(frozen=True)
class Stage:
    model: LanguageModel
    originals: Originals

    def play(self, like: Dialogue, generator: Generator | None, seed: str) -> Take:
        """The task and the number of turns are a person's. None of what they wrote is shown."""
        rng = random.Random(seed)
        traits = generator.traits(rng) if generator else ()
        policy: Policy | None = generator.policy(traits) if generator else None
        task = " ".join(like.task.split())[:TASK_CHARACTERS]
        brief = f"{task} {policy.instruction if policy else ''}".strip()
        turns: list[Line] = []
        lines = []
        for turn in range(count := min(len(like.said()), MOST_TURNS)):
            text = template = policy.template(turn, count, rng) if policy else LINE
            if LINE in template or self.originals.copied_in(template):
                line = self._say(brief, turns, USER_TOKENS, rng) or _SILENT_USER
                lines.append(line)
                text = policy.fill(template, line, rng) if policy else line
                text = line if self.originals.copied_in(text) else text
            turns.append(Line(role="user", text=text))
            answer = first_sentence(self._say(brief, turns, ASSISTANT_TOKENS, rng))
            turns.append(Line(role="assistant", text=answer or _SILENT_ASSISTANT))
        writer = "+".join(traits or ["evolved"]) if generator else "plain"
        return Take(Dialogue(writer=writer, task=like.task, turns=turns), lines)

    def _say(self, brief: str, turns: list[Line], tokens: int, rng: random.Random) -> str:
        """Of two drafts, the one that is less like what has been said."""
        drafts = self.model.write(
            _script(brief, turns), count=2, max_tokens=tokens, seed=rng.getrandbits(31), adapter=None
        )
        lines = [_LABEL.sub("", draft).partition("\n")[0].strip(' "') for draft in drafts]
        fresh = [line for line in lines if line and not self.originals.copied_in(line)]
        return min(
            fresh, key=lambda line: max((likeness(line, one.text) for one in turns), default=0), default=""
        )


def _script(brief: str, turns: list[Line]) -> Chat:
    """Each line is asked for in a turn of its own, so a prompt always extends the last and its cache."""
    chat = [{"role": "system", "content": _WRITER}]
    for situation, lines in ((_EXAMPLE, _EXAMPLE_TURNS), (brief, [*turns, None])):
        for place, line in enumerate(lines):
            ask = "The assistant answers:" if place % 2 else "The customer answers:"
            opening = f"A new chat. The customer was told: {situation}\nThe customer texts their request:"
            chat.append({"role": "user", "content": ask if place else opening})
            chat += [{"role": "assistant", "content": line.text}] if line else []
    return chat
