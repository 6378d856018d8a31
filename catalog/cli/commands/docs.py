"""`catalog docs`."""

import gc
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from catalog.cli import options
from catalog.cli.arguments import Group
from catalog.cli.early_worker import ready_to_document
from catalog.cli.terminal.console import console_for, finish
from catalog.errors import CatalogError

if TYPE_CHECKING:
    from catalog.api.docs.watch import Watch
    from catalog.api.results import Docs
    from catalog.checking.findings import Finding
    from catalog.events import Report

_site_dir = click.option(
    "--site-dir", type=Path, metavar="DIR", help="Where the site goes.  [default: target/site]"
)
_offline = click.option(
    "--offline", is_flag=True, help="Never connect: work out the columns from the project's files."
)
_generating = options.together(
    click.option("--build", is_flag=True, help="First build the project and check its sources' freshness."),
    options.artifacts,
    options.consumers,
    _site_dir,
    click.option("--static", is_flag=True, help="Also write the whole portal as one static_index.html."),
    click.option(
        "--compile/--no-compile", default=True, help="Without compiled SQL there is no column lineage."
    ),
    _offline,
    options.adapter,
    click.option("--empty-catalog", is_flag=True, help="Don't ask the warehouse for columns."),
    click.option(
        "--include-schema",
        "include_schemas",
        multiple=True,
        metavar="NAME",
        help="Also document its tables and views that no model manages. Repeatable; * and ? are wildcards.",
    ),
    click.option(
        "--profile-columns",
        is_flag=True,
        help="Read some rows of each table for null shares and distinct counts.",
    ),
    click.option(
        "--usage",
        multiple=True,
        metavar="FILE|warehouse",
        help="Count reads in a query log: CSV or JSON Lines, or the warehouse's own. Repeatable.",
    ),
    options.selection,
    options.project,
)

_NARROWING = ("select", "exclude", "selector", "resource_types", "exclude_resource_types")
# With any of these, `docs serve` generates the site even if there is one.
_ASKING_ANEW = (
    *_NARROWING,
    "artifacts",
    "consumers",
    "build",
    "include_schemas",
    "profile_columns",
    "state",
    "static",
    "usage",
)
# And with these, if they are typed. A standing DBT_TARGET mustn't replace a site that was made with other flags.
_CHANGING_THE_SITE = ("vars", "target", "profile", "compile", "empty_catalog", "offline", "adapter")
_OF_PROJECT = ("project_dir", "profiles_dir", "profile", "target", "target_path", "vars", "adapter")


@click.group(cls=Group)
def docs() -> None:
    """Generate, serve and publish the portal, and add the YAML that is missing."""


@docs.command()
@_generating
def generate(**flags: Any) -> None:
    """Write the artifacts, the column lineage and the site."""
    with console_for(flags) as console:
        finish(_generate(console, **flags).success)


@docs.command()
@click.option(
    "--host", default="127.0.0.1", show_default=True, envvar="DBT_HOST", help="The address to listen on."
)
@click.option(
    "--port", default=8080, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one."
)
@click.option(
    "--allowed-host",
    "allowed_hosts",
    multiple=True,
    metavar="NAME",
    help="A name under which people reach the server, as through a proxy. Repeatable.",
)
@click.option("--browser/--no-browser", default=True, help="Open the portal in a browser.")
@click.option("--watch", is_flag=True, help="Generate it again on every save, and reload open pages.")
@_generating
def serve(
    host: str, port: int, allowed_hosts: tuple[str, ...], browser: bool, watch: bool, **flags: Any
) -> None:
    """Serve the portal, generating it first if there is none."""
    from catalog.api.docs import serve_portal
    from catalog.api.mcp import project_check

    with console_for(flags) as console:
        source_of = click.get_current_context().get_parameter_source
        is_changed = any(source_of(name) is ParameterSource.COMMANDLINE for name in _CHANGING_THE_SITE)
        if watch and not flags["artifacts"]:
            _refuse_watching_a_list(flags["project_dir"])
        is_asked = watch or is_changed or _has_any(flags, _ASKING_ANEW)
        errors: list[str] = []
        problems: list[Finding] = []
        if is_asked or not ((site := _site(flags)) / "index.html").exists():
            generated = _generate(console, check=watch, **flags)
            site, errors = generated.site_dir, [*generated.errors, *generated.unparsed]
            problems = generated.problems
        if not watch:
            gc.set_threshold(50_000)  # unlike other commands, it runs for days
        serve_portal(
            site,
            host=host,
            port=port,
            open_browser=browser,
            target_path=_target(flags),
            watch=_watch(flags, site, errors, problems) if watch else None,
            allowed_hosts=allowed_hosts,
            check=None if flags["artifacts"] else project_check({name: flags[name] for name in _OF_PROJECT}),
            report=console,
        )


