"""The questions of `tact setup`. A script may answer them, and may run out of answers."""

import os
import sys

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


class Answers(dict[str, str]):
    """The new settings. Each goes into the environment at once, so that the next step can use it."""

    def keep(self, name: str, value: str) -> None:
        self[name] = os.environ[name] = value

    def ask(self, name: str, question: str, choices: dict[str, str] | None = None) -> None:
        """Unless it is set. A key of `choices` stands for its value, and no answer leaves it unset."""
        from bot.service.settings import check

        while not os.environ.get(name):
            answer = line(question, hidden=name in _SECRET) or ""
            if not (answer := (choices or {}).get(answer, answer)):
                return
            try:
                check(name, answer)
            except TactError as error:
                print(error)
            else:
                self.keep(name, answer)
