"""Errors whose text is fit to show: one line, with the cause and the remedy."""


class TactError(Exception):
    """Something that the user or the operator can put right."""


class InputError(TactError):
    """What the user sent cannot be used. Nothing was changed."""


class SourceError(InputError):
    """A source, a file or a page cannot be read. Its text holds no URL and no token: both are secrets."""


class StorageError(TactError):
    """The database is damaged, or cannot be written. The transaction was rolled back."""


class DamagedError(StorageError):
    def __init__(self, file: object, cause: object) -> None:
        self.cause = " ".join(str(cause).split())
        super().__init__(
            f"{file} is damaged ({self.cause}). Stop Tact, and run `tact restore` to bring back a snapshot "
            "or a backup. It sets the damaged file aside."
        )


class ModelError(TactError):
    """The model could not be loaded or reached."""


class SetUpError(ModelError):
    """It will not pass by itself, so the owner is told."""

    def __init__(self, text: str, *, comes_and_goes: bool = False) -> None:
        super().__init__(text)
        self.comes_and_goes = comes_and_goes  # Then a call that succeeds does not show that it is mended.


class ShortOfMemoryError(ModelError):
    """It may fit once something else has made room."""


def first_line(error: BaseException) -> str:
    """A library's error, cut down to fit inside one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0][:200].rstrip(".") if lines else type(error).__name__
