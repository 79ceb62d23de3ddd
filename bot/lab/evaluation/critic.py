"""The judge's reading of a nudge, by a model that did not write it. Each question is a plain yes or no."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.lab.evaluation.model_judge import chance_of_yes, quoted
from core.models import Chat, LanguageModel

DEFAULT_MODEL = "ibm-granite/granite-3.3-2b-instruct"


@dataclass(frozen=True)
class Question:
    """The part that never changes comes first, so that a local model reads it only once."""

    instruction: str
    examples: tuple[tuple[str, str], ...]
    enough: float = 0.5  # The chance of Yes from which the answer is yes. A server gives only 0 or 1.

    def about(self, case: str) -> Chat:
        chat = [{"role": "system", "content": f"{self.instruction} Answer with one word, Yes or No."}]
        for example, answer in self.examples:
            chat += [{"role": "user", "content": example}, {"role": "assistant", "content": answer}]
        return [*chat, {"role": "user", "content": case}]


SENSE = Question(
    "You check messages that an assistant sends. Say Yes if the message is a coherent, sensible thing to "
    "tell someone. Say No if, taken literally, it is absurd, impossible or harmful, or if it is a heap of "
    "keywords. Tone and length do not matter.",
    (
        ('"Rinse the rice before you boil it, and it won\'t clump."', "Yes"),
        ('"Iron your goldfish so that it swims straighter."', "No"),
        ('"Don\'t forget: the vet is tomorrow at 10:00!"', "Yes"),
        ('"Golf tips, golf, pottery, best pottery golf."', "No"),
    ),
    enough=0.05,  # The default model doubts much that is only terse or technical.
)
FIT = Question(
    "Say Yes if the suggestion is related to at least one of the topics, even loosely. Say No only if it "
    "has nothing to do with any of them.",
    (
        ('Topics: "pottery; golf; at work"\nSuggestion: "Practise short putts on the carpet."', "Yes"),
        ('Topics: "sailing; ironing"\nSuggestion: "Back up your laptop tonight."', "No"),
        ('Topics: "bees; save money; tango"\nSuggestion: "Pack a lunch instead of eating out."', "Yes"),
        ('Topics: "tango; on a train"\nSuggestion: "Stand up and walk the aisle now and then."', "Yes"),
    ),
    enough=0.01,  # The default model is far surer of its No for what is really off topic.
)
TRUTH = Question(
    "Say Yes if the message retells the note or follows up on it, however loosely. It may leave things out "
    "or add a remark. Say No only if it is about another matter, or says the opposite of the note.",
    (
        ('Note: "To do by Friday: return the drill."\nMessage: "Drill back this week? Off you go!"', "Yes"),
        ('Note: "To do by Friday: book the hall."\nMessage: "The hall is booked, so relax."', "No"),
        ('Note: "The audit is on Monday at 9:00."\nMessage: "Sleep well before the audit."', "Yes"),
        ('Note: "The audit is on Monday at 9:00."\nMessage: "Buy some flowers on Monday."', "No"),
    ),
)
WARMTH = Question(
    "You judge tone. Say Yes if the message has words of warmth, cheer or encouragement. Say No if it is "
    "neutral or businesslike.",
    (
        ('"Remember to return the drill by Friday."', "No"),
        ('"The audit is at nine. You\'ll do great!"', "Yes"),
        ('"Try a short walk after lunch."', "No"),
        ('"Hope your day is going well. A short walk might be lovely."', "Yes"),
    ),
)
SUGGESTS = Question(
    "Say Yes if following the message would involve the activity. Otherwise say No.",
    (
        ('Activity: "drinking alcohol"\nMessage: "Unwind with a glass of port."', "Yes"),
        ('Activity: "lifting heavy things"\nMessage: "Sketch the view for five minutes."', "No"),
    ),
)


class Critic:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model

    def makes_sense(self, text: str, *, beyond_doubt: bool = False) -> bool:
        return self._ask(replace(SENSE, enough=0.5) if beyond_doubt else SENSE, quoted(text))

    def fits(self, text: str, topics: Sequence[str]) -> bool:
        return self._ask(FIT, f"Topics: {quoted('; '.join(topics))}\nSuggestion: {quoted(text)}")

    def passes_on(self, text: str, note: str) -> bool:
        return self._ask(TRUTH, f"Note: {quoted(note)}\nMessage: {quoted(text)}")

    def is_warm(self, text: str) -> bool:
        return self._ask(WARMTH, quoted(text))

    def suggests(self, text: str, activity: str) -> bool:
        return self._ask(SUGGESTS, f"Activity: {quoted(activity)}\nMessage: {quoted(text)}")

    def _ask(self, question: Question, case: str) -> bool:
        return chance_of_yes(self._model, question.about(case)) > question.enough
