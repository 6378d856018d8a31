"""Printing events: a progress bar on a terminal, plain lines in a log, or JSON."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from catalog.cli.terminal.layout import echo_exactly, tame
from catalog.errors import CatalogError

if TYPE_CHECKING:
    from catalog.api.project import Project
    from catalog.events import Event

_LEVELS = ("debug", "info", "warn", "error", "none")
_COLOURS = {"warn": "yellow", "error": "red"}


class Console:
    def __init__(self, flags: dict[str, Any], *, answers_only: bool = False) -> None:
        """Takes the logging flags out of `flags`. With `answers_only`, all else goes to standard error."""
        quiet, debug, level = flags.pop("quiet"), flags.pop("debug"), flags.pop("log_level")
        if debug or quiet:
            level = "debug" if debug else "error"
        self._lowest = _LEVELS.index(level or "info")
        self.is_json = flags.pop("log_format") == "json"
        self._colour, self._prints = flags.pop("use_colors"), flags.pop("print_") is not False
        self._to_stderr = answers_only
        self._invocation_id = ""
        self._bar: Any = None
        self._running: dict[str | None, None] = {}
        self._lock = threading.Lock()

    def __call__(self, event: "Event") -> None:
        with self._lock:
            if event.kind == "output":
                if self._prints:
                    echo_exactly(event.message)
                return
            if self.is_json:
                event = self._for_json(event)
            if event.message and _LEVELS.index(event.level) >= self._lowest:
                self._print(event)
            self._track(event)

    def _for_json(self, event: "Event") -> "Event":
        """A node's start is shown, as in dbt, and an error that ends the command has that command's id."""
        from msgspec.structs import replace

        self._invocation_id = event.invocation_id or self._invocation_id
        level = "info" if event.kind == "started" else event.level
        return replace(event, level=level, invocation_id=self._invocation_id)

    def _print(self, event: "Event") -> None:
        if self.is_json:
            from catalog.cli.terminal.json_log import json_line

            click.echo(json_line(event), err=self._to_stderr)
            return
        colour = None if self._colour is False else _COLOURS.get(event.level)
        line = f"{time.strftime('%H:%M:%S')}  {tame(event.message)}"
        if self._bar:
            self._bar.console.print(
                line, style=colour, markup=False, highlight=False, emoji=False, soft_wrap=True
            )
        else:
            click.secho(line, fg=colour, err=self._to_stderr)

    def _track(self, event: "Event") -> None:
        is_interactive = not self.is_json and _LEVELS[self._lowest] == "info"
        if event.kind == "plan" and event.total and is_interactive and sys.stdout.isatty():
            from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

            names = TextColumn("{task.description}", markup=False)
            self._bar = Progress(
                BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), names, transient=True
            )
            self._bar.add_task("", total=event.total)
            self._bar.start()
        elif self._bar and event.kind == "progress":
            self._bar.advance(0)
            if self._bar.finished:
                self.close()
        elif self._bar and event.kind in ("started", "finished"):
            name = (event.unique_id or "").split(".")[2]
            self._running[name] = None
            if event.kind == "finished":
                del self._running[name]
            self._bar.update(
                0, advance=event.kind == "finished", description=tame(", ".join(map(str, self._running))[:60])
            )
            if self._bar.finished:
                self.close()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


@contextmanager
def console_for(flags: dict[str, Any], *, answers_only: bool = False) -> Iterator[Console]:
    from catalog.events import Event

    console = Console(flags, answers_only=answers_only)
    try:
        yield console
    except CatalogError as error:
        if not console.is_json:
            raise
        console(Event(str(error), "error", name="MainEncounteredError", data={"exc": str(error)}))
        raise click.exceptions.Exit(2) from None
    except KeyboardInterrupt:
        console(Event("Interrupted.", "error"))
        raise click.exceptions.Exit(2) from None
    finally:
        console.close()


@contextmanager
def opened_project(flags: dict[str, Any], *, answers_only: bool = False) -> Iterator["Project"]:
    """The project that the flags name, reporting to the console."""
    from catalog.api.project import Project

    with console_for(flags, answers_only=answers_only) as console:
        yield Project(on_event=console, **flags)


def finish(success: bool) -> None:
    if not success:
        raise click.exceptions.Exit(1)
