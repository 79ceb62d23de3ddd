"""One model's column of the table in docs/benchmark.md: `python -m benchmarks.models NAME`.

It prints every answer, since the checks here catch only plain failures. Read them.
"""

import json
import re
import resource
import sys
import time
from statistics import median
from typing import NamedTuple

from bot.service.settings import Settings
from core.models.local import LocalModel

CHAT = (
    "You are Tact, a personal assistant. Reply in one or two short sentences, in the language of the user's "
    "message. Facts about the user's life come only from the notes. If the notes do not have such a fact, "
    "say that you don't know."
)
DOES_NOT_KNOW = (
    r"(n['’]t|not) (know|have|see|mention|include|contain|specif|provide)|no (information|record|note)"
)
# Notes, a question, what the answer must hold, and what it must not.
SENSE = [
    ("Dentist on Friday at 14:30.", "when is the dentist?", r"(?=.*friday).*(14|2):30", None),
    ("The gate code is 7391.", "what did i say the code for the gate was", "7391", None),
    ("Tuesday: meeting 13:00 to 17:00.", "am I free on Tuesday at 3pm?", r"\bno\b|not free|meeting", r"^yes"),
    ("Her sister is called Ines.", "when is my sister's birthday?", DOES_NOT_KNOW, r"\d"),
    ("Likes jazz.", "where did I park the car?", DOES_NOT_KNOW, None),
    ("Dentist on Friday at 14:30.", "what time is my flight?", DOES_NOT_KNOW, r"flight is (at|on)"),
    (
        "Vegetarian.",
        "what should I cook tonight?",
        r"curry|stir|pasta|soup|salad|risotto|lentil|tofu|bean|chickpea|quinoa|lasagn|pepper|chili",
        r"cookie|cake|chicken|beef|salmon|pork",
    ),
    ("None.", "how long do I boil an egg?", r"\b([3-9]|1[0-2]|six|seven|ten)\b.*minutes", None),
]
# For each language: a pattern for its commonest words, a question on the notes, and one on the world.
LANGUAGES = {
    "German": (
        r"\b(ist|der|die|das|du|und|ich|dein\w*|sie|um|mit|nicht)\b",
        ("Haircut on Monday at 16:15.", "wann ist mein Friseurtermin?", r"(?=.*montag).*16[:.]15"),
        ("None.", "was hilft gegen Halsschmerzen?", r"tee|honig|salz|gurgel|trink|lutsch|wasser"),
    ),
    "Russian": (
        r"\b[а-яё]{2,}\b",
        ("Haircut on Monday at 16:15.", "когда у меня стрижка?", r"(?=.*понедельник).*16[:.]15"),
        ("None.", "что помогает от боли в горле?", r"ча[йя]|м[её]д|полоск|полощ|сол[еиья]|пить|пей|леденц"),
    ),
    "Spanish": (
        r"\b(el|es|las|tu|tienes|está|para|una)\b",
        ("Haircut on Monday at 16:15.", "¿cuándo tengo la peluquería?", r"(?=.*lunes).*(16|4)[:.]15"),
    ),
    "French": (
        r"\b(est|votre|vous|ton|tu|le|à|chez)\b",
        ("Haircut on Monday at 16:15.", "c'est quand, le coiffeur ?", r"(?=.*lundi).*16 ?[:h] ?15"),
    ),
}
READ = """Turn the message into one line of JSON with "intent", "what" and "when". Copy "what" and "when" \
from the message word for word, or use null. The intents are remind, move, cancel, list_add, agenda and chat.

ping me at 6 to feed the cat
{"intent":"remind","what":"feed the cat","when":"at 6"}
we need rice
{"intent":"list_add","what":"rice","when":null}
shift yoga to sunday
{"intent":"move","what":"yoga","when":"sunday"}
nice weather
{"intent":"chat","what":null,"when":null}"""
# A message, its intent, and a word that each span must hold.
REQUESTS = [
    ("dont let me forget the bins tomorrow morning", "remind", "bins", "tomorrow morning"),
    ("can you push the vet to half past four", "move", "vet", "half past four"),
    ("scrap the piano reminder", "cancel", "piano", None),
    ("stick olive oil on the shopping list", "list_add", "olive oil", None),
    ("what have i got on next wednesday", "agenda", None, "wednesday"),
    ("that film reminded me of my childhood", "chat", None, None),
    ("erinnere mich morgen um 8 an die Tabletten", "remind", "tabletten", "morgen um 8"),
    ("verschieb das Training auf Freitag", "move", "training", "freitag"),
    ("напомни через час выключить духовку", "remind", "духовку", "через час"),
    ("добавь молоко в список покупок", "list_add", "молоко", None),
]


