"""The tap after a 👎 or Not now, which says what would be better. It teaches more than the mark does."""

from datetime import timedelta
from typing import Literal, get_args

from core.actions import Ack, Action, Done, Outcomes
from core.errors import InputError
from core.language.i18n import tr
from core.nudging import learned, ratings
from core.nudging.scorer.labels import GUESSED
from core.nudging.voice import wishes
from core.nudging.voice.faults import FAULTS
from core.status import situation
from core.store import Turn
from core.store.nudges import Nudge
from core.store.tables import Opinion

SHIFT = timedelta(hours=3)  # What "earlier" and "later" are taken to mean.

When = Literal["earlier", "later", "doing"]


class SayWhenInstead(Action):
    """Mark a nudge's moment as wrong, and say which would be better."""

    nudge: str | None = None
    instead: When

    def run(self, turn: Turn) -> Outcomes:
        message, decision, _ = ratings.named(turn, self.nudge)
        if self.instead == "doing":
            if not decision.activity:
                raise InputError(tr("I did not know what you were doing then. /status tells me."))
            learned.note_activity(turn, decision.situation, decision.activity, good=False)
            text = tr(
                "Noted. I'll avoid moments like “{status}”.", status=situation.shown(decision.situation)
            )
        else:
            moment = message.at + (SHIFT if self.instead == "later" else -SHIFT)
            turn.db.add(Opinion(user_id=turn.user.id, at=turn.at, source=GUESSED, good=True, moment=moment))
            text = tr("Noted. I'll try nearer to {time:%H:%M}.", time=moment.astimezone(turn.profile.zone))
        return _noted(Nudge(message, decision, ratings.rate(turn, message.id, {"timing": False})), text)


class SayHowInstead(Action):
    """Mark a nudge's wording as bad, and say what was off."""

    nudge: str | None = None
    fault: str

    def run(self, turn: Turn) -> Outcomes:
        message, decision, _ = ratings.named(turn, self.nudge)
        feedback = ratings.rate(turn, message.id, {"communication": False})
        feedback.fault = self.fault
        nudge = Nudge(message, decision, feedback)
        _, attribute, wish = FAULTS[self.fault]
        if not attribute:
            return _noted(nudge, tr("Noted. I won't put it that way again."))
        # A wish in words outweighs every rating, so the tap has to replace it.
        if wishes.stated(turn.profile).get(attribute, wish) != wish:
            wishes.SetVoice.model_validate({attribute: wish}).run(turn)
        return _noted(nudge, tr("Noted. I'll write {voice}.", voice=wishes.in_words({attribute: wish})))


def command(nudge: str | None, word: str) -> Action:
    """Read what follows /instead."""
    if word in FAULTS:
        return SayHowInstead(nudge=nudge, fault=word)
    if word in get_args(When):
        return SayWhenInstead.model_validate({"nudge": nudge, "instead": word})
    raise InputError(tr("Send /instead with one of: {words}.", words=", ".join([*get_args(When), *FAULTS])))


def _noted(nudge: Nudge, text: str) -> Done:
    return Done(text, on_tap=Ack(text, ratings.keyboard_now(nudge)))
