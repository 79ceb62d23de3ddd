"""/tune: a minute of questions on moments and voice. Each is the one whose answer is hardest to foresee."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

import numpy as np
from sqlmodel import col, select

from core.actions import Ack, Action, Ask, Effect, Outcome, Outcomes, Question, Show, waiting
from core.errors import InputError
from core.language import i18n
from core.language.i18n import mark, tr
from core.nudging import learned
from core.nudging.scorer.contexts import Contexts
from core.nudging.scorer.user_model import UserModel
from core.nudging.scorer.week import is_weekend, moment_in
from core.nudging.voice import samples
from core.openings import USEFUL, Opening
from core.profile import DAY
from core.status import situation
from core.store import Turn, nudges
from core.store.tables import Feedback, Mention, Opinion

SOURCE = "tune"
MOMENTS = 12
VOICES = 10  # At most. It ends once the voice is clear.
EVERY = timedelta(hours=1)

# It is offered again if so many of the latest ratings find fault with the moment, or with the wording.
FAULTS, LATEST = 3, 4
RESTS = 5 * DAY  # After it was taken or offered.
DECLINED_RESTS = 30 * DAY

_SKIP = ("skip", "überspringen", "пропустить")
_STOP = ("stop", "enough", "stopp", "стоп", "хватит")


class Tune(Action):
    """Start a minute of yes-or-no questions on when nudges are welcome and how they should sound."""

    effect = Effect.UNDOABLE

    def run(self, turn: Turn) -> Outcomes:
        return _next(turn, 0)


class AnswerTune(Question):
    question: int  # The id of its opinion.
    good: bool | None = None  # Without one, it is skipped.
    is_last: bool = False

    def answered(self, turn: Turn, text: str) -> Action | None:
        word, good = text.casefold().strip(" .!"), waiting.yes_or_no(text)
        if good is None and word not in (*_SKIP, *_STOP):
            return None
        return self.with_(good=good, is_last=word in _STOP)

    def unanswered(self, turn: Turn) -> str:
        return tr("I have kept your answers so far. /tune asks more.")

    def run(self, turn: Turn) -> Outcomes:
        opinion = turn.owned(Opinion, str(self.question))
        if opinion is None or opinion.source != SOURCE:
            raise InputError(tr("That question is no longer open. /tune asks new ones."))
        if self.good is not None:
            opinion.good, opinion.at = self.good, turn.at
        if opinion.id != _asked(turn)[0].id:
            return Ack(tr("Noted already."), [])
        return [Ack(buttons=[]), _finish(turn) if self.is_last else _next(turn, opinion.number)]


def command(argument: str) -> Action:
    match argument.casefold().split():
        case [number, "yes" | "no" | "skip" | "stop" as word] if number[1:].isdecimal() and len(number) < 10:
            good = {"yes": True, "no": False}.get(word)
            return AnswerTune(question=int(number[1:]), good=good, is_last=word == "stop")
    return Tune()


def _next(turn: Turn, asked: int) -> Outcome:
    """Ask the question that follows so many, or else sum up."""
    if asked < MOMENTS and (opinion := _moment(turn, _asked(turn)[:asked])):
        assert opinion.moment
        local = opinion.moment.astimezone(turn.profile.zone)
        when = f"{i18n.weekday(local.date())} {local:%H:%M}"
        text = tr("{when}: is a nudge welcome then?", when=when)
        if opinion.situation:
            status = situation.shown(opinion.situation)
            text = tr("{when}, “{status}”: is a nudge welcome then?", when=when, status=status)
        preface = (
            tr("A few moments of your week, and then some ways to put things.") + "\n\n" if not asked else ""
        )
        text = f"{preface}{asked + 1}/{MOMENTS} {text}"
        return _ask(turn, opinion, asked + 1, text, {"at": local.isoformat(), "status": opinion.situation})
    asked = max(asked, MOMENTS)
    shown = [one.sample for one in _asked(turn)[: asked - MOMENTS]]
    if asked < MOMENTS + VOICES and (sample := samples.most_telling(turn, shown)):
        opinion = Opinion(user_id=turn.user.id, at=turn.at, source=SOURCE, sample=sample.text)
        opinion.style = sample.traits.style
        text = tr("Do you like it put this way?") + f"\n\n{sample.text}"
        return _ask(turn, opinion, asked + 1, text, {"sample": sample.text})
    return _finish(turn)


def _ask(turn: Turn, opinion: Opinion, number: int, text: str, about: dict[str, str]) -> Ask:
    opinion.number = number
    turn.db.add(opinion)
    turn.db.flush()
    rows = [[(mark("Yes"), "yes"), (mark("No"), "no")], [(mark("Skip"), "skip"), (mark("Stop"), "stop")]]
    buttons = [[(tr(label), f"/tune #{opinion.id} {word}") for label, word in row] for row in rows]
    return Ask(text, AnswerTune(question=opinion.id), buttons, about)


def _finish(turn: Turn) -> Show:
    waiting.wait_for(turn, None)
    samples.settle_language(turn)
    lines, buttons = learned.describe(turn, UserModel.of(turn))
    if not lines:
        return Show(tr("Thank you. I have nothing sure yet, and will go on learning from your ratings."))
    return Show("\n".join([tr("Thank you."), *lines]), buttons)


def _moment(turn: Turn, asked: Sequence[Opinion]) -> Opinion | None:
    """Return the question that is expected to tell the most about the whole week."""
    user_model = UserModel.of(turn)
    week, zone = user_model.week, turn.profile.zone
    taken = {(is_weekend(at), at.hour) for one in asked if one.moment and (at := one.moment.astimezone(zone))}
    options = []
    for local in week.coming(turn, EVERY):
        seen = [one for one in week.like(local) if one and one.activity and not one.busy]
        own = [one for one in seen if not situation.is_outside(one.text)]
        options.append((local, own[local.day % len(own)] if own else None))
    if not options:
        return None
    contexts = Contexts.of([moment_in(local, [doing])._replace(as_of=turn.at) for local, doing in options])
    gains = user_model.timing.gains(contexts) * [(is_weekend(at), at.hour) not in taken for at, _ in options]
    if not gains.any():
        return None
    local, doing = options[int(np.argmax(gains))]
    opinion = Opinion(user_id=turn.user.id, at=turn.at, source=SOURCE, moment=local)
    if doing:
        opinion.situation, opinion.activity = doing.text, doing.activity
    return opinion


def _asked(turn: Turn) -> Sequence[Opinion]:
    """Return the latest questions, newest first."""
    query = select(Opinion).where(Opinion.user_id == turn.user.id, Opinion.source == SOURCE)
    return turn.db.exec(query.order_by(col(Opinion.id).desc()).limit(MOMENTS + VOICES)).all()


def openings(turn: Turn) -> list[Opening]:
    """Offer it when the ratings have turned bad."""
    rated = nudges.latest_rated(turn, LATEST)
    if not _have_turned_bad(rated):
        return []
    last = next((one.at for one in _asked(turn)), None)
    since = [one for one in rated if last is None or one.at > last]
    if (last and turn.at - last < RESTS) or not _have_turned_bad(since):
        return []
    offers = select(Mention.at).where(Mention.user_id == turn.user.id, col(Mention.key).startswith("tune/"))
    if any(
        at > (last or at - DAY) for at in turn.db.exec(offers.where(Mention.at > turn.at - DECLINED_RESTS))
    ):
        return []
    return [
        Opening(
            reason="question",
            key=f"tune/{turn.today}",
            subject="/tune",
            fact=tr("I have missed the mark lately. Shall I ask a minute of questions, to fit you better?"),
            worth=USEFUL,
            until=turn.at + DAY,
            buttons=[[waiting.cancel_button()]],
            offer=(tr("Yes"), Tune()),
        )
    ]


def _have_turned_bad(rated: Sequence[Feedback]) -> bool:
    faults = Counter(criterion for one in rated for criterion, good in one.marks.items() if not good)
    return max(faults["timing"], faults["communication"]) >= FAULTS
