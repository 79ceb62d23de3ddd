"""One run of TRL's KTOTrainer, on ratings that have no partner."""

from pathlib import Path

from trl import KTOConfig, KTOTrainer  # type: ignore[attr-defined]

from core.learning import lora
from core.learning.lora import BETA, EPOCHS, Progress
from core.models.weights import Weights
from core.store.tables import Pair


def train(
    weights: Weights, ratings: list[Pair], start: Path | None, out: Path, seed: int, progress: Progress
) -> int:
    """Go on from the adapter in `start`, and save the result in `out`.

    Returns how many ratings were seen: all or none, since TRL shuffles them.
    """
    liked = sum(bool(one.chosen) for one in ratings)
    arguments = KTOConfig(
        **lora.arguments(weights, out, seed),
        beta=BETA,
        num_train_epochs=EPOCHS,
        max_length=None,
        # This is KTO's loss without its KL term, which needs batches and two more passes for each rating.
        loss_type="apo_zero_unpaired",
        # People tap All good far more often than a 👎. The two sides weigh the same in all.
        undesirable_weight=max(liked, 1) / max(len(ratings) - liked, 1),
    )
    trainer = KTOTrainer(
        model=weights.network,
        args=arguments,
        train_dataset=lora.dataset(weights, ratings),
        processing_class=weights.tokenizer,
        peft_config=lora.fresh(),
    )
    return len(ratings) if lora.run(trainer, start, out, progress) >= len(ratings) else 0
