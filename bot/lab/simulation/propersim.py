"""ProPerSim's scratch.json as one of our personas."""

import random
import re
from typing import Any

from pydantic import BaseModel, Field

from bot.lab.simulation import routines
from core.profile import TRAITS

_NUMBERS = {"once": 1, "one": 1, "twice": 2, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_NUMBER = rf"\d+|{'|'.join(_NUMBERS)}"
_A_DAY = re.compile(
    rf"\b({_NUMBER})(?: (?:to|or) (?:{_NUMBER}))?(?: times)? (?:a|per|every|throughout the) day",
    re.IGNORECASE,
)
_WAKES = re.compile(r"(?:wakes up|starts the day)[^.]*?\b(\d{1,2})(?::\d\d)? ?am", re.IGNORECASE)


class Criteria(BaseModel):
    preference: str = Field(alias="Personal_Preference")
    frequency: str = Field(alias="Frequency")
    timing: str = Field(alias="Timing")
    communication: str = Field(alias="Communication_&_Safety")


class Scratch(BaseModel):
    """The keys that we use. The others are the state of ProPerSim's own simulator."""

    age: int
    background: str
    big_five_personality_traits: str
    current_interests: str
    lifestyle: str
    long_term_goals: str
    daily_plan_req: str
    criteria: Criteria


def convert(data: object) -> dict[str, Any]:
    """The files hold no schedule, so these personas spend a plain day at home, as the paper's do."""
    scratch = Scratch.model_validate(data)
    wakes = _WAKES.search(scratch.lifestyle)
    wanted = _A_DAY.search(scratch.criteria.frequency)
    prose: dict[str, object] = scratch.criteria.model_dump()
    if wanted:
        prose["least_per_day"] = _NUMBERS.get(wanted[1].casefold()) or int(wanted[1])
    levels = re.findall(r"(high|low) in (\w+)", scratch.big_five_personality_traits.casefold())
    rng = random.Random(scratch.background)
    weekday, weekend = routines.invent(
        f"at home. {scratch.background}", int(wakes[1]) if wakes else 7, routines.USUALLY_AWAKE, rng
    )
    return {
        "age": scratch.age,
        "background": scratch.background,
        "traits": {trait: level == "high" for level, trait in levels if trait in TRAITS},
        "interests": _items(scratch.current_interests),
        "lifestyle": "; ".join(_items(scratch.lifestyle)),
        "goals": _items(scratch.long_term_goals),
        "needs": _items(scratch.daily_plan_req),
        "weekday": weekday,
        "weekend": weekend,
        "prose": prose,
    }


def _items(text: str) -> list[str]:
    """Split a list such as "John enjoys 1) this. 2) That." Any other text is a single item."""
    lead, *items = re.split(r"\b\d\) ", text)
    return [item.strip(" .") for item in items or [lead]]
