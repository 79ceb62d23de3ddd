"""Telling an event's name from a message in its title. Anyone can send an invitation."""

from core.features.agenda.tables import Appointment
from core.language.text import clip
from core.status.defanging import DEAD_DOT, has_bait
from core.status.readings import CHAT, quoted

LONGEST_NAME = 4  # Words


def is_message(event: Appointment) -> bool:
    """Whether the title comes from a calendar, and says enough to be taken for Tact's own words."""
    if event.source == CHAT:  # It may be from a file that the user passed on.
        return DEAD_DOT in event.subject
    return has_bait(event.subject) or len(event.subject.split()) > LONGEST_NAME


def in_a_list(event: Appointment, length: int) -> str:
    """Return the title for a line of the agenda. One that gives a place to go to is quoted."""
    title = clip(event.subject, length)
    return quoted(title) if is_message(event) and has_bait(event.subject) else title


def in_a_sentence(event: Appointment) -> str:
    """Return the title for a sentence that has no quotation marks of its own."""
    return quoted(event.subject) if is_message(event) else event.subject
