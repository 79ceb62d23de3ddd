"""Training the tagger, and checking it on examples that were held out."""

import logging
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import get_linear_schedule_with_warmup

from core.learning.reader.corpus import Corpus, Example
from core.learning.reader.network import Network
from core.learning.reader.variations import Variations
from core.learning.reader.wordwise import Polarity
from core.models import hub
from core.models.encoder import EMBEDDING_MODEL
from core.models.hardware import Hardware
from core.models.tagger import Part, Span, polarity, words_of
from core.models.tagger.reading import REPLY, Tagger

log = logging.getLogger(__name__)

RANK = 32
ADAPTED = r"encoder\.layer\.([3-9]|1\d)\..*(query|key|value|dense)"  # To leave out three layers saves time.
BATCH = 32
LEARNING_RATE = 2e-3
FOR_WORDS = 1e-2  # Most words are seen only a few times, so they have to learn faster.
POLARITY_PASSES = 8
SEED = 0


def rebuild(weights: Path, corpus: Corpus, passes: int) -> None:
    """Train a network, and put it in place of these weights."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    draft = weights.with_suffix(".new")  # So that a running Tact never loads half a file.
    train(corpus, passes).save(draft)
    draft.replace(weights)


def train(corpus: Corpus, passes: int) -> Network:
    torch.manual_seed(SEED)
    torch.set_flush_denormal(True)  # Gradients that are all but zero would slow a CPU down.
    network = Network(
        hub.fetch(EMBEDDING_MODEL), corpus.slots, sorted({one.language for one in corpus.examples})
    )
    # With alpha equal to the rank, loading only has to add each product of two matrices to its weight.
    lora = LoraConfig(r=RANK, lora_alpha=RANK, target_modules=ADAPTED)
    inject_adapter_in_model(lora, network.encoder)
    network.eval()  # The variations do what dropout would, which takes a third of the time on a CPU.
    by_word = network.wordwise.features.weight
    trained = [one for one in network.parameters() if one.requires_grad and one is not by_word]
    groups: list[dict[str, object]] = [{"params": trained}, {"params": [by_word], "lr": FOR_WORDS}]
    optimizer = torch.optim.AdamW(groups, LEARNING_RATE, fused=True)
    steps = passes * -(-len(corpus.examples) // BATCH)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 20, steps)
    in_bfloat16 = torch.autocast("cpu", enabled=Hardware.detect().bfloat16)
    for step, batch in enumerate(_batches(network, corpus, passes), start=1):
        with in_bfloat16:
            loss = _loss(network, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % 50 == 0:
            log.info("Step %d of %d: loss %.2f", step, steps, loss.item())
    train_polarity(network.polarity, corpus)
    return network


def train_polarity(model: Polarity, corpus: Corpus) -> None:
    torch.manual_seed(SEED)
    tastes = [
        (polarity.around(example.text, [words[at] for at in places_of(words, part)], spans), spans[0].slot)
        for example in corpus.examples
        for words in [words_of(example.text)]
        for part in example.parts
        if polarity.is_one_sided(spans := part.guesses[0].spans)
    ]
    liked = torch.tensor([int(slot == polarity.LIKE) for _, slot in tastes])
    optimizer = torch.optim.AdamW(model.parameters(), 2 * FOR_WORDS)
    for _ in range(POLARITY_PASSES if tastes else 0):
        for batch in torch.randperm(len(tastes)).split(2 * BATCH):
            torch.autograd.backward(cross_entropy(model([tastes[at][0] for at in batch]), liked[batch]))
            optimizer.step()
            optimizer.zero_grad()


def check(tagger: Tagger, examples: Sequence[Example]) -> Counter[str]:
    """How many there are, how many get the right labels, and how many get the right spans too."""
    counts: Counter[str] = Counter()
    for example in examples:
        text, wanted = example.text, [part.guesses[0] for part in example.parts]
        if wanted[0].label.startswith(REPLY):
            labels = spans = REPLY + tagger.reply_kind(text, words_of(text)) == wanted[0].label
        else:
            found = [part.guesses[0] for part in tagger.tag(text, words_of(text)).parts]
            labels = [one.label for one in found] == [one.label for one in wanted]
            spans = labels and [one.spans for one in found] == [one.spans for one in wanted]
        counts.update(examples=1, labels=int(labels), spans=int(spans))
    return counts


def _batches(network: Network, corpus: Corpus, passes: int) -> Iterator[list[Example]]:
    """Each has examples of one length, so that no time goes into padding."""
    variations, chance = Variations(corpus, SEED), random.Random(SEED)
    for _ in range(passes):
        varied = list(map(variations.of, corpus.examples))
        varied.sort(key=lambda one: len(network.tokenizer.tokenize(one.text.lower())) + chance.random())
        batches = [varied[start : start + BATCH] for start in range(0, len(varied), BATCH)]
        chance.shuffle(batches)
        yield from batches


def _loss(network: Network, batch: list[Example]) -> Tensor:
    words = [words_of(example.text) for example in batch]
    encoded = network.encode([example.text for example in batch], words)
    rows, places, starts, word_labels, tags, labels, parts = [], [], [], [], [], [], []
    for row, example in enumerate(batch):
        for part in example.parts:
            label, _, spans = part.guesses[0]
            its = places_of(words[row], part)
            rows += [row] * len(its)
            places += its
            starts += [float(place == its[0]) for place in its]
            word_labels += [network.labels.index(label)] * len(its)
            tags += [network.tags.index(tag_at(words[row][place][0], spans)) for place in its]
            labels.append(network.labels.index(label))
            parts.append([example.text[slice(*words[row][place])] for place in its])
    vectors = encoded.words[rows, places]
    of_replies = torch.tensor([network.labels[one].startswith(REPLY) for one in labels])
    languages = [network.languages.index(example.language) for example in batch]
    by_meaning, by_words = network.label_logits(vectors.split(list(map(len, parts))), parts, of_replies)
    return (
        cross_entropy(by_meaning, torch.tensor(labels))
        + cross_entropy(by_words, torch.tensor(labels))
        + 2 * cross_entropy(network.tag_logits(vectors, torch.tensor(word_labels)), torch.tensor(tags))
        + 4 * binary_cross_entropy_with_logits(network.start_head(vectors)[:, 0], torch.tensor(starts))
        + cross_entropy(encoded.languages, torch.tensor(languages))
    )


def places_of(words: list[tuple[int, int]], part: Part) -> list[int]:
    return [place for place, (start, _) in enumerate(words) if part.start <= start < part.end]


def tag_at(start: int, spans: list[Span]) -> str:
    span = next((one for one in spans if one.start <= start < one.end), None)
    return "O" if span is None else f"{'B' if span.start == start else 'I'}-{span.slot}"
