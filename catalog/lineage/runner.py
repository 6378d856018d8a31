"""Running jobs: from the cache where possible, and on every core when there are many."""

import gc
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import msgspec

from catalog.collector import age_all, collector_paused
from catalog.lineage.jobs import Job, Outcome
from catalog.lineage.outcome_cache import OutcomeCache
from catalog.parallel import Pool

_JOBS_PER_PROCESS = 100  # fewer are done before another process has started
_MIN_SAMPLE = 16  # a smaller round says little of how many jobs the cache lacks
_TRACING = "catalog.lineage.model"
_decode = msgspec.msgpack.Decoder(Outcome).decode


class Runner(ExitStack):
    def __init__(self, cache_dir: Path | None, expected_jobs: int) -> None:
        super().__init__()
        self._cache = OutcomeCache(cache_dir)
        self._expected = expected_jobs
        self._depth = 0
        self._pool: Pool | None = None
        # Held for as long as the runner is. Freeing them takes a twentieth of `check`, and exiting does it for nothing.
        self._given: list[list[Outcome]] = []

    def __enter__(self) -> Self:
        """May be nested. Only the outermost saves the cache, which drops whatever hasn't been used by then."""
        self._depth += 1
        if self._depth > 1:
            return self
        self.callback(self._cache.save)
        self.enter_context(collector_paused())
        return self

    def __exit__(self, *details: Any) -> None:
        self._depth -= 1
        if not self._depth:
            self._pool = None  # which stops with the rest
            super().__exit__(*details)

    def run(self, jobs: list[Job]) -> list[Outcome]:
        encoded = [msgspec.msgpack.encode(job) for job in jobs]
        found = {job: outcome for job in encoded if (outcome := self._cache.get(job))}
        missing = [job for job in dict.fromkeys(encoded) if job not in found]
        traced = self._trace(missing, len(jobs))
        outcomes = []
        for job in encoded:  # each is decoded while workers trace the later ones
            if job not in found:
                found[job] = next(traced)
                self._cache.put(job, found[job])
            outcomes.append(_decode(found[job]))
        self._given.append(outcomes)
        return outcomes

    def _trace(self, missing: list[bytes], asked: int) -> Iterator[bytes]:
        if self._pool is None and len(missing) >= _MIN_SAMPLE:
            expected_misses = max(self._expected, asked) * len(missing) // asked
            if (processes := expected_misses // _JOBS_PER_PROCESS) > 1:
                self._pool = self.enter_context(Pool(processes, _TRACING))
        if self._pool:
            return self._pool.map(_run, missing)
        with Pool(1) as pool:
            if 0 < len(missing) < _JOBS_PER_PROCESS and _TRACING not in sys.modules:
                wait = pool.start(_run_all, missing)  # a worker is done before sqlglot has loaded here
                return iter(wait())
            return iter(list(pool.map(_run, missing)))


def _run_all(jobs: list[bytes]) -> list[bytes]:
    return list(map(_run, jobs))


def _run(job: bytes) -> bytes:
    """Bytes in and out, which cost nothing to pickle."""
    from catalog.lineage.model import trace_model  # a run that is all cached never loads sqlglot

    with collector_paused():
        age_all()
        outcome = msgspec.msgpack.encode(trace_model(msgspec.msgpack.decode(job, type=Job)))
        gc.collect(0)  # just this model's tree, which is full of cycles
    return outcome
