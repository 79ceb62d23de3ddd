"""Writing answers token by token, at a low temperature."""

from collections.abc import Callable, Collection

import numpy as np

from core.models import log_softmax
from core.models.local.network import Cache, Logits, Network

TEMPERATURE, TOP_K, TOP_P = 0.5, 50, 0.9
# An answer often repeats the prompt's words, and a pass over four tokens costs a quarter more than over one.
GUESSED, MATCHED = 3, 2  # So many tokens are guessed, after so many that have come before.


def sample(
    network: Network,
    prompt: list[int],
    logits: Logits,
    cache: Cache,
    *,
    count: int,
    seed: int,
    endings: Collection[int],
    wants_more: Callable[[list[int]], bool],
) -> list[list[int]]:
    """Return each answer's tokens. `logits` and `cache` are those after the prompt, which all share."""
    generators = [np.random.default_rng([seed, row]) for row in range(count)]
    answers = [[draw(logits, generator)] for generator in generators]

    def goes_on(answer: list[int]) -> bool:
        return answer[-1] not in endings and wants_more(answer)

    if count > 1:
        cache = cache.fork(len(prompt), count)
    while open_rows := [row for row, answer in enumerate(answers) if goes_on(answer)]:
        guess = guessed(prompt + answers[0]) if count == 1 and cache.can_rewind else []
        passed, cache = network.read([[answer[-1], *guess] for answer in answers], cache, len(guess) + 1)
        for row in open_rows:
            answers[row].append(draw(passed[row, 0], generators[row]))
        # Each token is drawn as it would have been. After a right guess, the next one's odds are known.
        for place, token in enumerate(guess):
            if answers[0][-1] != token or not goes_on(answers[0]):
                cache.rewind(len(guess) - place)
                break
            answers[0].append(draw(passed[0, place + 1], generators[0]))
    return answers


def draw(logits: Logits, generator: np.random.Generator) -> int:
    likeliest = np.argpartition(logits, -TOP_K)[-TOP_K:]
    likeliest = likeliest[np.argsort(-logits[likeliest])]
    shares = np.exp(log_softmax(logits[likeliest] / TEMPERATURE)).cumsum()
    shares = shares[: np.searchsorted(shares, TOP_P) + 1]
    return int(likeliest[np.searchsorted(shares, generator.random() * shares[-1])])


def guessed(tokens: list[int]) -> list[int]:
    """Return what followed the last tokens when they last came."""
    ending = tokens[-MATCHED:]
    for end in range(len(tokens) - 1, MATCHED - 1, -1):
        if tokens[end - MATCHED : end] == ending:
            return tokens[end : end + GUESSED]
    return []
