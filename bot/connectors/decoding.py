"""Text from a file that does not say how it is encoded."""

from bs4 import UnicodeDammit
from chardetng_py import detect


def decode(data: bytes) -> str:
    """A few odd bytes say little, so the detector is told to expect a Western country's code page."""
    return UnicodeDammit(data, user_encodings=[detect(data, allow_utf8=True, tld=b"de")]).unicode_markup or ""
