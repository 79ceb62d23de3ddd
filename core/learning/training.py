"""One training run for one user: draw pairs, train, check, promote. It runs in a process of its own."""

import logging
import random
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime

from core.config import Config
from core.learning import check, dpo, kto, pairs, prediction, reactions
from core.learning.lora import Progress
from core.models import Quantize, memory
from core.models.local import LocalModel, weights
from core.nudging.foresight import prediction_prompt
from core.snapshot import Snapshot
from core.store import Store
from core.store.adapters import Adapters
from core.store.tables import Pair

log = logging.getLogger(__name__)


def train_user(
    store: Store,
    adapters: Adapters,
    config: Config,
    user: int,
    at: datetime,
    *,
    model_name: str | None,
    quantize: Quantize,
    progress: Progress,
    data: pairs.TrainingData | None = None,
    tasks: Sequence[prediction.Task] = (),
) -> str:
    """Train on the user's own pairs, on other `data`, or by GRPO on `tasks`. Returns the outcome.

    Whatever goes wrong, the adapter that serves is untouched, unless it is tainted.
    """
    model = LocalModel(model_name, quantize)
    rng = random.Random(f"{config.seed}/{at.date()}")
    with store.turn(user, at) as turn:
        adapters.discard_tainted(turn)
        pairs.offer_to(turn, model.name)
        buffer, probes = data or pairs.TrainingData.of(turn)
        snapshot = replace(Snapshot.of(turn, adapters, model.name), situation="")
        forgotten = turn.user.forgotten
        replies = reactions.latest(turn) if config.foresight else []
    trainable = [pair for pair in buffer if not pair.held_out]
    whole = [one for one in trainable if one.is_whole]
    ratings = pairs.latest([one for one in trainable if not one.is_whole], config.train_ratings, rng)
    draw = pairs.draw_balanced if config.train_balanced else pairs.draw
    drawn = draw(whole, config.train_pairs, rng)
    if not (drawn or ratings):  # One side alone is better than nothing.
        drawn = pairs.draw(whole, config.train_pairs, rng)
    held_out = [pair for pair in buffer if pair.held_out][-check.HELD_OUT :]
    if not (drawn or ratings) or not probes:
        return "Skipped: there are no pairs to train on yet. Rate or rewrite a few nudges first."

    start = snapshot.adapter
    workspace = adapters.workspace(user)
    seed = rng.getrandbits(31)
    loaded = weights.load(model.name, quantize, narrow=not tasks)  # GRPO has to write its drafts.
    examples = [
        prediction.Example(prediction_prompt(loaded, config, snapshot, to), text) for to, text in replies
    ]
    if tasks:
        steps = prediction.train_jointly(loaded, tasks, examples, start, workspace, seed, progress)
        seen, rated = len(drawn), len(ratings)
        basis = [_count(steps, "group") + " of drafts"]
    else:
        # The ratings go first. They are few, and a long replay of pairs would leave them no time.
        rated = kto.train(loaded, ratings, start, workspace, seed, progress) if ratings else 0
        resume = workspace if ratings else start
        seen = dpo.train(loaded, drawn, resume, workspace, seed, progress) if drawn else 0
        basis = [_count(count, noun) for count, noun in ((seen, "pair"), (rated, "rating")) if count]
        if examples:
            prediction.train(loaded, examples, workspace, seed, progress)
    del loaded
    memory.release()  # The check loads the model again, as serving will, so this copy must go first.

    log.info("Checking that the new adapter does no harm.")
    plain, new = (check.measure(model, one, probes, snapshot.language) for one in (None, workspace))
    learned = drawn[:seen] + ratings[:rated]
    trained = [] if tasks else rng.sample(learned, min(len(learned), check.TRAINED))
    ours, theirs = check.agreements(model, [workspace, start], held_out, trained)
    harm = check.harm(new, plain) or check.setback(ours, theirs)
    drafts = [both for both in zip(plain.drafts, new.drafts, strict=True) if all(both)]

    with store.turn(user, at) as turn:
        if turn.user.forgotten != forgotten:
            shutil.rmtree(workspace, ignore_errors=True)
            return "Not promoted: something was forgotten meanwhile. The next run leaves it out."
        if data is None:
            # Pairs that were drawn but not reached in time stay new. All others stop being new.
            unseen = {pair.id for pair in drawn[seen:] + ratings[rated:]}
            for pair in buffer:
                row = turn.db.get(Pair, pair.id)
                if row and pair.id not in unseen:
                    row.new = False
        if harm:
            shutil.rmtree(workspace)
            return f"Not promoted: {harm}. Nothing changes."
        adapter = adapters.promote(
            turn, workspace, model.name, len(learned), asdict(new) | ours._asdict() | {"drafts": drafts}
        )
    with store.turn(user, at) as turn:
        adapters.prune(turn)
    if examples:
        basis.append(_count(len(examples), "reaction"))
    return f"Promoted adapter {adapter.version}, trained on {' and '.join(basis) or 'a part of the ratings'}."


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"
