"""What the user tells Tact about themselves. It takes effect at once, and is confirmed in their words."""

from typing import ClassVar, Literal

from pydantic import Field

from core.actions import Action, Done, Effect, Offer, Outcomes, Show
from core.actions.fields import Hidden
from core.actions.requests import Request
from core.actions.scene import Scene
from core.errors import InputError
from core.features.beliefs import beliefs, constraints, facts, people
from core.features.beliefs.beliefs import CHAT, NOTE, RULE, Taste
from core.features.beliefs.people import People
from core.features.beliefs.tables import Belief, State
from core.language import liking, words
from core.language.i18n import tr
from core.language.liking import Sign
from core.language.text import check_length, flatten
from core.store import Turn

LONGEST_VALUE = 300  # Characters
LONGEST_SENTENCE = 600

Kind = Literal[
    "fact", "rule", "like", "dislike", "name", "age", "home", "work", "job", "birthday",
    "allergy", "diet", "health", "budget",
]  # fmt: skip


class Remember(Request):
    """Keep a lasting fact, taste, constraint or standing rule that the user tells, one for each call."""

    effect: ClassVar[Effect] = Effect.UNDOABLE

    sentence: str = Field(description="In the user's own words")
    kind: Kind = "fact"
    about: str = Field(default="", description="Whom, if not the user, as in: son Leo")
    thing: str = Field(default="", description="The name, place, date, allergen or thing liked")
    replaces: str = Field(default="", description="An id such as belief#3")
    what: Hidden[str] = ""  # Of a fact with a `thing`: what that is, such as "wifi password".
    sure: Hidden[bool] = True  # These two are of a taste.
    change: Hidden[bool] = False
    quote: Hidden[str] = ""  # The whole message, as evidence.

    def actions(self, scene: Scene) -> list[Action]:
        """Check a model's reading. Where the sentence does not bear it out, the sentence alone is kept."""
        if self.kind in constraints.LABELS and not self.thing.strip():
            raise InputError("Give `thing` too: the allergen, diet, ailment or sum.")
        told = self.with_(quote=scene.message, sentence=_checked(self.sentence, LONGEST_SENTENCE))
        if self.kind in constraints.LABELS and not self.about:
            subject = people.bare(told.sentence.partition(" ")[0])
            if subject and People(beliefs.held(scene.turn)).by_name(subject):
                return [told.with_(about=subject)]  # A small model can leave that field out.
        if pair := people.relation_and_name(self.about):
            if self.kind == "name":
                return [told.with_(about=pair[0], thing=self.thing or pair[1])]
            is_new = not People(beliefs.held(scene.turn)).by_name(pair[1])
            naming = Remember(sentence="", kind="name", about=pair[0], thing=pair[1], quote=scene.message)
            return [*([naming] if is_new else []), *told.with_(about=pair[1]).actions(scene)]
        return [told if told._is_borne_out() else told.with_(kind="fact", thing="")]

    def run(self, turn: Turn) -> Outcomes:
        earlier = beliefs.numbered(turn, self.replaces) if self.replaces else None
        if earlier:
            beliefs.end(turn, earlier)
            beliefs.outdate(turn, earlier)
            turn.db.flush()
        belief, confirmation = self._note(turn)
        if earlier is None:
            return Done(confirmation) if confirmation else []
        # With the earlier evidence, a search that finds the old words leads to this belief.
        belief.evidence = [*earlier.evidence, *belief.evidence][-beliefs.EVIDENCE :]
        belief.state = State.REVISED
        before = tr("Before: {setting}.", setting=beliefs.describe(earlier))
        return Done(f"{confirmation} {before}".strip())

    def _is_borne_out(self) -> bool:
        if self.kind in ("like", "dislike"):
            found, liked = liking.sign(self.sentence, self.thing or "…"), self.kind == "like"
            agrees = found is Sign.UNSTATED or liking.is_certain(self.sentence, self.thing, liked=liked)
            return bool(self.thing) and agrees and not people.bare(self.about)
        if self.kind in people.OWN:
            return bool(self.thing) and facts.is_plain(self.kind, self.about, self.thing, self.sentence)
        return self.kind != "birthday" or bool(self.thing)

    def _note(self, turn: Turn) -> tuple[Belief, str]:
        """Store it. The confirmation is empty if an earlier part of the message has had the same."""
        sentence, quote = flatten(self.sentence).rstrip(" ,;.!"), self.quote or self.sentence
        if self.kind in constraints.LABELS:
            belief, repeated = constraints.note(turn, self.kind, self.about, _checked(self.thing), quote)
            confirmation = tr("I'll keep to this. {constraint}.", constraint=belief.text)
            return belief, "" if repeated else confirmation
        if self.kind in ("like", "dislike"):
            taste = Taste(_checked(self.thing), self.kind == "like", self.sure, self.change, sentence)
            return _note_taste(turn, taste, quote)
        kind, what = ("fact", tr("birthday")) if self.kind == "birthday" else (self.kind, self.what.strip())
        if kind in people.OWN or what:
            belief = facts.note(turn, kind, self.about, what, _checked(self.thing), quote)
            facts.put_in_own_words(belief, sentence)
        else:
            about = People(beliefs.held(turn)).called(self.about, quote).key
            sentence = _checked(sentence, LONGEST_SENTENCE)
            belief = beliefs.note_sentence(turn, RULE if kind == "rule" else NOTE, about, sentence, quote)
        if belief.news:
            return belief, tr("Corrected: “{fact}”.", fact=belief.text)
        noted = tr("Noted: “{fact}”.", fact=belief.text)
        if kind == "name" and not belief.about:
            return belief, " ".join([tr("Hello, {name}.", name=belief.value), noted])
        return belief, noted


