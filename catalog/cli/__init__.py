"""The `catalog` command. Commands parse flags, call the API and print; they import it only when run."""

import gc

import click

from catalog import __version__
from catalog.cli import building, docs, housekeeping, reading
from catalog.cli.parsing import RootGroup


@click.group(
    cls=RootGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, "-V", "--version", prog_name="catalog")
def cli() -> None:
    """Run a dbt project and publish it as a documentation and column lineage portal."""


for module in (docs, building, reading, housekeeping):
    for command in module.COMMANDS:
        cli.add_command(command)


def main() -> None:
    # A command allocates millions of long-lived objects and almost no cycles: collect rarely.
    gc.set_threshold(500_000, 50, 100)
    cli(prog_name="catalog")
