"""A progress bar on standard error, shown only for long operations."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tqdm import tqdm

_DELAY_SECONDS = 1.5
_is_enabled = ContextVar("is_enabled", default=True)


class _ProgressBar(tqdm):  # type: ignore[type-arg]
    """A bar with a thread lock, since tqdm's default lock starts a helper process."""


_ProgressBar.set_lock(threading.RLock())


def track_progress[Item](
    items: Iterable[Item], description: str, total: int | None = None
) -> Iterable[Item]:
    """Return `items` with a progress bar that appears after a delay and is cleared at the end."""
    if not _is_enabled.get():
        return items
    # The remaining time is omitted, since start-up time would distort its estimate.
    bar_format = "{desc} {percentage:3.0f}% |{bar:30}| {elapsed}"
    interval = 0.5 if sys.stderr.isatty() else 2  # A log file keeps every update.
    return _ProgressBar(
        items,
        description,
        total,
        delay=_DELAY_SECONDS,
        mininterval=interval,
        leave=False,
        bar_format=bar_format,
    )


@contextmanager
def quiet() -> Iterator[None]:
    """Hide progress bars inside a ``with`` block.

    Yields
    ------
    None
        Control passes to the block.
    """
    token = _is_enabled.set(False)
    try:
        yield
    finally:
        _is_enabled.reset(token)
