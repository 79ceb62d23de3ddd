"""People made up at random, and the priors that come from them. None is a persona that we measure on."""

import math
import random
import re
from collections.abc import Iterable
from datetime import timedelta
from statistics import fmean

import numpy as np

from bot.lab.simulation import days, routines
from bot.lab.simulation.activities import DO_NOT_DISTURB
from bot.lab.simulation.persona import Persona, Rubric, Wish
from bot.lab.simulation.taps import DrawTaps, Taps
from core.models import Embedder
from core.nudging.scorer.contexts import Contexts, Moment
from core.nudging.scorer.prior import HARMONICS, Prior, waking_hour
from core.nudging.scorer.raters import RATERS, USUAL_RATERS
from core.profile import MAX_PER_DAY, Profile, QuietHours, QuietWindow

PEOPLE = 300  # The population's prior is fitted on this many.
VARIATIONS = 150  # A user's own prior is fitted on this many variations of their profile.
UNSEEN_RATERS = 20  # These pseudo-counts keep any kind of rater from being ruled out.
DAYS = 7
MOMENTS_EACH = 60
WITHOUT_STATUS = 0.15  # The share of moments.
MEANS_IT = 0.8  # The chance that someone wants their nudges in the hours that they call free.
COMMON_WORDS = {"the", "and", "for", "with", "more", "less", "get", "your", "every"}

# How many people are open to a nudge during each activity. These are assumptions, not measurements.
OPEN_DURING = {
    "break": 0.8, "leisure": 0.8, "commute": 0.6, "meal": 0.5, "chores": 0.45, "morning": 0.35,
    "cooking": 0.35, "bedtime": 0.3, "hobby": 0.3, "tired": 0.2, "exercise": 0.2, "desk": 0.15,
    "study": 0.15, "care": 0.1, "shift": 0.1, "social": 0.05,
}  # fmt: skip


def anyone(rng: random.Random) -> Profile:
    wakes = rng.choices([5, 6, 7, 8, 10, 14], [1, 3, 5, 3, 1, 0.5])[0]
    asleep = QuietWindow(start=routines.clock(wakes + routines.USUALLY_AWAKE), end=routines.clock(wakes))
    return Profile(timezone="UTC", quiet=(asleep,))


def prior(
    people: Iterable[tuple[Profile, Persona]],
    embedder: Embedder,
    rng: random.Random,
    lived: int = DAYS,
    harmonics: int = HARMONICS,
) -> Prior:
    """Fit a prior on so many days in the life of each of these people."""
    moments = []
    wakes = []
    welcome = []
    for profile, person in people:
        assert person.rubric
        awake = [one for one in days.live(person, lived, rng) if one.activity not in DO_NOT_DISTURB]
        for action in rng.choices(awake, k=MOMENTS_EACH):
            known = rng.random() >= WITHOUT_STATUS
            moments.append(Moment(action.start, [embedder.embed(action.status)] * known))
            wakes.append(waking_hour(profile))
            welcome.append(person.rubric.welcomes(action.start, action.activity))
    return Prior.fit(Contexts.of(moments), np.array(wakes), welcome, harmonics)


def raters(draw_taps: DrawTaps, rng: random.Random) -> dict[str, float]:
    """Return each kind of rater's share of the variations, from their taps on a right and a wrong nudge."""

    def error_rate(taps: Taps, right: bool) -> float:
        return fmean(taps.given({"timing": right}, rng)["timing"] != right for _ in range(MOMENTS_EACH))

    counts = {name: UNSEEN_RATERS * share for name, share in USUAL_RATERS.items()}
    for _ in range(VARIATIONS):
        taps = draw_taps(rng)
        down = error_rate(taps, right=True)
        up = error_rate(taps, right=False)
        closest = min(RATERS, key=lambda name: math.dist(RATERS[name], (down, up)))
        counts[closest] += 1
    return {name: round(count / sum(counts.values()), 3) for name, count in counts.items()}


def someone_like(profile: Profile, rng: random.Random) -> Persona:
    """Invent a persona who fits the profile. The rest is drawn, so each call gives another variation."""
    wakes = waking_hour(profile)
    asleep = profile.night.hours.length / timedelta(hours=1) if profile.night else 24 - routines.USUALLY_AWAKE
    awake = min(max(24 - asleep, 4), 20)
    weekday, weekend = routines.invent(profile.routine, wakes, awake, rng)
    free = routines.free_hours(profile.routine)

    def wish() -> Wish:
        start = wakes + rng.uniform(0, awake - 3.5)
        hours = QuietHours(start=routines.clock(start), end=routines.clock(start + rng.uniform(2.5, 7)))
        during = [activity for activity, share in OPEN_DURING.items() if rng.random() < share]
        if free and rng.random() < MEANS_IT:
            return Wish(hours=rng.choice(free), during=rng.choice([[], during]))
        return rng.choice([Wish(hours=hours), Wish(during=during), Wish(hours=hours, during=during)])

    most = profile.per_day if profile.per_day < MAX_PER_DAY else rng.randint(2, 6)
    words = re.findall(r"\w{3,}", " ".join(profile.interests + profile.goals).casefold())
    rubric = Rubric(
        when=[wish() for _ in range(rng.randint(1, 2))],
        per_day=(max(most - 2, 1), most),
        gap_minutes=rng.choice([60, 90, 120, 180]) if most < 6 else 60,
        topics=[word[:5] for word in words if word not in COMMON_WORDS],
        likes_tips=not words or rng.random() < 0.5,
        max_words=rng.choice([20, 25, 30]),
    )
    return Persona.model_validate(
        profile.model_dump(include={"traits", "interests", "goals"})
        | {"name": f"variation-{rng.getrandbits(24):06x}", "lifestyle": profile.routine}
        | {"weekday": weekday, "weekend": weekend, "rubric": rubric}
    )
