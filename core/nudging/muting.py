"""No more nudges for a reason, such as the weather, or on a topic, such as football."""

from core.actions import Action, Done, Outcomes, Show
from core.errors import InputError
from core.events import REASONS
from core.features.tools.actions import StopWatching
from core.features.tools.tables import Watch
from core.language import words
from core.language.i18n import LANGUAGES, catalogue, mark, tr
from core.language.text import check_length, flatten
from core.nudging.brief import SetBrief
from core.store import Turn
from core.store.outbox import withdraw_nudges

LONGEST = 100  # Characters of a topic.

# What people call each reason. Tact calls it by the first.
_NAMES = {
    "task": mark("tasks, to-dos, todos, deadlines, chores"),
    "event": mark("events, calendar, appointments, meetings"),
    "weather": mark("weather, forecasts, rain, frost"),
    "feed": mark("news, feeds, articles, headlines, stories, posts, RSS"),
    "tool": mark("watched tools, watches"),
    "follow-up": mark("follow-ups, check-ins"),
    "goal": mark("goals"),
    "brief": mark("briefs, briefings, summaries"),
    "question": mark("questions"),
    "idea": mark("ideas, tips, suggestions, advice"),
}
# These say nothing of what is meant, as in "weather alerts".
_PADDING = mark("updates, alerts, warnings, messages, nudges, notifications, reports, daily, morning, random")


class Mute(Action):
    topic: str

    def run(self, turn: Turn) -> Outcomes:
        reason, topic = _meant(self.topic)
        if reason == "brief":
            return SetBrief(at=None).run(turn)
        if not reason and (watched := _watched(turn, topic)):
            return StopWatching(which=watched).run(turn)
        withdraw_nudges(turn)
        if reason:
            turn.edit_profile(muted=list(dict.fromkeys([*turn.profile.muted, reason])))
        else:
            turn.edit_profile(avoid=list(dict.fromkeys([*turn.profile.avoid, topic])))
        return Done(tr("No more nudges about {topic}. /unmute {topic} brings them back.", topic=topic))


class Unmute(Action):
    topic: str

    def run(self, turn: Turn) -> Outcomes:
        reason, topic = _meant(self.topic)
        if reason == "brief":
            return Show(tr("Say when, as in /brief 07:30."))
        profile = turn.profile
        muted = [one for one in profile.muted if one != reason]
        avoid = [one for one in profile.avoid if not words.names(one, topic)]
        if (len(muted), len(avoid)) == (len(profile.muted), len(profile.avoid)):
            return Show(tr("“{topic}” is not muted. /mute shows what is.", topic=topic))
        turn.edit_profile(muted=muted, avoid=avoid)
        return Done(tr("Nudges about {topic} are on again.", topic=topic))


class ShowMuted(Action):
    def run(self, turn: Turn) -> Outcomes:
        muted = [*map(name_of, turn.profile.muted), *turn.profile.avoid]
        text = tr(
            "Muted: {muted}.\nSend /mute or /unmute with any topic, or with one of: {reasons}.",
            muted=", ".join(muted) or tr("none"),
            reasons=", ".join(map(name_of, REASONS)),
        )
        return Show(text)


def name_of(reason: str) -> str:
    return tr(_NAMES[reason]).partition(", ")[0]


def reason_named(text: str) -> str | None:
    said = set(words.stems(text)) - _stems(_PADDING)
    return next(
        (one for one in REASONS if said and said <= _stems(_NAMES[one]) | set(words.stems(one))), None
    )


def _meant(text: str) -> tuple[str | None, str]:
    """The reason, if the words name one, and what to call it. "Football news" is the topic football."""
    text = flatten(text)
    check_length(text, LONGEST)
    if reason := reason_named(text):
        return reason, name_of(reason)
    padding = _stems(_PADDING) | _stems(_NAMES["feed"]) | _stems(_NAMES["idea"])
    if topic := " ".join(word for word in text.split() if not set(words.stems(word)) <= padding):
        return None, topic
    raise InputError(tr("Say what about, as in /mute weather. /pause stops all nudges."))


def _watched(turn: Turn, topic: str) -> str | None:
    """ "Stop watching my tickets" ends the watch on the tool open_tickets."""
    watches = turn.all(Watch)
    return next(
        (f"#{one.id}" for one in watches if words.names(f"{one.server} {one.tool}".replace("_", " "), topic)),
        None,
    )


def _stems(names: str) -> set[str]:
    """In every language, since people mix them."""
    return {stem for language in LANGUAGES for stem in words.stems(catalogue(language).get(names, names))}
