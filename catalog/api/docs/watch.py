"""Generating the portal again whenever a file is saved."""

import gc
import math
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from catalog.api.consumers_file import watched_consumers
from catalog.api.results import Docs
from catalog.api.saves import POLL_SECONDS, saves
from catalog.api.settings_file import read_settings, root_for
from catalog.checking.findings import Finding
from catalog.dictionary.store.origins import artifact_stamps
from catalog.errors import CatalogError
from catalog.events import Event, Report, ignore
from catalog.portal.server.live import Live
from catalog.project.settings import find_project
from catalog.warehouses.core.session import InUse

_RELOAD_SECONDS = 1  # for open pages, which a collection of garbage would hold up


class Watch:
    """`generate` makes the portal from a project or from artifacts, and writes only to `outputs`."""

    def __init__(
        self,
        generate: Callable[[Report], Docs],
        *,
        project_dir: str | None = None,
        artifacts: Sequence[Path] = (),
        consumers: Sequence[str | Path] = (),
        outputs: Iterable[Path],
        known_errors: Iterable[str] = (),
        problems: Sequence[Finding] = (),
    ) -> None:
        self._generate, self._artifacts = generate, [folder.resolve() for folder in artifacts]
        self._folder = self._artifacts[0] if artifacts else find_project(project_dir).resolve()
        settings = read_settings(root_for(artifacts, project_dir) if artifacts else self._folder, ignore)
        self._consumers = watched_consumers(consumers, settings)
        self._outputs = list(outputs)
        self._known_errors = set(map(_without_numbers, known_errors))
        self._is_locked_out = False
        self._problems = problems  # those that the last site has

    @contextmanager
    def running(self, site: Path, report: Report) -> Iterator[Live]:
        live, stop, started = Live(site, time.time_ns()), threading.Event(), threading.Event()
        live.show_problems(_errors(self._problems))
        for problem in self._problems:
            report(_as_event(problem))

        def watch() -> None:
            collect_at = math.inf
            try:
                for is_changed in (
                    self._artifact_changes(stop)
                    if self._artifacts
                    else saves([self._folder, *self._consumers], self._outputs, stop)
                ):
                    started.set()
                    if is_changed or self._is_locked_out:  # no save follows the release of a lock
                        self._again(live, report)
                        collect_at = time.monotonic() + _RELOAD_SECONDS
                    elif time.monotonic() > collect_at:
                        gc.collect()  # now, while nobody waits, and not during the next save
                        collect_at = math.inf
            except OSError as error:
                report(Event(f"Saves in {self._folder} can't be watched: {error}", "error"))
            finally:
                started.set()

        thread = threading.Thread(target=watch, daemon=True)
        thread.start()
        try:
            started.wait()
            yield live
        finally:
            stop.set()
            thread.join(1 if self._is_locked_out else None)  # Ctrl+C needn't wait for another program's lock

    def _artifact_changes(self, stop: threading.Event) -> Iterator[bool]:
        """Polls the few files, since the system's watch on a folder ends when `dbt clean` removes it."""
        generated = previous = self._stamps()
        for is_saved in saves(self._consumers, self._outputs, stop) if self._consumers else _ticks(stop):
            current = self._stamps()
            is_changed = current == previous != generated  # once dbt has stopped writing
            previous = current
            if is_changed:
                generated = current
            yield is_changed or is_saved

    def _stamps(self) -> list[tuple[str, int, int]]:
        with suppress(OSError):
            return [stamp for folder in self._artifacts for stamp in artifact_stamps(folder)]
        return []

    def _again(self, live: Live, report: Report) -> None:
        def stop_at_new_error(event: Event) -> None:
            """Keeps the last good site. `docs generate` alone would publish the broken model without lineage."""
            if event.level == "error" and _without_numbers(event.message) not in self._known_errors:
                raise CatalogError(event.message)
            if event.level != "info" and not self._is_locked_out:
                report(event)

        start = time.time_ns()
        try:
            docs = self._generate(stop_at_new_error)
        except Exception as error:  # keep watching, whatever went wrong
            was_locked_out, self._is_locked_out = self._is_locked_out, isinstance(error, InUse)
            message = str(error) if isinstance(error, CatalogError | OSError) else repr(error)
            live.failed(message)
            if not (was_locked_out and self._is_locked_out):
                report(Event(message, "error"))
        else:
            self._is_locked_out = False
            # SQL that we can't parse may be valid, so it is published. The banner stays until it parses again.
            new = [each for each in docs.unparsed if _without_numbers(each) not in self._known_errors]
            self._known_errors = set(map(_without_numbers, {*docs.errors, *docs.unparsed}.difference(new)))
            live.show_problems(
                _errors(docs.problems) + [f"This looks like a syntax error: {each}" for each in new]
            )
            live.succeeded(start)
            known = {_without_numbers(str(each)) for each in self._problems}
            self._problems = docs.problems
            for problem in docs.problems:  # a warning is printed once, and an error until it is mended
                if problem.severity == "error" or _without_numbers(str(problem)) not in known:
                    report(_as_event(problem))
            for message in new:
                report(Event(message, "warn"))
            report(Event(f"Generated the portal again in {(time.time_ns() - start) / 1e9:.1f}s"))


def _ticks(stop: threading.Event) -> Iterator[bool]:
    while not stop.wait(POLL_SECONDS):
        yield False


def _errors(problems: Sequence[Finding]) -> list[str]:
    return [str(each) for each in problems if each.severity == "error"]


def _as_event(problem: Finding) -> Event:
    return Event(str(problem), "error" if problem.severity == "error" else "warn")


def _without_numbers(error: str) -> str:
    """So that an error whose line number changed is still recognised."""
    return re.sub(r"\d+", "", error)
