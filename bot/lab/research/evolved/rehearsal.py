"""What a generator's dialogues would be like, pieced together from lines that were played before."""

import math
import random
from collections.abc import Sequence

from bot.lab.research.evolved.dialogues import Dialogue, Line
from bot.lab.research.evolved.generator import Cue, Generator
from bot.lab.research.evolved.roleplay import Take, Transcript

PERSONAS = 40
OTHER_MOVE = 3  # A line for another move is as far from the cue as one e³ times as long.
SCATTER = 0.5  # Noise in that distance, so that like cues get different lines.


class Rehearsal:
    """It costs no model call. Its dialogues make no sense, but their fingerprints are near the real ones."""

    def __init__(self, transcripts: Sequence[Transcript]) -> None:
        takes = [take for transcript in transcripts for take in transcript.takes]
        self._openings = [take for take in takes if not take.heard] or takes
        self._answers = [take for take in takes if take.heard] or takes
        self._lengths = [len(transcript.dialogue.said()) for transcript in transcripts]

    def dialogues(self, generator: Generator) -> list[Dialogue]:
        return [self._dialogue(generator, number) for number in range(PERSONAS)]

    def _dialogue(self, generator: Generator, number: int) -> Dialogue:
        rng = random.Random(number)
        policy = generator.policy(generator.traits(rng))
        length = self._lengths[number % len(self._lengths)]
        turns, unused = [], list(self._answers)
        for turn in range(length):
            pool = (unused or self._answers) if turn else self._openings
            take = _nearest(policy.cue(turn, length, rng), pool, rng)
            unused = [other for other in unused if other is not take]
            turns += [Line(role="assistant", text=take.heard), Line(role="user", text=take.text)]
        return Dialogue(turns=turns)


def _nearest(cue: Cue, takes: Sequence[Take], rng: random.Random) -> Take:
    def distance(take: Take) -> float:
        apart = abs(math.log(take.cue.words / cue.words)) + OTHER_MOVE * (take.cue.move != cue.move)
        return apart + SCATTER * rng.random()

    return min(takes, key=distance)
