"""A gate with no judgement, so that a test sees the rules alone."""

from core.nudging import rules
from core.nudging.gate import Go


class Eager:
    def obstacle(self, turn):
        return rules.obstacle(turn)

    def assess(self, event, choice):
        return Go("No rule was against it")
