"""The one door into the core."""

from dataclasses import dataclass

from core import coaching, feedback
from core.chat.conversation import Conversation
from core.events import Due, Event, Night, Rating, Request, Status, Sweep, Text, Tick
from core.i18n import speaking
from core.learning.night import Nights
from core.nudging.nudger import Nudger
from core.reminders import Reminders
from core.status import situation
from core.store import Store
from core.store.tables import Message


@dataclass(frozen=True)
class Assistant:
    store: Store
    nudger: Nudger
    conversation: Conversation
    nights: Nights
    reminders: Reminders

    def handle(self, event: Event) -> list[Message]:
        """Act on the event, once. The messages returned are already stored in the outbox."""
        with speaking(lambda: self.store.user(event.user).language):
            return self._route(event)

    def _route(self, event: Event) -> list[Message]:
        match event:
            case Due():
                return self.reminders.send_due(event)
            case Tick():
                return self.nudger.tick(event)
            case Request():
                return self.nudger.request(event)
            case Text():
                return self.conversation.reply(event)
            case Sweep():
                self.conversation.recall.sweep(event.user)
                with self.store.turn(event.user, event.at) as turn:
                    turn.claim(event)
            case Night():
                with self.store.turn(event.user, event.at) as turn:
                    coaching.send_if_due(turn)
                self.nights.run_if_due(event)
                return turn.outgoing
            case Status():
                with self.store.turn(event.user, event.at) as turn:
                    if turn.claim(event):
                        situation.record(turn, event.text, event.source, event.holds)
            case Rating():
                with self.store.turn(event.user, event.at) as turn:
                    if turn.claim(event):
                        feedback.rate(turn, event.nudge, event.marks)
            case _:
                raise TypeError(f"The assistant takes no {type(event).__name__}.")
        return []
