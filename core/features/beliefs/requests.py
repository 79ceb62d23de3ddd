"""What users tell of themselves, as the tagger reads it. Only what their words bear out is given a form."""

import re
from typing import ClassVar, Literal

from core import credentials
from core.actions import Action
from core.actions.answers import Choose, Tell, Together
from core.actions.requests import Request
from core.actions.scene import Scene
from core.features.beliefs import beliefs, constraints, facts, people
from core.features.beliefs.beliefs import TASTE
from core.features.beliefs.people import People
from core.features.beliefs.statements import FixDetail, LiftConstraint, Remember
from core.language import liking, words
from core.language.i18n import tr
from core.language.liking import Sign
from core.profile import DAY

SURE_OF_A_NEW_TASTE = 0.8
SURE_OF_A_CHANGE = 0.5
WORTH_A_QUESTION = 0.3

AGE = r",? ?\(?(?:aged? )?(\d\d?)(?![\w:]|\.\d)"  # As it follows a name.

_SWITCH = r"\b(?:to|for|auf|zu|на) "  # Before what takes the place of a dropped taste.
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
        held = beliefs.held(scene.turn, TASTE)
        names_one = any(words.mentions(" ".join(self.spans), taste.subject) for taste in held)
        if not any(map(words.split, self.spans)) or not (scene.chance >= SURE_OF_A_NEW_TASTE or names_one):
            return []
        slots = {thing: slot for slot in ("dropped", "dislike", "like") for thing in getattr(self, slot)}
        tastes = (self._taste(scene, thing, slot) for thing, slot in slots.items() if words.split(thing))
        return list(filter(None, tastes)) or [_as_said(scene)]

    def if_unsure(self, scene: Scene) -> list[Action]:
        """To name a known liking makes a change likelier. In doubt, Tact asks before it uses it."""
        said = " ".join([*self.dropped, *self.dislike])
        sure = self.kind == "sure" and scene.chance > SURE_OF_A_CHANGE
        return [
            _as_said(scene).with_(kind="dislike", thing=taste.subject, sure=sure, change=sure)
            for taste in beliefs.held(scene.turn, TASTE)
            if taste.liked and words.mentions(said, taste.subject)
        ]

    def _taste(self, scene: Scene, thing: str, slot: str) -> Remember | None:
        """Return the taste, if the words agree with its tag or if it changes a stored one."""
        told, liked = _as_said(scene), slot == "like"
        subjects = [word for word in words.every(told.sentence.partition(thing)[0]) if _is_someone(word)]
        if subjects and people.is_relation(subjects[-1]):
            return None  # It may be that person's taste.
        found = liking.sign(told.sentence, thing)
        told = told.with_(thing=thing, sure=self.kind == "sure", change=bool(self.dropped))
        if found is Sign.DISLIKED:
            return told.with_(kind="dislike")
        told = told.with_(kind="like" if liked else "dislike")
        is_switch = self.dropped and any(re.search(_SWITCH + re.escape(new), scene.text) for new in self.like)
        is_hunch = liked and not told.sure  # It leads to a question, and to no suggestion.
        if (found is Sign.UNSTATED and (is_switch or is_hunch)) or liking.is_certain(
            told.sentence, thing, liked=liked
        ):
            return told
        held = beliefs.held(scene.turn, TASTE)
        if not any(taste.liked != liked and words.mentions(thing, taste.subject) for taste in held):
            return None
        if not liked and found in (Sign.UNSTATED, Sign.MIXED):
            return told  # A taste is often given up in other words: "Sold my racket, and I'm relieved."
        is_aside = found is Sign.PARTIAL and told.sure and slot != "dropped"
        return None if is_aside else told.with_(sure=False)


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
            rest = self.model_copy(update={"value": self.value[1:]})
            return [_naming(scene, self.who, name), *rest.actions(scene)]
        if self.kind == "age" and not self.value and (age := re.search(r"\d+", scene.text)):
            return self.model_copy(update={"value": [age[0]]}).actions(scene)
        if not self.value:
            return []
        if self.kind == "fix":
            return [FixDetail(value=self.value[0], old=self.old, quote=scene.message)]
        if (who := self.who or self._unmarked_who(scene) or _whom(scene)) is None:
            return [Tell(text=tr("Whom do you mean? Please say it again with their name."))]
        told = _as_said(scene, who if words.fold(who) in words.fold(scene.message) or not self.who else "")
        found = self._facts(scene, told) if told.about == who else []
        # A sentence that tells several things, or says only "she", would be wrong for one fact by itself.
        is_alone = len(found) == 1 and told.sentence.strip(" .!") == scene.text.strip(" .!")
        is_own = is_alone and words.fold(who) in words.fold(told.sentence) and (who or self.kind != "name")
        return [fact if is_own else fact.with_(sentence="") for fact in found] or [told]

    def _facts(self, scene: Scene, told: Remember) -> list[Remember]:
        """Return the facts that the words plainly give, or none if any is in doubt."""
        is_named = self.kind == "name" and bool(told.about)
        if self.kind == "routine" or (len(self.value) > 2 and not is_named):
            return []
        values = self.value if is_named else [scene.stretch(self.value)]
        if self.kind in ("date", "other"):
            # A password may end in a mark that the tagger leaves out.
            secrets = (scene.message[start:end] for start, end in credentials.found_in(scene.message))
            value = next((secret for secret in secrets if secret.startswith(values[0])), values[0])
            return [told.with_(what=self.what, thing=value)] if self.what else []
        is_a_year = self.kind == "age" and re.search(r"\d{4}", values[0])
        if is_a_year or not all(facts.is_plain(self.kind, told.about, value, scene.text) for value in values):
            return []
        found = [told.with_(kind=self.kind, thing=value) for value in values]
        for name in values if is_named else []:
            if age := re.search(rf"{re.escape(name)}{AGE}", scene.text):
                found.append(told.with_(kind="age", about=name, thing=age[1]))
        return found

    def _unmarked_who(self, scene: Scene) -> str:
        """Find whom the tagger overlooked: the role in "my vet is Dr Roth", or the name in "Mila (4)"."""
        value = re.escape(self.value[0].strip("()"))
        if self.kind == "age":
            return "".join(re.findall(rf"(\w+) ?\({value}", scene.text)[:1])
        role = re.search(rf"(\w+)(?:,|:| -| is| is called| ist| heißt)? {value}", scene.text)
        if self.kind != "name" or not role or facts.is_plain("name", "", self.value[0], scene.text):
            return ""
        is_theirs = people.follows(scene.text, "possessive", role[1]) or people.follows(
            scene.text, "new", role[1]
        )
        return role[1] if is_theirs or people.is_relation(role[1]) else ""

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
        return [_as_said(scene, who).with_(kind=self.kind, thing=value) for who, value in pairs]

    def if_unsure(self, scene: Scene) -> list[Action]:
        """An allergy that is passed over does harm, so it is worth a question."""
        if scene.chance < WORTH_A_QUESTION or not (notes := self.actions(scene)):
            return []
        if self.kind == "lifted":
            return [
                lift.with_(sure=False)
                for lift in notes
                if isinstance(lift, LiftConstraint)
                and constraints.in_question(scene.turn, lift.who, lift.value, scene.message)
            ]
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
        named = [fact.with_(sentence="") for fact in naming if isinstance(fact, Remember) and fact.thing]
        return [*named, *super().actions(scene)]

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


def _as_said(scene: Scene, who: str = "") -> Remember:
    """Return the action that keeps the request's whole sentence, and makes nothing more of it."""
    its = (sentence for sentence in words.sentences(scene.message) if scene.text in sentence)
    told = " ".join(sentence for sentence in words.sentences(scene.text) if not sentence.endswith("?"))
    return Remember(sentence=next(its, told or scene.text), about=who, quote=scene.message)


def _is_someone(word: str) -> bool:
    return people.is_relation(word) or people.says(word, "self")


def _naming(scene: Scene, relation: str, name: str) -> Remember:
    return Remember(sentence="", kind="name", about=relation, thing=name, quote=scene.message)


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
