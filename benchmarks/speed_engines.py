"""The row of the speed table that sets 8-bit weights against 16, in the running bot and with an adapter."""

import subprocess
import sys
import time
from pathlib import Path

import psutil

from benchmarks.speed_service import _bot
from bot.service.home import Home
from bot.service.settings import Settings
from core.models.local.ladder import Machine
from tests.drivers import MONDAY, until

QUESTIONS = [
    "why is the sea salty?",
    "how do bees find flowers?",
    "why do leaves fall?",
    "what makes thunder?",
]


def engines():
    name = Settings().model or Machine.detect().model
    for quantize in ("int8", "none"):
        started = time.perf_counter()
        with _bot(TACT_QUANTIZE=quantize, TACT_UNLOAD_MINUTES="0.5") as (api, process, settings):
            _ask(api, "/pause", 2)
            _give_adapter(Home(Path(settings["TACT_HOME"])), name)
            _ask(api, "hello, how are you?")
            print(f"{quantize}: the first reply after {time.perf_counter() - started:.0f} s", flush=True)
            quiet = [_timed(api, process, question) for question in QUESTIONS[:2]]
            with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
                busy = [_timed(api, process, question) for question in QUESTIONS[2:]]
                other.kill()
            print("  replies:", *quiet, "\n  beside a busy process:", *busy)
            print("  /nudge:", *(_timed(api, process, "/nudge") for _ in range(2)))
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024
            time.sleep(40)
            print(
                f"  peak {peak / 1e9:.1f} GB, and {process.memory_info().rss / 1e9:.1f} GB at rest",
                flush=True,
            )


def _ask(api, line, answers=1):
    before = len(api.sent[11])
    api.say(11, line)
    until(lambda: len(api.sent[11]) >= before + answers, 600)
    return api.sent[11][-1]["text"]


def _timed(api, process: psutil.Process, line):
    until(lambda: process.cpu_percent(1) < 10, 600)  # It has read ahead.
    started = time.perf_counter()
    words = len(_ask(api, line).split())
    return f"{time.perf_counter() - started:.1f} s for {words} words;"


def _give_adapter(home, name):
    """One of the usual shape, with small random weights."""
    import torch
    from peft import get_peft_model
    from transformers import AutoConfig, AutoModelForCausalLM

    from core.learning import lora
    from core.models import hub

    with torch.device("meta"):
        network = AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(hub.fetch(name)))
    adapted, folder = get_peft_model(network, lora.shape(network)), home.adapters.workspace(1)
    weights = {
        key: 0.002 * torch.randn(one.shape) for key, one in adapted.state_dict().items() if "lora_" in key
    }
    adapted.save_pretrained(folder, state_dict=weights, save_embedding_layers=False)
    with home.open_store().turn(1, MONDAY) as turn:
        home.adapters.promote(turn, folder, name, 1, {})
