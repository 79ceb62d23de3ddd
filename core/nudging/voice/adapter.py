"""How the serving adapter words nudges, set beside the plain model. The night's check wrote the drafts."""

from collections.abc import Callable, Sequence
from statistics import fmean

from core.language.i18n import tr
from core.nudging.voice.attributes import EMOJI
from core.store import Turn
from core.store.tables import Adapter

# The least changes that are worth a mention.
WORDS = 2
SHARE = 0.3


def describe(turn: Turn) -> list[str]:
    adapter = next((one for one in turn.all(Adapter) if one.serving and one.model == turn.user.model), None)
    if adapter is None or not (drafts := adapter.check.get("drafts")):
        return []
    example = next(((before, after) for before, after in drafts if before != after), None)
    if example is None:
        return [tr("Your adapter {n} has not changed my wording yet.", n=adapter.version)]
    return [
        tr("Without your adapter I would write: “{text}”", text=example[0]),
        tr("With adapter {n}: “{text}”", n=adapter.version, text=example[1]),
        *_changes(*zip(*drafts, strict=True)),
    ]


def _changes(before: Sequence[str], after: Sequence[str]) -> list[str]:
    def change(measure: Callable[[str], float]) -> float:
        return fmean(map(measure, after)) - fmean(map(measure, before))

    words = change(lambda text: len(text.split()))
    questions = change(lambda text: "?" in text)
    emoji = change(lambda text: bool(EMOJI.search(text)))
    changes = {
        tr("shorter"): words <= -WORDS,
        tr("longer"): words >= WORDS,
        tr("more questions"): questions >= SHARE,
        tr("fewer questions"): questions <= -SHARE,
        tr("more emoji"): emoji >= SHARE,
        tr("fewer emoji"): emoji <= -SHARE,
    }
    found = ", ".join(name for name, holds in changes.items() if holds)
    return [tr("What has changed: {changes}.", changes=found)] if found else []
