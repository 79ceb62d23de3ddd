"""Judging whether the tagger has accounted for all of a request. Only then may it act by itself.

The words outside a request's spans are its frame: "take … off the … list". A frame is understood if the
examples of that request use its words too.
"""

import re
from datetime import timedelta
from difflib import get_close_matches
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from core.actions.requests import Request
from core.actions.scene import Scene, has_pronoun
from core.conversation.fast_path import frames
from core.conversation.fast_path.spans import CONJUNCTION, TIMES
from core.language import words
from core.language.text import Spans, links, tokens
from core.models import tagger
from core.models.tagger import Span
from core.store.tables import Kind

# These chances and counts were chosen for precision, on the even lines of `benchmarks/requests`.
SURE_OF_REQUEST, SURE_OF_KIND = 0.9, 0.6
SURE_TO_DROP, SURE_TO_KEEP = 0.7, 0.5  # A word.
SURE_OF_A_TELLING = 0.97
POSSIBLE_SPLIT = 0.3
KNOWN, KNOWN_QUALIFIER = 2, 6  # Examples with a word in their frame.
ANYWHERE = 8  # A word that frames so many requests, as "please" does, can frame any.
MOST_UNKNOWN = 3  # Words. More are a clause of their own.
ANSWER_HOLDS, FOLLOW_UP = timedelta(hours=1), timedelta(minutes=15)
FRAGMENT = 4  # Words. So few lean on what was said before.

_THOSE = re.compile(r"\b(?:those|these|same|ones|dieselben?|dasselbe|те|эти)\b")
_NAMING = ("what", "which", "item", "old", "topic")  # The slots that say what a request is about.
_KEEP_THE_SENTENCE = ("fact", "taste")
_TOLD = ("status", "done.did", "done.bought", "done.over")
_ON_WORDING = ("set.tone", "set.language", "wish.short", "wish.long")


class Fit(IntEnum):
    NONE = 0  # The words say more than the reading holds, so they are for the model.
    PLAUSIBLE = 1  # The user has to agree to it, unless a capable model reads it anew.
    WHOLE = 2


class Account(NamedTuple):
    """How far a reading accounts for its words, and what it may need the talk before it for."""

    fit: Fit = Fit.WHOLE
    label: str = ""  # With its kind.
    names_nothing: bool = False
    points_back: bool = False  # What it names has a word such as "it".
    has_novel_item: bool = False  # It is short, and no example lists it. So it may stand for several things.


def account_for(text: str, part: tagger.Part, spans: list[Span]) -> Account:
    """Judge the likeliest guess at a part. `spans` are its spans, once mended."""
    label = part.guesses[0].label
    family = label.partition(".")[0]
    if family in ("chat", "constraint"):  # The safety screen has the last word on a constraint.
        return Account()
    # A link beside the spans is added to them later.
    covered = [*links(text), *(span[1:] for span in (*spans, *part.guesses[0].spans))]
    frame = [
        word
        for match in frames.WORD.finditer(text, part.start, part.end)
        if not _is_in(match.start(), covered)
        for word in frames.words_in(match[0])
    ]
    unknown = [word for word in frame if not _is_known(word, family)]
    if len(unknown) > MOST_UNKNOWN or _is_qualified(frame, label, unknown) or _names_several(text, spans):
        fit = Fit.NONE
    else:
        fit = Fit.PLAUSIBLE if unknown or _is_in_doubt(text, part, spans) else Fit.WHOLE
    items = [words.every(text[start:end]) for slot, start, end in spans if slot == "item"]
    named = [text[start:end] for slot, start, end in spans if slot in _NAMING]
    return Account(
        fit,
        label,
        names_nothing=not named,
        points_back=any(has_pronoun(name) or _THOSE.search(words.fold(name)) for name in named),
        has_novel_item=family == "add"
        and any(len(item) <= 2 and " ".join(item) not in frames.counts().items for item in items),
    )


def in_context(account: Account, request: Request, scene: Scene, *, is_capable: bool) -> Fit:
    """Return the fit of a request, given the talk before it and the model that is there to read it."""
    if account.label == "fact.fix" and not any(row.startswith("belief#") for row in scene.named):
        return Fit.NONE  # It corrects something else.
    just_said = [last for last in scene.last_turns[:2] if scene.turn.at - last.at < FOLLOW_UP]
    on_a_thing = any(
        last.named or last.kind == Kind.QUESTION for last in just_said if last.kind != Kind.NUDGE
    )
    if request.label == "wish" and on_a_thing and _is_elliptic(scene.text):
        return Fit.NONE  # "Not on Sundays" is about that thing, and not about nudges.
    if request.label == "plan" and account.names_nothing and scene.points_back and not scene.quoted:
        return Fit.NONE  # Only the talk can give it a name.
    if request.label == "snooze" and (scene.nudge or scene.reminder_just_came) and not scene.text.split()[2:]:
        return Fit.WHOLE  # A word or two, such as "later", can only be about what has just come.
    if is_capable and just_said and account.points_back and not scene.quoted:
        return Fit.NONE
    is_bare_fix = account.label == "fact.fix" and len(request.spans) < 2  # It does not name the old value.
    if not (is_capable or is_bare_fix):
        is_sure = scene.chance >= SURE_OF_A_TELLING
        if request.label in _KEEP_THE_SENTENCE:  # No word is lost, so it only has to be worth keeping.
            return Fit.WHOLE if is_sure else max(account.fit, Fit.PLAUSIBLE)
        # People tell of their day in any words, and to forget always asks first.
        if request.label == "forget" or (is_sure and account.fit and account.label.startswith(_TOLD)):
            account = account._replace(fit=Fit.WHOLE)
    return _after_answer(account, request, scene, is_capable=is_capable)


