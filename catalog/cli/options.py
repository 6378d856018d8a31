"""The flags that commands share, under dbt's names and environment variables."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from catalog.cli.arguments import Mapping

F = TypeVar("F", bound=Callable[..., Any])
Decorator = Callable[[F], F]


def option(*names: str, env: str | None = None, **settings: Any) -> Decorator[Any]:
    """Unless it has a default of its own, a flag that isn't given is None, so that the project's setting stands."""
    variables = env and [f"DBT_ENGINE_{env}", f"DBT_{env}"]
    return click.option(*names, envvar=variables, **{"default": None} | settings)


def together(*decorators: Decorator[Any]) -> Decorator[Any]:
    """Commands share the options, since making their own would take a tenth of a small project's `parse`."""
    holder = click.Command(None)
    for decorator in reversed(decorators):
        decorator(holder)

    def decorate(target: F) -> F:
        if isinstance(target, click.Command):
            target.params += holder.params
        else:  # where click's own decorators leave them, last first
            vars(target).setdefault("__click_params__", []).extend(holder.params)
        return target

    return decorate


def _refuse(ctx: click.Context, param: click.Parameter, value: object) -> None:
    if value:
        raise click.UsageError(f"Catalog doesn't support {param.opts[0]}.", ctx)


def refused(name: str, **settings: Any) -> Decorator[Any]:
    """A flag of dbt's whose effect Catalog lacks. Ignoring it would change what a command does."""
    return click.option(name, hidden=True, expose_value=False, callback=_refuse, **settings)


# Accepted and ignored: they tune dbt's internals.
_IDLE_SWITCHES = (
    "partial-parse", "static-parser", "use-experimental-parser", "send-anonymous-usage-stats", "populate-cache",
    "cache-selected-only", "use-colors-file", "log-cache-events", "macro-debugging", "show-resource-report",
    "show-all-deprecations", "partial-parse-file-diff", "use-fast-test-edges", "single-threaded", "introspect",
    "upload-to-artifacts-ingest-api", "export-saved-queries", "include-saved-query", "clean-project-files-only",
)  # fmt: skip
_IDLE_SETTINGS = (
    "log-path", "log-format-file", "log-level-file", "log-file-max-bytes", "printer-width", "record-timing-info",
    "partial-parse-file-path",
)  # fmt: skip

logging = together(
    option("-q", "--quiet/--no-quiet", env="QUIET", help="Print only errors and answers."),
    option("-d", "--debug/--no-debug", env="DEBUG", help="Also print every statement."),
    option(
        "--log-format",
        env="LOG_FORMAT",
        type=click.Choice(["text", "json", "default", "debug"]),
        help="json prints one object a line.",
    ),
    option(
        "--log-level",
        env="LOG_LEVEL",
        type=click.Choice(["debug", "info", "warn", "error", "none"]),
        hidden=True,
    ),
    option("--use-colors/--no-use-colors", env="USE_COLORS", hidden=True),
    option("--print/--no-print", "print_", env="PRINT", hidden=True),
    *(click.option(f"--{name}/--no-{name}", hidden=True, expose_value=False) for name in _IDLE_SWITCHES),
    *(click.option(f"--{name}", hidden=True, expose_value=False) for name in _IDLE_SETTINGS),
)
project = together(
    option("--project-dir", env="PROJECT_DIR", metavar="DIR", help="The folder with dbt_project.yml."),
    option("--profiles-dir", env="PROFILES_DIR", metavar="DIR", help="The folder with profiles.yml."),
    option("--profile", env="PROFILE", help="Another profile than the project's."),
    option("-t", "--target", env="TARGET", help="Which of the profile's outputs to use."),
    option("--target-path", env="TARGET_PATH", metavar="DIR", help="Where artifacts go.  [default: target]"),
    option("--vars", type=Mapping(), help="Values for var(), such as '{days: 7}'."),
    option("--threads", type=click.IntRange(1), help="How many nodes run at once."),
    option("--warn-error/--no-warn-error", env="WARN_ERROR", help="Treat warnings as errors."),
    option("-x", "--fail-fast/--no-fail-fast", env="FAIL_FAST", help="Stop at the first failure."),
    option("--version-check/--no-version-check", env="VERSION_CHECK", hidden=True),
    option("--write-json/--no-write-json", env="WRITE_JSON", hidden=True),
    option(
        "--warn-error-options",
        env="WARN_ERROR_OPTIONS",
        type=Mapping(),
        help="Which warnings are errors or silent, such as '{error: all, warn: [NothingToDo]}'.",
    ),
    logging,
)
consumers = click.option(
    "--consumers",
    multiple=True,
    metavar="PATH",
    help="A file or a folder of dashboards or saved queries that read the project. Repeatable.",
)
artifacts = click.option(
    "--artifacts",
    type=Path,
    multiple=True,
    metavar="DIR",
    help="Read dbt's artifacts, and no project or warehouse. Repeat it for several projects.",
)
adapter = option(
    "--adapter",
    metavar="TYPE",
    help="Offline: the type of warehouse, such as snowflake, in place of a profile.",
)
state = option(
    "--state", env="STATE", metavar="DIR", help="Earlier artifacts, for `state:`, `result:` and --defer."
)
selection = together(
    click.option(
        "-s", "-m", "--select", "--models", "--model", "select", multiple=True, help="The nodes to include."
    ),
    click.option("--exclude", multiple=True, help="The nodes to leave out."),
    option("--selector", help="A selector from selectors.yml."),
    option(
        "--resource-type",
        "--resource-types",
        "resource_types",
        env="RESOURCE_TYPES",
        multiple=True,
        default=(),
        help="Only these kinds of node.",
    ),
    option(
        "--exclude-resource-type",
        "--exclude-resource-types",
        "exclude_resource_types",
        env="EXCLUDE_RESOURCE_TYPES",
        multiple=True,
        default=(),
        help="Not these kinds.",
    ),
    option(
        "--indirect-selection",
        env="INDIRECT_SELECTION",
        type=click.Choice(["eager", "cautious", "buildable", "empty"]),
        help="Which tests come with the selected nodes.",
    ),
    state,
    option(
        "--defer/--no-defer",
        env="DEFER",
        help="Read unselected parents that aren't built from --state's places.",
    ),
    option(
        "--defer-state", env="DEFER_STATE", metavar="DIR", help="Defer to other artifacts than --state's."
    ),
    option(
        "--favor-state/--no-favor-state", env="FAVOR_STATE", help="Defer even to parents that are built here."
    ),
)
full_refresh = option(
    "-f", "--full-refresh", env="FULL_REFRESH", is_flag=True, help="Rebuild incremental models."
)
empty = option("--empty/--no-empty", env="EMPTY", help="Read no rows from parents: a dry run.")
store_failures = option(
    "--store-failures", env="STORE_FAILURES", is_flag=True, help="Keep failing rows in tables."
)
event_times = together(
    option(
        "--event-time-start",
        env="EVENT_TIME_START",
        type=click.DateTime(),
        metavar="TIME",
        help="The first microbatch, in UTC.",
    ),
    option(
        "--event-time-end",
        env="EVENT_TIME_END",
        type=click.DateTime(),
        metavar="TIME",
        help="Where microbatches end.",
    ),
    option(
        "--sample",
        env="SAMPLE",
        metavar="PERIOD",
        help="Read only this period of parents that have an event_time, such as '3 days'.",
    ),
)
