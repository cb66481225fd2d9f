"""The error that users see as one message, without a traceback."""

from collections.abc import Iterable, Sequence
from typing import Any


class InputError(ValueError):
    """A file or parameter is wrong. The message says what, where, and what to do."""


class SimulatorLost(InputError):
    """A live simulator stopped answering. The flight under way has no outcome at all."""

    finished: Sequence[Any] = ()


def listing(items: Iterable[object], most: int = 12) -> str:
    """Quote names for a message, cutting a long list short."""
    names = [repr(str(item)) for item in items]
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