def _after_answer(account: Account, request: Request, scene: Scene, *, is_capable: bool) -> Fit:
    """Lower the fit of a request that may be about what the model has just written. Only it can tell."""
    replied_to = [message for message in scene.last_turns if message.text == scene.quoted]
    last = next(iter(replied_to or scene.last_turns), None)
    if not (last and last.conversation and last.kind in (Kind.REPLY, Kind.QUESTION)):
        return account.fit
    if not replied_to and scene.turn.at - last.at > ANSWER_HOLDS:
        return account.fit
    if account.label in _ON_WORDING:
        is_fragment = scene.points_back or len(scene.text.split()) < FRAGMENT
        return Fit.NONE if is_fragment else min(account.fit, Fit.PLAUSIBLE)
    if account.has_novel_item and (last.text.count(",") > 1 or "\n" in last.text) and not last.named:
        return Fit.NONE  # The answer lists things.
    if scene.quoted or scene.earlier or request.label in ("undo", "forget", "constraint", "danger"):
        return account.fit
    is_follow_up = account.names_nothing and scene.turn.at - last.at < FOLLOW_UP
    is_answer = last.text.endswith("?") and (account.names_nothing or not request.is_order)
    if is_capable and (is_follow_up or is_answer):
        return account.fit if request.only_shows or scene.says_alarm_or_timer else Fit.NONE
    takes_a_thing = not request.only_shows and {"which", "item"} & type(request).model_fields.keys()
    needs_a_thing = scene.points_back or (takes_a_thing and not scene.says_reminder)
    return Fit.NONE if account.names_nothing and needs_a_thing and not last.named else account.fit


def _is_elliptic(text: str) -> bool:
    """Say whether it opens with a qualifier and a few words, and so goes on from the last message."""
    said = frames.words_in(next(iter(words.clauses(text)), text))
    return len(said) <= FRAGMENT + 1 and bool(frames.qualifiers(said[:2]))


def _is_in(place: int, spans: Spans) -> bool:
    return any(start <= place < end for start, end in spans)


def _is_known(word: str, family: str) -> bool:
    """Say whether it frames such a request, or is a slip of the finger for a word that often does."""
    stem, frame, requests = word[: frames.STEM], frames.counts().frames[family], frames.counts().requests
    if frame[stem] >= KNOWN or (requests[stem] >= ANYWHERE and word != "0") or words.is_filler(word):
        return True
    frequent = [other for other, _ in frame.most_common(30)]
    return not requests[stem] and not words.is_plain(word) and bool(get_close_matches(stem, frequent, 1, 0.8))


def _is_qualified(frame: list[str], label: str, unknown: list[str]) -> bool:
    """Say whether a qualifier does what none does in the examples, or goes with words that they lack."""
    counts, found = frames.counts().qualifiers[label], frames.qualifiers(frame)
    return any(counts[used] < (KNOWN if " " in used else KNOWN_QUALIFIER) for used in found) or (
        bool(found) and len(unknown) > 1
    )


def _names_several(text: str, spans: list[Span]) -> bool:
    """Say whether it is about two stored things, as in "move the vet and the barber"."""
    gaps = (
        text[first.end : second.start]
        for first, second in pairwise(spans)
        if first.slot == second.slot == "which"
    )
    return any(CONJUNCTION.fullmatch(word) for gap in gaps for word in gap.split())


def _is_in_doubt(text: str, part: tagger.Part, spans: list[Span]) -> bool:
    """Say whether the tagger wavers over the label, a span or a split."""
    best = part.guesses[0]
    family = best.label.partition(".")[0]
    chance = sum(guess.chance for guess in part.guesses if guess.label.partition(".")[0] == family)
    # The grammar settles a time, and the store which thing is meant. Inside a subject, no word is lost.
    checked = (*TIMES, "which", "name", *(() if family == "add" else ("item",)))
    settled = [*tokens(text), *(span[1:] for span in spans if span.slot in checked)]
    subject = [
        word for word in part.words if _is_in(word.start, [span[1:] for span in spans if span.slot == "what"])
    ]
    wavering = (
        word
        for word in part.words
        if word.chance < (SURE_TO_KEEP if _is_in(word.start, [span[1:] for span in spans]) else SURE_TO_DROP)
        if text[word.start].isalnum() and not words.is_filler(text[word.start : word.end].lower())
        if not _is_in(word.start, settled) and word not in subject[1:-1]
    )
    openers = (
        frames.words_in(text[start:end])[:1] for slot, start, end in spans if slot in ("item", "which")
    )
    return (
        chance < SURE_OF_REQUEST
        or best.chance < SURE_OF_KIND
        or part.split_chance >= POSSIBLE_SPLIT
        or any(wavering)
        or any(map(frames.qualifiers, openers))
    )
