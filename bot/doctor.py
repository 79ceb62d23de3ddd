"""The checks behind `tact doctor`. Each returns what it found, or raises an error with the remedy."""

import asyncio
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from zoneinfo import ZoneInfo

from telegram import Bot

from bot.channels.telegram import api
from bot.connectors.base import Report, report
from bot.service.home import Home
from bot.service.settings import Settings, variable
from bot.service.subscriptions import Subscription, subscriptions
from bot.wiring import index_place, language_model
from core.errors import TactError
from core.features.mail import MAIL
from core.features.sources.setups import LABELS, SEVERAL, host
from core.memory.index import Index
from core.models import hub
from core.models.calling import Schema
from core.models.embeddings import LocalEmbedder
from core.models.encoder import EMBEDDING_MODEL
from core.models.local.ladder import Machine
from core.models.remote import RemoteModel

LEAST_FREE = 500e6  # Bytes: a night's adapter, and room for the database to grow.
ROOMY_CONTEXT = 16384  # Tokens
# What gives each kind of server tool calls of its own, and a longer context.
_FLAGS = {
    "vllm": (
        "Start vLLM with --enable-auto-tool-choice and the model's --tool-call-parser.",
        "Raise --max-model-len.",
    ),
    "llamacpp": (
        "Start llama-server with --jinja, and if need be a --chat-template-file that knows tools.",
        "Raise llama-server's -c.",
    ),
    "ollama": ("Pull a model that Ollama lists under “tools”.", "Set OLLAMA_CONTEXT_LENGTH for Ollama."),
}
_NO_TOKEN = "No token. `tact setup` adds one; with none at all, `tact run` chats in the terminal."


def examine(settings: Settings) -> Iterator[tuple[str, bool, str]]:
    """Each part, whether it passed, and the finding. Nothing is downloaded."""
    checks: dict[str, Callable[[Settings], str]] = {
        "Settings": _settings,
        "Telegram": _telegram,
        "Discord": _discord,
        "Database": _database,
        "Qdrant": _index,
        "Disk": _disk,
        "Model": _model,
        "Embeddings": _embeddings,
    }
    for part, check in chain(checks.items(), _sources(settings), _tool_servers(settings)):
        try:
            yield part, True, check(settings)
        except TactError as error:
            yield part, False, str(error)


def _settings(settings: Settings) -> str:
    known = {variable(field) for field in Settings.model_fields}
    if unknown := sorted(name for name in os.environ if name.startswith("TACT_") and name not in known):
        raise TactError(f"Tact has no setting {', '.join(unknown)}. Compare the spelling with .env.example.")
    return f"Valid. New users start in the time zone {settings.timezone}."


def _telegram(settings: Settings) -> str:
    if settings.telegram_bot_token is None:
        return _NO_TOKEN

    async def name(bot: Bot) -> str:
        if (await bot.get_webhook_info()).url:
            raise TactError(api.WEBHOOK_SET)
        return bot.username

    username = asyncio.run(api.ask(settings, name))
    access = "allow-list" if settings.telegram_allowed_users else "pairing code"
    return f"The token is @{username}'s. Access is by {access}."


def _discord(settings: Settings) -> str:
    if settings.discord_bot_token is None:
        return _NO_TOKEN

    import discord

    from bot.channels.discord import channel, sender

    async def application(token: str) -> discord.AppInfo | None:
        async with discord.Client(intents=discord.Intents.none()) as client:
            await client.login(token)
            return client.application

    try:
        found = asyncio.run(application(settings.discord_bot_token.get_secret_value()))
    except discord.LoginFailure:
        raise TactError(channel.TOKEN_REFUSED) from None
    except sender.FAILURES:
        raise TactError("Discord does not answer. Check the network.") from None
    assert found
    if settings.discord_presence and not (
        found.flags.gateway_presence or found.flags.gateway_presence_limited
    ):
        raise TactError(channel.INTENT_REFUSED)
    return f"The token is {found.name}'s."


def _sources(settings: Settings) -> Iterator[tuple[str, Callable[[Settings], str]]]:
    """The operator's, and those that users have set in chat."""

    def check(subscription: Subscription, whose: str, settings: Settings) -> str:
        if subscription.kind in SEVERAL:
            whose += f", at {host(subscription.setup)}"
        try:
            return f"For {whose}: {try_source(subscription, settings)}"
        except TactError as error:
            raise TactError(f"For {whose}: {error}") from None

    people = [("the owner", subscriptions({}, settings, owner=True))]
    with suppress(TactError):  # The database's own check has said why.
        people += [
            (one.name, subscriptions(one.sources, settings, owner=False))
            for one in Home.of(settings).open_store().users()
        ]
    for whose, its in people:
        for subscription in its:
            yield LABELS[subscription.kind], partial(check, subscription, whose)


