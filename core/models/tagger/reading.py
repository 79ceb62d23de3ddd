"""Running the trained tagger. `core/learning/reader/network.py` is the same network, for training."""

import json
import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import safe_open

from core.language.text import Spans
from core.models import Vector, encoder, log_softmax
from core.models.encoder import DIMENSIONS
from core.models.tagger import Guess, Part, Span, Tagged, Word, polarity, words_of, wordwise

REPLY = "reply."  # Labels that start so are for Tact's own sentences.
LAYERS = (0, 6, 12)  # Of the encoder. The low ones know the word, and the top one knows the sentence.
GUESSES = 4
MOST_TOKENS = 256
WINDOWS_KEPT = 128
SURE_OF_LANGUAGE = 0.9
SURE_OF_A_SPLIT = 0.7  # Half a request is often read as another.
OPENING = 6  # Words
SURE_OF_A_SENTENCE = 0.95  # To lose a real sentence is worse than to let a stock phrase through.
NEVER = -1e4  # A logit.
BY_MEANING, BY_WORDS = 0.6, 0.4  # The shares of the two opinions on a label.

_erf = np.vectorize(math.erf, [np.float32])


class Tagger:
    def __init__(self, file: Path) -> None:
        self._encoder = encoder.shared()
        with safe_open(file, "numpy") as saved:
            shape = json.loads(saved.metadata()["shape"])
            weights = {name: saved.get_tensor(name) for name in saved.keys()}  # noqa: SIM118
        self._adapter = {
            name.removeprefix("encoder.").removesuffix(".default.weight"): np.ascontiguousarray(
                one.T, np.float32
            )
            for name, one in weights.items()
            if ".lora_" in name
        }
        # Few rows of the two tables of word features are read at a time, so they stay in 16 bits.
        self._weights = {
            name: one if "features" in name else one.astype(np.float32)
            for name, one in weights.items()
            if ".lora_" not in name
        }
        # A reply is checked at each new word, and most of its clauses were there before.
        self._reply_chances = lru_cache(64)(self._judge_reply)
        # The clauses of a message are read again where a part of it has to be mended.
        self._tagged = lru_cache(WINDOWS_KEPT)(self._tag)
        self._slots, self._languages = shape["slots"], shape["languages"]
        self._labels, self._tags = list(self._slots), tags_of(self._slots)
        self._for_replies = np.array([label.startswith(REPLY) for label in self._labels])
        # Two tags are alike if they have one slot. Only among items does it matter where the next one begins.
        kinds = np.array([tag if tag[2:] == "item" else tag[2:] for tag in self._tags])
        self._alike = kinds[:, None] == kinds
        self._steps = np.array(
            [[NEVER * (to[0] == "I" and to[2:] != at[2:]) for to in self._tags] for at in self._tags]
        )

    def tag(self, text: str, words: Spans) -> Tagged:
        return self._tagged(text, tuple(words))

    def _tag(self, text: str, words: Spans) -> Tagged:
        vectors, languages = self.encode(text, words)
        splits = np.exp(-np.logaddexp(0, -self._head("start_head", vectors)[:, 0]))
        starts = [0, *(place for place in range(1, len(words)) if splits[place] > SURE_OF_A_SPLIT)]
        parts = [
            self._part(text, words[start:end], vectors[start:end])._replace(
                split_chance=float(splits[start + 1 : end].max(initial=0))
            )
            for start, end in zip(starts, [*starts[1:], len(words)], strict=True)
        ]
        if len(parts) > 1:
            parts = [self._with_own_spans(text, words, part) for part in parts]
        is_sure = np.exp(log_softmax(languages).max()) >= SURE_OF_LANGUAGE
        return Tagged(parts, self._languages[languages.argmax()] if is_sure else None)

    def reply_kind(self, text: str, words: Spans) -> str:
        """A long tail hides a claim, so the first words of each clause are judged too."""
        clauses = [0, *(place + 1 for place, (start, _) in enumerate(words[:-1]) if text[start] in ",;:")]
        pieces = [words, *(words[place : place + OPENING] for place in clauses if len(words) > OPENING)]
        chances = [self._reply_chances(text[its[0][0] : its[-1][1]]) for its in pieces]
        if max(one[self._labels.index(f"{REPLY}claim")] for one in chances) >= SURE_OF_A_SENTENCE:
            return "claim"
        kind: str = self._labels[chances[0].argmax()].removeprefix(REPLY)
        return "fine" if kind == "filler" and chances[0].max() < SURE_OF_A_SENTENCE else kind

    def reply_chances(self, text: str) -> dict[str, float]:
        """Return the chance of each label for Tact's own sentences, by its name without "reply."."""
        chances = zip(self._labels, self._reply_chances(text), strict=True)
        return {
            label.removeprefix(REPLY): float(chance) for label, chance in chances if label.startswith(REPLY)
        }

    def _judge_reply(self, text: str) -> Vector:
        words = words_of(text)
        return self._chances(text, words, self.encode(text, words)[0], of_reply=True)

    def encode(self, text: str, words: Spans) -> tuple[Vector, Vector]:
        """Each word's meaning followed by what the convolution found, and the logits of the languages."""
        first = words[0][0]
        tokens = self._encoder.tokenize(lower(text[first : words[-1][1]]), MOST_TOKENS)
        spelling = self._encoder.word_vectors(tokens.ids)
        hidden = self._encoder.layers(spelling, self._adapter)
        places = [tokens.places.get(start - first, 0) for start, _ in words]
        layers = [hidden[one][places] for one in LAYERS]
        padded = np.pad(np.concatenate([_normal(one) for one in layers], 1), [(1, 1), (0, 0)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, 3, 0).reshape(len(words), -1)
        found = self._head("neighbours", windows) / len(LAYERS)
        found *= (1 + _erf(found / math.sqrt(2))) / 2  # GELU
        return np.concatenate([layers[-1], found], 1), self._head("language_head", _normal(spelling.sum(0)))

    def _head(self, name: str, inputs: Vector) -> Vector:
        weight = self._weights[f"{name}.weight"]
        outputs: Vector = inputs @ weight.reshape(len(weight), -1).T + self._weights[f"{name}.bias"]
        return outputs

    def _by_words(self, name: str, words: Sequence[str]) -> Vector:
        features = self._weights[f"{name}.features.weight"][wordwise.buckets(words)]
        return self._head(f"{name}.head", features.sum(0, np.float32) / math.sqrt(len(features)))

    def _chances(self, text: str, words: Spans, vectors: Vector, *, of_reply: bool) -> Vector:
        pooled = np.concatenate([vectors[:, :DIMENSIONS].mean(0), vectors[:, DIMENSIONS:].max(0)])
        by_words = self._by_words("wordwise", [text[start:end] for start, end in words])
        logits = BY_MEANING * self._head("label_head", pooled) + BY_WORDS * by_words
        return np.exp(log_softmax(np.where(self._for_replies == of_reply, logits, NEVER)))

    def _part(self, text: str, words: Spans, vectors: Vector) -> Part:
        chances = self._chances(text, words, vectors, of_reply=False)
        likeliest = {self._labels[one]: float(chances[one]) for one in np.argsort(-chances)[:GUESSES]}
        tag_logits = self._head("tag_head", vectors)
        scores = {label: self._tag_scores(tag_logits, label) for label in likeliest}
        paths = {label: _likeliest_path(scores[label], self._steps) for label in likeliest}
        guesses = [
            Guess(label, chance, self._spans(text, words, scores[label], paths[label]))
            for label, chance in likeliest.items()
        ]
        best = guesses[0].label
        tagged = zip(words, (np.exp(scores[best]) * self._alike[paths[best]]).sum(1), strict=True)
        return Part(
            words[0][0], words[-1][1], guesses, [Word(*word, float(chance)) for word, chance in tagged]
        )

    def _with_own_spans(self, text: str, words: Spans, part: Part) -> Part:
        """Its neighbours help to label a part, but blur its spans. So it is read again by itself."""
        best = part.guesses[0]
        if not self._slots[best.label]:
            return part
        its = [word for word in words if part.start <= word[0] < part.end]
        alone = self._part(text, its, self.encode(text, its)[0])
        label, _, spans = alone.guesses[0]
        if label != best.label or not spans:
            return part
        return part._replace(guesses=[best._replace(spans=spans), *part.guesses[1:]], words=alone.words)

    def _tag_scores(self, tag_logits: Vector, label: str) -> Vector:
        allowed = [tag == "O" or tag[2:] in self._slots[label] for tag in self._tags]
        return log_softmax(np.where(allowed, tag_logits, NEVER))

    def _spans(self, text: str, words: Spans, scores: Vector, path: list[int]) -> list[Span]:
        spans: list[Span] = []
        for (start, end), number in zip(words, path, strict=True):
            tag = self._tags[number]
            if tag[0] == "B":
                spans.append(Span(tag[2:], start, end))
            elif tag[0] == "I":
                spans[-1] = spans[-1]._replace(end=end)
        return self._with_polarity(text, words, scores, spans) if polarity.is_one_sided(spans) else spans

    def _with_polarity(self, text: str, words: Spans, scores: Vector, spans: list[Span]) -> list[Span]:
        inside = scores[[polarity.is_inside(start, spans) for start, _ in words]]
        like, *others = (
            np.logaddexp.reduce(inside[:, [tag[2:] == slot for tag in self._tags]].ravel())
            for slot in (polarity.LIKE, *polarity.AGAINST)
        )
        against, liked = self._by_words("polarity", polarity.around(text, words, spans))
        by_tags = like - np.logaddexp.reduce(others)
        odds = (1 - polarity.SHARE) * by_tags + polarity.SHARE * (liked - against)
        if (odds > 0) == (spans[0].slot == polarity.LIKE):
            return spans
        slot = polarity.LIKE if odds > 0 else polarity.AGAINST[int(np.argmax(others))]
        return [one._replace(slot=slot) for one in spans]


def tags_of(slots: dict[str, list[str]]) -> list[str]:
    names = sorted({slot for its in slots.values() for slot in its})
    return ["O", *(f"{edge}-{slot}" for slot in names for edge in "BI")]


def lower(text: str) -> str:
    """With each character still in its place."""
    return "".join(character.lower()[0] for character in text).replace("’", "'")


def _likeliest_path(scores: Vector, steps: Vector) -> list[int]:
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


def _normal(vectors: Vector) -> Vector:
    centred = vectors - vectors.mean(-1, keepdims=True)
    scaled: Vector = centred / np.sqrt(centred.var(-1, keepdims=True) + 1e-5)
    return scaled
