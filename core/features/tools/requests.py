"""What the tagger makes of a wish to have something watched."""

from typing import ClassVar

from core.actions import Action
from core.actions.requests import Request
from core.actions.scene import Scene
from core.features.tools.actions import AskToWatch
from core.language.i18n import mark


class WatchSomething(Request):
    """Keep an eye on something in another app, such as an inbox, and tell the user when it changes."""

    label: ClassVar[str] = "watch"
    title: ClassVar[str] = mark("Watch")

    topic: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        return [AskToWatch(text=scene.text)]
