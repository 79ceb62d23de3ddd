"""`tact setup` and `tact doctor`."""

import os
import sys

import typer

from bot.cli.context import begin
from core.errors import TactError

# Each setting, its question, and the setting without which it is not asked for.
_QUESTIONS = (
    ("TELEGRAM_BOT_TOKEN", "Telegram bot token from @BotFather (Enter: none)", None),
    (
        "TELEGRAM_ALLOWED_USERS",
        "Numeric Telegram ids to allow (Enter: pair with a code)",
        "TELEGRAM_BOT_TOKEN",
    ),
    ("TACT_TIMEZONE", "Time zone (Enter: {zone})", None),
    ("OPENAI_BASE_URL", "URL of an OpenAI-compatible server (Enter: run a model here)", None),
    ("TACT_MODEL", "Model name on that server", "OPENAI_BASE_URL"),
    ("OPENAI_API_KEY", "Its API key (Enter: none)", "OPENAI_BASE_URL"),
    ("DISCORD_BOT_TOKEN", "Discord bot token (Enter: none)", None),
    ("DISCORD_ALLOWED_USERS", "Numeric Discord ids to allow (Enter: pair with a code)", "DISCORD_BOT_TOKEN"),
)
_SECRET = ("TELEGRAM_BOT_TOKEN", "DISCORD_BOT_TOKEN", "OPENAI_API_KEY")


def setup() -> None:
    """Ask for the settings that are missing, and add them to .env."""
    from bot.service import settings

    known = {name: value for name, value in (settings.read_env_file() | dict(os.environ)).items() if value}
    answers: dict[str, str] = {}
    for name, question, needs in _QUESTIONS:
        if name not in known and (needs is None or needs in known):
            answer = _ask(name, question.format(zone=settings.machine_zone()))
            if answer:
                known[name] = answers[name] = answer
    settings.add_to_env_file(answers)
    if "TELEGRAM_BOT_TOKEN" in known:
        _offer_to_remove_webhook()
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
        if _agrees("Remove the webhook? The program behind it then gets no more messages."):
            asyncio.run(api.ask(settings, lambda bot: bot.delete_webhook()))
            print("The webhook is removed.")
        else:
            print("It stays, so Tact gets no messages. Run `tact setup` again, or use another bot's token.")
    except TactError as error:
        print(f"Could not check the bot for a webhook. {error}")


def _agrees(question: str) -> bool:
    try:
        return typer.confirm(question)
    except typer.Abort:
        return False


def _ask(name: str, question: str) -> str:
    from bot.service.settings import check

    while True:
        hidden = name in _SECRET and sys.stdin.isatty()
        try:
            answer: str = typer.prompt(question, default="", show_default=False, hide_input=hidden).strip()
        except typer.Abort:
            if sys.stdin.isatty() or name == "TACT_MODEL":
                raise
            return ""  # A script's answers have run out.
        try:
            if answer:
                check(name, answer)
            elif name == "TACT_MODEL":
                raise TactError("A server needs the name of one of its models.")
        except TactError as error:
            print(error)
        else:
            return answer
