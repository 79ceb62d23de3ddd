"""A belief holds the user's sentence. A taste keeps its sign only if its evidence plainly bears it out."""

import re

import sqlalchemy as sa
from alembic import op

from core.language import liking, words
from core.store.migrations.actions import Values, rewrite, rewrite_actions

revision = "0015"
down_revision = "0014"

LONGEST_PIECE = 330  # Characters
DOUBTFUL = 0.55
ALLERGY = re.compile(r"\b(?:i['’]?m|i am) allergic to ([^.;!?]+)", re.IGNORECASE)
# The subjects of facts as formats before 0007 had them.
SUBJECTS = {"^живу$": "live", " зовут$": " name", " work for$": " work at"}

_TEXTS = ("kind", "subject", "about", "text", "value", "state", "source")
BELIEF = sa.table(
    "belief",
    *map(sa.column, ("id", "user_id", "confidence", *_TEXTS)),
    sa.column("liked", sa.Boolean()),
    sa.column("evidence", sa.JSON()),
)


def upgrade() -> None:
    connection = op.get_bind()
    notes: set[tuple[int, str]] = set()
    for belief in map(dict, connection.execute(BELIEF.select().order_by(BELIEF.c.id)).mappings().all()):
        row, new = BELIEF.c.id == belief["id"], _converted(belief)
        note = new["user_id"], new["text"]
        if new["kind"] == "note" and note in notes:
            connection.execute(BELIEF.delete().where(row))  # One sentence had been cut into several tastes.
        elif new != belief:
            connection.execute(BELIEF.update().where(row).values(new))
        if new["kind"] == "note":
            notes.add(note)
    rewrite("undostep", "changes", lambda changes: list(map(_change, changes)), containing='"belief"')
    rewrite_actions(
        NoteConstraint=lambda action: _remember(action, kind=action["kind"]),
        NoteDetail=_detail,
        NoteFact=lambda action: _remember(action, sentence=action["fact"][2]),
        NoteTastes=lambda action: _remember(action, sentence=action["quote"]),
    )

    # A record had one vector, and a question none. Until they are embedded anew, their words find them.
    message = sa.table("message", *map(sa.column, ("kind", "text", "vector", "unread")))
    is_record = message.c.kind.in_(("heard", "observation", "reflection")) & (message.c.text != "")
    has_pieces = sa.or_(*(message.c.text.contains(mark) for mark in (". ", "? ", "! ", "\n")))
    is_outdated = has_pieces | message.c.vector.is_(None) | (sa.func.length(message.c.text) > LONGEST_PIECE)
    op.execute(message.update().where(is_record & is_outdated).values(unread=True))


def _converted(belief: Values) -> Values:
    if belief["kind"] == "fact":
        for old, new in SUBJECTS.items():
            belief = belief | {"subject": re.sub(old, new, belief["subject"])}
        if belief["value"] and belief["subject"].removeprefix(f"{belief['about']} ") == belief["value"]:
            return _note(belief, _sentence(belief, belief["value"]) or belief["text"])  # Such as a routine.
    return _taste(belief) if belief["kind"] == "taste" and belief["source"] == "chat" else belief


def _taste(taste: Values) -> Values:
    """Give a taste its sentence. One that the user has confirmed since, or picked by a button, has none."""
    subject, said = taste["subject"], [text for _, text in taste["evidence"]]
    if not taste["liked"] and any(words.names(thing, subject) for thing in ALLERGY.findall(". ".join(said))):
        allergy = {
            "kind": "constraint",
            "subject": "allergy",
            "value": subject,
            "text": f"Allergy: {subject}",
        }
        return taste | allergy | {"liked": True}
    if not (sentence := _sentence(taste, subject)):
        return taste
    found = liking.sign(sentence, subject)
    if found is liking.Sign.DISLIKED:
        return taste | {"text": sentence, "liked": False}
    # A liking that was given up, or is in doubt, steers no suggestion. The tagger had seen it change.
    has_changed = taste["state"] == "revised" and (not taste["liked"] or taste["confidence"] < DOUBTFUL)
    if liking.is_certain(sentence, subject, liked=taste["liked"]) or (
        has_changed and found is not liking.Sign.PARTIAL
    ):
        return taste | {"text": sentence}
    return _note(taste, sentence)


def _sentence(belief: Values, thing: str) -> str:
    """Return the sentence of the latest evidence that names the thing."""
    latest = (sentence for _, text in belief["evidence"][-1:] for sentence in words.sentences(text))
    return next((sentence for sentence in latest if words.touches(sentence, thing)), "").rstrip(" .!")


def _note(belief: Values, sentence: str) -> Values:
    return belief | {"kind": "note", "subject": sentence, "text": sentence, "value": "", "liked": True}


def _change(change: Values) -> Values:
    """Convert the row that an undo would bring back. One that would turn a taste drops its sentence."""
    before = change["before"]
    if change["table"] != "belief" or not before:
        return change
    if change["after"] is None:
        return change | {"before": _converted(before)}
    if "liked" in before:
        text = op.get_bind().scalar(sa.select(BELIEF.c.text).where(BELIEF.c.id == change["keys"][0][0]))
        return change | {"before": before | {"text": ""}, "after": change["after"] | {"text": text or ""}}
    return change


def _remember(action: Values, **fields: str) -> Values:
    given = {"about": action.get("who", ""), "thing": action.get("value", ""), "quote": action["quote"]}
    return {"action": "Remember", "sentence": ""} | given | fields


def _detail(action: Values) -> Values:
    if action["kind"] not in ("date", "routine", "other"):
        return _remember(action, kind=action["kind"])
    return _remember(action, what=action.get("what", ""), sentence=action["quote"])
