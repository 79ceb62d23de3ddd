"""The rest of the interview: one question a day at most, each asked once."""

from functools import partial

from core.features.profile import fields
from core.language.i18n import tr
from core.openings import USEFUL, Opening
from core.profile import DAY, Profile
from core.store import Turn


def openings(turn: Turn) -> list[Opening]:
    """It is answered by a tap, since the user's next line may well be about something else."""
    profile = turn.profile
    unset = [
        field
        for field in map(fields.named, profile.to_ask)
        if getattr(profile, field.attribute) == Profile.model_fields[field.attribute].default
    ]
    if not unset or profile.last_asked == turn.today:
        return []
    field = unset[0]
    return [
        Opening(
            reason="question",
            key=f"profile:{field.name}/interview",
            subject=tr(field.label),
            fact=tr("A question, so that I fit you better: {question}", question=tr(field.question)),
            worth=USEFUL,
            until=turn.midnight + DAY,
            buttons=[*field.buttons("/profile"), [(tr("✏️ Type an answer"), f"/profile {field.name}")]],
            raised=partial(_note_asked, name=field.name),
        )
    ]


def _note_asked(turn: Turn, name: str) -> None:
    turn.edit_profile(to_ask=[one for one in turn.profile.to_ask if one != name], last_asked=turn.today)
