"""Actions that were merged, and what only earlier formats stored."""

from core.store.migrations.actions import renamed, rewrite_actions

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    rewrite_actions(
        Unmute=lambda action: action | {"action": "Mute", "kind": "on"},
        ShowMuted=renamed("Mute"),
        AskForBrief=renamed("SendBrief"),
    )
