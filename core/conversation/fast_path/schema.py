"""Reading with a language model, for one that is capable. Its schema is generated from the request types."""

import json
from functools import cache
from typing import get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from core import prompts
from core.actions.requests import Request
from core.conversation.fast_path.reading import Option, Part, Reading
from core.conversation.fast_path.requests import REQUESTS
from core.models import LanguageModel

MAX_TOKENS = 200
TRUSTED = 0.9  # As a chance: enough to act on, and not enough to forget without asking.

_CALLS = TypeAdapter(list[dict[str, str | list[str] | None]])


def read(model: LanguageModel, text: str, last_said: str, budget: int) -> Reading | None:
    """None unless the answer fits the schema, and each argument is a span of the text."""
    given = {"schema": _schema(), "text": json.dumps(text, ensure_ascii=False), "last_said": last_said}
    prompt = prompts.build("requests", model, budget, given, {})
    (answer,) = model.write(prompt, count=1, max_tokens=MAX_TOKENS, seed=0, adapter=None)
    try:
        calls = _CALLS.validate_json(answer[answer.index("[") : answer.rindex("]") + 1])
        requests = [REQUESTS[str(call.get("request"))].model_validate(call) for call in calls]
    except (KeyError, ValueError, ValidationError):
        return None
    if not requests or any(span.casefold() not in text.casefold() for one in requests for span in one.spans):
        return None
    own_words = [text if len(requests) == 1 else " ".join(one.spans) or text for one in requests]
    return Reading(
        text, [Part(its, [Option(one, TRUSTED)]) for its, one in zip(own_words, requests, strict=True)]
    )


@cache
def _schema() -> list[str]:
    return [
        f"{label}({', '.join(_arguments(request))}): {request.__doc__}" for label, request in REQUESTS.items()
    ]


def _arguments(request: type[Request]) -> list[str]:
    def shown(name: str, annotation: object) -> str:
        if name == "kind":
            return f"kind={'|'.join(filter(None, get_args(annotation)))}"
        return f"{name}[]" if get_origin(annotation) is list else name

    return [shown(name, field.annotation) for name, field in request.model_fields.items()]
