"""From all the features' openings to the one that is most worth raising now."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import chain, islice

from sqlmodel import col, select

from core.features import FEATURES, agenda, mail, news, routines, weather
from core.language.meanings import Closeness
from core.nudging import candidates, mentions
from core.nudging.worth import Worth
from core.openings import NOT_OWN_LIFE, ORDINARY, PRESSING, Opening
from core.profile import DAY
from core.store import Turn, sources
from core.store.tables import Kind, Message

CONSIDERED = 6  # Of the openings that hold.
AT_ONCE = 3  # Matters in one nudge.
AGAIN_TODAY = 0.6  # Each nudge for the same reason today leaves the next this share of its worth.
HURRY = timedelta(hours=4)  # An opening whose window is this short counts half as much again.

# Someone who has real reasons gets an idea for every six of those in a week, or after two silent days.
# Each idea that they liked earns another.
WEEK = 7 * DAY
FOR_A_REASON = 1 / 6
SILENCE = 2 * DAY
SUGGESTIONS = ("goal", "idea")  # For such a person, one 👎 rests both for a week.


@dataclass(frozen=True)
class Choice:
    """The best opening, with its worth to this person."""

    opening: Opening
    along: Sequence[Opening] = ()  # Others on the same thing, which go in the same nudge.
    passed_over: Sequence[Opening] = ()
    others: Sequence[Opening] = ()  # Other matters, which share its moment and get a line each.

    @property
    def openings(self) -> list[Opening]:
        return [self.opening, *self.along, *self.others]


def idea(now: datetime) -> Opening:
    """The writer picks its topic."""
    return Opening(
        reason="idea", key=f"idea-{now.timestamp():.0f}", subject="", fact="", worth=ORDINARY, until=now + DAY
    )


def available(turn: Turn, *, requested: bool = False, also: Sequence[Opening] = ()) -> list[Opening]:
    """Return all that is not raised or muted. Whoever asks also gets what the model has declined."""
    profile = turn.profile
    wanted = [
        opening
        for opening in chain(*(feature.openings(turn) for feature in FEATURES), also)
        if opening.reason not in profile.muted
        and turn.at < opening.until
        and not candidates.holds_any(opening.fact, profile.avoid)
    ]
    return mentions.unraised(turn, wanted, with_declined=requested)


def ordered(turn: Turn) -> Opening | None:
    """Return a routine's answer that waits to be sent."""
    waiting = [
        opening for opening in routines.openings(turn) if opening.ordered_for and turn.at < opening.until
    ]
    return None if "routine" in turn.profile.muted else next(iter(mentions.unraised(turn, waiting)), None)


def ranked(turn: Turn, *, requested: bool, also: Sequence[Opening] = ()) -> list[Opening]:
    """The best first, each with its worth to this person. Whoever asks for a nudge gets no question."""
    worth = Worth(turn)
    today = Counter(one.reason for one in worth.sent(turn.at - turn.midnight))

    def weighed(opening: Opening) -> Opening:
        repeated = 1 if opening.worth >= PRESSING else AGAIN_TODAY ** today[opening.reason]
        return replace(
            opening, worth=opening.worth * repeated * worth.factor(opening.reason, *opening.traits)
        )

    def rank(opening: Opening) -> float:
        return opening.worth * (1 + HURRY / (HURRY + opening.until - turn.at))

    if requested:
        timely = [one for one in available(turn, requested=True) if one.reason != "question"]
    else:
        timely = [one for one in available(turn, also=also) if one.since is None or one.since <= turn.at]
    found = sorted((one for one in map(weighed, timely) if one.worth), key=rank, reverse=True)
    found += [idea(turn.at)] if _idea_is_due(turn, worth) else []
    if not requested and worth.was_marked_down(SUGGESTIONS, WEEK) and has_reasons(turn):
        return [one for one in found if one.reason not in SUGGESTIONS]
    return found


def choices(openings: Sequence[Opening], closeness: Closeness, *, bundled: bool) -> Iterator[Choice]:
    """Yield the nudges that could be sent, the best first. It calls the embedding model."""
    holding = list(islice((one for one in openings if one.holds(closeness)), CONSIDERED))
    left = holding
    while left:
        best, *rest = left
        along = _on_the_same(best, rest)
        others = _sharing([one for one in rest if one not in along]) if bundled and _is_a_line(best) else []
        first, *along = sorted([best, *along], key=lambda one: one.implied)
        told = [first, *along, *others]
        passed_over = [one for one in holding if one not in told and one.reason != "idea"]
        yield Choice(replace(first, worth=best.worth), along, passed_over, others)
        left = [one for one in rest if one not in told]


def _on_the_same(opening: Opening, others: Sequence[Opening]) -> list[Opening]:
    about = set(opening.named) if opening.reason in ("event", "weather") else set()
    return [one for one in others if about.intersection(one.named)]


def _sharing(openings: Sequence[Opening]) -> list[Opening]:
    """Return those that can be added as a line. One that has more to it waits for a nudge of its own."""
    alone = (one for one in openings if _on_the_same(one, openings) in ([], [one]))
    return [one for one in alone if _is_a_line(one) and not one.can_lapse][: AT_ONCE - 1]


def _is_a_line(opening: Opening) -> bool:
    """Whether it needs no question, offer or rating of its own."""
    return opening.in_brief and not (opening.buttons or opening.offer or opening.traits or opening.for_brief)


def has_reasons(turn: Turn) -> bool:
    """Whether Tact knows enough of this person's life to have better things to say than ideas."""
    if any(
        sources.kind_of(one.key) in (news.FEED, weather.WEATHER, mail.MAIL) for one in sources.of_kind(turn)
    ):
        return True
    lately = select(Message.id).where(
        Message.user_id == turn.user.id,
        Message.kind == Kind.NUDGE,
        Message.at > turn.at - 3 * DAY,
        col(Message.reason).not_in(NOT_OWN_LIFE),
    )
    return turn.db.exec(lately.limit(1)).first() is not None or agenda.has_anything_before(
        turn, turn.at + WEEK
    )


def _idea_is_due(turn: Turn, worth: Worth) -> bool:
    if "idea" in turn.profile.muted or not worth.factor("idea"):
        return False
    if not has_reasons(turn):
        return True
    if not worth.sent(SILENCE):
        return turn.at - turn.user.created_at >= SILENCE
    week = [one for one in worth.sent(WEEK) if one.reason != "brief"]
    ideas = [one for one in week if one.reason == "idea"]
    earned = FOR_A_REASON * (len(week) - len(ideas)) + sum(bool(one.preference) for one in ideas)
    return len(ideas) + 1 <= earned * min(worth.factor("idea"), 1)
