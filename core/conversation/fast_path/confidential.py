"""What becomes of a message that holds a credential."""

from dataclasses import replace

from core import credentials
from core.conversation import commands
from core.conversation.fast_path import reading
from core.conversation.fast_path.reading import Option, Part, Reading
from core.conversation.fast_path.requests.updates import Follow
from core.conversation.fast_path.talk import Talk
from core.errors import ModelError
from core.events import MAX_INPUT, Input
from core.features.agenda.listing import Add
from core.features.agenda.planning import Plan
from core.features.agenda.reminding import Remind
from core.features.beliefs.requests import TellFact
from core.language.i18n import mark
from core.language.text import first_word, links

LEFT_OUT = mark(
    "That looked like a password or a key, so I have not kept it or shown it to the model. To connect a "
    "source, start with /source. To keep a note, write: remember that the wifi password is …"
)


def redacted(message: Input) -> Input:
    """Hide its credentials, unless the user tells Tact to keep them in a note, a reminder or the like."""
    text, quoted = message.text.strip(), message.quoted and credentials.redact(message.quoted)
    # A command keeps no history, and too long a message is refused.
    stays = len(text) > MAX_INPUT or commands.is_command(text) or not credentials.found_in(text)
    if stays or (not message.forwarded and _is_to_be_kept(text)):
        return message.model_copy(update={"quoted": quoted})
    return message.model_copy(update={"text": credentials.redact(text), "quoted": quoted})


def without_hidden(found: Reading) -> Reading:
    """Leave a part with a hidden credential to chat if it asks something, and drop it if not."""
    kept = [
        part if credentials.HIDDEN not in part.text else Part(part.text, [Option(Talk(kind="question"), 1)])
        for part in found.parts
        if credentials.HIDDEN not in part.text or "?" in part.text or _asks(part)
    ]
    return replace(found, parts=kept)


def _asks(part: Part) -> bool:
    request = part.options[0].request
    return isinstance(request, Talk) and request.kind in ("advice", "question") and not links(part.text)


def _is_to_be_kept(text: str) -> bool:
    if first_word(text)[0] == "source":  # The command, without its slash.
        return False
    secrets = [text[start:end] for start, end in credentials.found_in(text)]
    try:
        keeping = [part.text for part in reading.read(text).parts if part.is_sure and _keeps(part)]
    except ModelError:
        return False
    return all(any(secret in part for part in keeping) for secret in secrets)


def _keeps(part: Part) -> bool:
    request = part.options[0].request
    if isinstance(request, TellFact):
        return request.kind in ("other", "fix") and "?" not in part.text
    if isinstance(request, Follow):  # A private feed has its key in its address.
        return all(
            "://" in word for word in credentials.redact(part.text).split() if credentials.HIDDEN in word
        )
    return isinstance(request, Remind | Add | Plan)
