"""Questions in the terminal. A script may answer them, and may run out of answers."""

import os
import sys
from collections.abc import Callable

import typer

from core.errors import TactError

_SECRET = ("TELEGRAM_BOT_TOKEN", "DISCORD_BOT_TOKEN", "OPENAI_API_KEY")


def line(question: str, *, hidden: bool = False) -> str | None:
    """None if a script's answers have run out."""
    try:
        answer: str = typer.prompt(question, "", show_default=False, hide_input=hidden and sys.stdin.isatty())
    except typer.Abort:
        if sys.stdin.isatty():
            raise
        return None
    return answer.strip()


def agrees(question: str) -> bool:
    return (line(f"{question} (y/N)") or "").casefold() in ("y", "yes")


def place(answer: str, count: int) -> int | None:
    """Which of `count` numbered lines the answer names, from 0."""
    numbers = [str(number) for number in range(1, count + 1)]
    return numbers.index(answer.strip(" .")) if answer.strip(" .") in numbers else None


class Answers(dict[str, str]):
    """The new settings. Each goes into the environment at once, so that the next step can use it."""

    def keep(self, name: str, value: str) -> None:
        self[name] = os.environ[name] = value

    def ask(self, name: str, question: str, read: Callable[[str], str] = str) -> None:
        """Unless it is set. `read` makes a value of the answer, or refuses it. No value leaves it unset."""
        from bot.service.settings import check

        while not os.environ.get(name):
            try:
                answer = line(question, hidden=name in _SECRET)
                if not (answer and (value := read(answer))):
                    return
                check(name, value)
            except TactError as error:
                print(error)
            else:
                self.keep(name, value)
