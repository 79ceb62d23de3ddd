"""What users tell of themselves."""

import re
from typing import ClassVar, Literal

from core import credentials
from core.actions import Action
from core.actions.answers import Choose, Tell, Together
from core.actions.requests import Request
from core.actions.scene import Scene
from core.features.beliefs import beliefs, people
from core.features.beliefs.beliefs import TASTE, Taste
from core.features.beliefs.people import People
from core.features.beliefs.statements import FixDetail, LiftConstraint, NoteConstraint, NoteDetail, NoteTastes
from core.language import words
from core.language.i18n import tr
from core.profile import DAY

SURE_OF_A_NEW_TASTE = 0.8
SURE_OF_A_CHANGE = 0.5
WORTH_A_QUESTION = 0.3

_HE_OR_SHE = re.compile(
    r"\b(?:s?he|his|her|она?|его|ее|ему|ей|не[ег]о?|er|sie|sein|ihr|él|ella|lui|lei|elle|hij|zij)\b"
)
_I_OR_WE = re.compile(r"\b(?:i|i?m|my|me|we|our|us|ich|mein\w*|mir|wir|unser\w*)\b")


class TellTastes(Request):
    """The user's own lasting likes and dislikes. `dropped` was liked and no longer is."""

    label: ClassVar[str] = "taste"

    kind: Literal["sure", "unsure"] = "sure"
    like: list[str] = []
    dislike: list[str] = []
    dropped: list[str] = []

    def joined_to(self, earlier: Request) -> Request | None:
        """Giving up coffee and taking up tea is one change, even in two sentences."""
        if isinstance(earlier, TellTastes) and earlier.kind == self.kind:
            both = {
                name: getattr(earlier, name) + getattr(self, name) for name in ("like", "dislike", "dropped")
            }
            return self.model_copy(update=both)
        return None

    def actions(self, scene: Scene) -> list[Action]:
        sure, change = self.kind == "sure", bool(self.dropped)
        tastes = [
            Taste(subject, liked=subjects is self.like, sure=sure, change=change)
            for subjects in (self.dropped, self.dislike, self.like)
            for subject in subjects
            if words.split(subject)
        ]
        held = beliefs.held(scene.turn, TASTE)
        plausible = scene.chance >= SURE_OF_A_NEW_TASTE or any(
            words.mentions(" ".join(self.spans), one.subject) for one in held
        )
        return [NoteTastes(tastes=tastes, quote=scene.message)] if tastes and plausible else []

    def if_unsure(self, scene: Scene) -> list[Action]:
        """To name a known liking makes a change likelier. In doubt, Tact asks before it uses it."""
        said = " ".join([*self.dropped, *self.dislike])
        held = [
            one for one in beliefs.held(scene.turn, TASTE) if one.liked and words.mentions(said, one.subject)
        ]
        sure = self.kind == "sure" and scene.chance > SURE_OF_A_CHANGE
        tastes = [Taste(one.subject, liked=False, sure=sure, change=sure) for one in held]
        return [NoteTastes(tastes=tastes, quote=scene.message)] if tastes else []


class TellFact(Request):
    """A fact about the user, or about the person `who`. Kind fix corrects the value `old`."""

    label: ClassVar[str] = "fact"

    kind: Literal["name", "age", "home", "work", "job", "date", "routine", "other", "fix"]
    who: str = ""
    what: str = ""
    value: list[str] = []
    old: str = ""

    def person(self, scene: Scene) -> str:
        return (
            self.value[-1]
            if self.kind == "name" and self.who and self.value
            else self.who or _whom(scene) or ""
        )

    def actions(self, scene: Scene) -> list[Action]:
        owned = re.fullmatch(r"(\w+)['’]s (.+)", self.what)
        if self.who and owned and f"{self.who} {self.what}" in scene.text:
            # The name was read as a part of the thing, as in "my aunt Vera's name day".
            return self.model_copy(update={"what": owned[2], "value": [owned[1], *self.value]}).actions(scene)
        if name := self._name_after_who(scene):
            naming = TellFact(kind="name", who=self.who, value=[name])
            return naming.actions(scene) + self.model_copy(update={"value": self.value[1:]}).actions(scene)
        who = self.who or _whom(scene)
        if self.kind == "age" and not self.value and (age := re.search(r"\d+", scene.text)):
            return self.model_copy(update={"value": [age[0]]}).actions(scene)
        if not self.value or (who is None and self.kind != "fix"):
            return []
        if self.kind == "age" and re.search(r"\d{4}", self.value[0]):
            return []  # That is a year.
        if len(self.value) > 2 and self.kind != "name":
            return []  # A value in scraps was not understood.
        if self.kind == "fix":
            return [FixDetail(value=self.value[0], old=self.old, quote=scene.message)]
        values = self.value if self.who and self.kind == "name" else [scene.stretch(self.value)]
        # A password may end in a mark that the tagger leaves out.
        secrets = [scene.message[start:end] for start, end in credentials.found_in(scene.message)]
        values = [next((secret for secret in secrets if secret.startswith(value)), value) for value in values]
        notes: list[Action] = [
            NoteDetail(kind=self.kind, who=who or "", what=self.what, value=value, quote=scene.message)
            for value in values
        ]
        for name in values if self.kind == "name" and self.who else []:
            if age := re.search(rf"{re.escape(name)} ?\((\d\d?)\)", scene.text):
                notes.append(NoteDetail(kind="age", who=name, value=age[1], quote=scene.message))
        return notes

    def _name_after_who(self, scene: Scene) -> str:
        """A name that stands right after the relation says who is meant, and is no part of the value."""
        if self.kind in ("name", "fix") or not self.who or len(self.value) < 2:
            return ""
        name = re.sub(r"['’]s?$", "", self.value[0])
        return name if re.search(rf"{re.escape(self.who)},? {re.escape(name)}", scene.text) else ""


