"""What the model is shown when it writes a dialogue's next line."""

from collections.abc import Sequence

from bot.lab.research.evolved.dialogues import Line
from core.models import Chat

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

_CUSTOMER = "Turn the note into what the customer texts, in the first person."
_NOTES = {
    "Note: You (Sam) want a plumber for a leaking tap.": "It's Sam, I need a plumber for my tap.",
    "Note: Ask them what the repair costs.": "How much will the repair be?",
    "Note: Your order number is 5531.": "It's order 5531.",
    "Note: If Tuesday is not possible, take Friday.": "Friday would work too.",
}
_ASSISTANT = "A service's assistant answers each text in a few words."
ASK = "Ask for a detail."
CONFIRM = "Confirm it."
_ANSWERS = {
    f'"I need a plumber." {ASK}': "Which day would suit you?",
    f'"A table for two." {CONFIRM}': "Your table is booked.",
    f'"ok" {ASK}': "Could I have your name, please?",
    f'"Is the 9:15 running?" {CONFIRM}': "Yes, it is on time.",
}


def whole(brief: str, turns: Sequence[Line]) -> Chat:
    """Each line is asked for in a turn of its own, so a prompt always extends the last and its cache."""
    chat = [{"role": "system", "content": _WRITER}]
    for situation, lines in ((_EXAMPLE, _EXAMPLE_TURNS), (brief, [*turns, None])):
        for index, line in enumerate(lines):
            if index == 0:
                ask = f"A new chat. The customer was told: {situation}\nThe customer texts their request:"
            elif index % 2:
                ask = "The assistant answers:"
            else:
                ask = "The customer answers:"
            chat.append({"role": "user", "content": ask})
            if line:
                chat.append({"role": "assistant", "content": line.text})
    return chat


def customer(note: str) -> Chat:
    return _after_examples(_CUSTOMER, _NOTES, f"Note: {note}")


def assistant(heard: str, move: str) -> Chat:
    return _after_examples(_ASSISTANT, _ANSWERS, f'"{heard}" {move}')


def _after_examples(job: str, examples: dict[str, str], request: str) -> Chat:
    chat = [{"role": "system", "content": job}]
    for asked, answer in examples.items():
        chat += [{"role": "user", "content": asked}, {"role": "assistant", "content": answer}]
    return [*chat, {"role": "user", "content": request}]
