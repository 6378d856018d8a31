"""Reading a command line as dbt does, and how a command ends when it can't run."""

from typing import Any

import click

from catalog.cli.terminal.layout import tame
from catalog.errors import CatalogError


class Command(click.Command):
    """An option that can be repeated also takes several values at once: `--select a b`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        repeatable = {name for param in self.params if param.multiple for name in param.opts}
        if any(isinstance(param, click.Argument) for param in self.params):
            # Otherwise the option would also take the name in `impact --artifacts target orders`.
            repeatable.discard("--artifacts")
        spelt_out: list[str] = []
        option = None
        for argument in args:
            if argument.startswith("-"):
                option = argument if argument in repeatable else None
            elif option and spelt_out[-1] != option:
                spelt_out.append(option)
            spelt_out.append(argument)
        return super().parse_args(ctx, spelt_out)


class Group(click.Group):
    command_class = Command


class RootGroup(Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """dbt takes some flags before the command, as in `dbt --quiet run`. They are moved after it."""
        takes_value = {
            name
            for param in self.commands["build"].params
            if isinstance(param, click.Option) and not param.is_flag
            for name in param.opts
        }
        for index, argument in enumerate(args):
            if argument in self.commands and not (index and args[index - 1] in takes_value):
                args = args[index:] + args[:index]
                break
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CatalogError as error:
            failure = error
        except KeyboardInterrupt:  # before the command had a console
            failure = CatalogError("interrupted.")
        except BrokenPipeError:
            raise
        except OSError as error:
            failure = CatalogError(error.strerror or str(error), error.filename and str(error.filename))
        click.echo(tame(f"Error: {failure}"), err=True)
        raise click.exceptions.Exit(2)


class Mapping(click.ParamType[dict[str, Any]]):
    name = "yaml"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> dict[str, Any]:
        from catalog.yaml.loader import load_vars

        try:
            parsed = load_vars(value) if isinstance(value, str) else value
        except CatalogError as error:
            self.fail(str(error), param, ctx)
        if not isinstance(parsed, dict | None):
            self.fail("it should be keys and values, such as '{days: 7}'", param, ctx)
        return parsed or {}
