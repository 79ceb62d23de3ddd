"""Which reader reads a message: the tagger at once, and a capable model where the tagger is unsure."""

import logging
from dataclasses import dataclass, replace
from typing import Literal

from core.actions import waiting
from core.config import Config
from core.errors import ModelError
from core.events import MAX_INPUT, Input, Unclear
from core.models import LanguageModel
from core.store import Store
from core.understanding import commands, quiet_parts, reading, schema, without_model
from core.understanding.reading import Reading

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reader:
    store: Store
    config: Config
    model: LanguageModel
    model_reads: Literal["never", "unsure", "always"]

    def read(self, message: Input) -> Reading:
        """It is quick, and calls no language model."""
        text = commands.sentence_in(message)
        if not text or len(message.text) > MAX_INPUT:
            return Reading(text)
        try:
            found = reading.read(text)
        except ModelError as error:
            log.warning("Only commands and plain reminders are understood. %s", error)
            return without_model.read(text, message.at)
        if not commands.is_command(message.text.strip()):
            found = quiet_parts.mended(found, message.at)
        unsure = not all(part.is_sure for part in found.parts)
        wanted = self.model_reads == "always" or (self.model_reads == "unsure" and unsure)
        return replace(found, second_look=wanted and not commands.is_command(message.text.strip()))

    def read_again(self, event: Unclear) -> Reading:
        """If the model fails, or its answer does not fit the schema, the tagger's reading stands."""
        first = quiet_parts.mended(reading.read(event.text), event.at)
        with self.store.turn(event.user, event.at) as turn:
            last = waiting.latest_sent(turn)
        try:
            second = schema.read(self.model, event.text, last.text if last else "", self.config.prompt_tokens)
        except ModelError as error:
            log.warning("The model could not read a message. %s", error)
            return first
        return quiet_parts.mended(replace(second, language=first.language), event.at) if second else first
