"""Looking a town up before it becomes the user's place for the weather."""

from core.actions import runner
from core.errors import TactError
from core.events import CheckPlace
from core.features import weather
from core.features.sources.actions import ConnectSource
from core.features.sources.setups import WEATHER
from core.language.i18n import tr
from core.store import Store
from core.store.tables import Message


def check_place(store: Store, forecaster: weather.Forecaster, event: CheckPlace) -> list[Message]:
    """Keep the town, and say which one it is. One that does not exist changes nothing."""
    try:
        town = forecaster.locate(event.place)
        found = town and tr(
            "I'll check the forecast for {place}, and speak up when it changes one of your plans.",
            place=town,
        )
    except TactError as error:
        text = tr("I have kept “{place}”, but I have no forecast for it yet, and will try again. {cause}")
        found = text.format(place=event.place, cause=error)
    with store.turn(event.user, event.at) as turn:
        if not turn.claim(event):
            return []
        if found:
            runner.run(turn, [ConnectSource(name=WEATHER, setup=event.place, found=found)])
        else:
            turn.say(tr(weather.NO_SUCH_TOWN))
        return turn.outgoing
