"""Errors whose message is meant for the user."""

from os import PathLike


class CircKGError(Exception):
    """Something the user can put right; the message says what."""


class BusyError(CircKGError):
    """Another circkg is doing the same job."""


class TooFewPairsError(CircKGError):
    """The data cannot be split as asked."""


class InputError(CircKGError):
    """A file that cannot be used."""

    def __init__(self, file: str | PathLike[str], cause: str, row: int | None = None) -> None:
        super().__init__(f"{file}{'' if row is None else f', row {row}'}: {cause}")
        self.file, self.cause, self.row = file, cause, row
