"""The `catalog` command. Commands parse flags, call the API and print; they import it only when run."""

import gc
import sys

import click

from catalog import __version__
from catalog.cli import building, docs, housekeeping, lookups, reading
from catalog.cli.parsing import RootGroup


@click.group(
    cls=RootGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, "-V", "--version", prog_name="catalog")
def cli() -> None:
    """Run a dbt project and publish it as a documentation and column lineage portal."""


for module in (docs, lookups, building, reading, housekeeping):
    for command in module.COMMANDS:
        cli.add_command(command)


def main() -> None:
    # A command allocates millions of long-lived objects and almost no cycles: collect rarely.
    gc.set_threshold(2_000_000, 50, 100)
    sys.setswitchinterval(0.0005)  # a thread that the warehouse has answered shouldn't wait 5 ms for its turn
    for stream in (sys.stdout, sys.stderr):  # a name that the terminal can't show mustn't stop a run
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        cli(prog_name="catalog")
    finally:
        gc.freeze()  # or Python frees them one by one on its way out, which takes a tenth of the run