class EndBelief(Action):
    """Drop a stored belief that no longer holds, such as an allergy that has gone."""

    effect: ClassVar[Effect] = Effect.UNDOABLE

    which: str = Field(description="An id such as belief#3")

    def run(self, turn: Turn) -> Outcomes:
        belief = beliefs.numbered(turn, self.which)
        described = beliefs.describe(belief, beliefs.held(turn))
        beliefs.end(turn, belief)
        beliefs.outdate(turn, belief)
        return Done(tr("This no longer holds. {constraint}.", constraint=described))


class NoteWish(Action):
    """Set how many nudges come a day, or whether they are short."""

    field: Literal["per_day", "brief"]
    value: bool | int
    quote: str

    def run(self, turn: Turn) -> Outcomes:
        before = getattr(turn.profile, self.field)
        turn.edit_profile(**{self.field: self.value})
        beliefs.note_wish(turn, self.field, str(self.value), self.quote)
        if self.field == "per_day":
            text, replaced = tr("Got it: at most {n} a day.", n=self.value), str(before)
        elif self.value:
            text, replaced = tr("Got it: I'll keep it short."), ""
        else:
            text, replaced = tr("Got it: I'll say more when it helps."), tr("short messages")
        if replaced and before != self.value:
            text += " " + tr("Before: {setting}.", setting=replaced)
        return Done(text)


class FixDetail(Action):
    """A correction that does not name its fact: "sorry, Nora, not Mira"."""

    value: str
    old: str = ""
    quote: str

    def run(self, turn: Turn) -> Outcomes:
        belief = facts.meant(turn, self.old)
        if belief is None:
            return []
        facts.correct(turn, belief, _checked(self.value), self.quote)
        return Done(tr("Corrected: “{fact}”.", fact=belief.text))


class LiftConstraint(Action):
    """End the constraint that some words name. If they only go against one, or are not `sure`, ask."""

    who: str = ""
    value: str
    quote: str
    sure: bool = True

    def run(self, turn: Turn) -> Outcomes:
        if self.sure and (lifted := constraints.lift(turn, self.who, _checked(self.value), self.quote)):
            return Done(tr("This no longer holds. {constraint}.", constraint="; ".join(lifted)))
        if not (found := constraints.in_question(turn, self.who, self.value, self.quote)):
            return Show(tr("I know of no such constraint, so nothing has changed. /memory lists them."))
        is_named = words.names(found[0].value, self.value)
        lifting = (
            self.with_(sure=True) if is_named and not self.sure else EndBelief(which=str(found[0].belief.id))
        )
        question = tr("Has this ended? {constraint}.", constraint=constraints.in_words(found[:1]))
        return Offer(question, [(tr("Yes"), lifting)])


Statement = NoteWish | Remember | FixDetail | LiftConstraint


def _checked(text: str, limit: int = LONGEST_VALUE) -> str:
    check_length(text, limit)
    if not text.strip():
        raise InputError(tr("I did not catch what to note. Please say it again in full."))
    return flatten(text)


def _note_taste(turn: Turn, taste: Taste, quote: str) -> tuple[Belief, str]:
    """Store a taste, and say what follows from it. A sentence with several tastes is quoted once."""
    beliefs.follow_profile(turn)
    earlier = (belief for belief in beliefs.held(turn) if belief.text == taste.sentence)
    is_quoted = any(
        beliefs.just_noted(turn, belief, quote) and belief.subject != taste.subject for belief in earlier
    )
    belief, *_ = beliefs.note_taste(turn, taste, CHAT, quote)
    lines = [tr("Noted: “{fact}”.", fact=taste.sentence)] if taste.sentence and not is_quoted else []
    if taste.sure and not taste.liked:
        lines.append(tr("I won't suggest {things}.", things=taste.subject))
    elif belief.state == State.REVISED and not beliefs.trusted(belief, turn.at):
        lines.append(tr("I'll check with you before I suggest {thing}.", thing=belief.subject))
    return belief, " ".join(lines) if taste.sentence else f"{beliefs.describe(belief)}."
