"""From what is not the user's own words to actions: a forward, a calendar file or a location."""

from core.actions import Action, Question
from core.actions.answers import Choose, Together
from core.conversation.fast_path.meaning import Meaning
from core.events import Input, Place
from core.features.agenda.received import OfferEvents, OfferForward
from core.features.profile.actions import AnswerInterview, SetField
from core.features.sources.actions import ConnectSource
from core.features.sources.setups import WEATHER
from core.language.i18n import tr
from core.language.times import zones


def meaning(message: Input, question: Question | None) -> Meaning | None:
    """None for a message that is none of these."""
    if message.calendar:
        return Meaning([OfferEvents(file=message.calendar)], keeps_question=True)
    if message.place:
        return _place(message.place, question, is_theirs=not message.forwarded)
    if message.forwarded:
        return Meaning([OfferForward(quoted=message.text.strip())], keeps_question=True)
    return None


def _place(place: Place, question: Question | None, *, is_theirs: bool) -> Meaning:
    # Two decimals are about a kilometre: enough for a forecast, and not the user's door.
    coordinates, zone = f"{place.latitude:.2f},{place.longitude:.2f}", zones.at(*place)
    weather: Action = ConnectSource(name=WEATHER, setup=coordinates)
    actions = [SetField(field="timezone", text=zone), weather]
    if not is_theirs:
        ask = tr("Shall I take this as your place, for the weather and your time zone?")
        offer = Choose(question=ask, options=[(f"{coordinates} ({zone})", Together.of(actions))])
        return Meaning([offer], keeps_question=True)
    if isinstance(question, AnswerInterview | SetField) and question.field == "timezone":
        return Meaning([question.with_(text=zone), weather], keeps_question=question.outlasts_commands)
    return Meaning(actions, keeps_question=True)