class TellConstraint(Request):
    """An allergy, diet, injury or budget of the user's or of `who`, or that one no longer holds (lifted)."""

    label: ClassVar[str] = "constraint"

    kind: Literal["allergy", "diet", "health", "budget", "lifted"]
    who: list[str] = []
    value: list[str] = []

    def person(self, scene: Scene) -> str:
        return self.who[-1] if self.who else _whom(scene) or ""

    def actions(self, scene: Scene) -> list[Action]:
        values = [scene.stretch(self.value)] if self.kind == "budget" and self.value else self.value
        pairs = [(who, value) for who in self._people(scene) for value in values]
        if self.kind == "lifted":
            return [LiftConstraint(who=who, value=value, quote=scene.message) for who, value in pairs]
        return [
            NoteConstraint(kind=self.kind, who=who, value=value, quote=scene.message) for who, value in pairs
        ]

    def if_unsure(self, scene: Scene) -> list[Action]:
        """An allergy that is passed over does harm, so it is worth a question."""
        if self.kind == "lifted" or scene.chance < WORTH_A_QUESTION or not (notes := self.actions(scene)):
            return []
        question = tr("Shall I always keep to this?")
        return [Choose(question=question, options=[(scene.text.strip(" ,"), Together.of(notes))])]

    def _people(self, scene: Scene) -> list[str]:
        return self.who or [whom for whom in [_whom(scene)] if whom is not None]


class TellOthersConstraint(TellConstraint):
    """A constraint that is known not to be the user's own. `name` is that of `who`, if both are said."""

    name: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        if not self._people(scene):
            text = tr("Whose is that? Tell me with their name, as in: my son Tom is allergic to eggs.")
            return [Tell(text=text)]
        is_new = self.name and not People(beliefs.held(scene.turn)).by_name(self.name)
        naming = TellFact(kind="name", who=self.who[0], value=[self.name]).actions(scene) if is_new else []
        return naming + super().actions(scene)

    def _people(self, scene: Scene) -> list[str]:
        if self.who:
            return [self.name] if self.name else self.who
        named = [person.key for person in People(beliefs.held(scene.turn)).named_in(scene.message)]
        related = [word for word in words.split(scene.message) if people.is_relation(word)]
        candidates = named or related or list(filter(None, [scene.person or _last_spoken_of(scene)]))
        return candidates if len(candidates) == 1 else []


def is_about_oneself(text: str) -> bool:
    """Say whether it has an "I" or a "we", and no "he" or "she"."""
    return bool(_I_OR_WE.search(words.fold(text))) and not _HE_OR_SHE.search(words.fold(text))


def _whom(scene: Scene) -> str | None:
    """For words that name nobody: the user (empty), whoever was just spoken of, or None if unknown."""
    text = words.fold(scene.text)
    if _I_OR_WE.search(text):
        return ""
    if _HE_OR_SHE.search(text):
        return scene.person or _last_spoken_of(scene)
    # "…and is allergic to nuts" goes on about them. In other languages, a missing subject is often "I".
    return scene.person if scene.language in ("en", "de") else ""


def _last_spoken_of(scene: Scene) -> str | None:
    lately = (belief.about for belief in beliefs.held(scene.turn) if scene.turn.at - belief.at < DAY)
    return next(filter(None, lately), None)
