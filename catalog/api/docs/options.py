"""Everything that `docs generate` is asked for, in one record."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from catalog.errors import CatalogError
from catalog.settings import WAREHOUSE_LOG, ProjectSettings, Settings

if TYPE_CHECKING:
    from catalog.artifacts.usage import QueryLog
    from catalog.dictionary.entries import Dictionary


class DocsOptions(msgspec.Struct, kw_only=True, frozen=True):
    # The command's own flags
    build: bool = False
    compile: bool = True
    empty_catalog: bool = False
    include_schemas: tuple[str, ...] = ()
    profile_columns: bool = False
    usage: tuple[str, ...] = ()  # query logs, in place of those that the settings name
    static: bool = False
    consumers: Sequence[str | Path] = ()  # in place of those that `catalog.yml` lists
    site_dir: Path | None = None  # by default, `site` under the target path
    watched: bool = False  # under `docs serve --watch`
    check: bool = False  # also find the problems that `check` reports
    # Filled in from the project or the artifacts
    target_path: Path = Path("target")
    selected: frozenset[str] | None = None  # the only nodes to publish; None for all
    publishes_consumers: bool = True  # those that read only what is selected
    state: Path | None = None  # earlier artifacts, for the page "What changed"
    earlier: "Dictionary | None" = None  # what they held, if they are about to be overwritten
    artifacts_dir: Path | None = None  # where the artifacts were read from, if not the target path
    project_dir: Path | None = None
    projects: tuple[ProjectSettings, ...] = ()  # if there are several: each `path` is that of its artifacts
    asset_dirs: tuple[Path, ...] = ()
    settings: Settings = Settings()
    warehouse_log: "Callable[[int], QueryLog] | None" = None  # of so many days; None if nothing may connect
    secrets: tuple[str, ...] = ()  # besides the environment's
    used_secrets: tuple[str, ...] = ()  # those that templates read, which the artifacts have masked already

    @property
    def site(self) -> Path:
        return self.site_dir or self.target_path / "site"


_OWN_FLAGS = DocsOptions.__struct_fields__[: DocsOptions.__struct_fields__.index("target_path")]


def refuse_connecting(options: DocsOptions) -> None:
    """For `--offline`."""
    flags = {
        "build": options.build,
        "include-schema": options.include_schemas,
        "profile-columns": options.profile_columns,
        "usage warehouse": WAREHOUSE_LOG in options.usage,
    }
    for flag in filter(flags.get, flags):
        raise CatalogError(f"--{flag} needs the warehouse, so it can't go with --offline")


def split_options(flags: dict[str, Any]) -> tuple[DocsOptions, dict[str, Any]]:
    """The options of `docs generate`, and the remaining flags, which other commands take too."""
    own = {name: flags[name] for name in _OWN_FLAGS if flags.get(name) is not None}
    schemas = own.get("include_schemas", ())
    own["include_schemas"] = (schemas,) if isinstance(schemas, str) else tuple(schemas)
    logs = own.get("usage", ())
    own["usage"] = tuple(map(str, [logs] if isinstance(logs, str | Path) else logs))
    own["site_dir"] = Path(own["site_dir"]) if own.get("site_dir") else None
    return DocsOptions(**own), {name: value for name, value in flags.items() if name not in _OWN_FLAGS}
