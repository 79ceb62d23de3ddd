"""Counting each call for the user whose event made it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from core.errors import SetUpError
from core.events import Event
from core.features.usage.tables import of_today
from core.language.i18n import tr
from core.store import Store
from core.store.tables import Message


@dataclass
class Calls:
    """Those of one event."""

    event: Event
    faults: list[SetUpError] = field(default_factory=list)


_calls: ContextVar[Calls] = ContextVar("calls")


class UsageMeter:
    def __init__(self, store: Store, daily_tokens: int, is_owner: Callable[[int], bool]) -> None:
        """`daily_tokens` is for each user, and 0 means no cap."""
        self._store, self._daily_tokens, self._is_owner = store, daily_tokens, is_owner
        self._told: dict[str, SetUpError] = {}  # By text.

    @contextmanager
    def counting(self, event: Event) -> Iterator[Calls]:
        token = _calls.set(calls := Calls(event))
        try:
            yield calls
        finally:
            _calls.reset(token)

    def before_call(self) -> None:
        if not self._daily_tokens:
            return
        event = _calls.get().event
        with self._store.turn(event.user, event.at) as turn:
            spent, day = of_today(turn).tokens, turn.today
        if spent >= self._daily_tokens:
            error = SetUpError(
                f"The model has had its {self._daily_tokens:,} tokens for {day}, and rests until midnight. "
                "TACT_DAILY_TOKENS sets that cap.",
                comes_and_goes=True,
            )
            self.after_failure(error)
            raise error

    def after_call(self, tokens: int) -> None:
        calls = _calls.get()
        event, calls.faults = calls.event, [one for one in calls.faults if one.comes_and_goes]
        self._told = {text: error for text, error in self._told.items() if error.comes_and_goes}
        with self._store.turn(event.user, event.at) as turn:
            today = of_today(turn)
            today.calls, today.tokens = today.calls + 1, today.tokens + tokens
            turn.db.add(today)

    def after_failure(self, error: Exception) -> None:
        if isinstance(error, SetUpError):
            _calls.get().faults.append(error)

    def tell_owner(self, calls: Calls, answers: Sequence[object]) -> list[Message]:
        """Once for each fault, until it is mended. An answer that the owner got may have named it already."""
        users = (one.person for one in self._store.users()) if calls.faults else ()
        if (owner := next(filter(self._is_owner, users), None)) is None:
            return []
        said = " ".join(one.text for one in answers if isinstance(one, Message) and one.user_id == owner)
        with self._store.turn(owner, calls.event.at) as turn:
            for fault in calls.faults:
                text = str(fault)
                if text not in self._told and text.rstrip(".") not in said:
                    turn.say(tr("⚠️ {cause} Reminders, lists and commands go on meanwhile.", cause=text))
                self._told = self._told | {text: fault}
            return turn.outgoing