def try_source(subscription: Subscription, settings: Settings) -> str:
    now = datetime.now(ZoneInfo(settings.timezone))
    source = subscription.connect()
    if subscription.kind == MAIL:
        from bot.connectors.mail import Mailbox

        assert isinstance(source, Mailbox)
        return f"it answers. Mails: {source.check():,}."
    found = report(source, now)
    if found.trouble:
        raise TactError(found.trouble)
    return " ⚠️ ".join([f"it answers{_what(found)}.", *found.flaws.all(now.date())])


def _what(found: Report) -> str:
    if found.feeds is not None:
        return f". Feeds: {len(found.feeds)}, items: {sum(len(one.items) for one in found.feeds.values())}"
    if found.forecast:
        return f" with a forecast for {found.forecast.place or 'those coordinates'}"
    return "" if found.plans is None else f". Events: {len(found.plans)}"


def _tool_servers(settings: Settings) -> Iterator[tuple[str, Callable[[Settings], str]]]:
    def check(name: str, settings: Settings) -> str:
        from bot.connectors.mcp_tools import McpToolbox

        with closing(McpToolbox(settings.tool_servers)) as toolbox:
            return f"{name}: {toolbox.check(name)}."

    for name in settings.tool_servers:
        yield "MCP", partial(check, name)


def _database(settings: Settings) -> str:
    store = Home.of(settings).open_store()
    store.check()
    return f"Sound, in {settings.home if store.embedded else 'PostgreSQL'}. Users: {len(store.users())}."


def _index(settings: Settings) -> str:
    home = Home.of(settings)
    store = home.open_store()
    if not isinstance(place := index_place(settings), Path):
        return f"The server answers. Points: {place.count() or 0}."
    try:
        with home.running(), closing(Index(store, place)):
            return "The index matches the database."
    except TactError:
        return "Not checked: the running assistant has it open."


def _disk(settings: Settings) -> str:
    free = shutil.disk_usage(Home.of(settings).path).free
    if free < LEAST_FREE:
        raise TactError(f"Only {free / 1e6:.0f} MB is free. Make room, or set TACT_HOME to a larger disk.")
    return f"{free / 1e9:.1f} GB free."


def _model(settings: Settings) -> str:
    model = language_model(settings)
    why = "" if settings.openai_base_url else f" {Machine.detect().reason}"
    if not settings.openai_base_url and not hub.on_disk(model.name):
        return _to_download(model.name) + why
    model.write([{"role": "user", "content": "Say hello."}], count=1, max_tokens=4, seed=0, adapter=None)
    return f"{model.name} answers.{why}" + (_calling(model) if isinstance(model, RemoteModel) else "")


def _calling(model: RemoteModel) -> str:
    """Say how a server's model is given its tools, and what would give it more room."""
    chat = [{"role": "user", "content": "What time is it?"}]
    model.act(chat, [Schema("clock", "Tell the time.", {})], bool, max_tokens=64, seed=0, adapter=None)
    for_tools, for_context = _FLAGS.get(model.abilities().kind, ("", "Raise it on the server."))
    found = [" It uses the server's own tool calls."]
    if not model.takes_tools:
        found = [" The server takes no tools for it, so calls are written into the text.", for_tools]
    found.append(f"Tact counts on a context of {model.context_length():,} tokens.")
    if model.is_small():
        found.append("It is a small model, so its changes wait for your tap.")
    elif model.context_length() < ROOMY_CONTEXT:
        found += [f"That is too little for all the tools. {ROOMY_CONTEXT} would do.", for_context]
    return " ".join(filter(None, found))


def _embeddings(settings: Settings) -> str:
    if not hub.on_disk(EMBEDDING_MODEL):
        return _to_download(EMBEDDING_MODEL)
    LocalEmbedder().embed("Hello")
    return f"{EMBEDDING_MODEL} works."


def _to_download(name: str) -> str:
    return f"{name} is {hub.download_size(name) / 1e9:.1f} GB, which `tact run` will download."
