"""A gate with no judgement, so that a test sees the rules alone."""

from core.nudging import rules
from core.nudging.gate import Go, Hold


class Eager:
    def obstacle(self, turn):
        return rules.obstacle(turn)

    def assess(self, event, choice):
        return Go("No rule was against it")


class WithAReason(Eager):
    """It lets no idea through."""

    def assess(self, event, choice):
        return (
            super().assess(event, choice) if choice and choice.opening.fact else Hold("No reason", event.at)
        )
