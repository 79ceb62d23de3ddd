"""The row of the speed table for the local model in the running bot, with an adapter."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from benchmarks.speed.service import running_bot
from bot.service.home import Home
from bot.service.settings import Settings
from core.models.local.ladder import Machine
from tests.drivers import MONDAY, until

QUESTIONS = [
    "why is the sea salty?",
    "how do bees find flowers?",
    "why do leaves fall?",
    "what makes thunder?",
    "why is the sky blue?",
]


def engines():
    name, started = Settings().model or Machine.detect().model, time.perf_counter()
    with running_bot() as (api, process, settings):
        _ask(api, "/pause", 2)
        _ask(api, "hello, how are you?")
        print(f"The first reply after {time.perf_counter() - started:.0f} s", flush=True)
        _give_adapter(Home(Path(settings["TACT_HOME"])), name)
        _ask(api, "good morning to you")
        print("  replies:", *(_timed(api, process, question) for question in QUESTIONS[:2]))
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
            print("  beside a busy process:", *(_timed(api, process, one) for one in QUESTIONS[2:4]))
            other.kill()
        time.sleep(60 * float(os.environ.get("PAUSE_MINUTES", 60)))
        print("  after a pause:", _timed(api, process, QUESTIONS[4]))
        status = Path(f"/proc/{process.pid}/status").read_text()
        for label, key in (("peak", "VmHWM"), ("its own", "RssAnon"), ("mapped from files", "RssFile")):
            size = int(status.partition(f"{key}:")[2].split()[0]) * 1024
            print(f"  memory, {label}: {size / 1e9:.1f} GB", flush=True)


def _ask(api, line, answers=1):
    before = len(api.sent[11])
    api.say(11, line)
    until(lambda: len(api.sent[11]) >= before + answers, 600)
    return api.sent[11][-1]["text"]


def _timed(api, process: psutil.Process, line):
    until(lambda: process.cpu_percent(1) < 10, 600)  # It has read ahead.
    started, drafts, sent = time.perf_counter(), len(api.drafts[11]), len(api.sent[11])
    api.say(11, line)
    until(lambda: len(api.drafts[11]) > drafts or len(api.sent[11]) > sent, 600)
    first = time.perf_counter() - started
    words = len(until(lambda: api.sent[11][sent:], 600)[0]["text"].split())
    return f"first words in {first:.1f} s, and {words} in {time.perf_counter() - started:.1f} s;"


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
