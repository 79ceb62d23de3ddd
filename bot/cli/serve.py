"""`tact run` and `tact pipe`."""

import signal
import sys
from contextlib import closing, redirect_stdout, suppress
from types import FrameType

from bot.cli.context import begin


def run() -> None:
    """Start the assistant: on Telegram and Discord if there are tokens, else here."""
    settings = begin()

    import asyncio

    from bot.channels.webhook import Webhook
    from bot.wiring import open_runtime, serve_chats
    from scheduler.clocks import WallClock

    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    clock = WallClock()
    with (
        suppress(KeyboardInterrupt),
        open_runtime(settings) as runtime,
        closing(clock),
        Webhook(runtime, clock).serving(),
    ):
        if settings.telegram_bot_token or settings.discord_bot_token:
            signal.signal(signal.SIGTERM, _interrupt)
            asyncio.run(serve_chats(runtime, clock, loads=True))
        else:
            from bot.channels.terminal import Terminal

            runtime.load_models().result()
            Terminal(runtime, clock).serve()


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Stop as Ctrl+C does. asyncio then cancels its task, so no exception can get lost in a finalizer."""
    signal.raise_signal(signal.SIGINT)


def pipe() -> None:
    """Talk to a program in JSON lines, on a virtual clock."""
    settings = begin()

    from bot.channels.pipe import Pipe
    from bot.wiring import open_runtime

    answers = sys.stdout
    with redirect_stdout(sys.stderr), open_runtime(settings) as runtime:  # Nothing else may print there.
        Pipe(runtime).serve(sys.stdin.buffer, answers)
