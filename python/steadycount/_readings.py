"""Readings, and the errors that stand in for a number."""

from typing import NamedTuple


class Error(Exception):
    """A failure in the library. `cause` is a stable word, such as "unknown-event"."""

    def __init__(self, cause: str, detail: str, remedy: str) -> None:
        super().__init__(cause, detail, remedy)
        self.cause, self.detail, self.remedy = cause, detail, remedy

    def __str__(self) -> str:
        return f"{self.detail}\nRemedy: {self.remedy}" if self.remedy else self.detail


class NotCounted(Error):
    """A count was asked for, and the reading is not a full count."""


class Reading(NamedTuple):
    """One result. `value` is None when the status is "missing"."""

    event: str
    value: int | None
    status: str
    source: str | None
    coverage: float
    cause: str | None
    detail: str | None
    remedy: str | None
    unit: str
