"""An opening is a reason to speak: a fact, its source, and the time in which it is of use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime

from core.actions import Action
from core.events import Answer
from core.language.meanings import Closeness
from core.store import Turn
from core.store.tables import Keyboard

# What an opening is worth before any rating, in welcome ideas.
ORDINARY, NICE, USEFUL, PRESSING, NOW_OR_NEVER = 1.0, 3.0, 5.0, 12.0, 30.0
NOT_OWN_LIFE = ("follow-up", "goal", "question", "idea")  # Tact has these reasons with anyone.


@dataclass(frozen=True, kw_only=True)
class Opening:
    reason: str  # One of its feature's `reasons`, or "follow-up" or "question".
    # The matter and the occasion, as in "task#7/due/2026-03-06". It is raised once, and holds no user's text.
    key: str
    subject: str
    fact: str  # Its plain wording, in the user's language.
    source: str = ""  # It completes "From ...".
    link: str = ""
    worth: float
    until: datetime
    since: datetime | None = None  # Before this, it is raised only if the user asks for a nudge.
    # The embedding model's test of it, such as whether an event is outdoors. It is made outside the turn.
    holds: Callable[[Closeness], bool] = lambda closeness: True

    gist: str = ""  # The fact in the fewest words, if some of it can go.
    keep: Sequence[str] = ()  # What any wording of it has to name, beside the subject.
    quotes: bool = False  # Its subject is someone else's words, which no wording may change.
    verbatim: bool = False  # It goes out in its plain wording, since a model may lend a stranger its voice.
    outside: bool = False  # It names an invitation that the user has not accepted.
    is_own_text: bool = False  # It is verbatim, and yet holds nobody else's words.
    implied: bool = False  # Any other opening on the same thing says as much.
    wants_step: bool = False  # The model is to add a small next step.

    # The buttons that answer it, and what each does beyond being noted. "Not this" is always there.
    answers: Mapping[Answer, Action | None] = field(default_factory=dict)
    buttons: Keyboard = field(default_factory=list)  # Of a question, in place of those.
    offer: tuple[str, Action] | None = None  # A further button, for which a typed "yes" stands.
    # What else a rating of it teaches about, such as a sender, each with the weight of one mark.
    traits: Mapping[str, float] = field(default_factory=dict)
    named: Sequence[str] = ()  # The rows that it is about, such as "task#7".
    raised: Callable[[Turn], None] = lambda turn: None  # Called in the turn that sends it.

    recurs: bool = False  # Another chance will come, so nothing is lost if its window closes.
    ordered_for: datetime | None = None  # The user picked this time, so neither scorer nor model is asked.
    in_brief: bool = False
    for_brief: str = ""  # Its line there, if the fact leans on buttons, which a brief lacks.
    listed_on: date | None = None  # That day's agenda says as much, so its brief needs no line for it.
    urgent_from: datetime | None = None  # From then on it is raised even if a brief has covered it.

    @property
    def is_outside(self) -> bool:
        """Whether it holds someone else's words."""
        return self.quotes or (self.verbatim and not self.is_own_text) or self.outside

    @property
    def can_lapse(self) -> bool:
        """Whether it is better left unsaid than said at a bad moment."""
        return self.recurs or self.reason in NOT_OWN_LIFE or self.worth <= ORDINARY

    @property
    def matter(self) -> str:
        return matter_of(self.key)


def matter_of(key: str) -> str:
    return key.partition("/")[0]
