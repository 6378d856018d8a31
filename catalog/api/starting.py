"""`init`, for programs."""

from collections.abc import Callable
from pathlib import Path

from catalog.events import Event, Report, ignore
from catalog.project.new_project import add_profile, check_new_project, has_profile, write_project
from catalog.project.profiles import default_profiles_dir
from catalog.warehouses import BUILT_IN, warehouse_class

# Given a profile key, its default and whether it is a secret, gives its value.
Ask = Callable[[str, str | int | None, bool], str | int]


def init(
    folder: str | Path,
    ask: Ask | None,
    *,
    profiles_dir: str | Path | None = None,
    profile: str | None = None,
    on_event: Report = ignore,
) -> None:
    """Write a project that builds and, if there is someone to ask and none exists, a profile for it."""
    folder, profiles = Path(folder), Path(profiles_dir or default_profiles_dir())
    check_new_project(folder)
    name = profile or folder.name
    if ask and not has_profile(profiles, name):
        on_event(Event(f"Catalog knows these warehouses: {', '.join(BUILT_IN)}"))
        kind = str(ask("type", "duckdb", False))
        warehouse = warehouse_class(kind)
        questions = warehouse.profile_questions | {"threads": 4}
        answers = {key: ask(key, default, key in warehouse.secret_keys) for key, default in questions.items()}
        path = add_profile(profiles, name, {"type": kind} | answers)
        on_event(Event(f"Added the profile '{name}' to {path}"))
    write_project(folder, name)
    on_event(Event(f"Created {folder}. Next: cd {folder} && catalog docs serve --build"))
