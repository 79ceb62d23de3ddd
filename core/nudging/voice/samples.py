"""The sample voices that /tune shows."""

from collections.abc import Collection

from core.language.i18n import mark, speaking, tr
from core.nudging.voice import dressing, liking, wishes
from core.nudging.voice.attributes import FORMAL, SHORT, Traits, Voice, Wording, voices
from core.nudging.voice.posterior import Evidence, Posterior
from core.store import Turn, nudges
from core.store.tables import Opinion

FEWEST = 3  # Questions
CLEAR = 0.88  # It ends when a voice suits them with this chance.
FIRM = 0.85  # And when each of its wishes has this one, so that it is still known after a few days.
EVEN = 0.55  # A little over a half, so that they see more that they like.
# Who wants one frill may well want more, so those are tried together. A nudge gets none on that ground.
ALIKE = 2
PER_FRILL = 0.1  # Of two samples that tell about as much, the plainer one reads better.

# Each has an emoji, and then a statement, a question, and the short forms of both.
_SAMPLES = (
    (
        "📚",
        mark("Remember to take the books back to the library by tomorrow evening."),
        mark("Could you take the books back to the library by tomorrow evening?"),
        mark("Tomorrow: library books."),
        mark("Library books tomorrow?"),
    ),
    (
        "🪴",
        mark("Watering the plants on the balcony is still on your to-do list."),
        mark("Do you have time to water the plants on the balcony?"),
        mark("Still open: water plants."),
        mark("Water the plants?"),
    ),
    (
        "📦",
        mark("The parcel has to be picked up from the shop this evening."),
        mark("Can you pick up the parcel on your way home this evening?"),
        mark("Today: collect the parcel."),
        mark("Collect the parcel today?"),
    ),
)


def most_telling(turn: Turn, shown: Collection[str]) -> Wording | None:
    """Return the sample whose answer is the most in doubt, or None once the voice is clear."""
    evidence = _evidence(turn)
    posterior = _posterior(turn, evidence)
    languages = [code for code, chance in posterior.wishes("language").items() if chance]
    best = max(
        (posterior.ranked(code)[0] for code in languages), key=lambda voice: posterior.appeal(voice.traits)
    )
    if len(shown) >= FEWEST and posterior.chance(best.traits) >= CLEAR and posterior.is_sure_of(best, FIRM):
        return None
    posterior = _posterior(turn, evidence, ALIKE)
    options = [one for code in languages for one in _samples(turn, code, len(shown)) if one.text not in shown]
    chances = {one: posterior.chance(one.traits) for one in options}
    return min(
        options, key=lambda one: abs(chances[one] - EVEN) + PER_FRILL * chances[one] * one.traits.frills
    )


def settle_language(turn: Turn) -> None:
    """Keep the language that the answers have shown. It takes two liked samples: no rating changes it."""
    liked = [Traits.of("", one.style).language for one in turn.all(Opinion) if one.good and one.sample]
    found = _posterior(turn, _evidence(turn)).known.get("language")
    others = {name: wish for name, wish in turn.profile.voice.items() if name != "language"}
    turn.edit_profile(voice=others | ({"language": found} if found and liked.count(found) > 1 else {}))


def _evidence(turn: Turn) -> list[Evidence]:
    return list(liking.evidence(turn, nudges.latest(turn, liking.REMEMBERED)))


def _posterior(turn: Turn, evidence: list[Evidence], alike: float = 1) -> Posterior:
    """Unlike the writer's, it leaves the language open, unless the user has set one."""
    stated = {name: wish for name, wish in wishes.stated(turn.profile).items() if name != "language"}
    stated |= {"language": ""} if turn.profile.language else {}
    return Posterior(evidence, stated, turn.user.language, alike)


def _samples(turn: Turn, language: str, variant: int) -> list[Wording]:
    emoji, *forms = _SAMPLES[variant % len(_SAMPLES)]
    with speaking(lambda: language or turn.user.language):
        return [
            _sample(tr(forms[2 * (voice.length == SHORT) + voice.question]), voice, emoji, variant)
            for voice in voices(language)
            if voice.formality != FORMAL or not (voice.length == SHORT or voice.question)
        ]


def _sample(text: str, voice: Voice, emoji: str, variant: int) -> Wording:
    return dressing.dressed(text, Traits.of(text, voice.language), voice, emoji, variant)
