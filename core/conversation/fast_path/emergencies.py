"""The answer to a message about danger to life. It comes at once, and needs no language model."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, ClassVar

from babel import Locale
from babel.core import get_global

from core.actions import Action, Outcomes, Show
from core.actions.requests import Request
from core.actions.scene import Scene
from core.conversation.fast_path.reading import Reading
from core.models.screen import Danger
from core.store import Turn

DIRECTORY = "https://findahelpline.com"  # Of crisis lines in most countries.


class InDanger(Request):
    """A message about danger to life. Nothing else is read from it."""

    label: ClassVar[str] = "danger"

    kind: Danger

    def actions(self, scene: Scene) -> list[Action]:
        return [UrgeHelp(danger=self.kind, language=scene.language)]


class UrgeHelp(Action):
    """Tell the user whom to call. The numbers are those of their time zone's country, which is named."""

    danger: Danger
    language: str | None = None  # Of their message.

    def run(self, turn: Turn) -> Outcomes:
        table = _table()
        language = (
            self.language if self.language and self.language in table["answers"] else turn.user.language
        )
        words, country = table["answers"][language], _country(turn.profile.timezone)
        name = Locale(language).territories.get(country)
        number = next(
            (number for number, served in table["numbers"].items() if country in served.split()), None
        )
        line = table["lines"].get(country)
        return Show(
            words[self.danger].format(
                number=f"{number} ({name})" if number else words["anywhere"],
                line=f"{line} ({name}), {DIRECTORY}" if line else DIRECTORY,
            )
        )


def found_in(reading: Reading) -> bool:
    return any(isinstance(request, InDanger) for request in reading.sure_requests)


def _country(zone: str) -> str:
    """Return its ISO code, or nothing for a zone such as UTC."""
    territories = get_global("zone_territories")
    return str(territories.get(zone) or territories.get(get_global("zone_aliases").get(zone, zone), ""))


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("emergencies.toml").read_text("utf-8"))
