"""Reading a message into requests. It needs nothing that is stored, and happens before the turn."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from core.actions.requests import Request
from core.conversation.fast_path import fit, spans
from core.conversation.fast_path.fit import Account
from core.conversation.fast_path.talk import REQUESTS, Talk
from core.events import Gist, GistPart
from core.language.negation import FORGET, negated
from core.language.text import links, links_in, tokens, unquoted
from core.models import tagger
from core.models.tagger.stand_ins import SITE

WORTH_ASKING = 0.25
STORE_A_TEXT = ("add", "remind", "plan")  # Labels
LONGEST_READ = 2000  # Characters that are tagged or screened. That takes about a second.

_FEED = re.compile(r"\b(?:rss|atom|feed|xml)\b")


class Option(NamedTuple):
    request: Request
    chance: float


class Part(NamedTuple):
    """The words of one request, and what they may ask for, the likeliest first."""

    text: str
    options: list[Option]
    forbids: bool = False  # It seems to say not to do the likeliest.
    account: Account = Account()  # Of the likeliest.

    @property
    def is_sure(self) -> bool:
        request, chance = self.options[0]
        return chance >= request.sure_from and not self.forbids

    @property
    def likely(self) -> list[Option]:
        return [one for one in self.options if one.chance >= WORTH_ASKING]


@dataclass(frozen=True)
class Reading:
    text: str = ""
    parts: Sequence[Part] = ()
    language: str | None = None
    gist: Gist = field(default_factory=Gist)
    # When a capable model gets the whole message. It is "never" if there is none.
    model_reads: Literal["never", "unsure", "always"] = "never"
    is_model_tuned: bool = False  # A small one that reads a message of several parts better than the tagger.

    @property
    def sure_requests(self) -> list[Request]:
        return [part.options[0].request for part in self.parts if part.is_sure]

    def gist_after(self, done: Sequence[str], handed_on: Sequence[str]) -> Gist:
        """Return the gist, with a mark on each part that these words of the message belong to."""

        def is_among(part: GistPart, texts: Sequence[str]) -> bool:
            return any(text in part.text or part.text in text for text in texts)

        parts = [
            part._replace(done=is_among(part, done), handed_on=is_among(part, handed_on))
            for part in self.gist.parts
        ]
        return self.gist.model_copy(update={"parts": parts})


def unread(text: str) -> Reading:
    """Return the reading of a text that is left to the model as a whole."""
    gist = Gist(parts=[GistPart(text, "chat.question", chance=0)])
    return Reading(text, [Part(text, [Option(Talk(kind="question"), chance=1)])], gist=gist)


def read(text: str) -> Reading:
    text = unquoted(text)  # Quotation marks around the whole message set nothing apart.
    tagged = _tagged(text)
    parts: list[Part] = []
    starts: list[int] = []
    for found in tagged.parts:
        said, options = text[found.start : found.end], _options(text, found)
        account = fit.account_for(text, found, spans.mended(text, found.guesses[0].spans))
        part = Part(said, options, _forbids(said, options[0].request, tagged.language), account)
        earlier = parts[-1].options[0] if parts and parts[-1].is_sure and part.is_sure else None
        if earlier and (whole := part.options[0].request.joined_to(earlier.request)):
            account = parts[-1].account._replace(fit=min(account.fit, parts[-1].account.fit))
            parts[-1] = Part(text[starts[-1] : found.end], [earlier._replace(request=whole)], account=account)
        else:
            parts.append(part)
            starts.append(found.start)
    gist = Gist(parts=[gist_of(text, part) for part in tagged.parts], language=tagged.language)
    return Reading(text, _with_all_links(parts), tagged.language, gist)


def gist_of(text: str, part: tagger.Part) -> GistPart:
    """Sum up a part. It can surely be an order to cancel, of an unsure kind."""
    best = part.guesses[0]
    family = best.label.partition(".")[0]
    kin = [guess for guess in part.guesses if guess.label.partition(".")[0] == family]
    return GistPart(
        text[part.start : part.end],
        best.label,
        best.chance if family == Talk.label else sum(guess.chance for guess in kin),
        " ".join(text[start:end] for slot, start, end in best.spans if slot in ("what", "which")),
        sum(guess.chance for guess in part.guesses if guess.label == "recall"),
    )


def _tagged(text: str) -> tagger.Tagged:
    """Tag the text, and once more if its links or its quoted phrases call for it."""
    tagged = tagger.tag(text)
    if links(text) and _labels(tagged) <= {Talk.label, "follow", "watch"}:
        # "Subscribe to" is about a feed only before an address, and a feed's address can say so by itself.
        pages = [(start, end) for start, end in links(text) if not _FEED.search(text, start, end)]
        with_sites = tagger.tag(text, pages, stand_in=SITE)
        tagged = with_sites if _labels(with_sites) & {"follow", "mute"} else tagged
    found = [span for part in tagged.parts for span in part.guesses[0].spans]
    phrases = set(tokens(text)) - set(links(text))
    if _labels(tagged) <= {Talk.label} or all(spans.holds_whole(found, *phrase) for phrase in phrases):
        return tagged
    return tagger.tag(text, hidden=tokens(text))  # A phrase was torn, or obeyed.


def _labels(tagged: tagger.Tagged) -> set[str]:
    return {part.guesses[0].label.partition(".")[0] for part in tagged.parts}


def _options(text: str, part: tagger.Part) -> list[Option]:
    """The kinds of one request count together. It can be surely chat, of an unsure kind."""
    by_label: dict[str, list[tagger.Guess]] = defaultdict(list)
    for guess in part.guesses:
        by_label[guess.label.partition(".")[0]].append(guess)
    options = [Option(_request(text, its[0]), sum(one.chance for one in its)) for its in by_label.values()]
    return sorted(options, key=lambda one: -one.chance)


def _request(text: str, guess: tagger.Guess) -> Request:
    label, _, kind = guess.label.partition(".")
    fields: dict[str, list[str]] = defaultdict(list, {"kind": [kind]} if kind else {})
    for slot, start, end in spans.mended(text, guess.spans):
        fields[slot].append(unquoted(text[start:end]))
    return REQUESTS[label].model_validate(fields)


def _forbids(text: str, request: Request, language: str | None) -> bool:
    """Say whether the words that are negated would, by themselves, be that request.

    So "don't delete it" forbids deleting. "Don't remind me" does not, since "remind me" is another order.
    """
    if not request.can_be_forbidden or any(any(negated(span, language)) for span in request.spans):
        return False  # In "remind me not to snack", the word belongs to the subject.
    label = request.label
    denied = [rest for rest in negated(text, language) if label == "forget" or not FORGET.search(rest)]
    best = (part.guesses[0] for rest in denied for part in tagger.tag(rest).parts[:1])
    return any(guess.label.partition(".")[0] == label for guess in best)


def _with_all_links(parts: list[Part]) -> list[Part]:
    """Add each link that no request has taken to the nearest that stores a text.

    So "remind me at 5 to pay. Here it is: https://…" keeps it. A question or another order keeps its own.
    """
    requests = [part.options[0].request for part in parts]
    storing = [place for place, request in enumerate(requests) if request.label in STORE_A_TEXT]
    for place, part in enumerate(parts if storing else ()):
        request = part.options[0].request
        if place in storing or not (part.text.endswith("?") or (part.is_sure and request.is_order)):
            nearest = max((other for other in storing if other <= place), default=storing[0])
            taken = links_in(" ".join(request.spans)) if part.is_sure or place in storing else []
            if loose := [link for link in links_in(part.text) if link not in taken]:
                requests[nearest] = _with_links(requests[nearest], loose)
    return [
        part._replace(options=[part.options[0]._replace(request=request), *part.options[1:]])
        for part, request in zip(parts, requests, strict=True)
    ]


def _with_links(request: Request, loose: list[str]) -> Request:
    slot = "item" if request.label == "add" else "what"
    match getattr(request, slot):
        case str(text):
            return request.with_(**{slot: " ".join([text, *loose]).strip()})
        case [*others, last] if slot == "item" and not links_in(last):
            return request.with_(item=[*others, " ".join([last, *loose])])
        case texts:
            return request.with_(**{slot: [*texts, *loose]})
