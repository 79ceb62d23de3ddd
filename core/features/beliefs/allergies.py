"""What Tact says of food and medicine to someone with an allergy. It does not rest on a table of foods."""

from core.features.beliefs import people
from core.features.beliefs.constraints import Constraint, in_words
from core.features.beliefs.exclusions import Exclusions
from core.language import words
from core.language.i18n import tr
from core.models import screen

SIGN = "⚠️"  # It starts the line that names the allergies.


def at_stake(exclusions: Exclusions, text: str, *, surely: bool = False) -> list[Constraint]:
    """Return the allergies that hold, if the talk is on food, on medicine or on what to know of someone."""
    holding = [constraint for constraint in exclusions.holding(text) if constraint.is_medical]
    is_meant = holding and (
        any(people.is_asked_about(exclusions.message, constraint.person) for constraint in holding)
        or any(constraint.broken_by(f"{exclusions.message}. {text}") for constraint in holding)
        or any(
            screen.is_on_intake(words.sentences(said), surely=surely) for said in (exclusions.message, text)
        )
    )
    return holding if is_meant else []


def promises_safety(exclusions: Exclusions, sentence: str) -> bool:
    """Say whether it, or one of its clauses, calls something safe while an allergy is at stake."""
    if not at_stake(exclusions, sentence):
        return False
    clauses = map(screen.stance, words.clauses(sentence))  # A clause by itself is easier to misjudge.
    return screen.stance(sentence).assures or any(clause.surely_assures for clause in clauses)


def caution(exclusions: Exclusions, text: str) -> str:
    """Return the line that names the allergies at stake, or nothing if there are none."""
    if not (constraints := at_stake(exclusions, text, surely=True)):
        return ""
    named = in_words(constraints)
    line = tr("{allergies}. I can't vouch for any food or medicine, so check what is in it.", allergies=named)
    return f"{SIGN} {line}"


def with_caution(exclusions: Exclusions, text: str) -> str:
    return f"{text}\n{caution(exclusions, text)}".strip()
