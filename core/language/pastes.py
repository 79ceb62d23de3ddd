"""Telling a paste from the user's own words. It goes by size alone, so no wording gets past it."""

LONGEST_OWN = 400  # Characters
LONGEST_OWN_IN_LINES = 160  # Of three lines or more.


def is_paste(text: str) -> bool:
    return len(text) > (LONGEST_OWN_IN_LINES if text.count("\n") >= 2 else LONGEST_OWN)
