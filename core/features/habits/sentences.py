"""Reading "did my stretches", "how is my streak?" and "pause my gym habit" without a model.

A sentence is claimed only if each of its words belongs to a stored habit, to a day, or to the lists here.
So a "not", a "will" or a second clause leaves it to the model.
"""

import re
from typing import Literal

from core.actions import Action
from core.features.habits import streaks
from core.features.habits.actions import LogHabit, SetHabit, ShowHabits, past_day, schedule_in
from core.features.habits.tables import Habit
from core.language import words
from core.language.text import flatten
from core.language.times import finding
from core.store import Turn

LONGEST = 120  # Characters
LONGEST_NAME = 5  # Words

_DID = re.compile(r"did|done|log|logged|gemacht|erledigt|с?делала?|сделан[аоы]?|выполнила?|отметь")
_WENT = re.compile(r"finished|completed|went|was|been|war|geschafft|была?|с?ходила?|закончила?")
_PAST_FORM = re.compile(r"\w+ed|\w*ge\w+(?:t|en)|\w+iert|\w+л(?:а|ся|ась)?")
_PADDING = re.compile(
    r"i|ve|have|just|already|also|again|as|all|ok|okay|please|ich|habe?|bin|mich|gerade|schon|eben|wieder|bitte"
    r"|я|уже|только|что|опять"
)
_ASKS_WHETHER = re.compile(r"(?:did|have|was) i |habe? ich |war ich ")
_HABIT = re.compile(r"habits?|tracking|gewohnheit(?:en)?|привыч(?:к\w+|ек)")
_STREAK = re.compile(rf"streaks?|serien?|сери[яию]|{_HABIT.pattern}")
_STATES: dict[Literal["active", "paused", "dropped"], re.Pattern[str]] = {
    "paused": re.compile(r"pause|pausiere|приостанови"),
    "active": re.compile(r"resume|unpause|возобнови"),
    "dropped": re.compile(r"drop|delete|remove|stop|lösche?|entferne|удали"),
}
_HOW_LONG = re.compile(r"\b(?:for|until|till|für|bis|на|до) .+")
_START = re.compile(
    r"(?i)(?:(?:(?:start|add|create|track) (?:an? )?(?:new )?|new )habit(?: of| to|:|,)?"
    r"|neue gewohnheit:?|новая привычка:?) (.+?)[.!]?"
)
_ASKING = re.compile(
    r"hows?|whats?|s|are|am|long|going|doing|current|show|list|check|me|yet|wie|was|lang|steht|stehen|läuft|laufen"
    r"|mit|es|zeige?|mir|aktuelle|как|какая|какие|там|дела|меня|покажи|ли"
)
_MINE = re.compile(r"my|meine?[nr]?|мо[яию]|моей|меня")
_PARTICIPLE = re.compile(r"^(?:ge)?(\w{3,}?)e?t$")  # The dictionary has many German ones only as adjectives.
_LIGHT_VERB = re.compile(r"do|go|machen|gehen|делать|ходить")


def claim(turn: Turn, sentence: str) -> Action | None:
    if len(sentence) > LONGEST:
        return None
    if start := _START.fullmatch(flatten(sentence)):
        return _start(turn, start[1].split())
    if not (habits := streaks.habits(turn)):
        return None
    folded = finding.fold(flatten(sentence))
    if "?" not in folded and (change := _change(turn, habits, folded)):
        return change
    text, day = _without_day(turn, folded)
    said = words.every(text)
    if past_day(turn, day) is None:
        return None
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


def _start(turn: Turn, said: list[str]) -> Action | None:
    """Read what follows "new habit": a name, and then how often."""
    for cut in range(1, min(len(said), LONGEST_NAME + 1)):
        name, how_often = " ".join(said[:cut]).rstrip(",:"), " ".join(said[cut:])
        if schedule_in(turn, how_often):
            return SetHabit(name=name, how_often=how_often)
    return None


def _change(turn: Turn, habits: list[Habit], text: str) -> Action | None:
    """Read an order to pause, resume or drop a habit. It has to say "habit", and to name it in full."""
    tail = _HOW_LONG.search(text)
    until = tail[0] if tail and finding.time_until(tail[0], turn.local) else ""
    said = words.every(text.removesuffix(until))
    for state, verb in _STATES.items():
        if said and verb.fullmatch(said[0]) and any(map(_HABIT.fullmatch, said)):
            content = _content(said[1:], _HABIT)
            meant = [habit for habit in habits if _names(habit, content)]
            if len(meant) == 1 and (state == "paused" or not until):
                return SetHabit(name=f"#{meant[0].id}", state=state, paused_until=until)
    return None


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
    if any(map(_DID.fullmatch, said)):
        return _names(habit, content, needs_verb=False)  # "Did my Spanish" is "practise Spanish".
    other_forms = (word for word in content if word not in words.every(habit.name))
    return _names(habit, content) and (any(map(_WENT.fullmatch, said)) or any(map(_is_past, other_forms)))


def _names(habit: Habit, content: list[str], *, needs_verb: bool = True) -> bool:
    """Say whether these words are the habit's name. An amount can be left out, as of "read 20 pages"."""
    name = words.every(habit.name)
    core = _content(re.sub(r"(?<=\w) \d+ \w+$", "", " ".join(name)).split(), _LIGHT_VERB)
    wanted = core if needs_verb else core[1:] or core
    return bool(content) and _are_in(content, name) and _are_in(wanted, content)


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
