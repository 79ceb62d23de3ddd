"""`tact setup` and `tact doctor`."""

import os

import typer

from bot.cli import asking
from bot.cli.context import begin
from core.errors import TactError

_SOURCES = {
    "TACT_CALENDAR": "Your calendar's secret iCalendar address, or its file (Enter: none)",
    "TACT_WEATHER": "Your town, for the weather (Enter: none)",
    "TACT_FEEDS": "Sites or feeds that you follow, with commas between them (Enter: none)",
}


def setup() -> None:
    """Ask for the settings that are missing, try the model, and add them to .env."""
    from bot.cli import choosing_model
    from bot.service import settings

    settings.add_env_file_to_environment()
    answers = asking.Answers()
    answers.ask("TELEGRAM_BOT_TOKEN", "Telegram bot token from @BotFather (Enter: none)")
    if os.environ.get("TELEGRAM_BOT_TOKEN"):
        _offer_to_remove_webhook()
        answers.ask("TELEGRAM_ALLOWED_USERS", "Numeric Telegram ids to allow (Enter: pair with a code)")
    answers.ask("TACT_TIMEZONE", f"Time zone (Enter: {settings.machine_zone()})")
    choosing_model.choose(answers)
    answers.ask("DISCORD_BOT_TOKEN", "Discord bot token (Enter: none)")
    if os.environ.get("DISCORD_BOT_TOKEN"):
        answers.ask("DISCORD_ALLOWED_USERS", "Numeric Discord ids to allow (Enter: pair with a code)")
    settings.add_to_env_file(answers)  # The trial may take long, and be interrupted.
    _offer_trial()
    for name, question in _SOURCES.items():
        answers.ask(name, question)
    settings.add_to_env_file(answers)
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

            from bot.cli.trial import try_out

            try_out(settings)
        except TactError as error:
            print(error)
