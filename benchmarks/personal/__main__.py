"""Whether Tact becomes personal, on held-out personas with lives. TACT_MODEL picks the writer.

    python -m benchmarks.personal lives [PRESET ...]   # two weeks each, with the model and the critic
    python -m benchmarks.personal moments              # the same lives with no model, for timing alone
    python -m benchmarks.personal voices               # whether /tune's samples find the liked voice
    python -m benchmarks.personal adapters             # one night each, and then the adapter by itself
    python -m benchmarks.personal head-start           # the first three days, by how they begin
    python -m benchmarks.personal rivals [PERSONA ...]

All but `voices` resume. Everything goes into simulation/personal.
"""

import sys

from benchmarks.personal import adapters, head_start, lives, rivals, voices
from bot.cli.context import begin

PARTS = {
    "lives": lives.with_the_model,
    "moments": lives.moments_alone,
    "voices": voices.main,
    "adapters": adapters.main,
    "head-start": head_start.main,
    "rivals": rivals.main,
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in PARTS:
        sys.exit(__doc__)
    PARTS[sys.argv[1]](begin(), *sys.argv[2:])
