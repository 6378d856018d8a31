"""How every command ends when it can't run."""

from typing import Any

import click

from catalog.errors import CatalogError


class CatalogGroup(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CatalogError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)
