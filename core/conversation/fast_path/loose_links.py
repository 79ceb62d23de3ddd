"""Keeping a link that stands beside a request, as in "remind me at 5 to pay. Here it is: https://…"."""

from collections.abc import Sequence

from core.actions.requests import Request
from core.features.agenda.adding import AddItems
from core.features.agenda.event_actions import AddEvent
from core.features.agenda.reminding import Remind
from core.language.text import links_in


def attached(parts: Sequence[tuple[str, Request, bool]]) -> list[Request]:
    """Return the requests, with each link that none has taken added to the nearest that stores a text.

    A part is its words, its request, and whether that is sure. A question or another order keeps its links.
    """
    requests = [request for _, request, _ in parts]
    storing = [
        place for place, request in enumerate(requests) if isinstance(request, AddItems | Remind | AddEvent)
    ]
    for place, (text, request, is_sure) in enumerate(parts if storing else ()):
        if place in storing or not (text.endswith("?") or (is_sure and request.is_order)):
            nearest = max((other for other in storing if other <= place), default=storing[0])
            taken = (
                {link for span in request.spans for link in links_in(span)}
                if is_sure or place in storing
                else ()
            )
            if loose := [link for link in links_in(text) if link not in taken]:
                requests[nearest] = _with_links(requests[nearest], loose)
    return requests


def _with_links(request: Request, loose: list[str]) -> Request:
    match request:
        case AddItems(item=[*others, last]) if not links_in(last):
            return request.model_copy(update={"item": [*others, " ".join([last, *loose])]})
        case AddItems(item=items):
            return request.model_copy(update={"item": [*items, *loose]})
        case Remind(what=what):
            return request.model_copy(update={"what": [*what, *loose]})
        case AddEvent(what=what):
            return request.model_copy(update={"what": " ".join([what, *loose]).strip()})
    return request
