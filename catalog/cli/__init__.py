"""The `catalog` command. Commands parse flags, call the API and print; they import it only when run."""

import gc

import click

from catalog import __version__
from catalog.cli import docs
from catalog.cli.group import CatalogGroup


@click.group(cls=CatalogGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, "-V", "--version", prog_name="catalog")
def cli() -> None:
    """Run a dbt project and publish it as a documentation and column lineage portal."""


cli.add_command(docs.docs)


def main() -> None:
    # A command allocates millions of long-lived objects and almost no cycles: collect rarely.
    gc.set_threshold(500_000, 50, 100)
    cli(prog_name="catalog")
