"""The `catalog` command. Commands parse flags, call the API and print; they import it only when run."""

import gc
import signal
import sys
import time
from typing import Any

import click

from catalog.cli.arguments import RootGroup
from catalog.cli.commands import builds, check, docs, housekeeping, inspection, lookups, mcp
from catalog.collector import collect_rarely
from catalog.version import __version__


@click.group(
    cls=RootGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, "-V", "--version", prog_name="catalog")
def cli() -> None:
    """Run a dbt project and publish it as a documentation and column lineage portal."""


for module in (docs, lookups, mcp, builds, check, inspection, housekeeping):
    for command in module.COMMANDS:
        cli.add_command(command)


def _stop_on_signals() -> None:
    """Ctrl+C and SIGTERM stop a command cleanly. Another, a second or more later, ends it at once."""
    first = None

    def stop(number: int, _frame: object) -> None:
        nonlocal first
        if first is None:
            first = time.monotonic()
            raise KeyboardInterrupt
        if time.monotonic() - first > 1:  # wrappers such as `timeout` and `uv run` deliver one signal twice
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:  # as it is in a shell's background job
            signal.signal(number, stop)


def _print_bug(*failure: Any) -> None:
    """A traceback can quote a connection string."""
    import traceback

    from catalog.masking.redaction import scrub

    click.echo(scrub("".join(traceback.format_exception(*failure))), err=True, nl=False)


def main() -> None:
    collect_rarely()
    sys.setswitchinterval(0.0005)  # a thread that the warehouse has answered shouldn't wait 5 ms for its turn
    for stream in (sys.stdout, sys.stderr):  # a name that the terminal can't show mustn't stop a run
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    _stop_on_signals()
    sys.excepthook = _print_bug
    try:
        cli(prog_name="catalog")
    finally:
        gc.freeze()  # or Python frees them one by one on its way out, which takes a tenth of the run