class Reply(NamedTuple):
    text: str
    first: float  # Seconds to the first token.
    whole: float
    read: int  # Tokens.
    written: int


class Timed:
    """It notes when each token is written."""

    def __init__(self, name):
        self.model = LocalModel(name, Settings().quantize)
        self.model.count_tokens([{"role": "user", "content": "Hello"}])
        self.engine, self.tokens = self.model._engine, []

    def wants_more(self, raw):
        self.tokens.append(time.perf_counter())
        return True

    def ask(self, chat, max_tokens):
        prompt = self.engine.template.encode(chat)
        known, _ = self.engine.prefix_cache.longest(None, prompt[:-1])
        self.tokens.clear()
        start = time.perf_counter()
        with self.engine.adapted(None):
            [text] = self.engine.generate(chat, 1, max_tokens, 0, self)
        whole = time.perf_counter() - start
        return Reply(text, self.tokens[0] - start, whole, len(prompt) - known, len(self.tokens))

    def chat(self, notes, question):
        return self.ask(chat_of(notes, question), 60)


def exchange(system, message):
    return [{"role": "system", "content": system}, {"role": "user", "content": message}]


def chat_of(notes, question):
    return exchange(CHAT, f"Notes: {notes}\n\nMessage: {question}")


def holds(pattern, text):
    return bool(pattern and re.search(pattern, text, re.IGNORECASE | re.DOTALL))


def understood(text, message, intent, what, when):
    """A span must be the message's own words. An extra one is harmless, and is not counted against it."""
    try:
        found = json.JSONDecoder().raw_decode(text[text.index("{") :])[0]
    except ValueError:
        return False
    spans = [(str(found.get(key)).lower(), word) for key, word in (("what", what), ("when", when)) if word]
    return found.get("intent") == intent and all(
        word in span and span in message.lower() for span, word in spans
    )


def show(right, question, reply):
    mark = "ok   " if right else "WRONG"
    print(f"  {mark} {reply.first:.1f} s, {reply.whole:.1f} s  {question} -> {reply.text!r}")
    return right


def main(name):
    sys.stdout.reconfigure(line_buffering=True)
    start = time.perf_counter()
    timed = Timed(name)
    print(f"{name}: loaded in {time.perf_counter() - start:.0f} s")

    timed.ask(exchange(CHAT, "Hello"), 1)
    replies, right = [], 0
    for notes, question, wanted, unwanted in SENSE:
        replies.append(reply := timed.chat(notes, question))
        right += show(holds(wanted, reply.text) and not holds(unwanted, reply.text), question, reply)
    print(f"sense: {right} of {len(SENSE)}")

    for language, (words, *questions) in LANGUAGES.items():
        right = 0
        for notes, question, wanted in questions:
            reply = timed.chat(notes, question)
            right += show(holds(words, reply.text) and holds(wanted, reply.text), question, reply)
        print(f"{language}: {right} of {len(questions)}")

    cold = timed.ask(exchange(READ, "Hello"), 1)
    seconds, right = [], 0
    for message, *expected in REQUESTS:
        reply = timed.ask(exchange(READ, message), 50)
        seconds.append(reply.whole)
        right += show(understood(reply.text, message, *expected), message, reply)
    print(f"understanding: {right} of {len(REQUESTS)}, median {median(seconds):.1f} s")

    writing = median(one.written / (one.whole - one.first) for one in replies)
    print(f"tokens a second: {cold.read / cold.first:.0f} read (of {cold.read}), {writing:.1f} written")
    read, first, whole = map(median, zip(*((one.read, one.first, one.whole) for one in replies), strict=True))
    print(f"chat: {read:.0f} new tokens of prompt, first token {first:.1f} s, whole reply {whole:.1f} s")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.1f} GB")


if __name__ == "__main__":
    main(sys.argv[1])
