"""Mapping a function over many items on every core.

Workers are fresh interpreters that import only the function's module. multiprocessing would be unsafe
in someone else's program: `fork` copies a process whose threads hold locks, `spawn` runs the caller's
script again, and a daemonic process, as in Airflow or Celery, may use neither.
"""

import importlib
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, Self, TypeVar

from catalog.collector import collect_rarely

T = TypeVar("T")
R = TypeVar("R")

_MAX_PROCESSES = 8
_CHUNKS_PER_PROCESS = 16
_PIPE_BYTES = 1 << 20
_IDLE: "list[_Worker]" = []  # of `call_within`, kept for its next call. They end when this process does
_SHARED: "list[_Worker]" = []  # that of `head_start`, while no pool has it


@contextmanager
def head_start(*modules: str) -> Iterator[None]:
    """Start a worker now, for the pools inside to take in turn. It imports `modules` while this process works."""
    workers = [_Worker(*modules)] if _cores() > 1 else []
    _SHARED.extend(workers)
    try:
        yield
    finally:
        _SHARED.clear()
        for worker in workers:
            worker.stop()


class Pool:
    """Up to `processes` processes, this one included. `map` goes on without a worker until that has imported `module`.

    The worker of a `head_start` joins even a pool of one, since it costs nothing more.
    A function must be importable by name, or a `partial` of such a function; items and results must pickle.
    `here` does the same as the function, in a way that is quicker in this process.
    """

    def __init__(self, processes: int, module: str = __name__, at_most: int = _MAX_PROCESSES) -> None:
        self._borrowed = []
        with suppress(IndexError):
            self._borrowed.append(_SHARED.pop())
        self._own = [
            _Worker(module) for _ in range(min(processes, _cores(), at_most) - 1 - len(self._borrowed))
        ]
        self._workers = self._borrowed + self._own
        self._queue = ThreadPoolExecutor(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self._queue.shutdown(wait=False, cancel_futures=True)
        for worker in self._own:
            worker.stop()
        if not error:  # or it may still be at work
            _SHARED.extend(self._borrowed)

    @property
    def has_workers(self) -> bool:
        return bool(self._workers)

    def start(
        self, function: Callable[[T], R], item: T, here: Callable[[T], R] | None = None
    ) -> Callable[[], R]:
        """Queue one call for another core, if there is one, and give a function that waits for its result.

        With `here`, a call that hasn't begun when its result is wanted is made in this process.
        """
        call_here = partial(here or function, item)
        if not self._workers:
            return call_here
        future = self._queue.submit(self._workers[0].run, function, [item])

        def result() -> R:
            if (here and future.cancel()) or future.exception():
                return call_here()
            return future.result()[0]

        return result

    def map(
        self, function: Callable[[T], R], items: Sequence[T], here: Callable[[T], R] | None = None
    ) -> Iterator[R]:
        """The results in order. Workers go on while the caller deals with each."""
        here = here or function
        if not self._workers or len(items) < 2:
            yield from map(here, items)
            return
        size = max(1, len(items) // (_CHUNKS_PER_PROCESS * (len(self._workers) + 1)))
        starts = range(0, len(items), size)
        waiting = deque(starts)
        done: dict[int, list[R]] = {}

        def run_here(start: int) -> list[R]:
            return [here(item) for item in items[start : start + size]]

        def feed(worker: _Worker) -> None:
            with suppress(IndexError, *_Worker.FAILURES):
                while waiting:
                    with worker.if_free() as is_free:
                        if is_free:
                            start = waiting.popleft()
                            done[start] = worker.run(function, items[start : start + size])

        with ThreadPoolExecutor(len(self._workers)) as feeders:
            feeding = [feeders.submit(feed, worker) for worker in self._workers]
            try:
                for start in starts:
                    while start not in done and (other := _take(waiting)) is not None:
                        done[other] = run_here(other)
                    if start not in done:
                        for future in feeding:
                            future.result()
                    # What a worker failed at is run again here, so that an error arrives whole, with its traceback.
                    yield from done.pop(start, None) or run_here(start)
            finally:
                waiting.clear()


def call_within(seconds: float, function: Callable[[T], R], item: T) -> R:
    """Raises TimeoutError after `seconds`. The call gets a process of its own, since a thread can't be stopped."""
    worker = _idle_worker() or _Worker(__name__)
    timer = threading.Timer(seconds, worker.kill)
    timer.start()
    try:
        return worker.run(function, [item])[0]
    except _Worker.FAILURES:
        worker.stop()
        raise TimeoutError from None
    finally:
        timer.cancel()
        timer.join()
        _IDLE.append(worker)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _idle_worker() -> "_Worker | None":
    with suppress(IndexError):
        while not (worker := _IDLE.pop()).is_alive():
            worker.stop()
        return worker
    return None


def _take(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


class _Worker:
    FAILURES = (OSError, EOFError, pickle.UnpicklingError)

    def __init__(self, *modules: str) -> None:
        # -P and the path: a project's own files must not shadow the modules that this process imported.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            bufsize=_PIPE_BYTES,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        _widen(self._process.stdin, self._process.stdout)
        self._started, self._turn = threading.Event(), threading.RLock()
        threading.Thread(target=self._start, args=[modules], daemon=True).start()

    def _start(self, modules: Sequence[str]) -> None:
        with suppress(ValueError, *self.FAILURES):  # it was stopped first, or the next call will fail too
            self._call(_import, modules)
        self._started.set()

    @contextmanager
    def if_free(self) -> Iterator[bool]:
        """Waits a moment for it to have started and to be idle. If so, it is this thread's until the block ends."""
        is_free = self._started.wait(0.002) and self._turn.acquire(timeout=0.002)
        try:
            yield is_free
        finally:
            if is_free:
                self._turn.release()

    def run(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        self._started.wait()
        with self._turn:
            return self._call(function, items)

    def _call(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        assert self._process.stdin and self._process.stdout
        pickle.dump((function, items), self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()
        results: list[R] = pickle.load(self._process.stdout)
        return results

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def stop(self) -> None:
        with suppress(OSError), self._process:
            self.kill()


def _widen(*pipes: IO[bytes] | None) -> None:
    """After each read or write, a thread waits for its turn to run. So the fewer that a message takes, the better."""
    if sys.platform == "linux":
        import fcntl

        for pipe in filter(None, pipes):
            with suppress(OSError):  # the user may be allowed no more
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def _import(module: str) -> None:
    importlib.import_module(module)


def _serve() -> None:
    collect_rarely()
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # a stray print must not corrupt a reply
    while True:  # until the parent kills this process, or its end of the pipe closes
        function, items = pickle.load(requests)
        replies.write(pickle.dumps([function(item) for item in items], pickle.HIGHEST_PROTOCOL))
        replies.flush()


if __name__ == "__main__":
    _serve()
