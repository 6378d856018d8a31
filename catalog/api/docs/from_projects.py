"""`docs generate` over several projects, each given as its folder or as its artifacts."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from catalog.api.docs.generation import make_portal
from catalog.api.docs.options import DocsOptions
from catalog.api.results import Docs
from catalog.artifacts.projects.merging import ALL_PROJECTS, merge
from catalog.artifacts.projects.places import Member, unused_names
from catalog.artifacts.projects.reading import as_of, read_projects
from catalog.artifacts.reader import read_artifacts
from catalog.dictionary.store.origins import is_project
from catalog.errors import CatalogError
from catalog.events import Event, Report
from catalog.flags import Flags
from catalog.graph.narrowing import allows_kind, asks_to_narrow, published_nodes
from catalog.graph.state import State
from catalog.settings import ProjectSettings

if TYPE_CHECKING:
    from catalog.api.docs.from_project import Surveyed

    Survey = Callable[[DocsOptions, Flags], Surveyed]  # compiles one project and writes its artifacts


def generate_for_projects(
    projects: Sequence[ProjectSettings],
    options: DocsOptions,
    flags: Flags,
    report: Report,
    home: Path | None = None,
    survey: "Survey | None" = None,
) -> Docs:
    """`home` is the project that the command was run in. It is always among them, and alone is built.

    Without `survey`, every path is that of artifacts.
    """
    if options.build and asks_to_narrow(flags):
        raise CatalogError("with several projects, a selection only says what to publish. Build first.")
    if home:
        own = next((each for each in projects if Path(each.path) == home), ProjectSettings(str(home)))
        projects = [own, *(each for each in projects if each is not own)]
    members, surveys = [], []
    for project in projects:
        folder = Path(project.path)
        if home and folder != home and is_project(folder):  # another team's, so it is only read
            from catalog.api.upstream import last_artifacts

            folder = last_artifacts(project, flags) or folder
        if survey and is_project(folder):
            report(Event(f"Reading the project in {folder}"))
            surveys.append(found := _surveyed(project, options, flags, home, survey))
            members.append(Member(found.artifacts, replace(project, path=str(found.options.target_path))))
        elif folder.is_dir():
            members.append(Member(read_artifacts(folder), replace(project, path=str(folder))))
        else:
            raise CatalogError("no such folder, so this project can't be read.", str(folder))
    for member in members:
        for notice in member.artifacts.notices:
            report(Event(f"{member.name}: {notice}", "warn"))
        for name in unused_names(member):
            report(Event(f"Under `names` in catalog.yml, {member.name} has no relation in '{name}'", "warn"))
    artifacts = merge(members, members[0].name if home else ALL_PROJECTS)
    read = tuple(replace(member.settings, name=member.name) for member in members)
    target = surveys[0].options.target_path if home else options.target_path
    state = Path(home or ".", flags.state) if flags.state else None
    # Where dbt copies them. A link in its place could publish any folder.
    assets = [folder for each in read if not (folder := Path(each.path, "assets")).is_symlink()]
    options = replace(
        options,
        target_path=target,
        projects=read,
        selected=published_nodes(artifacts.manifest, flags, state_of_projects(state, read, target, flags)),
        publishes_consumers=allows_kind(flags, "consumer"),
        state=state,
        project_dir=home,
        asset_dirs=(*(folder for each in surveys for folder in each.options.asset_dirs), *assets),
        secrets=tuple(secret for each in surveys for secret in each.options.secrets),
        used_secrets=tuple(secret for each in surveys for secret in each.options.used_secrets),
        settings=surveys[0].options.settings if home else options.settings,
        warehouse_log=surveys[0].options.warehouse_log if surveys else None,
    )
    portal = make_portal(artifacts, options, report)
    runs = [each.run for each in surveys if each.run]
    run = next((each for each in runs if not each.success), runs[0] if runs else None)
    return Docs(options.site, [error for each in surveys for error in each.errors], run, portal.unparsed)


def _surveyed(
    project: ProjectSettings, options: DocsOptions, flags: Flags, home: Path | None, survey: "Survey"
) -> "Surveyed":
    """Selections are about the whole portal, so they are applied after merging."""
    from catalog.api.upstream import flags_for

    everything = ["resource_type:all"] if flags.select or flags.selector else []  # in place of its default
    flags = replace(flags, select=everything, exclude=[], selector=None, state=None, defer=False)
    flags = replace(flags, resource_types=[], exclude_resource_types=[], project_dir=project.path)
    if Path(project.path) != home:
        flags = replace(flags_for(project, flags), select=everything)
        options = replace(options, build=options.build and home is None, include_schemas=())
    try:
        return survey(options, replace(flags, which="build" if options.build else "generate"))
    except CatalogError as error:
        raise CatalogError(f"in the project {project.path}: {error}") from None


def state_of_projects(
    state: Path | None, projects: Sequence[ProjectSettings], target: Path, flags: Flags
) -> State | None:
    if state is None or not (flags.select or flags.exclude or flags.selector):
        return None
    return State(state, target, read_projects(as_of(state, projects)).manifest)
