"""Events that were acknowledged and still wait for the model. They survive a restart."""

from sqlmodel import Session, col, select

from core.events import SLOW, Slow
from core.store.database import Store
from core.store.tables import Receipt


def waiting(db: Session) -> list[Slow]:
    """Oldest first."""
    rows = db.exec(select(Receipt).where(col(Receipt.waiting).is_not(None))).all()
    events = [SLOW.validate_json(row.waiting) for row in rows if row.waiting]
    return sorted(events, key=lambda event: event.at)


def count_attempt(store: Store, event: Slow, step: int = 1) -> int:
    with store.session() as db:
        receipt = db.get(Receipt, event.id)
        if receipt is None:  # The user has erased their data.
            return 0
        receipt.attempts += step
        return receipt.attempts


def drop(db: Session, event: Slow) -> None:
    """It counts as answered."""
    db.get_one(Receipt, event.id).waiting = None
