"""The context manager and the function."""

import functools
import types
from collections.abc import Callable
from typing import Any

from . import _native
from ._readings import NotCounted, Reading
from ._untraced import Untraced

# Enough for the interpreter to specialise the loop, and so to take each route to `__exit__`.
CALIBRATION_BLOCKS = 20


class Counts(_native.Block):
    """The readings of one block or call, available once it has ended."""

    __slots__ = ("result",)
    result: Any

    def __getitem__(self, event: str) -> int:
        """The count of `event`. It raises NotCounted unless that is a full count."""
        reading = self.reading(event)
        if reading.value is None or reading.status != "counted":
            detail = f"{reading.event} is {reading.status} ({reading.cause}): {reading.detail}"
            raise NotCounted(reading.cause or "", detail, reading.remedy or "")
        return reading.value

    def reading(self, event: str) -> Reading:
        """The whole reading of `event`, whatever its status."""
        for reading in self.readings:
            if reading.event.strip().casefold() == event.strip().casefold():
                return reading
        raise KeyError(event)

    @property
    def readings(self) -> list[Reading]:
        """Every reading, in the order of the events."""
        return list(map(_reading, self._counter.events, self._ended()[0]))

    def _ended(self) -> "tuple[tuple[_native.RawReading, ...], _native.CostHandle]":
        if self._outcome is None:
            raise RuntimeError("the block has not ended: use its counts after the `with` statement")
        return self._outcome

    def __repr__(self) -> str:
        shown = ", ".join(
            f"{r.event}={r.value}" + ("" if r.status == "counted" else f" ({r.status})")
            for r in (self.readings if self._outcome else ())
        )
        return f"<{type(self).__name__} {shown or 'not ended'}>"


def _reading(event: tuple[str, str], raw: "_native.RawReading") -> Reading:
    value, status, source, coverage, cause, detail, remedy = raw
    status_name = _native.status_name(status)
    return Reading(
        event[0], None if status_name == "missing" else value, status_name,
        _native.source_name(source) if source else None, coverage, cause, detail, remedy, event[1],
    )


def _empty_blocks(counter: _native.Counter) -> None:
    for _ in range(CALIBRATION_BLOCKS):
        with Counts(counter):
            pass
    Counts(counter)._call(None, ())


def calibrated(counter: _native.Counter) -> _native.Counter:
    """Teach `counter` what an empty block counts, so that it can leave that out."""
    unspecialised = types.FunctionType(_empty_blocks.__code__.replace(), globals())
    counter.calibrating = True
    with Untraced():
        unspecialised(counter)
    counter.calibrating = False
    return counter


@functools.lru_cache(maxsize=16)
def counter_for(events: str, source: str, threads: bool) -> _native.Counter:
    return calibrated(_native.Counter(events, source, threads))


def count(events: str = "instructions", *, source: str = "auto", threads: bool = False) -> Counts:
    """
    A context manager that counts `events`, a comma-separated list, on the calling thread.
    With `threads`, it also counts the threads that the block starts.
    """
    return Counts(counter_for(events, source, threads))


def measure(
    function: Callable[..., object], /, *arguments: object,
    events: str = "instructions", source: str = "auto", threads: bool = False,
) -> Counts:
    """Count one call of `function(*arguments)`. Its return value is the `result` of the counts."""
    counts = count(events, source=source, threads=threads)
    counts.result = counts._call(checked(function), arguments)
    return counts


def checked(function: Callable[..., object]) -> Callable[..., object]:
    if not callable(function):
        raise TypeError(f"expected a function and then its arguments, not {type(function)}")
    return function
