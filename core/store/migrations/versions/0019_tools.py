"""A waiting call of a connected tool becomes the action for its purpose, and has no event of its own."""

from core.store.migrations.actions import Values, renamed, rewrite_actions, rewrite_events

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    rewrite_actions(CallTool=_action, AskToWatch=renamed("ShowWatches", text=None))
    rewrite_events(tool=_event)


def _action(old: Values) -> Values:
    if not old.get("tool"):
        return {"action": "ListTools"}
    call = {"tool": old["tool"], "arguments": old.get("arguments", {})}
    if old.get("minutes"):
        return {"action": "StartWatch", "minutes": old["minutes"]} | call
    return {"action": "AgreedCall" if old.get("agreed") else "CallTool"} | call


def _event(old: Values) -> Values:
    header = {name: value for name, value in old.items() if name in ("user", "id", "at", "origin")}
    if old.get("text"):
        return header | {"kind": "text", "text": old["text"]}
    return header | {"kind": "fetch", "action": _action(old)}
