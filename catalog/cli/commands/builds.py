"""Commands that change the warehouse."""

from typing import TYPE_CHECKING, Any

import click

from catalog.cli import options
from catalog.cli.arguments import Command, Group, Mapping
from catalog.cli.terminal.console import finish, opened_project

if TYPE_CHECKING:
    from catalog.api.results import Run


def _finish(run: "Run") -> None:
    if run.interrupted:
        raise click.exceptions.Exit(2)
    finish(run.success)


def _running(name: str, summary: str, *extra: options.Decorator[Any]) -> click.Command:
    @click.command(name, cls=Command, help=summary)
    @options.together(options.selection, *extra, options.project)
    def command(**flags: Any) -> None:
        with opened_project(flags) as project:
            _finish(getattr(project, name)())

    return command


_for_models = options.together(options.full_refresh, options.empty, options.event_times)
_show = click.option("--show", is_flag=True, hidden=True, expose_value=False)


@click.command("run-operation", cls=Command)
@click.argument("macro")
@click.option("--args", type=Mapping(), help="The macro's arguments, such as '{days: 7}'.")
@options.project
def run_operation(macro: str, args: dict[str, Any] | None, **flags: Any) -> None:
    """Run a macro."""
    with opened_project(flags) as project:
        finish(project.run_operation(macro, args).success)


@click.command(cls=Command)
@options.state
@options.full_refresh
@options.project
def retry(**flags: Any) -> None:
    """Run again what the last build failed or skipped."""
    overriding = {name: flags.pop(name) for name in ("state", "full_refresh", "vars", "target", "threads")}
    with opened_project(flags) as project:
        _finish(project.retry(**overriding))


@click.group(cls=Group)
def source() -> None:
    """Check sources."""


@source.command()
@options.selection
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="Another file for the results.")
@options.project
def freshness(output: str | None, **flags: Any) -> None:
    """Check how long ago each source was loaded."""
    with opened_project(flags) as project:
        finish(project.source_freshness(output=output).success)


COMMANDS = [
    _running(
        "build",
        "Load seeds, build models and snapshots, and test them, in DAG order.",
        _for_models,
        options.store_failures,
        _show,
    ),
    _running("run", "Build models.", _for_models),
    _running("seed", "Load CSV files.", options.full_refresh, _show),
    _running("snapshot", "Record what has changed in snapshots.", options.empty),
    _running("test", "Run data tests and unit tests.", options.store_failures),
    _running("clone", "Point views at the relations in --state.", options.full_refresh),
    run_operation,
    retry,
    source,
]
