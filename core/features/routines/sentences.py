"""Reading "pause the cycling routine" without a model."""

import re

from core.actions import Action
from core.features.routines.actions import ChangeRoutine, ShowRoutines
from core.features.routines.tables import Routine
from core.language import words
from core.store import Turn

_VERBS = {
    "pause": "pause|suspend|pausier\\w*|приостанови\\w*",
    "resume": "resume|restart|unpause|reaktivier\\w*|возобнови\\w*",
    "delete": "delete|remove|cancel|stop|end|lösch\\w*|beende|удали\\w*|отмени\\w*",
    "run": "run|try|test|starte|teste|запусти\\w*",
    "show": "show|list|what are|zeig\\w*|покажи\\w*",
}
_SENTENCE = re.compile(
    rf"(?:please |bitte )?(?:{'|'.join(f'(?P<{how}>{verbs})' for how, verbs in _VERBS.items())}) "
    r"(?P<before>[\w' ]{,40}?)(?:routinen?|routines|поручени\w)\b(?P<after>[\w# ]{,40})[.!?]*"
)


def claim(turn: Turn, sentence: str) -> Action | None:
    """Return the action of a sentence that names one routine by its id or a word, or the only one."""
    match = _SENTENCE.fullmatch(words.fold(sentence))
    if not (match and (routines := turn.all(Routine))):
        return None
    how, which = next(how for how in _VERBS if match[how]), f"{match['before']} {match['after']}"
    said = set(words.distinctive(which)) - set(words.stems("now jetzt"))
    named = [one for one in routines if said <= {str(one.id), *words.stems(one.prompt)}]
    if how == "show":
        return None if said else ShowRoutines()
    return ChangeRoutine.model_validate({"which": str(named[0].id), "how": how}) if len(named) == 1 else None
