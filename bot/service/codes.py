"""Random codes and tokens. The core has no source of chance that would do for a secret."""

import secrets

_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"  # No look-alikes. Each is worth five bits.


def new_code(length: int = 10) -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(length))


def new_token() -> str:
    return new_code(32)