@docs.command()
@click.option("--branch", default="gh-pages", show_default=True, help="The branch that holds the site.")
@click.option("--remote", help="Push the branch there, such as origin.")
@click.option("--message", help="The commit's message.")
@options.artifacts
@click.option("--whole", is_flag=True, help="Let a portal of the whole project replace a partial one.")
@options.together(_site_dir, options.selection, options.project)
def publish(branch: str, remote: str | None, message: str | None, whole: bool, **flags: Any) -> None:
    """Commit the generated site to a git branch, for GitHub or GitLab Pages."""
    from catalog.api.docs import check_site_is_within, publish_portal
    from catalog.flags import read_flags
    from catalog.portal.output.folder import is_partial
    from catalog.portal.output.git_branch import would_widen

    with console_for(flags) as console:
        site, is_narrowed = _site(flags), _has_any(flags, _NARROWING)
        if flags["artifacts"]:
            for earlier in (site, *(folder / "site" for folder in flags["artifacts"])):
                if is_partial(earlier) and not (is_narrowed or whole):
                    raise would_widen(str(earlier))
            _generate(console, **flags)
        elif is_narrowed:
            shared = {name: flags[name] for name in flags.keys() - {"artifacts", "site_dir"}}
            check_site_is_within(site, _target(flags), read_flags(shared))
        repository = Path(flags["project_dir"] or ".")
        publish_portal(
            site,
            repository=repository,
            branch=branch,
            remote=remote,
            message=message,
            whole=whole,
            report=console,
        )


@docs.command()
@click.option("--write", is_flag=True, help="Add it to the project's files.")
@click.option("--check", is_flag=True, help="Exit with 1 if --write would change anything.")
@click.option("--types", is_flag=True, help="Also add each column's data_type.")
@click.option(
    "--include-schema",
    "include_schemas",
    multiple=True,
    metavar="NAME",
    help="Declare its tables that no model manages as sources. Repeatable; * and ? are wildcards.",
)
@options.together(_offline, options.adapter, options.selection, options.project)
def scaffold(write: bool, check: bool, types: bool, include_schemas: tuple[str, ...], **flags: Any) -> None:
    """Show the YAML that is missing: models, sources, columns and inherited descriptions."""
    from catalog.api.project import Project
    from catalog.cli.terminal.scaffold import show_scaffold

    if write and check:
        raise click.UsageError("Pass --write or --check, not both.")
    with console_for(flags, answers_only=True) as console:
        project = Project(on_event=console, **flags)
        result = project.docs_scaffold(write=write, types=types, include_schemas=include_schemas)
        show_scaffold(result, console)
        finish(not (check and result.changes))


def _has_any(flags: dict[str, Any], names: tuple[str, ...]) -> bool:
    """An empty string counts, since it may be a selection from an unset variable."""
    return any(flags[name] not in (None, False, ()) for name in names)


def _generate(console: "Report", artifacts: tuple[Path, ...], **flags: Any) -> "Docs":
    with ready_to_document(flags):
        if not artifacts:
            from catalog.api.project import Project

            return Project(on_event=console).docs_generate(**flags)
        from catalog.api.from_artifacts import docs_from_artifacts

        return docs_from_artifacts(artifacts, on_event=console, **flags)


def _site(flags: dict[str, Any]) -> Path:
    from catalog.api.lookups import find_target

    if flags["site_dir"]:
        return Path(flags["site_dir"])
    if flags["artifacts"]:
        return _target(flags) / "site"
    return find_target(flags["project_dir"], flags["target_path"], flags["vars"]) / "site"


def _target(flags: dict[str, Any]) -> Path:
    """Falls back to ./target, since a site can be served outside a project."""
    from catalog.api.lookups import find_target

    if not flags["artifacts"]:
        with suppress(CatalogError):
            return find_target(flags["project_dir"], flags["target_path"], flags["vars"])
    return Path(flags["target_path"] or "target")


def _refuse_watching_a_list(project_dir: str | None) -> None:
    from catalog.api.settings_file import home_and_settings

    home, settings = home_and_settings(project_dir)
    if home is None and settings.projects:
        raise CatalogError("--watch follows one project's files: run it in one of them, or with --artifacts.")


def _watch(flags: dict[str, Any], site: Path, errors: list[str], problems: "list[Finding]") -> "Watch":
    from catalog.api.docs.watch import Watch

    again: dict[str, Any] = flags | {"build": False, "watched": True, "check": True}
    return Watch(
        lambda report: _generate(report, **again),
        project_dir=flags["project_dir"],
        artifacts=flags["artifacts"],
        consumers=flags.get("consumers") or (),
        outputs=[site, _target(flags)],
        known_errors=errors,
        problems=problems,
    )


COMMANDS = [docs]
