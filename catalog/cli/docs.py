"""`catalog docs`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from catalog.cli import options
from catalog.cli.console import console_for, finish
from catalog.cli.parsing import Group
from catalog.errors import CatalogError

if TYPE_CHECKING:
    from catalog.api.results import Docs
    from catalog.api.watching import Watch
    from catalog.events import Report

_site_dir = click.option(
    "--site-dir", type=Path, metavar="DIR", help="Where the site goes.  [default: target/site]"
)
_generating = options.together(
    click.option("--build", is_flag=True, help="First build the project and check its sources' freshness."),
    click.option(
        "--artifacts", type=Path, metavar="DIR", help="Read dbt's artifacts, and no project or warehouse."
    ),
    _site_dir,
    click.option("--static", is_flag=True, help="Also write the whole portal as one static_index.html."),
    click.option(
        "--compile/--no-compile", default=True, help="Without compiled SQL there is no column lineage."
    ),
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
    options.selection,
    options.project,
)

_NOT_WITH_ARTIFACTS = {
    "build": "--build",
    "selector": "--selector",
    "include_schemas": "--include-schema",
    "profile_columns": "--profile-columns",
}


@click.group(cls=Group)
def docs() -> None:
    """Generate, serve and publish the portal."""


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
@click.option("--browser/--no-browser", default=True, help="Open the portal in a browser.")
@click.option("--watch", is_flag=True, help="Generate it again on every save, and reload open pages.")
@_generating
def serve(host: str, port: int, browser: bool, watch: bool, **flags: Any) -> None:
    """Serve the portal, generating it first if there is none."""
    from catalog.api.docs import serve_portal

    with console_for(flags) as console:
        asked = any(
            flags[name]
            for name in (*_NOT_WITH_ARTIFACTS, "artifacts", "static", "select", "exclude", "state")
        )
        errors: list[str] = []
        if asked or watch or not ((site := _site(flags)) / "index.html").exists():
            generated = _generate(console, **flags)
            site, errors = generated.site_dir, generated.errors
        serve_portal(
            site,
            host=host,
            port=port,
            open_browser=browser,
            target_path=_target(flags),
            watch=_watch(flags, site, errors) if watch else None,
            report=console,
        )


@docs.command()
@click.option("--branch", default="gh-pages", show_default=True, help="The branch that holds the site.")
@click.option("--remote", help="Push the branch there, such as origin.")
@click.option("--message", help="The commit's message.")
@click.option("--artifacts", type=Path, metavar="DIR", help="First generate the site from dbt's artifacts.")
@_site_dir
@options.project
def publish(
    branch: str, remote: str | None, message: str | None, artifacts: Path | None, **flags: Any
) -> None:
    """Commit the generated site to a git branch, for GitHub or GitLab Pages."""
    from catalog.api.docs import publish_portal

    with console_for(flags) as console:
        site = _generate(console, artifacts=artifacts, **flags).site_dir if artifacts else _site(flags)
        repository = Path(flags["project_dir"] or ".")
        publish_portal(
            site, repository=repository, branch=branch, remote=remote, message=message, report=console
        )


def _generate(console: "Report", artifacts: Path | None, **flags: Any) -> "Docs":
    if artifacts is None:
        from catalog.api.project import Project

        return Project(on_event=console).docs_generate(**flags)
    from catalog.api.from_artifacts import docs_from_artifacts

    for name, option in _NOT_WITH_ARTIFACTS.items():
        if flags.get(name):
            raise click.UsageError(
                f"{option} needs a project or its warehouse, so it can't go with --artifacts."
            )
    chosen = {
        name: flags[name]
        for name in ("site_dir", "static", "select", "exclude", "state", "watched")
        if name in flags
    }
    return docs_from_artifacts(artifacts, flags["target_path"] or "target", on_event=console, **chosen)


def _site(flags: dict[str, Any]) -> Path:
    from catalog.api.lookups import find_target

    return (
        flags["site_dir"] or find_target(flags["project_dir"], flags["target_path"], flags["vars"]) / "site"
    )


def _target(flags: dict[str, Any]) -> Path:
    """A site can be served with no project around it."""
    from catalog.api.lookups import find_target

    if not flags["artifacts"]:
        with suppress(CatalogError):
            return find_target(flags["project_dir"], flags["target_path"], flags["vars"])
    return Path(flags["target_path"] or "target")


def _watch(flags: dict[str, Any], site: Path, errors: list[str]) -> "Watch":
    from catalog.api.watching import Watch

    again: dict[str, Any] = flags | {"build": False, "watched": True}
    return Watch(
        lambda report: _generate(report, **again),
        project_dir=flags["project_dir"],
        artifacts=flags["artifacts"],
        outputs=[site, _target(flags)],
        known_errors=errors,
    )


COMMANDS = [docs]
