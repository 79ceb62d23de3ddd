"""Reading a message, once, with the tagger and the safety screen. No language model is called."""

import logging
from dataclasses import dataclass, replace

from core.config import Config
from core.conversation import commands
from core.conversation.fast_path import confidential, constraints, quiet_parts, reading, scales, without_model
from core.conversation.fast_path.emergencies import InDanger
from core.conversation.fast_path.reading import LONGEST_READ, Option, Part, Reading
from core.conversation.fast_path.talk import Talk
from core.conversation.pastes import is_paste
from core.errors import ModelError
from core.events import Input, Text
from core.language.text import first_word
from core.models import LanguageModel, screen, tagger
from core.models.calling import is_capable

log = logging.getLogger(__name__)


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
            found = without_model.read(commands.sentence_in(hidden), message.at)
        return hidden, replace(found, hands_on=self.config.model_reads != "never" and is_capable(self.model))

    def with_gist(self, event: Text) -> Text:
        """Read a line that has not come by way of `read`, such as the option on a button."""
        if event.gist.parts:
            return event
        _, found = self.read(Input(**event.model_dump(include={"user", "id", "at", "text", "forwarded"})))
        gist = found.gist.model_copy(
            update={"parts": found.gist.parts or reading.unread(event.text).gist.parts}
        )
        return event.model_copy(update={"gist": gist})


def _tagged(message: Input) -> Reading:
    """Tag the user's own sentence. A paste or a forward holds no orders, so it is left to the model."""
    text = commands.sentence_in(message)
    if commands.is_command(message.text.strip()):
        return reading.read(text) if 0 < len(text) <= LONGEST_READ else Reading(text)
    if not text:
        return Reading(gist=reading.unread(message.text.strip()).gist)
    if is_paste(text):
        return reading.unread(text)
    return scales.set_apart(quiet_parts.mended(reading.read(text), message.at))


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
    if (
        screened.danger
        and not (is_command and found.text)
        and (screened.is_urgent or not _is_plain_order(found))
    ):
        gist = gist.model_copy(update={"danger": "urgent" if screened.is_urgent else "doubtful"})
        return Reading(text, [Part(text, [Option(InDanger(kind=screened.danger), chance=1)])], language, gist)
    if not found.text or is_paste(found.text):
        return replace(found, gist=gist)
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
