"""Tact's engine beside llama.cpp's server, on the prompts of one conversation with the configured model.

llama.cpp is sent the same tokens, reads ahead wherever Tact did, and writes as many tokens. It guesses from
the prompt as Tact does. Calls that need an adapter are timed for Tact alone.

Set TEST_LLAMA_SERVER to a build for this processor. conda-forge's is several times slower.
"""

import os
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

import torch

from bot.service.settings import Settings
from core.models import hub
from core.models.embeddings import LocalEmbedder
from core.models.local import LocalModel, sampling
from tests.doubles import llama_cpp
from tests.drivers import Person

FOLDER = Path("simulation/gguf")
FORMATS = "Q8_0", "Q4_0"
OPTIONS = "-c", "8192", "-t", str(os.cpu_count()), "--spec-type", "ngram-simple"
SET_UP = "/pause", "/profile interests birdwatching, baking", "/profile goals learn Portuguese"
TALK = (
    ("opening", "hi there, how's it going?"),
    ("reply", "my sourdough keeps coming out flat and sort of gummy, any idea what I'm doing wrong?"),
    ("reply", "how long should it sit before I bake it then"),
    ("set-up", "/list todo add return the rented ladder by today"),
    ("nudge", "/nudge"),
    ("reply", "why do swifts never seem to land?"),
    ("request", "the ladder thing can wait until after the weekend actually, and we need more rye flour"),
    ("set-up", "no"),
    ("set-up", "/list todo add pay the window cleaner by today"),
    ("nudge", "/nudge"),
    ("reply", "what's a good way to practise listening in a new language when I've only got ten minutes"),
    ("request", "could you shift the window cleaner to Thursday and cross off the ladder, I took it back"),
    ("set-up", "no"),
    ("nudge", "/nudge"),
)


class Call(NamedTuple):
    line: int | None  # Its place in the talk, or None while nobody waits.
    prompt: list[int]
    written: int
    first: float  # Seconds to the first token.
    whole: float


def converted(name, form):
    """Return the model as a GGUF file, which is made once."""
    files = {one: FOLDER / f"{Path(name).name}-{one}.gguf" for one in ("F16", *FORMATS)}
    if not files[form].exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        llama_cpp.convert(hub.fetch(name), files["F16"], torch.float16)
        quantize = Path(llama_cpp.program("llama-server")).with_name("llama-quantize")
        for one in FORMATS:
            subprocess.run([quantize, files["F16"], files[one], one], check=True, capture_output=True)
        files["F16"].unlink()
    return files[form]


@contextmanager
def recorded(engine, calls, line):
    """Note each prompt that the engine reads with no adapter, and what it then writes."""
    read, sample = engine.read, sampling.sample

    def reading(prompt):
        start, result = time.perf_counter(), read(prompt)
        seconds = time.perf_counter() - start
        if engine._adapter is None:
            calls.append(Call(line[0], prompt, 1, seconds, seconds))
        return result

    def writing(*given, **options):
        start, rows = time.perf_counter(), sample(*given, **options)
        whole = calls[-1].whole + time.perf_counter() - start
        calls[-1] = calls[-1]._replace(written=max(map(len, rows)), whole=whole)
        return rows

    engine.read, sampling.sample = reading, writing
    yield
    engine.read, sampling.sample = read, sample


def talk(model):
    """Return the engine's calls, and print each answer with its time through the pipe."""
    calls, line = [], [None]
    model.count_tokens([{"role": "user", "content": "Hello"}])
    with (
        tempfile.TemporaryDirectory() as home,
        closing(Person(Settings(home=home, train=False), model, LocalEmbedder())) as person,
        recorded(model._engine, calls, line),
    ):
        for text in SET_UP:
            person.say(text)
        for number, (kind, text) in enumerate(TALK):
            line[0] = None
            person.runtime.assistant.agent.warm(1, person.now)
            line[0], start = number, time.perf_counter()
            answers = [message["text"] for message in person.send(say=text)]
            print(f"{time.perf_counter() - start:5.1f} s {kind}: {text} -> {answers}", flush=True)
            person.wait(minutes=1)
    return calls


def replayed(file, calls):
    options = {"temperature": sampling.TEMPERATURE, "top_k": sampling.TOP_K, "top_p": sampling.TOP_P}
    with llama_cpp.llama_server(file, *OPTIONS, "--log-disable") as client:
        for call in calls:
            request = {"prompt": call.prompt, "n_predict": call.written, "ignore_eos": True, "seed": 0}
            start = time.perf_counter()
            timings = client.post("/completion", json=request | options, timeout=600).json()["timings"]
            yield call._replace(first=timings["prompt_ms"] / 1000, whole=time.perf_counter() - start)


def show(side, calls):
    lines = defaultdict(list)
    for call in calls:
        lines[call.line].append(call)
    ahead = sum(call.whole for call in lines.pop(None))
    for kind in ("reply", "nudge"):
        own = [its for line, its in lines.items() if TALK[line][0] == kind]
        whole = median(sum(call.whole for call in its) for its in own)
        first = median(its[-1].first for its in own)
        print(f"{side}, {len(own)} × {kind}: {whole:.2f} s, and {first:.2f} s to read the last prompt.")
    print(f"{side}: {ahead:.1f} s of reading ahead.", flush=True)


def beside_llama_cpp():
    model = LocalModel(Settings().model)
    files = {form: converted(model.name, form) for form in FORMATS}
    calls = talk(model)
    model.unload()
    show("Tact", calls)
    for form, file in files.items():
        show(f"llama.cpp {form}", list(replayed(file, calls)))
