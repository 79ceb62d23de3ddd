"""The reasons for a nudge, and what people call them."""

from core.features import FEATURES
from core.language import words
from core.language.i18n import LANGUAGES, catalogue, mark, tr

# The names of each, of which Tact uses the first.
REASONS = {reason: names for feature in FEATURES for reason, names in feature.reasons.items()} | {
    "follow-up": mark("follow-ups, check-ins"),
    "brief": mark("briefs, briefings, summaries"),
    "question": mark("questions"),
    "idea": mark("ideas, tips, suggestions, advice"),
}
# These say nothing of what is meant, as in "weather alerts".
_PADDING = mark("updates, alerts, warnings, messages, nudges, notifications, reports, daily, morning, random")


def name_of(reason: str) -> str:
    return tr(REASONS[reason]).partition(", ")[0]


def named(text: str) -> str | None:
    """Return the reason that the words name, if they say nothing else."""
    said = set(words.stems(text)) - _stems(_PADDING)
    fitting = (reason for reason, names in REASONS.items() if said <= {*_stems(names), *words.stems(reason)})
    return next(fitting, None) if said else None


def topic_in(text: str) -> str:
    """Return the words that name a topic. That of "football news" is football."""
    padding = _stems(_PADDING) | _stems(REASONS["feed"]) | _stems(REASONS["idea"])
    return " ".join(word for word in text.split() if not set(words.stems(word)) <= padding)


def _stems(names: str) -> set[str]:
    """Return their stems in every language, since people mix them."""
    return {stem for language in LANGUAGES for stem in words.stems(catalogue(language).get(names, names))}
