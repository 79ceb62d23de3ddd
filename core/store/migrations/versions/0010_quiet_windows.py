"""Quiet hours, and wishes for no nudges before or after a time or on some days, become a list of windows."""

import json

import sqlalchemy as sa
from alembic import op

from core.store.migrations.actions import Values, rewrite, rewrite_actions

revision = "0010"
down_revision = "0009"

USUAL_NIGHT = {"start": "22:00:00", "end": "08:00:00"}
OPEN_WINDOW = {"start": None, "end": None, "days": [0, 1, 2, 3, 4, 5, 6], "since": None, "until": None}
WINDOW_FIELDS = {"not_before": "end", "not_after": "start", "days_off": "days"}


def upgrade() -> None:
    beliefs = sa.table("belief", *map(sa.column, ("id", "kind", "subject", "value")))
    wished = beliefs.select().where(beliefs.c.kind == "wish", beliefs.c.subject.in_(WINDOW_FIELDS))
    for belief in op.get_bind().execute(wished).all():
        window = _wish({"subject": belief.subject, "value": belief.value})
        op.execute(beliefs.update().where(beliefs.c.id == belief.id).values(window))
    rewrite("user", "profile", _profile)
    rewrite("undostep", "changes", lambda changes: [_change(change) for change in changes])
    rewrite_actions(NoteWish=_action)


def _profile(profile: Values) -> Values:
    windows = [profile.get("quiet", USUAL_NIGHT)]
    windows += [{field: profile[wish]} for wish, field in WINDOW_FIELDS.items() if profile.get(wish)]
    kept = {name: value for name, value in profile.items() if name not in WINDOW_FIELDS}
    return kept | {"quiet": [OPEN_WINDOW | window for window in windows if window]}


def _wish(belief: Values) -> Values:
    """Convert a wish's row, or the columns of it that an undo step holds."""
    field, value = WINDOW_FIELDS[belief["subject"]], belief["value"]
    window = json.dumps({field: json.loads(value) if field == "days" else value}, separators=(",", ":"))
    return belief | {"subject": "quiet", "value": window}


def _change(change: Values) -> Values:
    sides = {side: change[side] for side in ("before", "after") if change[side]}
    if change["table"] == "user":
        return change | {
            side: values | {"profile": _profile(values["profile"])}
            for side, values in sides.items()
            if "profile" in values
        }
    if change["table"] == "belief":
        return change | {side: _belief(values, change["keys"][0][0]) for side, values in sides.items()}
    return change


def _belief(values: Values, number: int) -> Values:
    """Convert a recorded wish. A restated one is recorded without its subject, which its row still tells."""
    if "subject" in values:
        return (
            _wish(values) if values.get("kind") == "wish" and values["subject"] in WINDOW_FIELDS else values
        )
    query = sa.text("SELECT value FROM belief WHERE id = :id AND kind = 'wish' AND subject = 'quiet'")
    if not values.get("value") or not (window := op.get_bind().scalar(query, {"id": number})):
        return values
    subject = next(wish for wish, field in WINDOW_FIELDS.items() if field in json.loads(window))
    return values | {"value": _wish({"subject": subject, "value": values["value"]})["value"]}


def _action(wish: Values) -> Values:
    """Convert a wish that waits behind a button."""
    if wish["field"] not in WINDOW_FIELDS:
        return wish
    window = {WINDOW_FIELDS[wish["field"]]: wish["value"]}
    return {"action": "AddQuiet", "windows": [window], "quote": wish["quote"]}
