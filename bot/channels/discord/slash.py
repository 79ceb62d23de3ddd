"""The shared commands as slash commands."""

from collections.abc import Awaitable, Callable
from typing import Any

import discord
from discord import app_commands

from core.conversation.registry import MENU
from core.language.i18n import catalogue, code, mark

# The menu, and those that Telegram's users type.
_COMMANDS = MENU | {
    "start": mark("A short interview, to set me up"),
    "skip": mark("Skip a question"),
    "remind": mark("Set a reminder"),
    "forget": mark("Delete one thing from my memory, for good"),
}
_DETAILS = mark("Details, if any")

Handler = Callable[[discord.Interaction, str], Awaitable[None]]


class _Translator(app_commands.Translator):
    async def translate(
        self, string: app_commands.locale_str, locale: discord.Locale, context: Any
    ) -> str | None:
        places = app_commands.TranslationContextLocation
        described = context.location in (places.command_description, places.parameter_description)
        return catalogue(code(locale.value)).get(string.message) if described else None


async def register(client: discord.Client, handle: Handler) -> None:
    """In direct messages only."""
    contexts = app_commands.AppCommandContext(guild=False, dm_channel=True, private_channel=False)
    tree = app_commands.CommandTree(client, allowed_contexts=contexts)

    def add(name: str, purpose: str) -> None:
        @tree.command(name=name, description=purpose)
        @app_commands.describe(text=_DETAILS)
        async def command(interaction: discord.Interaction, text: str = "") -> None:
            await handle(interaction, f"/{name} {text}".strip())

    for name, purpose in _COMMANDS.items():
        add(name, purpose)
    await tree.set_translator(_Translator())
    await tree.sync()
