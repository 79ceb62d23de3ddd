"""Quiet hours, and wishes for no nudges before or after a time or on some days, become a list of windows."""

import json
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

Values = dict[str, Any]

USUAL_NIGHT = {"start": "22:00:00", "end": "08:00:00"}
OPEN_WINDOW = {"start": None, "end": None, "days": [0, 1, 2, 3, 4, 5, 6], "since": None, "until": None}
WINDOW_FIELDS = {"not_before": "end", "not_after": "start", "days_off": "days"}


def upgrade() -> None:
    beliefs = sa.table("belief", *map(sa.column, ("id", "kind", "subject", "value")))
    wished = beliefs.select().where(beliefs.c.kind == "wish", beliefs.c.subject.in_(WINDOW_FIELDS))
    for belief in op.get_bind().execute(wished).all():
        window = _wish({"subject": belief.subject, "value": belief.value})
        op.execute(beliefs.update().where(beliefs.c.id == belief.id).values(window))
    _convert("user", "profile", _profile)
    _convert("undostep", "changes", lambda changes: [_change(change) for change in changes])
    _convert("message", "offers", _actions, containing="NoteWish")


def _convert(table_name: str, column: str, convert: Callable[[Any], Any], containing: str = "") -> None:
    table = sa.table(table_name, sa.column("id"), sa.column(column, sa.JSON()))
    query = table.select().where(sa.cast(table.c[column], sa.Text()).contains(containing))
    for number, stored in op.get_bind().execute(query).all():
        if (converted := convert(stored)) != stored:
            op.get_bind().execute(table.update().where(table.c.id == number).values({column: converted}))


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


def _actions(stored: Any) -> Any:
    """Convert the wishes that wait behind a button, also inside other actions."""
    if isinstance(stored, list):
        return [_actions(element) for element in stored]
    if not isinstance(stored, dict):
        return stored
    if stored.get("action") == "NoteWish" and stored["field"] in WINDOW_FIELDS:
        window = {WINDOW_FIELDS[stored["field"]]: stored["value"]}
        return {"action": "AddQuiet", "windows": [window], "quote": stored["quote"]}
    return {name: _actions(value) for name, value in stored.items()}
