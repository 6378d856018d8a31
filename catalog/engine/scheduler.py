"""Running a graph's nodes on several threads, each after its parents. It knows nothing about SQL."""

from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor, wait
from queue import SimpleQueue
from typing import Any, TypeVar

from catalog.graph.dag import Dag

T = TypeVar("T")


class Threads(ThreadPoolExecutor):
    """After Ctrl+C or an error, it cancels the work under way and doesn't just wait for it."""

    def __init__(self, count: int, cancel: Callable[[], None]) -> None:
        super().__init__(count, "Thread")
        self._cancel = cancel
        self._futures: list[Future[Any]] = []

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        self._futures.append(super().submit(fn, *args, **kwargs))
        return self._futures[-1]

    def cancel_all(self) -> None:
        while unfinished := [future for future in self._futures if not future.done()]:
            self._cancel()  # repeatedly, since a statement may have been on its way to the warehouse
            wait(unfinished, timeout=2)  # but not so often as to stop the server tidying up

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure:
            self.cancel_all()
        self.shutdown()


def schedule(
    dag: Dag,
    selected: Collection[str],
    *,
    run: Callable[[str], bool],
    skip: Callable[[str, str], object],
    cancel: Callable[[], None],
    threads: int,
    fail_fast: bool = False,
) -> None:
    """`run` says whether its node succeeded. `skip` is told which failure it was skipped for.

    Nodes that aren't selected only pass on order and failure.
    """
    unmet = {id_: len(parents) for id_, parents in dag.parents.items()}
    ready = deque(id_ for id_, count in unmet.items() if not count)
    blamed: dict[str, str] = {}
    finished: SimpleQueue[tuple[str, Future[bool]]] = SimpleQueue()
    running, stopped_by = 0, None

    def release(id_: str) -> None:
        for child in dag.children[id_]:
            if id_ in blamed:
                blamed.setdefault(child, blamed[id_])
            unmet[child] -= 1
            if not unmet[child]:
                ready.append(child)

    def start(id_: str) -> None:
        pool.submit(run, id_).add_done_callback(lambda future: finished.put((id_, future)))

    with Threads(threads, cancel) as pool:
        while ready or running:
            if ready and running < threads:
                id_ = ready.popleft()
                cause = blamed.get(id_, stopped_by)
                if id_ in selected and cause is None:
                    running += 1
                    start(id_)
                    continue
                if id_ in selected and cause:
                    skip(id_, cause)
            else:
                id_, future = finished.get()
                running -= 1
                if not future.result():
                    blamed[id_] = id_
                    if fail_fast and stopped_by is None:
                        stopped_by = id_
                        pool.cancel_all()
            release(id_)
