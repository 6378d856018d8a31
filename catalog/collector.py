"""Keeping Python's garbage collector from scanning a project's millions of objects, few of which form cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def age_all() -> None:
    """Count all that exists as old, without scanning it. The next collections then scan only what is newer."""
    gc.freeze()
    gc.unfreeze()


@contextmanager
def collector_paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
