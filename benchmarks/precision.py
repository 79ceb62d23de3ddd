"""How closely 8-bit weights predict the answers that a model writes in 16 bits, in five languages."""

import numpy as np
import torch

from benchmarks import models
from bot.service import logs
from bot.service.settings import Settings
from core.models import memory
from core.models.local.engine import load
from core.models.local.ladder import Machine

QUESTIONS = models.SENSE + [one for _, *questions in models.LANGUAGES.values() for one in questions]
CHATS = [models.chat_of(notes, question) for notes, question, *_ in QUESTIONS]


def log_probabilities(engine, answers):
    """Of every token of the vocabulary, at each place in the answers."""
    rows = []
    for chat, answer in zip(CHATS, answers, strict=True):
        prompt = engine.template.encode(chat)
        with engine.adapted(None):
            cache = engine.read(prompt[:-1])[1]
            rows.append(engine.network.read([prompt[-1:] + answer[:-1]], cache, len(answer))[0][0])
    return torch.from_numpy(np.concatenate(rows)).log_softmax(-1)


def main():
    logs.set_up()
    name = Settings().model or Machine.detect().model
    engine = load(name, "none")
    with engine.adapted(None):
        texts = [engine.generate(chat, 1, 60, 0, None)[0] for chat in CHATS]
    print(*texts, sep="\n", flush=True)
    answers = [engine.template.tokenizer.encode(text, add_special_tokens=False) for text in texts]
    exact = log_probabilities(engine, answers)
    del engine
    memory.release()
    rounded = log_probabilities(load(name, "int8"), answers)
    tokens = torch.tensor([token for answer in answers for token in answer])
    divergence = (exact.exp() * (exact - rounded)).sum(1).numpy()
    agreement = (exact.argmax(1) == rounded.argmax(1)).float().mean()
    print(f"{len(tokens)} tokens. The likeliest is the same for {agreement:.1%}.")
    print(f"KL divergence: {np.mean(divergence):.4f} in the mean, {np.max(divergence):.3f} at most.")
    for bits, chances in ((16, exact), (8, rounded)):
        print(f"Perplexity in {bits} bits: {torch.nn.functional.nll_loss(chances, tokens).exp():.3f}.")


if __name__ == "__main__":
    main()
