"""Reading "did my stretches" and "how is my streak?" without a model.

A sentence is claimed only if each of its words belongs to a stored habit, to a day, or to the lists here.
So a "not", a "will" or a second clause leaves it to the model.
"""

import re

from core.actions import Action
from core.features.habits import streaks
from core.features.habits.actions import LogHabit, ShowHabits, past_day
from core.features.habits.tables import Habit
from core.language import words
from core.language.text import flatten
from core.language.times import finding
from core.store import Turn

LONGEST = 120  # Characters

_DID = re.compile(r"did|done|log|logged|gemacht|erledigt|с?делала?|сделан[аоы]?|выполнила?|отметь")
_WENT = re.compile(r"finished|completed|went|was|been|war|geschafft|была?|с?ходила?|закончила?")
_PAST_FORM = re.compile(r"\w+ed|\w*ge\w+(?:t|en)|\w+iert|\w+л(?:а|ся|ась)?")
_PADDING = re.compile(
    r"i|ve|have|just|already|also|again|as|all|ok|okay|please|ich|habe?|bin|mich|gerade|schon|eben|wieder|bitte"
    r"|я|уже|только|что|опять"
)
_ASKS_WHETHER = re.compile(r"(?:did|have|was) i |habe? ich |war ich ")
_STREAK = re.compile(r"streaks?|habits?|serien?|gewohnheit(?:en)?|сери[яию]|привыч(?:к\w+|ек)")
_ASKING = re.compile(
    r"hows?|whats?|s|are|am|long|going|doing|current|show|list|check|me|yet|wie|was|lang|steht|stehen|läuft|laufen"
    r"|mit|es|zeige?|mir|aktuelle|как|какая|какие|там|дела|меня|покажи|ли"
)
_MINE = re.compile(r"my|meine?[nr]?|мо[яию]|моей|меня")
_PARTICIPLE = re.compile(r"^(?:ge)?(\w{3,}?)e?t$")  # The dictionary has many German ones only as adjectives.
_LIGHT_VERB = re.compile(r"do|go|machen|gehen|делать|ходить")


def claim(turn: Turn, sentence: str) -> Action | None:
    habits = streaks.habits(turn) if len(sentence) <= LONGEST else []
    if not habits:
        return None
    text, day = _without_day(turn, finding.fold(flatten(sentence)))
    if past_day(turn, day) is None:
        return None
    said = words.every(text)
    asks_whether = _ASKS_WHETHER.match(text)
    if asks_whether or any(map(_STREAK.fullmatch, said)):
        return None if past_day(turn, day) != turn.today else _question(habits, said, bool(asks_whether))
    content = _content(said, _DID, _WENT)
    done = [habit for habit in habits if "?" not in text and _tells_of(habit, said, content)]
    return LogHabit(which=f"#{done[0].id}", day=day) if len(done) == 1 else None


def is_about_streaks(text: str) -> bool:
    return any(map(_STREAK.fullmatch, words.every(text)))


def _without_day(turn: Turn, text: str) -> tuple[str, str]:
    """Split a sentence into its other words, and its first words about time."""
    for run in finding.runs(text, turn.local):
        return f"{text[: run.start]} {text[run.end :]}".strip(), text[run.start : run.end]
    return text, ""


def _question(habits: list[Habit], said: list[str], asks_whether: bool) -> Action | None:
    """Read "how is my streak?", or with `asks_whether`, "did I stretch?"."""
    content = _content(said, _STREAK, _ASKING, *([_DID, _WENT, _LIGHT_VERB] if asks_whether else []))
    if not content:
        is_about_theirs = len(said) == 1 or any(map(_MINE.fullmatch, said))
        return ShowHabits() if is_about_theirs and not asks_whether else None
    meant = [habit for habit in habits if _are_in(content, words.every(habit.name))]
    return ShowHabits(which=f"#{meant[0].id}") if len(meant) == 1 else None


def _tells_of(habit: Habit, said: list[str], content: list[str]) -> bool:
    """Say whether the words name the habit, and put it in the past."""
    name = words.every(habit.name)
    if not (content and _are_in(content, name)):
        return False
    # An amount can be left out, as of "read 20 pages". After "did" the verb can too: "did my Spanish".
    core = _content(re.sub(r"(?<=\w) \d+ \w+$", "", " ".join(name)).split(), _LIGHT_VERB)
    if any(map(_DID.fullmatch, said)):
        return _are_in(core[1:] or core, content)
    is_past = any(map(_WENT.fullmatch, said)) or any(_is_past(word) for word in content if word not in name)
    return is_past and _are_in(core, content)


def _content(said: list[str], *frames: re.Pattern[str]) -> list[str]:
    return [
        word
        for word in said
        if not (words.is_filler(word) or any(frame.fullmatch(word) for frame in (_PADDING, *frames)))
    ]


def _are_in(wanted: list[str], among: list[str]) -> bool:
    return len(wanted) <= len(among) and all(any(_is_same(word, other) for other in among) for word in wanted)


def _is_same(one: str, other: str) -> bool:
    return _PARTICIPLE.sub(r"\1en", one) == _PARTICIPLE.sub(r"\1en", other) or words.same_word(one, other)


def _is_past(word: str) -> bool:
    is_irregular = word.isascii() and not word.endswith(("s", "ing")) and words.lemma(word, "en") != word
    return is_irregular or bool(_PAST_FORM.fullmatch(word))
