"""One training run for one user: draw pairs, train, check, promote. It runs in a process of its own."""

import logging
import random
import shutil
from dataclasses import asdict, replace
from datetime import datetime

from core.config import Config
from core.learning import check, dpo, kto, pairs
from core.learning.distilling import Distiller
from core.learning.lora import Progress
from core.models import Quantize, memory
from core.models.embeddings import LocalEmbedder
from core.models.local import LocalModel, weights
from core.nudging.voice.liking import Liking, read_rewrites
from core.nudging.voice.wording import Worder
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
) -> str:
    """Train on the user's own pairs and their voice. Returns the outcome.

    Whatever goes wrong, the adapter that serves is untouched, unless it is tainted.
    """
    model = LocalModel(model_name, quantize)
    rng = random.Random(f"{config.seed}/{at.date()}")
    closeness = LocalEmbedder().closeness
    read_rewrites(store, user, at, closeness)
    with store.turn(user, at) as turn:
        adapters.discard_tainted(turn)
        pairs.offer_to(turn, model.name)
        snapshot = replace(Snapshot.of(turn, adapters, model.name, for_nudge=True), situation="")
        distiller = Distiller.of(turn, model, config, Worder(snapshot, Liking.of(turn), closeness))
    voice = distiller.voice if config.distil else ""
    if voice:
        log.info("Writing examples of the voice that you like.")
    if config.distil:
        distiller.make_pairs(store, user, at, progress)
    with store.turn(user, at) as turn:
        buffer, probes = pairs.TrainingData.of(turn)
    distilled = [pair for pair in buffer if voice and pair.voice == voice]
    trainable = [pair for pair in buffer if not (pair.held_out or pair.voice)]
    whole = [one for one in trainable if one.is_whole]
    ratings = pairs.latest([one for one in trainable if not one.is_whole], config.train_ratings, rng)
    draw = pairs.draw_balanced if config.train_balanced else pairs.draw
    drawn = pairs.with_distilled(draw(whole, config.train_pairs, rng), distilled, rng)
    if not (drawn or ratings):  # One side alone is better than nothing.
        drawn = pairs.draw(whole, config.train_pairs, rng)
    held_out = [pair for pair in buffer if pair.held_out][-check.HELD_OUT :]
    probes = probes or (distiller.probes() if distilled else [])
    if not (drawn or ratings) or not probes:
        with store.turn(user, at) as turn:
            turn.user.taught = voice
        return "Skipped: there are no pairs to train on yet. Send /tune, or rate or rewrite a few nudges."

    model.unload()
    start = distiller.worder.adapter  # After a change of voice, it starts afresh.
    workspace = adapters.workspace(user)
    seed = rng.getrandbits(31)
    loaded = weights.load(model.name, quantize, narrow=True)
    # The ratings go first. They are few, and a long replay of pairs would leave them no time.
    rated = kto.train(loaded, ratings, start, workspace, seed, progress) if ratings else 0
    resume = workspace if ratings else start
    seen = dpo.train(loaded, drawn, resume, workspace, seed, progress) if drawn else 0
    del loaded
    memory.release()  # The check loads the model again, as serving will, so this copy must go first.

    log.info("Checking that the new adapter does no harm.")
    plain, new = (
        check.measure(model, one, probes, snapshot.language, distiller.worder.liking.without_habits)
        for one in (None, workspace)
    )
    learned = drawn[:seen] + ratings[:rated]
    trained = rng.sample(learned, min(len(learned), check.TRAINED))
    ours, theirs = check.agreements(model, [workspace, start], held_out, trained)
    harm = check.harm(new, plain) or check.setback(ours, theirs)
    drafts = [both for both in zip(plain.drafts, new.drafts, strict=True) if all(both)]
    report = asdict(new) | ours._asdict() | {"drafts": drafts, "voice": voice if distilled else ""}
    holds = report["holds"] = bool(distilled) and not harm and distiller.is_held_by(workspace)

    with store.turn(user, at) as turn:
        if turn.user.forgotten != snapshot.forgotten:
            shutil.rmtree(workspace, ignore_errors=True)
            return "Not promoted: something was forgotten meanwhile. The next run leaves it out."
        turn.user.taught = voice
        # Pairs that were drawn but not reached in time stay new. All others stop being new.
        unseen = {pair.id for pair in drawn[seen:] + ratings[rated:]}
        for pair in buffer:
            row = turn.db.get(Pair, pair.id)
            if row and pair.id not in unseen:
                row.new = False
        if harm:
            shutil.rmtree(workspace)
            return f"Not promoted: {harm}. Nothing changes."
        adapter = adapters.promote(turn, workspace, model.name, len(learned), report)
    with store.turn(user, at) as turn:
        adapters.prune(turn)
    sources = {pair.id: pair.source for pair in drawn[:seen]}.values()
    made = sum(source == pairs.DISTILLED for source in sources)
    counts = {"pair": len(sources) - made, "distilled pair": made, "rating": rated}
    basis = [_count(count, noun) for noun, count in counts.items() if count]
    outcome = (
        f"Promoted adapter {adapter.version}, trained on {' and '.join(basis) or 'a part of the ratings'}."
    )
    return outcome + " It writes in your voice unprompted." * holds


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"
