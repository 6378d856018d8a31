"""`catalog docs`."""

from pathlib import Path

import click


@click.group()
def docs() -> None:
    """Generate, serve and publish the portal."""


@docs.command()
@click.option("--artifacts", type=Path, required=True)
@click.option("--target-path", type=Path, default="target")
@click.option("--site-dir", type=Path)
@click.option("--static", is_flag=True)
def generate(artifacts: Path, target_path: Path, site_dir: Path | None, static: bool) -> None:
    """Write the lineage and the site."""
    from catalog.api.docs import DocsOptions, make_portal
    from catalog.artifacts.reading import read_artifacts

    options = DocsOptions(target_path=target_path, site_dir=site_dir, static=static)
    make_portal(read_artifacts(artifacts), options, lambda event: click.echo(event.message))
