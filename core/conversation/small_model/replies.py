"""Wording a reply by its plan. The model writes, and code checks that the words keep to the strategy."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from babel import Locale

from core import prompts
from core.config import Config
from core.conversation.guard import Checked, Guard
from core.conversation.small_model import checks, excerpts
from core.conversation.small_model.asking import Asking
from core.conversation.small_model.strategy import Plan, Strategy
from core.events import Text
from core.features.beliefs import allergies, people, questions
from core.features.beliefs.constraints import in_words
from core.features.beliefs.exclusions import Exclusions
from core.features.beliefs.tables import Belief
from core.language import grounding, pastes, words
from core.language.i18n import mark, tr
from core.models import Chat, LanguageModel, screen
from core.snapshot import ENGLISH_ONLY, Snapshot

MAX_TOKENS = 800
SUGGESTION_TOKENS = 72
SHORT_TOKENS = 40
# Characters after which the model is stopped: in a chat, and in a draft, a plan or a recipe.
LONGEST_CHAT, LONGEST_TEXT = 1200, 1800
LONGEST_MESSAGE = 2000  # Bytes that the model reads. On a CPU that takes up to half a minute.
ROUNDS = 2  # Of writing, until an answer is fit to send.

OUTSIDE = mark("I can't do that.")
IN_VAIN = mark("I could not work out what to change, so I have changed nothing.")
IN_PART = mark("That was a long text, so I read only the passages that seemed to matter.")
ABILITIES = mark("I keep your reminders, lists and plans, and remember what you tell me. /help shows how.")

_OPTIONS = re.compile(
    r"(?:prefer|rather|like|fancy)(?: to)? (?P<first>[^?]{2,60}?),? or (?P<second>[^?]{2,60})\?"
)


class Reply(NamedTuple):
    text: str  # Empty if nothing was fit to send.
    about: Belief | None = None  # It asks whether this holds.
    options: tuple[str, ...] = ()


class Said(NamedTuple):
    """A message of the recent talk, as the model is shown it."""

    kind: str
    text: str


@dataclass(frozen=True)
class Wording:
    model: LanguageModel
    config: Config
    snapshot: Snapshot
    event: Text
    asking: Asking
    memories: prompts.Memories
    show: Callable[[str], bool]  # It takes the reply so far, and says whether the rest is still wanted.

    def reply(self, plan: Plan) -> Reply:
        if plan.strategy in (Strategy.ASK, Strategy.REVERIFY) and plan.belief:
            question = self._question(plan.belief, still=plan.strategy == Strategy.REVERIFY)
            return Reply(f"{tr('One thing before I suggest something.')} {question}", plan.belief)
        if plan.strategy == Strategy.OPTIONS and self._in_english and (offer := self._options(plan)):
            return offer._replace(text=allergies.with_caution(self._exclusions, offer.text))
        text = self._answer(plan)
        if text and self._message != self.asking.text:
            text += "\n\n" + tr(IN_PART)
        return Reply(text)

    @cached_property
    def _message(self) -> str:
        size = min(LONGEST_MESSAGE, self.config.prompt_tokens * 4 // 3)
        return excerpts.fitting(
            self.asking.text, size, self.snapshot.local, excerpts.Wanted(self.asking.question)
        )

    @property
    def _is_brief(self) -> bool:
        """A wish for short answers holds for chat, and not for a draft or a recipe."""
        return self.snapshot.profile.brief and not self.asking.job

    @property
    def _in_english(self) -> bool:
        """The worked examples are, and so are the checks on what comes of them."""
        return self.asking.language == "en" or (self.asking.language is None and self.asking.text.isascii())

    @property
    def _language(self) -> str | None:
        """The name of the one to answer in. A draft may be wanted in another."""
        code = None if self.asking.is_draft else self.asking.language
        return (
            None if code in (None, "other") or ENGLISH_ONLY in self.model.name else Locale(code).english_name
        )

    @property
    def _exclusions(self) -> Exclusions:
        return self.snapshot.exclusions.apart_from(self.asking.question)

    def _question(self, belief: Belief, *, still: bool) -> str:
        if self._in_english:
            prompt = self._prompt("question", {"subject": belief.subject, "still": still})
            asks = re.match(r"(Do|Are) you\b[^.?]*\?", self._write(prompt, SHORT_TOKENS))
            if asks and words.names(asks[0], belief.subject) and ("still" in asks[0]) == still:
                return re.sub(r",? or\b.*\?", "?", asks[0])  # The buttons are Yes and No.
        return questions.wording(belief)

    def _options(self, plan: Plan) -> Reply | None:
        prompt = self._prompt("options", {})
        guard = self._guard(prompt, decided=False)
        text = self._stream(prompt, guard, plan, SUGGESTION_TOKENS, self._seed).text
        if not (offer := _OPTIONS.search(text)) or screen.stance(text[offer.end() :]).warns:
            return Reply(text) if text else None
        return Reply(text[: offer.end()], options=(offer["first"], offer["second"]))

    def _answer(self, plan: Plan) -> str:
        liked = plan.belief.subject if plan.belief else None
        avoid = [one.subject for one in plan.avoids if one.subject in self._exclusions.disliked and not liked]
        tokens = SUGGESTION_TOKENS if (liked or avoid) and not self.asking.job else MAX_TOKENS
        tokens = SHORT_TOKENS if self._is_brief else tokens
        if allergies.at_stake(self._exclusions, ""):
            tokens = MAX_TOKENS  # A warning tends to come last.
        clock = self.asking.is_question and not self.asking.wants_advice and self.asking.job in ("", "plan")
        for attempt in range(ROUNDS):
            # Told what to leave out, a small model tends to name it. So the second round does not tell it.
            prompt = self._prompt(
                "reply", {"liked": liked, "avoid": [] if attempt else avoid, "clock": clock}
            )
            guard = self._guard(prompt, decided=bool(liked or plan.avoids))
            checked = self._stream(prompt, guard, plan, tokens, self._seed + attempt)
            if checked.text or "excluded" not in checked.faults:
                break  # Another round would mend nothing else.
        if not (text := checked.text):
            return self._in_its_place(checked)
        if self._parrots(text):
            return tr("Noted.")
        if self.asking.job == "draft":
            text = checks.with_blanks(text, guard.known)
        return allergies.with_caution(self._exclusions, self._prefaced(text, plan))

    def _stream(self, prompt: Chat, guard: Guard, plan: Plan, tokens: int, seed: int) -> Checked:
        longest, is_cut = LONGEST_TEXT if self.asking.job else LONGEST_CHAT, False

        def listen(so_far: str) -> bool:
            nonlocal is_cut
            if is_cut := len(so_far) > longest:
                return False
            checked = guard.check_unfinished(so_far)
            if checked.is_opener:
                return True
            return self.show(self._prefaced(checked.text, plan))

        adapter = self.snapshot.adapter
        checked = guard.check(
            self.model.stream(prompt, listen, max_tokens=tokens, seed=seed, adapter=adapter)
        )
        if is_cut and checked.text:
            note = tr("I reached my limit on length here. Say “go on” for the rest.")
            return checked._replace(text=f"{checked.text}\n\n{note}")
        return checked

    def _parrots(self, text: str) -> bool:
        """Say whether it only repeats what the user has told."""
        told, said = words.every(self.asking.text), words.every(text)
        return (
            not self.asking.is_question and len(told) > 4 and SequenceMatcher(None, told, said).ratio() > 0.7
        )

    def _in_its_place(self, checked: Checked) -> str:
        """What is said when the guard leaves nothing."""
        against = self._exclusions.constraint_against(self.asking.question)
        holding = self._exclusions.holding("")
        if any(people.is_asked_about(self.asking.question, one.person) for one in holding if one.is_medical):
            return allergies.with_caution(self._exclusions, "")  # That line is the answer.
        if "promise" in checked.faults or (against and against.is_medical and "excluded" in checked.faults):
            doubt = tr("That may well have something in it that has to be avoided.") if against else ""
            return allergies.with_caution(self._exclusions, doubt or tr("I can't promise that."))
        if "invented" in checked.faults:
            return tr(grounding.DONT_KNOW)
        if "claim" in checked.faults:
            return refusal() if self.asking.job == "task" else tr(grounding.NOTHING_DONE)
        if "excluded" in checked.faults:
            if against:
                return tr("That goes against what you told me. {constraint}.", constraint=in_words([against]))
            text = tr(
                "All that comes to my mind is something you have ruled out. What are you in the mood for?"
            )
            return allergies.with_caution(self._exclusions, text)
        return ""

    def _prefaced(self, text: str, plan: Plan) -> str:
        """A change is acknowledged once, and without naming what was given up."""
        says_so = re.match(r"Based on|Since you|Given|As you", text)
        if says_so or plan.strategy != Strategy.UPDATE or self._is_brief:
            return text
        if plan.belief:
            return f"{tr('Going by your switch to {thing}:', thing=plan.belief.subject)} {text}"
        return f"{tr('As your taste has changed:')} {text}"

    def _guard(self, prompt: Chat, *, decided: bool) -> Guard:
        known = " ".join(message["content"] for message in prompt)
        asking = self.asking
        return Guard(
            self._exclusions,
            known,
            brief=self._is_brief,
            decided=decided and not asking.job,
            from_memory=asking.may_be_recall,
            language=asking.language,
            drafting=asking.is_draft,
        )

    def _prompt(self, template: str, facts: Mapping[str, object]) -> Chat:
        message = {"text": self._message, "quoted": self.event.quoted, "language": self._language}
        message["job"] = self.asking.job or self._occasion
        given = self.snapshot.facts | message | dict(facts)
        return prompts.build(template, self.model, self.config.prompt_tokens, given, self.memories)

    @property
    def _occasion(self) -> str:
        if self.asking.is_question:
            return ""
        if self.event.forwarded or pastes.is_paste(self.event.text):
            return "paste"
        return "stored" if self.event.gist.acted else ""

    @property
    def _seed(self) -> int:
        return self.config.seed + int(self.event.at.timestamp())

    def _write(self, prompt: Chat, tokens: int) -> str:
        adapter = self.snapshot.adapter
        return self.model.write(prompt, count=1, max_tokens=tokens, seed=self._seed, adapter=adapter)[0]


def refusal(reason: str = OUTSIDE) -> str:
    return f"{tr(reason)} {tr(ABILITIES)}"


def prompt_starts(
    model: LanguageModel, config: Config, snapshot: Snapshot, history: list[Said]
) -> list[Chat]:
    """How the next prompts will start, whatever the user writes."""
    blank = dict.fromkeys(("text", "quoted", "language", "liked", "avoid", "clock", "job"), "")
    memories: prompts.Memories = {"history": history, "remarks": [], "context": []}
    return [
        prompts.build(template, model, config.prompt_tokens, snapshot.facts | blank, memories)
        for template in ("reply", "options")
    ]
