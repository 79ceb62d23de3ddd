"""The tagger's network: the embedding model, adapted with LoRA, under a convolution and four heads."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from core.models.tagger import Guess, Part, Span, Tagged, polarity, wordwise

Words = Sequence[tuple[int, int]]

REPLY = "reply."  # Labels that start so are for Tact's own sentences.
LAYERS = (0, 6, 12)  # Of the encoder. The low ones know the word, and the top one knows the sentence.
WIDTH = 256
GUESSES = 4
MOST_TOKENS = 256
SURE_OF_LANGUAGE = 0.9
SURE_OF_A_SPLIT = 0.7  # Half a request is often read as another.
OPENING = 6  # Words
SURE_OF_A_SENTENCE = 0.95  # To lose a real sentence is worse than to let a stock phrase through.
NEVER = -1e4  # A logit.
BY_MEANING, BY_WORDS = 0.6, 0.4  # The shares of the two opinions on a label.


class Encoded(NamedTuple):
    words: Tensor  # For each word of each text, its meaning and then what the convolution found.
    languages: Tensor  # Logits for each text.
    layers: Tensor  # For each word, what the convolution read.


class Network(nn.Module):
    def __init__(
        self,
        folder: Path,
        slots: dict[str, list[str]],
        languages: list[str],
        channels: int = WIDTH,
        by_word: int = wordwise.WIDTH,
    ) -> None:
        """`slots` has each label, with the slots that a request of that label can have.

        The convolution's `channels` and the features `by_word` grow when labels are added to trained weights.
        """
        super().__init__()
        self.slots, self.languages, self.labels = slots, languages, list(slots)
        self.tags = tags_of(slots)
        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        self.encoder: Any = AutoModel.from_pretrained(folder).requires_grad_(False)
        width = self.encoder.config.hidden_size
        self.neighbours = nn.Conv1d(len(LAYERS) * width, channels, kernel_size=3, padding=1)
        self.start_head = nn.Linear(width + channels, 1)
        self.label_head = nn.Linear(width + channels, len(self.labels))
        self.tag_head = nn.Linear(width + channels, len(self.tags))
        self.language_head = nn.Linear(width, len(languages))
        self.wordwise = wordwise.Wordwise(len(self.labels), by_word)
        self.polarity = polarity.Polarity()
        self._for_replies = torch.tensor([label.startswith(REPLY) for label in self.labels])
        self._allowed = torch.tensor(
            [[tag == "O" or tag[2:] in slots[label] for tag in self.tags] for label in self.labels]
        )
        self._steps = np.array(
            [[NEVER * (to[0] == "I" and to[2:] != at[2:]) for to in self.tags] for at in self.tags]
        )

    @classmethod
    def load(cls, folder: Path, file: Path) -> Self:
        with safe_open(file, "pt") as opened:
            network = cls(folder, **json.loads(opened.metadata()["shape"]))
        saved = {name: tensor.float() for name, tensor in load_file(file).items()}
        for name, layer in network.named_modules():
            if f"{name}.lora_A.default.weight" in saved:
                down, up = (saved.pop(f"{name}.lora_{side}.default.weight") for side in "AB")
                layer.weight = nn.Parameter(layer.weight + up @ down)
        network.load_state_dict(saved, strict=False)
        return network.requires_grad_(False).eval()

    def save(self, file: Path) -> None:
        """Only what was trained."""
        trained = {name: one.detach().half() for name, one in self.named_parameters() if one.requires_grad}
        save_file(trained, file, {"shape": json.dumps({"slots": self.slots, "languages": self.languages})})

    def encode(self, texts: Sequence[str], words: Sequence[Words]) -> Encoded:
        """Case is dropped, so that it makes no difference. A word's vector is that of its first token."""
        pieces = [_lower(text[its[0][0] : its[-1][1]]) for text, its in zip(texts, words, strict=True)]
        tokens = self.tokenizer(
            pieces, padding=True, truncation=True, max_length=MOST_TOKENS, return_tensors="pt"
        )
        firsts = [
            torch.tensor([tokens.char_to_token(row, start - its[0][0]) or 0 for start, _ in its])
            for row, its in enumerate(words)
        ]
        places = nn.utils.rnn.pad_sequence(firsts, batch_first=True)
        hidden = self.encoder(**tokens, output_hidden_states=True).hidden_states
        layers = [hidden[one][torch.arange(len(texts))[:, None], places] for one in LAYERS]
        is_word = torch.arange(places.shape[1]) < torch.tensor([len(its) for its in words])[:, None]
        stacked = torch.cat([_normal(one) for one in layers], 2) * is_word[..., None]
        vectors = torch.cat([layers[-1], convolved(self.neighbours, stacked)], 2)
        # The upper layers were trained to hide the language, so it is read from the tokens themselves.
        mask = tokens.attention_mask[..., None]
        spelling = (self.encoder.embeddings.word_embeddings(tokens.input_ids) * mask).sum(1)
        return Encoded(vectors, self.language_head(_normal(spelling)), stacked)

    def pooled(self, vectors: Tensor) -> Tensor:
        """Of a part's words. The mean gives its sense, and the maximum lets one word decide."""
        meaning, found = vectors.tensor_split([self.encoder.config.hidden_size], 1)
        return torch.cat([meaning.mean(0), found.amax(0)])

    def label_logits(
        self, vectors: Sequence[Tensor], words: Sequence[Sequence[str]], of_replies: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Two opinions on each part: one by its words' vectors, and one by the words themselves."""
        pooled = [self.pooled(one) for one in vectors]
        barred = NEVER * (self._for_replies != of_replies[:, None])
        return self.label_head(torch.stack(pooled)) + barred, self.wordwise(words) + barred

    def tag_logits(self, words: Tensor, labels: Tensor | int) -> Tensor:
        logits: Tensor = self.tag_head(words)
        return logits.masked_fill(~self._allowed[labels], NEVER)

    @torch.no_grad()
    def tag(self, text: str, words: Words) -> Tagged:
        (vectors,), (languages,), _ = self.encode([text], [words])
        splits = self.start_head(vectors)[:, 0].sigmoid() > SURE_OF_A_SPLIT
        starts = [0, *(place for place in range(1, len(words)) if splits[place])]
        parts = [
            self._part(text, words[start:end], vectors[start:end])
            for start, end in zip(starts, [*starts[1:], len(words)], strict=True)
        ]
        if len(parts) > 1:
            parts = [self._with_own_spans(text, words, part) for part in parts]
        chance, language = languages.softmax(0).max(0)
        return Tagged(parts, self.languages[language] if chance >= SURE_OF_LANGUAGE else None)

    @torch.no_grad()
    def reply_kind(self, text: str, words: Words) -> str:
        """A long tail hides a claim, so the first words of each clause are judged too."""
        clauses = [0, *(place + 1 for place, (start, _) in enumerate(words[:-1]) if text[start] in ",;:")]
        pieces = [words, *(words[place : place + OPENING] for place in clauses if len(words) > OPENING)]
        encoded = self.encode([text] * len(pieces), pieces).words
        vectors = [row[: len(its)] for row, its in zip(encoded, pieces, strict=True)]
        chances = self._chances(text, pieces, vectors, of_reply=True)
        if chances[:, self.labels.index(f"{REPLY}claim")].max() >= SURE_OF_A_SENTENCE:
            return "claim"
        chance, label = chances[0].max(0)
        kind = self.labels[label].removeprefix(REPLY)
        return "fine" if kind == "filler" and chance < SURE_OF_A_SENTENCE else kind

    def _chances(self, text: str, parts: list[Words], vectors: list[Tensor], *, of_reply: bool) -> Tensor:
        words = [[text[start:end] for start, end in part] for part in parts]
        by_meaning, by_words = self.label_logits(vectors, words, torch.full([len(parts)], of_reply))
        return (BY_MEANING * by_meaning + BY_WORDS * by_words).softmax(1)

    def _part(self, text: str, words: Words, vectors: Tensor) -> Part:
        (chances,) = self._chances(text, [words], [vectors], of_reply=False)
        guesses = [
            Guess(self.labels[label], float(chances[label]), self._spans(text, words, vectors, label))
            for label in chances.topk(min(GUESSES, len(self.labels))).indices.tolist()
        ]
        return Part(words[0][0], words[-1][1], guesses)

    def _with_own_spans(self, text: str, words: Words, part: Part) -> Part:
        """Its neighbours help to label a part, but blur its spans. So it is read again by itself."""
        its = [word for word in words if part.start <= word[0] < part.end]
        best, alone = part.guesses[0], self._part(text, its, self.encode([text], [its]).words[0]).guesses[0]
        if alone.label != best.label or not alone.spans:
            return part
        return part._replace(guesses=[best._replace(spans=alone.spans), *part.guesses[1:]])

    def _spans(self, text: str, words: Words, vectors: Tensor, label: int) -> list[Span]:
        spans: list[Span] = []
        scores = self.tag_logits(vectors, label).log_softmax(1)
        path = _likeliest_path(scores.numpy(), self._steps)
        for (start, end), tag in zip(words, (self.tags[one] for one in path), strict=True):
            if tag[0] == "B":
                spans.append(Span(tag[2:], start, end))
            elif tag[0] == "I":
                spans[-1] = spans[-1]._replace(end=end)
        return self._with_polarity(text, words, scores, spans) if polarity.is_one_sided(spans) else spans

    def _with_polarity(self, text: str, words: Words, scores: Tensor, spans: list[Span]) -> list[Span]:
        inside = scores[[polarity.is_inside(start, spans) for start, _ in words]]
        like, *others = (
            float(inside[:, [tag[2:] == slot for tag in self.tags]].logsumexp((0, 1)))
            for slot in (polarity.LIKE, *polarity.AGAINST)
        )
        ((against, liked),) = self.polarity([polarity.around(text, words, spans)])
        odds = (1 - polarity.SHARE) * (like - np.logaddexp.reduce(others)) + polarity.SHARE * float(
            liked - against
        )
        if (odds > 0) == (spans[0].slot == polarity.LIKE):
            return spans
        slot = polarity.LIKE if odds > 0 else polarity.AGAINST[int(np.argmax(others))]
        return [one._replace(slot=slot) for one in spans]


def tags_of(slots: dict[str, list[str]]) -> list[str]:
    names = sorted({slot for its in slots.values() for slot in its})
    return ["O", *(f"{edge}-{slot}" for slot in names for edge in "BI")]


def convolved(neighbours: nn.Conv1d, layers: Tensor) -> Tensor:
    return nn.functional.gelu(neighbours(layers.mT).mT / len(LAYERS))


def _likeliest_path(scores: NDArray[Any], steps: NDArray[Any]) -> list[int]:
    """Viterbi's algorithm, starting from the tag "O". `steps` scores each pair of neighbouring tags."""
    best, came_from = steps[0] + scores[0], []
    for row in scores[1:]:
        totals = best[:, None] + steps
        came_from.append(totals.argmax(0))
        best = totals.max(0) + row
    path = [int(best.argmax())]
    for earlier in reversed(came_from):
        path.append(int(earlier[path[-1]]))
    return path[::-1]


def _normal(vectors: Tensor) -> Tensor:
    return nn.functional.layer_norm(vectors, vectors.shape[-1:])


def _lower(text: str) -> str:
    """With each character still in its place."""
    return "".join(character.lower()[0] for character in text).replace("’", "'")
