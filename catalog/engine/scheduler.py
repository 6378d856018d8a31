"""Running a graph's nodes on several threads, each after its parents. It knows nothing about SQL."""

from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor, wait
from queue import SimpleQueue

from catalog.graph.dag import Dag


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
    futures: list[Future[bool]] = []
    running, stopped_by = 0, None

    def release(id_: str) -> None:
        for child in dag.children[id_]:
            if id_ in blamed:
                blamed.setdefault(child, blamed[id_])
            unmet[child] -= 1
            if not unmet[child]:
                ready.append(child)

    def start(id_: str) -> None:
        futures.append(pool.submit(run, id_))
        futures[-1].add_done_callback(lambda future: finished.put((id_, future)))

    with ThreadPoolExecutor(threads, "Thread") as pool:
        try:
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
                            cancel()
                release(id_)
        except BaseException:  # Ctrl+C, or a bug: don't wait for the queries under way
            while unfinished := [future for future in futures if not future.done()]:
                cancel()  # repeatedly, since a node may be between two statements
                wait(unfinished, timeout=0.2)
            raise
