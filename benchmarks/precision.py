"""How closely Tact's 8 bits and llama.cpp's formats predict what a model writes in 16, in five languages."""

import numpy as np
import torch

from benchmarks import models
from benchmarks.speed import peer
from bot.service import logs
from bot.service.settings import Settings
from core.models import memory
from core.models.local.engine import load
from core.models.local.ladder import Machine
from tests.doubles import llama_cpp

TOP = 20  # The odds of so many tokens are compared.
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


def of_llama_cpp(file, prompts, answers):
    """Return the likeliest tokens' log-probabilities and their ids, at each place in the answers."""
    rows = []
    with llama_cpp.llama_server(file, *peer.OPTIONS, "--log-disable") as client:
        for prompt, answer in zip(prompts, answers, strict=True):
            for length in range(len(answer)):
                request = {
                    "prompt": prompt + answer[:length],
                    "n_predict": 1,
                    "n_probs": TOP,
                    "temperature": 0,
                }
                found = client.post("/completion", json=request).json().get("completion_probabilities")
                rows.append(found[0]["top_logprobs"] if found else [{"logprob": torch.nan, "id": 0}] * TOP)
    return (torch.tensor([[one[key] for one in row] for row in rows]) for key in ("logprob", "id"))


def compare(side, exact, chances, ids):
    """llama.cpp gives no odds at a place within a character, so such places are left out."""
    known = ~chances[:, 0].isnan()
    exact, chances, ids = exact[known], chances[known], ids[known]
    agreement = (exact.argmax(1) == ids[:, 0]).float().mean()
    moved = (exact.gather(1, ids).exp() - chances.exp()).abs().sum(1).mean() / 2
    print(f"{side}: the same likeliest token at {agreement:.1%} of {len(ids)}; {moved:.1%} of the odds move.")


def main():
    logs.set_up()
    name = Settings().model or Machine.detect().model
    engine = load(name, "none")
    with engine.adapted(None):
        texts = [engine.generate(chat, 1, 60, 0, None)[0] for chat in CHATS]
    print(*texts, sep="\n", flush=True)
    answers = [engine.template.tokenizer.encode(text, add_special_tokens=False) for text in texts]
    exact = log_probabilities(engine, answers)
    prompts = [engine.template.encode(chat) for chat in CHATS]
    del engine
    memory.release()
    compare("Tact, int8", exact, *log_probabilities(load(name, "int8"), answers).topk(TOP))
    for form in peer.FORMATS:
        compare(f"llama.cpp {form}", exact, *of_llama_cpp(peer.converted(name, form), prompts, answers))


if __name__ == "__main__":
    main()
