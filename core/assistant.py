"""The one door into the core."""

from collections.abc import Sequence
from dataclasses import dataclass

from core import credentials
from core.actions import Ack, slow
from core.conversation.agent.loop import Agent
from core.conversation.fast_path.reader import Reader
from core.conversation.route import respond
from core.conversation.timers import Timers
from core.errors import TactError
from core.events import (
    Brief,
    Due,
    Event,
    Fetch,
    GaveUp,
    Input,
    Night,
    Publish,
    Rating,
    Request,
    SetAside,
    Status,
    Sweep,
    Text,
    Tick,
    Voice,
)
from core.features import FEATURES, mail, news
from core.features.agenda.publishing import Publisher
from core.features.agenda.reminders import ReminderSender
from core.features.sources.actions import SourceReport, SourcesInUse, keep_only, take_in
from core.features.usage import UsageMeter
from core.language.i18n import speaking, tr
from core.learning.night import Nights
from core.memory import messages
from core.models import Transcriber
from core.nudging import ratings, rules
from core.nudging.nudger import Nudger
from core.status import situation
from core.store import Store, Turn
from core.store.tables import Message


@dataclass(frozen=True)
class Assistant:
    store: Store
    reader: Reader
    nudger: Nudger
    agent: Agent
    nights: Nights
    reminders: ReminderSender
    transcriber: Transcriber
    publisher: Publisher
    meter: UsageMeter
    timers: Timers

    def handle(self, event: Event) -> Sequence[Message | Ack]:
        """Act on the event, once. The messages are in the outbox already. A tap's `Ack` comes last."""
        with self.meter.counting(event) as calls:
            answers = self._handle(event)
        # A fault that shows in the night will show again by day.
        return answers if isinstance(event, Night) else [*self.meter.tell_owner(calls, answers), *answers]

    def _handle(self, event: Event) -> Sequence[Message | Ack]:
        with speaking(lambda: self.store.user(event.user).language):
            match event:
                case Input():
                    return self._receive(event)
                case Due():
                    return self.reminders.send_due(event)
                case Tick():
                    return self.nudger.tick(event)
                case Request():
                    return self.nudger.request(event)
                case Brief():
                    return self.nudger.brief(event)
                case Text():
                    event = self.reader.with_gist(event)
                    return self.agent.reply(event)
                case Fetch():
                    return slow.answer(self.store, event, self.agent.services)
                case mail.MailReport():
                    mail.take_in(self.store, event)
                    return []
                case news.FeedReport():
                    news.take_in(self.store, self.agent.services.recall, event)
                    return []
                case Publish():
                    return self.publisher.publish(event)
                case Voice():
                    return self._listen(event)
                case Night():
                    return self._night(event)
                case GaveUp():
                    self.agent.give_up(event)
                case Sweep():
                    self.agent.services.recall.sweep(event.user)
            with self.store.turn(event.user, event.at) as turn:
                _apply(turn, event)
                return turn.outgoing

    def _receive(self, message: Input, echo: str = "") -> list[Message | Ack]:
        message, reading = self.reader.read(message)
        with self.store.turn(message.user, message.at) as turn:
            if not turn.claim(message):
                return []
            if echo:
                turn.say(echo)
            ack = respond(turn, message, reading) if message.text or not echo else None
            return [*turn.outgoing, ack] if ack else [*turn.outgoing]

    def _listen(self, event: Voice) -> list[Message | Ack]:
        user = self.store.user(event.user)
        try:
            text = self.transcriber.transcribe(event.audio, None if user.language == "en" else user.language)
            echo = f"🎤 {text}" if text else tr("I heard nothing in that. Please try again, or type it.")
        except TactError as error:
            text, echo = "", str(error)
        fields = event.model_dump(include={"user", "id", "at", "origin", "forwarded", "quoted"})
        return self._receive(Input(**fields, text=text, channel=user.via), credentials.redact(echo))

    def _night(self, event: Night) -> list[Message]:
        with self.store.turn(event.user, event.at) as turn:
            for feature in FEATURES:
                feature.upkeep(turn)
            if not rules.unavailable(turn):
                for feature in FEATURES:
                    feature.report(turn)
        self.nights.run_if_due(event)
        return turn.outgoing


def _apply(turn: Turn, event: Event) -> None:
    """For the events that need no model, and so fit in one turn."""
    if isinstance(event, SourceReport):  # To take one in twice changes nothing, so it leaves no receipt.
        take_in(turn, event)
        return
    if isinstance(event, SourcesInUse):
        keep_only(turn, event)
        return
    if not turn.claim(event):
        return
    match event:
        case Status():
            situation.record(turn, event.text, event.source, event.holds)
        case Rating():
            ratings.rate(turn, event.nudge, event.marks)
        case GaveUp():
            if event.text:
                messages.hear(turn, event.text)
            turn.say(tr("Sorry, I failed on that one. Tact's log has the cause, and `tact doctor` may help."))
        case SetAside():
            turn.say(_why_set_aside(event))
        case Sweep():
            pass
        case _:
            raise TypeError(f"The assistant takes no {type(event).__name__}.")


def _why_set_aside(event: SetAside) -> str:
    if event.too_old:
        return tr(
            "I was away for long, and have not acted on messages over a week old ({n}). "
            "Please send again what still matters.",
            n=event.too_old,
        )
    return tr(
        "I could not read one of your messages, so I have done nothing with it. "
        "It may hold a broken character. Please type it anew."
    )
