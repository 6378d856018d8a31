"""Running jobs: from the cache where possible, and on every core when there are many."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec

from catalog.lineage.jobs import Job, Outcome
from catalog.lineage.outcome_cache import OutcomeCache
from catalog.parallel import Pool

_JOBS_PER_PROCESS = 100  # fewer are done before another process has started
_MIN_SAMPLE = 16  # a smaller round says little of how many jobs the cache lacks
_FORESEEN_AT_ONCE = 12  # stopping waits for so many
_TRACING = "catalog.lineage.model"
_decode = msgspec.msgpack.Decoder(Outcome).decode


class Runner(ExitStack):
    def __init__(self, cache_dir: Path | None, expected_jobs: int) -> None:
        super().__init__()
        self._cache = OutcomeCache(cache_dir)
        self._expected = expected_jobs
        self._depth = 0
        self._pool: Pool | None = None
        self.foreseen: dict[bytes, bytes] = {}  # outcomes by job, from a `Forerunner`
        # Held for as long as the runner is. Freeing them takes a twentieth of `check`, and exiting does it for nothing.
        self._given: list[list[Outcome]] = []

    def __enter__(self) -> Self:
        """May be nested. Only the outermost saves the cache, which drops whatever hasn't been used by then."""
        self._depth += 1
        if self._depth > 1:
            return self
        self.callback(self._cache.save)
        self.enter_context(_collector_paused())
        gc.freeze()  # or collecting the first model's tree would scan the whole manifest too
        self.callback(gc.unfreeze)
        return self

    def __exit__(self, *details: Any) -> None:
        self._depth -= 1
        if not self._depth:
            self._pool = None  # which stops with the rest
            super().__exit__(*details)

    def run(self, jobs: list[Job]) -> list[Outcome]:
        encoded = [msgspec.msgpack.encode(job) for job in jobs]
        found = {job: outcome for job in encoded if (outcome := self._cache.get(job))}
        new = {job: self.foreseen.pop(job) for job in encoded if job in self.foreseen}
        missing = [job for job in dict.fromkeys(encoded) if job not in found and job not in new]
        new |= zip(missing, self._trace(missing, len(jobs)), strict=True)
        for job, outcome in new.items():
            self._cache.put(job, outcome)
        found |= new
        outcomes = [_decode(found[job]) for job in encoded]
        self._given.append(outcomes)
        return outcomes

    def _trace(self, missing: list[bytes], asked: int) -> list[bytes]:
        if self._pool is None and len(missing) >= _MIN_SAMPLE:
            expected_misses = max(self._expected, asked) * len(missing) // asked
            if (processes := expected_misses // _JOBS_PER_PROCESS) > 1:
                self._pool = self.enter_context(Pool(processes, _TRACING))
        if self._pool:
            return self._pool.map(_run, missing)
        with Pool(1) as pool:
            if missing and len(missing) < _JOBS_PER_PROCESS and _TRACING not in sys.modules:
                return pool.start(_run_all, missing)()  # a worker is done before sqlglot has loaded here
            return pool.map(_run, missing)


class Stopped(Exception):
    pass


class Forerunner(Runner):
    """Runs jobs on the pool's worker alone, for `runner` to find. Once `stopped` is set, it raises `Stopped`."""

    def __init__(self, runner: Runner, pool: Pool) -> None:
        super().__init__(None, 0)
        self.foreseen, self._idle = runner.foreseen, pool
        self.stopped = threading.Event()

    def run(self, jobs: list[Job]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for start in range(0, len(jobs), _FORESEEN_AT_ONCE):
            if self.stopped.is_set():
                raise Stopped
            encoded = list(map(msgspec.msgpack.encode, jobs[start : start + _FORESEEN_AT_ONCE]))
            traced = self._idle.start(_run_all, encoded)()
            self.foreseen.update(zip(encoded, traced, strict=True))
            outcomes += map(_decode, traced)
        return outcomes


def _run_all(jobs: list[bytes]) -> list[bytes]:
    return list(map(_run, jobs))


def _run(job: bytes) -> bytes:
    """Bytes in and out, which cost nothing to pickle."""
    from catalog.lineage.model import trace_model  # a run that is all cached never loads sqlglot

    with _collector_paused():
        outcome = msgspec.msgpack.encode(trace_model(msgspec.msgpack.decode(job, type=Job)))
        gc.collect(0)  # just this model's tree, which is full of cycles
    return outcome


@contextmanager
def _collector_paused() -> Iterator[None]:
    """The garbage collector would otherwise rescan the manifest repeatedly, which takes a fifth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
