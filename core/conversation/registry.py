"""All that a user can ask for. Tools, the tagger's labels, commands and /help come from here."""

from core.userdata import parts
from core.userdata.feature import FEATURE as USERDATA

PARTS = (*parts.PARTS, USERDATA)
ACTIONS = [action for part in PARTS for action in part.actions]
FINISHERS = [part.finish for part in PARTS]
