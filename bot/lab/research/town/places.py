"""Where things happen. Agents miss a place's norms unless told, so each is stated, and code holds to it."""

from datetime import datetime
from typing import NamedTuple


class Place(NamedTuple):
    name: str
    norms: str
    hours: range = range(24)
    talk: bool = True
    # A shared place is one for the whole town. A home is its household's, and a workplace is one agent's.
    shared: bool = True

    def open(self, at: datetime) -> bool:
        return at.hour in self.hours


HOME = Place("home", "You can do as you like, but quietly late at night.", shared=False)
WORK = Place("work", "You keep to your tasks.", talk=False, shared=False)
ON_THE_WAY = Place("the train", "Strangers keep to themselves.", talk=False)
CAFE = Place("the café", "People sit, drink and chat.", range(7, 23))
PARK = Place("the park", "People walk, run and greet each other.", range(6, 21))
LIBRARY = Place("the library", "Nobody talks or eats.", range(9, 20), talk=False)

# Where each activity can be done, the usual place first. All others are done at home.
_PLACES = {
    "commute": (ON_THE_WAY,),
    "desk": (WORK,),
    "meeting": (WORK,),
    "shift": (WORK,),
    "study": (LIBRARY, HOME),
    "exercise": (PARK, HOME),
    "social": (CAFE, HOME),
    "leisure": (HOME, CAFE, PARK),
}


def for_activity(activity: str, at: datetime) -> list[Place]:
    return [place for place in _PLACES.get(activity, (HOME,)) if place.open(at)]
