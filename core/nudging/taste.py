"""What an idea should be about, learned from the marks for preference."""

import random
from collections.abc import Sequence

from core.memory.index import unpack
from core.models import Vector
from core.nudging.topics import Topic
from core.store.nudges import Nudge

PRIOR_WEIGHT = 4  # A topic's prior counts as this many marks.
NOT_THIS = 0.5  # A tap on Not this counts as this much of a mark.
CAUTION = 4  # It narrows Thompson sampling's draws, since a person gets too few nudges for wide ones.
SAID_LATELY = 0.8  # The penalty on the last nudge's topic.
FADES = 0.6  # The share of that penalty that is left after each further nudge.
AGAINST = 0.2  # The penalty on a topic that is more disliked than liked.


def pick_topic(
    options: dict[Topic, float], earlier: Sequence[Nudge], scene: Vector | None, rng: random.Random
) -> Topic:
    """`options` has each topic's chance of being liked before any rating, and `earlier` is newest first.

    A mark counts more the more its situation was like this one, and also for other topics of its kind.
    """

    def appeal(topic: Topic) -> float:
        likes = PRIOR_WEIGHT * options[topic]
        dislikes = PRIOR_WEIGHT * (1 - options[topic])
        penalty = 0.0
        for since, nudge in enumerate(earlier):
            same = nudge.decision.topic == str(topic)
            if same:
                penalty += SAID_LATELY * FADES**since
            liked = nudge.marks.get("preference", False if nudge.answer == "no" else None)
            if liked is not None and nudge.decision.topic_kind == topic.kind:
                vector = nudge.message.vector
                alike = max(float(scene @ unpack(vector)), 0) if vector and scene is not None else 0.5
                weight = (0.4 if topic.is_stated and not same else 1.5) * (1 + alike)
                weight *= 1 if "preference" in nudge.marks else NOT_THIS
                if liked:
                    likes += weight
                else:
                    dislikes += weight
        # Variety is no reason to bring back what the marks are against.
        penalty += AGAINST * (dislikes > max(likes, PRIOR_WEIGHT))
        return rng.betavariate(CAUTION * likes, CAUTION * dislikes) - penalty

    return max(options, key=appeal)
