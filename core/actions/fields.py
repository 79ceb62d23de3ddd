"""The types of an action's fields. They hold words, which code resolves: no model works out a date."""

from typing import Annotated, TypeVar

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

T = TypeVar("T")

Hidden = Annotated[T, SkipJsonSchema()]  # For code or the tagger. A model neither sees nor sets it.
Ref = Annotated[str, Field(description="An id such as task#3, or words from it")]
TimePhrase = Annotated[str, Field(description="Words for a time, or ISO")]
