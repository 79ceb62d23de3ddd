"""Chat in the terminal, with the same nudges and buttons as on Telegram."""

import re
import shutil
import sys
import textwrap
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from string import ascii_lowercase

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.patch_stdout import patch_stdout

from bot.channels import files
from bot.service.runtime import Runtime
from core.conversation import registry
from core.errors import InputError
from core.events import Input, Sweep
from core.store import nudges
from core.store.tables import Delivery, Keyboard, Kind
from scheduler.clocks import Clock

CHANNEL = "terminal"
REDRAW_SECONDS = 0.3

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Terminal:
    """A button is pressed by its shortcut: /1, /2, ... for the latest nudge, /a, /b, ... for the rest."""

    def __init__(self, runtime: Runtime, clock: Clock) -> None:
        self._runtime = runtime
        self._clock = clock
        self._new = all(user.channel != CHANNEL for user in runtime.store.users())
        self._user = runtime.store.enrol(CHANNEL, "", clock.now(), runtime.settings.timezone).id
        self._shortcuts: dict[str, str] = {}
        self._printing = threading.Lock()
        runtime.watcher.patience = 0 if sys.stdin.isatty() else 3

    def serve(self) -> None:
        """Until /quit or the end of input. A script's lines are answered one by one."""
        interactive = sys.stdin.isatty() and sys.stdout.isatty()
        with self._runtime.store.turn(self._user, self._clock.now()) as turn:
            latest = nudges.latest(turn, 1)
        for nudge in latest:
            self._label(self._runtime.keyboard(nudge.message), numbered=True)
        with patch_stdout() if interactive else nullcontext():
            print("Type to chat, or a button's /shortcut to tap it. /help explains, /quit leaves.\n")
            self._runtime.start(self._clock, lambda user: user.id == self._user, self._deliver)
            self._runtime.catch_up(self._clock.now())
            if self._new:
                self._receive("/start")
            self._deliver()
            with self._runtime.working() if interactive else nullcontext():
                for line in _typed(self._prompt) if interactive else _scripted():
                    if line in ("/quit", "/exit"):
                        break
                    if line:
                        self._receive(line)
                    if not interactive:
                        self._runtime.work_off()
                    elif line and not all(isinstance(one, Sweep) for one in self._runtime.waiting()):
                        print("(thinking…)")

    def _receive(self, line: str) -> None:
        tapped, attached = self._shortcuts.get(line), {}
        if line.startswith("/file "):
            path = (
                line.removeprefix("/file ").strip(" '\"").replace("\\ ", " ")
            )  # As a terminal pastes a dropped file.
            try:
                line, attached = (
                    "",
                    files.on_disk(path, self._runtime.store.user(self._user), self._clock.now()),
                )
            except InputError as error:
                print(f"/{error}\n")
                return
        event = Input(
            user=self._user,
            id=f"{CHANNEL}/{uuid.uuid4()}",
            at=self._clock.now(),
            text=tapped or line,
            tapped=tapped is not None,
            **attached,
        )
        ack = self._runtime.receive(event)
        if ack and ack.notice:
            with self._printing:
                print(_wrap(ack.notice))
                if ack.buttons:
                    print(self._label(ack.buttons, numbered=line[1].isdigit()))
                print(flush=True)

    def _deliver(self) -> None:
        with self._printing:
            while message := self._runtime.outbox.take([self._user], self._clock.now()):
                is_nudge = message.kind == Kind.NUDGE
                text = self._runtime.in_text(message)
                print(_wrap(f"{'💡' if is_nudge else 'Tact:'} {text}"))
                if buttons := self._runtime.keyboard(message):
                    print(self._label(buttons, numbered=is_nudge))
                print(flush=True)
                self._runtime.outbox.settle(message, Delivery.DONE)

    def _prompt(self) -> str:
        """A reply that is being written grows above the cursor, and leaves no trace."""
        draft = self._runtime.drafts.of(self._user)
        return f"{_wrap(f'Tact: {draft.text}')}\n> " if draft and not get_app().is_done else "> "

    def _label(self, buttons: Keyboard, *, numbered: bool) -> str:
        """Give these buttons the shortcuts of their sort, and return them as lines."""
        self._shortcuts = {
            key: value for key, value in self._shortcuts.items() if key[1].isdigit() != numbered
        }
        keys = iter([str(number) for number in range(1, 100)] if numbered else ascii_lowercase)
        lines = []
        for row in buttons:
            cells = []
            for label, command in row:
                key = f"/{next(keys)}"
                self._shortcuts[key] = command
                cells.append(f"{key:>5} {label:<16}")
            lines.append(" ".join(cells).rstrip())
        return "\n".join(lines)


def _wrap(text: str) -> str:
    width = min(shutil.get_terminal_size().columns - 1, 100)
    return "\n".join(
        textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
        for line in _CONTROL.sub("", text).split("\n")
    )


def _typed(prompt: Callable[[], str]) -> Iterator[str]:
    completer = WordCompleter([f"/{name}" for name in (*registry.MENU, "file", "quit")], sentence=True)
    session: PromptSession[str] = PromptSession(
        prompt, completer=completer, complete_while_typing=False, refresh_interval=REDRAW_SECONDS
    )
    try:
        while True:
            yield session.prompt().strip().encode(errors="replace").decode()
    except (EOFError, KeyboardInterrupt):
        return


def _scripted() -> Iterator[str]:
    for line in sys.stdin.buffer:
        yield line.decode("utf-8-sig", errors="replace").strip()
