"""Greedy decoding for a small model, whose tool calls are held to their schemas."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llguidance import LLMatcher, LLTokenizer

from core.models import log_softmax, tool_text
from core.models.calling import Schema
from core.models.local.network import Logits

# JSON with one way to write it, so that most of its tokens are forced.
_LAYOUT: Any = {"item_separator": ", ", "key_separator": ": ", "whitespace_flexible": False, "lenient": True}
# A tuned model's chances tell a reading from a guess. These were chosen on half of the benchmark's talks.
LEAST_FOR_CALL, LEAST_FOR_TOKEN = 0.6, 0.25


class Decoder:
    """Writes one answer. Tokens that leave no choice are read in one pass, at a fraction of the cost."""

    def __init__(
        self,
        tokenizer: Any,
        guide: LLTokenizer,
        logits: Logits,
        read: Callable[[list[int]], Logits],
        *,
        is_tuned: bool,
    ) -> None:
        self._tokenizer, self._guide, self._read = tokenizer, guide, read
        self._least_for_call = LEAST_FOR_CALL if is_tuned else 0
        self._least_for_token = LEAST_FOR_TOKEN if is_tuned else 0
        self._chances: list[float] = []  # Of each choice in the call under way.
        self._last_logits = logits
        self._unread: list[int] = []
        self.tokens: list[int] = []

    def wants_call(self) -> bool:
        """Say whether the model is about to write a call, with or without its tag."""
        start = self._tokenizer.decode([self._best()]).strip()
        is_call = bool(start) and (tool_text.OPEN.startswith(start) or start.startswith("{"))
        return is_call and self._chances[-1] >= self._least_for_call

    def calls(self, tools: Sequence[Schema], max_tokens: int) -> tuple[list[int], bool]:
        """Write calls until the model ends its turn or repeats itself.

        Return the tokens of those that are no guess, and whether they are whole.
        """
        grammars = {tool.name: self._grammar(tool) for tool in tools}
        made: list[list[int]] = []
        kept: list[int] = []
        while True:
            start, self._chances = len(self.tokens), []
            self._force(tool_text.OPEN + '{"name": "')
            name = self._choose(list(grammars))
            self._force(' "arguments":')
            if not self._follow(grammars[name], max_tokens):
                return kept + self.tokens[start:], False
            self._force(tool_text.CLOSE)
            if self.tokens[start:] in made:
                return kept, True
            made.append(self.tokens[start:])
            if min(self._chances, default=1) >= self._least_for_token:
                kept += made[-1]
            if self._tokenizer.decode([self._best()]).isspace():
                self._force("\n")
            if not self.wants_call():
                return kept, True

    def words(self, endings: Sequence[int], max_tokens: int, wanted: Callable[[list[int]], bool]) -> bool:
        """Write freely. Return whether the model came to its end."""
        while len(self.tokens) < max_tokens and wanted(self.tokens):
            if (token := self._best()) in endings:
                return True
            self._add([token])
        return False

    def _grammar(self, tool: Schema) -> str:
        """Return the grammar of a call's end. A schema that cannot be compiled gives way to any object."""
        for schema in ({"additionalProperties": False} | tool.parameters, {"type": "object"}):
            grammar = (
                f'start: " " arguments "}}"\narguments: %json {json.dumps(schema | {"x-guidance": _LAYOUT})}'
            )
            if not LLMatcher.validate_grammar(grammar, self._guide):
                break
        return grammar

    def _choose(self, names: list[str]) -> str:
        start = len(self.tokens)
        self._follow("start: " + " | ".join(json.dumps(f'{name}",') for name in names), start + 100)
        return str(self._tokenizer.decode(self.tokens[start:])).removesuffix('",')

    def _follow(self, grammar: str, max_tokens: int) -> bool:
        matcher = LLMatcher(self._guide, grammar, log_level=0)
        while not matcher.is_stopped() and len(self.tokens) < max_tokens:
            tokens = matcher.compute_ff_tokens() or [self._best(matcher.compute_logit_bias())]
            matcher.consume_tokens(tokens)
            self._add(tokens)
        return matcher.is_stopped() and not matcher.is_error()

    def _best(self, allowed: bytes | None = None) -> int:
        if self._unread:
            self._last_logits, self._unread = self._read(self._unread), []
        chances = log_softmax(self._last_logits)
        if allowed is not None:
            mask = np.frombuffer(allowed, np.uint8)[: len(chances)]
            chances = np.where(mask, chances[: len(mask)], -np.inf)
        self._chances.append(float(np.exp(chances.max())))
        return int(chances.argmax())

    def _force(self, text: str) -> None:
        self._add(self._tokenizer.encode(text, add_special_tokens=False))

    def _add(self, tokens: list[int]) -> None:
        self.tokens += tokens
        self._unread += tokens
