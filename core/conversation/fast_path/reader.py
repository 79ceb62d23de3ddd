"""Which reader reads a message: the tagger at once, and a capable model where the tagger is unsure."""

import logging
from dataclasses import dataclass, replace
from typing import Literal

from core import credentials
from core.actions import waiting
from core.config import Config
from core.conversation import commands
from core.conversation.fast_path import (
    confidential,
    constraints,
    quiet_parts,
    reading,
    scales,
    schema,
    without_model,
)
from core.conversation.fast_path.emergencies import InDanger
from core.conversation.fast_path.reading import Option, Part, Reading
from core.conversation.fast_path.talk import Talk
from core.errors import ModelError
from core.events import MAX_INPUT, Input, Unclear
from core.language.text import first_word
from core.models import LanguageModel, screen
from core.store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reader:
    store: Store
    config: Config
    model: LanguageModel
    model_reads: Literal["never", "unsure", "always"]

    def read(self, message: Input) -> Reading:
        """Read a message with the safety screen and the tagger. It calls no language model."""
        text = commands.sentence_in(message)
        try:
            if in_danger := _in_danger(message):
                return in_danger
            if not text or len(message.text) > MAX_INPUT:
                return Reading(text)
            found = reading.read(text)
        except ModelError as error:
            log.warning("Only commands and plain reminders are understood. %s", error)
            return without_model.read(text, message.at)
        is_command = commands.is_command(message.text.strip())
        if not is_command:
            found = scales.set_apart(quiet_parts.mended(found, message.at))
        found = _screened(found)
        unsure = not all(part.is_sure for part in found.parts)
        wanted = self.model_reads == "always" or (self.model_reads == "unsure" and unsure)
        private = credentials.HIDDEN in text or credentials.found_in(text)
        return replace(found, second_look=wanted and not (private or is_command))

    def read_again(self, event: Unclear) -> Reading:
        """If the model fails, or its answer does not fit the schema, the tagger's reading stands."""
        first = quiet_parts.mended(reading.read(event.text), event.at)
        with self.store.turn(event.user, event.at) as turn:
            last = waiting.latest_sent(turn)
        try:
            second = schema.read(self.model, event.text, last.text if last else "", self.config.prompt_tokens)
        except ModelError as error:
            log.warning("The model could not read a message. %s", error)
            return _screened(first)
        return _screened(
            quiet_parts.mended(replace(second, language=first.language), event.at) if second else first
        )


def _screened(found: Reading) -> Reading:
    return constraints.added_to(confidential.without_hidden(found), screen.read(found.text).constraints)


def _in_danger(message: Input) -> Reading | None:
    """Return the reading of a message about danger to life. A forward, or words after /help, can be one."""
    text = message.text.strip()
    if commands.is_command(text):
        text = first_word(text)[1] if commands.name_of(text) == "help" else ""
    if len(text) > MAX_INPUT:
        text = f"{text[: MAX_INPUT // 2]}\n{text[-MAX_INPUT // 2 :]}"
    if not text or not (found := screen.read(text)).danger:
        return None
    tagged = reading.read(text)
    if not found.is_urgent and all(map(_is_plain_order, tagged.parts)):
        return None
    language = tagged.language or found.language
    return Reading(text, [Part(text, [Option(InDanger(kind=found.danger), chance=1)])], language)


def _is_plain_order(part: Part) -> bool:
    """Say whether the tagger is sure of an order, such as "text Jo now". That outweighs a doubtful danger."""
    request, chance = part.options[0]
    return chance > screen.SURE and (request.is_order or request == Talk(kind="outside"))
