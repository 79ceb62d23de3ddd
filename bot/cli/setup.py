"""`tact setup` and `tact doctor`."""

import logging
import os
import shutil
from typing import Annotated

import typer

from bot.cli import asking
from bot.cli.context import begin
from core.errors import TactError


def setup(
    model: Annotated[
        bool, typer.Option("--model", help="Only choose the model, in place of the last.")
    ] = False,
) -> None:
    """Ask for the settings that are missing, try the model, and add them to .env."""
    from bot.service import settings

    if model:
        _replace_model()
    else:
        _ask_for_all()
    print(
        f"Settings are in {settings.ENV_FILE.absolute()}. `tact doctor` checks them, and `tact run` starts."
    )


def doctor() -> None:
    """Check the tokens, the model, the stores, the disk and the status sources."""
    settings = begin()

    from bot.doctor import examine

    healthy = True
    for part, passed, finding in examine(settings):
        print(f"{'ok  ' if passed else 'FAIL'}  {part:<14} {finding}", flush=True)
        healthy &= passed
    raise typer.Exit(0 if healthy else 1)


def _ask_for_all() -> None:
    from bot.cli import choosing_model
    from bot.service import settings

    settings.add_env_file_to_environment()
    answers = asking.Answers()
    answers.ask("TELEGRAM_BOT_TOKEN", "Telegram bot token from @BotFather (Enter: none)")
    if os.environ.get("TELEGRAM_BOT_TOKEN"):
        _offer_to_remove_webhook()
        answers.ask("TELEGRAM_ALLOWED_USERS", "Numeric Telegram ids to allow (Enter: pair with a code)")
    answers.ask("TACT_TIMEZONE", f"Your time zone or city (Enter: {settings.machine_zone()})", _zone)
    settings.add_to_env_file(answers)  # Each later step may fail, or take long and be interrupted.
    choosing_model.choose(answers)
    answers.ask("DISCORD_BOT_TOKEN", "Discord bot token (Enter: none)")
    if os.environ.get("DISCORD_BOT_TOKEN"):
        answers.ask("DISCORD_ALLOWED_USERS", "Numeric Discord ids to allow (Enter: pair with a code)")
    settings.add_to_env_file(answers)
    _offer_trial()

    from bot.cli import choosing_sources

    choosing_sources.choose(answers, begin())
    settings.add_to_env_file(answers)


def _replace_model() -> None:
    """The old choice stays in .env until the new one is whole."""
    from bot.cli import choosing_model
    from bot.service import settings

    if fixed := [name for name in choosing_model.SETTINGS if os.environ.get(name)]:
        raise TactError(f"The environment sets {', '.join(fixed)}, which overrules .env. Unset it first.")
    settings.add_env_file_to_environment()
    answers = asking.Answers()
    choosing_model.choose_again(answers)
    if any(answers.get(name, value) != value for name, value in settings.read_env_file().items() if value):
        # A server may show its key only once, so the one that is replaced must not be lost.
        earlier = settings.ENV_FILE.with_name(".env.old")
        earlier.touch(mode=0o600)
        shutil.copyfile(settings.ENV_FILE, earlier)
        print(f"The earlier settings are kept in {earlier.absolute()}.")
    settings.add_to_env_file(answers)
    _offer_trial()


def _zone(answer: str) -> str:
    from core.language.times import zones

    if zone := zones.find(answer):
        return zone
    raise TactError("Tact knows no such zone. Name a large city in yours, or a zone such as Europe/Berlin.")


def _offer_to_remove_webhook() -> None:
    """One that an earlier program left on the token keeps every message from Tact."""
    import asyncio
    from urllib.parse import urlsplit

    from bot.channels.telegram import api

    try:
        settings = begin()
        url = asyncio.run(api.ask(settings, lambda bot: bot.get_webhook_info())).url
        if not url:
            return
        # Only the host is shown, since the rest of such an address is often a secret.
        print(
            f"Telegram sends this bot's messages to a webhook at {urlsplit(url).hostname}, and not to Tact."
        )
        if asking.agrees("Remove the webhook? The program behind it then gets no more messages."):
            asyncio.run(api.ask(settings, lambda bot: bot.delete_webhook()))
            print("The webhook is removed.")
        else:
            print("It stays, so Tact gets no messages. Run `tact setup` again, or use another bot's token.")
    except TactError as error:
        print(f"Could not check the bot for a webhook. {error}")


def _offer_trial() -> None:
    if asking.agrees("Try the model on an action and a nudge? That downloads what `tact run` would."):
        try:
            settings = begin()
            logging.getLogger("bot.wiring").setLevel(logging.WARNING)  # It would name the model just chosen.

            from bot.cli.trial import try_out

            try_out(settings)
        except TactError as error:
            print(f"{error}\nTo choose again, run `tact setup --model`.")
