"""The one place where the parts are put together."""

import asyncio
import logging
from collections.abc import Awaitable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path

from pydantic import SecretStr

from bot.connectors.fetching import Fetcher
from bot.connectors.files import Pages
from bot.service.home import Home
from bot.service.runtime import Runtime
from bot.service.settings import Settings
from bot.service.subscriptions import CalDavWriter, MailSearch, WeatherService, owns
from bot.service.trainer import TrainerProcess
from core.assistant import Assistant
from core.conversation.agent.loop import Agent
from core.conversation.fast_path.reader import Reader
from core.conversation.services import Services
from core.conversation.timers import Timers
from core.features.agenda.publishing import Publisher
from core.features.agenda.reminders import ReminderSender
from core.features.tools.toolbox import Toolbox
from core.features.usage import UsageMeter
from core.learning.night import Nights, note_model
from core.learning.reflection import Reflector
from core.memory.index import Index
from core.memory.recall import Recall
from core.memory.vector_store import VectorStore
from core.models import Embedder, LanguageModel, Meter
from core.models.embeddings import LocalEmbedder
from core.models.local import LocalModel
from core.models.remote import RemoteModel
from core.models.speech import Whisper
from core.nudging.gate import Gate
from core.nudging.nudger import Nudger
from core.nudging.scorer import Scorer
from core.nudging.writer import ModelWriter, Writer
from scheduler.clocks import Clock

log = logging.getLogger(__name__)

CHAT_THREADS = 64  # Each user whose message is being read holds one. Python's default is 6 on two cores.


def language_model(settings: Settings, meter: Meter | None = None) -> LanguageModel:
    if settings.openai_base_url and settings.model:
        log.info("Using %s at %s.", settings.model, settings.openai_base_url.host)
        server = (
            settings.model,
            str(settings.openai_base_url),
            _plain(settings.openai_api_key),
            settings.model_timeout,
        )
        if settings.vllm:
            from core.models.remote.vllm import VllmModel

            adapters = settings.home / "adapters", settings.vllm_adapters
            return VllmModel(*server, *adapters, meter, settings.context_tokens)
        return RemoteModel(*server, meter, settings.context_tokens)
    minutes = settings.unload_minutes
    return LocalModel(settings.model, settings.quantize, minutes and minutes * 60)


def index_place(settings: Settings) -> Path | VectorStore:
    if not settings.qdrant_url:
        return Home.of(settings).index

    from core.memory.server import QdrantServer

    return QdrantServer(str(settings.qdrant_url), _plain(settings.qdrant_api_key), settings.qdrant_collection)


def open_toolbox(settings: Settings) -> AbstractContextManager[Toolbox | None]:
    if not settings.tool_servers:
        return nullcontext()

    from bot.connectors.mcp_tools import McpToolbox

    return closing(McpToolbox(settings.tool_servers))


def _plain(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None


@contextmanager
def open_runtime(
    settings: Settings,
    model: LanguageModel | None = None,
    embedder: Embedder | None = None,
    *,
    gate: Gate | None = None,
    writer: Writer | None = None,
) -> Iterator[Runtime]:
    """A simulation swaps parts. Models load when they are first needed."""
    home = Home.of(settings)
    with home.running():
        store = home.open_store()
        store.check()
        is_owner = partial(owns, store, settings)
        meter = UsageMeter(store, settings.daily_tokens, is_owner)
        model = model or language_model(settings, meter)
        with (
            store.exclusive(),
            closing(Index(store, index_place(settings))) as index,
            closing(TrainerProcess(settings, model)) as trainer,
            open_toolbox(settings) as toolbox,
        ):
            note_model(store, settings.train_model or model.name)
            recall = Recall(store, index, embedder or LocalEmbedder())
            gate = gate or Scorer(store)
            reflect = None if writer else Reflector(store, settings, model, recall).night
            writer = writer or ModelWriter(store, settings, model, recall, home.adapters)
            trains = settings.train and settings.trainable
            calendars = CalDavWriter(store, settings)
            services = Services(
                store,
                settings,
                model,
                recall,
                home.adapters,
                WeatherService(settings),
                toolbox,
                is_owner,
                Pages(Fetcher(private_hosts=settings.private_hosts)),
                MailSearch(store, settings),
                calendars,
            )
            assistant = Assistant(
                store,
                Reader(settings, model),
                Nudger(store, recall, gate, writer),
                Agent(services),
                Nights(store, settings, trainer.run if trains else None, reflect),
                ReminderSender(store),
                Whisper(settings.speech_model),
                Publisher(store, calendars),
                meter,
                Timers(services),
            )
            yield Runtime(assistant, settings)


async def serve_chats(runtime: Runtime, clock: Clock, *, loads: bool = False) -> None:
    """Each channel that has a token, until cancelled. If it `loads` the models, also until that fails."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(CHAT_THREADS))
    settings = runtime.settings
    channels: list[Awaitable[None]] = []
    if settings.telegram_bot_token:
        from bot.channels.telegram.channel import TelegramChannel

        channels.append(TelegramChannel(runtime, clock).serve())
    if settings.discord_bot_token:
        from bot.channels.discord.channel import DiscordChannel

        channels.append(DiscordChannel(runtime, clock).serve(settings.discord_bot_token.get_secret_value()))
    if loads:
        channels.append(asyncio.wrap_future(runtime.load_models()))
    with runtime.working():
        await asyncio.gather(*channels)
