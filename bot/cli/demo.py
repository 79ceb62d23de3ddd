"""`tact demo`."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.context import begin, model_name


def demo(plain: Annotated[bool, typer.Option("--plain", help="Use no language model.")] = False) -> None:
    """Play a sample day. It touches none of your data, and downloads no language model."""
    settings = begin()

    from pydantic import SecretStr

    from bot.lab.simulation import demo
    from bot.wiring import open_runtime
    from core.models import hub

    name = model_name(settings)
    plain = plain or not (settings.openai_base_url or hub.on_disk(name))
    voice = "in their plain wording" if plain else f"worded by {name}"
    print(
        f"A day with a sample calendar, lists, feed, forecast, mail and letter. The nudges are {voice}.\n",
        flush=True,
    )
    with tempfile.TemporaryDirectory(prefix="tact-demo-") as scratch:
        folder = Path(scratch)
        day = demo.Demo(folder, settings.timezone, partial(print, flush=True))
        own = settings.apart(
            folder / "home",
            calendar=SecretStr(str(folder / demo.CALENDAR)),
            feeds=SecretStr(str(folder / demo.FEED)),
            train=False,
            tick_seconds=150,
        )
        with open_runtime(own, writer=demo.PlainWriter() if plain else None) as runtime:
            day.play(runtime)
    print("\n`tact run` starts your own.")
