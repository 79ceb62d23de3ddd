"""The tagger's network: the embedding model, adapted with LoRA, under a convolution and four heads.

This is its form for training. `core/models/tagger/reading.py` runs the saved weights without torch.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from core.language.text import Spans
from core.learning.reader import wordwise
from core.models.tagger.reading import LAYERS, MOST_TOKENS, NEVER, REPLY, lower, tags_of

WIDTH = 256


class Encoded(NamedTuple):
    words: Tensor  # For each word of each text, its meaning and then what the convolution found.
    languages: Tensor  # Logits for each text.


class Network(nn.Module):
    def __init__(self, folder: Path, slots: dict[str, list[str]], languages: list[str]) -> None:
        """`slots` has each label, with the slots that a request of that label can have."""
        super().__init__()
        self.slots, self.languages, self.labels = slots, languages, list(slots)
        self.tags = tags_of(slots)
        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        self.encoder: Any = AutoModel.from_pretrained(folder).requires_grad_(False)
        width = self.encoder.config.hidden_size
        self.neighbours = nn.Conv1d(len(LAYERS) * width, WIDTH, kernel_size=3, padding=1)
        self.start_head = nn.Linear(width + WIDTH, 1)
        self.label_head = nn.Linear(width + WIDTH, len(self.labels))
        self.tag_head = nn.Linear(width + WIDTH, len(self.tags))
        self.language_head = nn.Linear(width, len(languages))
        self.wordwise = wordwise.Wordwise(len(self.labels))
        self.polarity = wordwise.Polarity()
        self._for_replies = torch.tensor([label.startswith(REPLY) for label in self.labels])
        self._allowed = torch.tensor(
            [[tag == "O" or tag[2:] in slots[label] for tag in self.tags] for label in self.labels]
        )

    def save(self, file: Path) -> None:
        """Only what was trained."""
        trained = {name: one.detach().half() for name, one in self.named_parameters() if one.requires_grad}
        save_file(trained, file, {"shape": json.dumps({"slots": self.slots, "languages": self.languages})})

    def encode(self, texts: Sequence[str], words: Sequence[Spans]) -> Encoded:
        """Case is dropped, so that it makes no difference. A word's vector is that of its first token."""
        pieces = [lower(text[its[0][0] : its[-1][1]]) for text, its in zip(texts, words, strict=True)]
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
        found = nn.functional.gelu(self.neighbours(stacked.mT).mT / len(LAYERS))
        vectors = torch.cat([layers[-1], found], 2)
        # The upper layers were trained to hide the language, so it is read from the tokens themselves.
        mask = tokens.attention_mask[..., None]
        spelling = (self.encoder.embeddings.word_embeddings(tokens.input_ids) * mask).sum(1)
        return Encoded(vectors, self.language_head(_normal(spelling)))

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


def _normal(vectors: Tensor) -> Tensor:
    return nn.functional.layer_norm(vectors, vectors.shape[-1:])
