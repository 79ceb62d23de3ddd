"""Which statuses mean that the user must not be disturbed."""

import re

_BUSY = re.compile(
    r"""\b(
        busy | do\ not\ disturb | don['’]?t\ disturb | dnd | deep\ work | focus\ (mode|time)
      | asleep | sleep(ing)? | nap(ping)? | driving | at\ the\ wheel | presenting | meditating
      | meeting | stand-?up(?!\ comedy) | interview(ing)? | exam | lecture | in\ class
      | (on|in)\ (an?\ |the\ )?(\w+\ )?call | on\ the\ phone | (phone|video|conference|zoom)\ call
      | giving\ a\ (talk|presentation)
      | занят[аы]? | не\ беспокоить | сплю | спать | за\ рул[её]м | встреч[аеу] | совещани[ея] | созвоне?
      | beschäftigt | nicht\ stören | schlafe | besprechung | termin | prüfung | vorlesung | am\ steuer
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
# "Preparing for an exam" and "done with the meeting" name a busy thing without being in it.
_NOT_IN_IT = re.compile(
    r"\b(not|no|no longer|after|before|for|from|out of|done with|finished|left|between)( \w+){0,2} $",
    re.IGNORECASE,
)


def is_busy(text: str) -> bool:
    return any(not _NOT_IN_IT.search(text[: match.start()]) for match in _BUSY.finditer(text))
