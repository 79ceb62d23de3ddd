"""What becomes of a message that holds a credential."""

from collections.abc import Sequence
from dataclasses import replace

from core import credentials
from core.conversation import commands
from core.conversation.fast_path import reading
from core.conversation.fast_path.fit import Account
from core.conversation.fast_path.reading import Part, Reading
from core.conversation.fast_path.talk import Talk
from core.events import MAX_INPUT, Input
from core.language.i18n import mark
from core.language.pastes import is_paste
from core.language.text import first_word, links, masked

LEFT_OUT = mark(
    "That looked like a password or a key, so I have not kept it or shown it to the model. To connect a "
    "source, start with /source. To keep a note, write: remember that the wifi password is …"
)


def redacted(message: Input, found: Reading) -> tuple[Input, Reading]:
    """Hide its credentials, unless the user tells Tact to keep them in a note, a reminder or the like."""
    text, quoted = message.text.strip(), message.quoted and credentials.redact(message.quoted)
    message = message.model_copy(update={"quoted": quoted})
    if len(text) > MAX_INPUT or commands.is_command(text):  # The one is refused, the other keeps no history.
        return message, found
    if not (secrets := [text[start:end] for start, end in credentials.found_in(text)]):
        return message, found
    hidden = reading.unread(credentials.redact(text))
    found = replace(found, gist=found.gist.model_copy(update={"parts": hidden.gist.parts}))
    keeping = [part.text for part in found.parts if part.is_sure and _keeps(part)]
    is_command = first_word(text)[0] == "source"  # Without its slash.
    if not is_command and all(any(secret in part for part in keeping) for secret in secrets):
        # It is kept at once, since an offer would leave it lying in the history.
        parts = [part._replace(account=Account()) if part.text in keeping else part for part in found.parts]
        return message, replace(found, parts=parts)
    if found.text:
        found = replace(found, text=hidden.text, parts=_without(secrets, found.parts, hidden.parts[0]))
    return message.model_copy(update={"text": hidden.text}), found


def _without(secrets: list[str], parts: Sequence[Part], for_chat: Part) -> list[Part]:
    """Drop the parts that hold a secret. If one of them asks something, chat gets the message."""
    holding = [part for part in parts if any(secret in part.text for secret in secrets)]
    if not all(any(secret in part.text for part in holding) for secret in secrets):  # The tagger tore one.
        holding = list(parts)
    asks = is_paste(for_chat.text) or any(map(_asks, holding))
    return [part for part in parts if part not in holding] + [for_chat] * asks


def _asks(part: Part) -> bool:
    request = part.options[0].request
    is_question = isinstance(request, Talk) and request.kind in ("advice", "question")
    return "?" in masked(part.text) or (is_question and not links(part.text))


def _keeps(part: Part) -> bool:
    request = part.options[0].request
    if request.label == "fact":
        return getattr(request, "kind", "") in ("other", "fix") and "?" not in part.text
    if request.label == "follow":  # A private feed has its key in its address.
        return all(
            "://" in word for word in credentials.redact(part.text).split() if credentials.HIDDEN in word
        )
    return request.label in reading.STORE_A_TEXT
