"""Merged actions, the look-up of a town as an action, and a kind of topic that is no longer made."""

from alembic import op

from core.store.migrations.actions import Values, renamed, rewrite_actions, rewrite_events

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    rewrite_actions(
        Unmute=lambda action: action | {"action": "Mute", "kind": "on"},
        ShowMuted=renamed("Mute"),
        AskForBrief=renamed("SendBrief"),
    )
    rewrite_events(place=_look_up)
    op.execute("UPDATE decision SET topic_kind = NULL WHERE topic_kind = 'follow-up'")


def _look_up(event: Values) -> Values:
    kept = {name: value for name, value in event.items() if name != "place"}
    return kept | {"kind": "fetch", "action": {"action": "LookUpTown", "place": event["place"]}}
