"""Reading a message, once, with the tagger and the safety screen. No language model is called."""

import logging
import re
from dataclasses import dataclass, replace
from datetime import datetime

from core.config import Config
from core.conversation import commands
from core.conversation.fast_path import confidential, constraints, quiet_parts, reading, scales, standing_jobs
from core.conversation.fast_path.emergencies import InDanger
from core.conversation.fast_path.fit import Account, Fit
from core.conversation.fast_path.reading import LONGEST_READ, Option, Part, Reading
from core.conversation.fast_path.talk import REQUESTS, Talk
from core.conversation.small_model import tuned
from core.errors import ModelError
from core.events import Input, Text
from core.language.i18n import LANGUAGES
from core.language.pastes import is_paste
from core.language.text import first_word, flatten
from core.language.times import finding
from core.models import LanguageModel, screen, tagger
from core.models.calling import is_capable

log = logging.getLogger(__name__)

_OTHER_CYRILLIC = re.compile("[іїєґўјљњћђ]", re.IGNORECASE)  # Letters that Russian does not have.
_REMIND_ME = re.compile(r"(?:remind me|напомни(?: мне)?|erinnere? mich)\b(.*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Reader:
    config: Config
    model: LanguageModel

    def read(self, message: Input) -> tuple[Input, Reading]:
        """Return the message without the credentials that it is not to keep, and its reading."""
        try:
            hidden, found = confidential.redacted(message, _tagged(message))
            found = _screened(hidden, found)
        except ModelError as error:
            log.warning("Only commands and plain reminders are understood. %s", error)
            hidden, _ = confidential.redacted(message, Reading())
            found = _untagged(commands.sentence_in(hidden), message.at)
        reads = self.config.model_reads
        return hidden, replace(
            found,
            model_reads=reads if is_capable(self.model) else "never",
            is_model_tuned=reads != "never" and tuned.adapter_for(self.model) is not None,
        )

    def with_gist(self, event: Text) -> Text:
        """Read a line that has not come by way of `read`, such as the option on a button."""
        if event.gist.parts:
            return event
        _, found = self.read(Input(**event.model_dump(include={"user", "id", "at", "text", "forwarded"})))
        gist = found.gist.model_copy(
            update={"parts": found.gist.parts or reading.unread(event.text).gist.parts}
        )
        return event.model_copy(update={"gist": gist})


def locale_after(message: Input, reading: Reading, locale: str | None) -> str | None:
    """Return the user's language. Their app's is the first guess, and what they write corrects it."""
    text = message.text
    if message.forwarded or commands.is_command(text) or _OTHER_CYRILLIC.search(text):
        return locale or message.locale
    russian = len(re.findall(r"\b[а-яё]{2,}", text, re.IGNORECASE))
    latin = len(re.findall(r"\b[a-zà-ÿß]{2,}", text, re.IGNORECASE))
    if russian > latin:
        return "ru"
    if latin > 2 and not russian and reading.language in LANGUAGES:
        return reading.language
    return locale or message.locale


def _tagged(message: Input) -> Reading:
    """Tag the user's own sentence. A paste or a forward holds no orders, so it is left to the model."""
    text = commands.sentence_in(message)
    if commands.is_command(message.text.strip()):
        return reading.read(text) if 0 < len(text) <= LONGEST_READ else Reading(text)
    if not text:
        return Reading(gist=reading.unread(message.text.strip()).gist)
    if is_paste(text):
        return reading.unread(text)
    return standing_jobs.recognised(
        scales.set_apart(quiet_parts.mended(reading.read(text), message.at)), message.at
    )


def _untagged(text: str, now: datetime) -> Reading:
    """Read a plain reminder, for when the tagger cannot be loaded."""
    if is_paste(text) or not (match := _REMIND_ME.match(text)):
        return Reading(text)
    rest = flatten(match[1]).rstrip(".!")
    runs = list(finding.runs(finding.fold(rest), now))
    when = [rest[run.start : run.end] for run in runs]
    for run in reversed(runs):
        rest = f"{rest[: run.start]} {rest[run.end :]}"
    what = re.sub(r"^(?:to|about|an) ", "", flatten(rest).strip(" ,"))
    request = REQUESTS["remind"].model_validate({"what": what, "when": when})
    return Reading(text, [Part(text, [Option(request, chance=1)])])


def _screened(message: Input, found: Reading) -> Reading:
    """Add what the safety screen finds. A forward, or the words after /help, can tell of danger too."""
    text = message.text.strip()
    is_command = commands.is_command(text)
    if is_command:
        text = first_word(text)[1] if commands.name_of(text) == "help" else ""
    if not (text := found.text or text):
        return found
    if len(text) > LONGEST_READ:
        text = f"{text[: LONGEST_READ // 2]}\n{text[-LONGEST_READ // 2 :]}"
    screened = screen.read(text)
    language = found.language or (screened.language if screened.danger or is_paste(text) else None)
    gist = found.gist.model_copy(update={"language": language})
    # Among the many sentences of a paste, one is often in doubt.
    counts = screened.is_urgent or not (is_paste(text) or _is_plain_order(found))
    if screened.danger and counts and not (is_command and found.text):
        gist = gist.model_copy(update={"danger": "urgent" if screened.is_urgent else "doubtful"})
        return Reading(text, [Part(text, [Option(InDanger(kind=screened.danger), chance=1)])], language, gist)
    if not found.text:
        return replace(found, gist=gist)
    if is_paste(found.text):  # The words may be someone else's, so a constraint in them is only offered.
        sure = [told for told in screened.constraints if told.chance >= screen.SURE]
        told = constraints.added_to(Reading(text), sure).parts
        offered = [part._replace(account=Account(Fit.PLAUSIBLE)) for part in told]
        return replace(found, parts=[*offered, *found.parts], gist=gist)
    tells = any(told.chance >= tagger.SURE for told in screened.constraints)
    gist = gist.model_copy(update={"tells_constraint": tells})
    return constraints.added_to(replace(found, gist=gist), screened.constraints)


def _is_plain_order(found: Reading) -> bool:
    """Say whether the tagger is sure of an order, such as "text Jo now". That outweighs a doubtful danger."""
    best = [part.options[0] for part in found.parts]
    return bool(best) and all(
        chance > screen.SURE and (request.is_order or request == Talk(kind="outside"))
        for request, chance in best
    )
