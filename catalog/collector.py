"""Keeping Python's garbage collector from scanning a project's millions of objects, few of which form cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = (2_000_000, 50, 100)


def collect_rarely() -> None:
    """For a process of Catalog's own. One that loads a project again and again must call `gc.collect` itself."""
    gc.set_threshold(*_RARELY)


def age_all() -> None:
    """Count all that exists as old, so that the next collections scan only what is newer.

    Not in someone else's program: Python doesn't count these as a reason for a full collection, so none might come.
    """
    if gc.get_threshold() == _RARELY:
        gc.freeze()
        gc.unfreeze()


@contextmanager
def collector_paused() -> Iterator[None]:
    """While tracing, it would rescan the manifest repeatedly, which takes a fifth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
