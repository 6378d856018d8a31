"""Reading artifacts, whether Catalog or dbt wrote them."""

from pathlib import Path
from typing import TypeVar

import msgspec

from catalog.artifacts.catalog import Catalog
from catalog.artifacts.history import Outcomes, merge_results
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.metadata import Record
from catalog.artifacts.results import FreshnessResults, RunResults
from catalog.artifacts.warehouse import WarehouseFacts
from catalog.errors import CatalogError

R = TypeVar("R", bound=Record)


class Artifacts(Record, kw_only=True):
    """All that lineage, the dictionary and the portal know of a project."""

    manifest: Manifest
    catalog: Catalog = msgspec.field(default_factory=Catalog)
    warehouse: WarehouseFacts = msgspec.field(default_factory=WarehouseFacts)
    outcomes: Outcomes = {}
    compile_errors: dict[str, str] = {}  # by unique id


def read_artifacts(folder: Path) -> Artifacts:
    manifest = read_manifest(folder / "manifest.json")
    results = read(folder / "run_results.json", RunResults), read(folder / "sources.json", FreshnessResults)
    return Artifacts(
        manifest=manifest,
        catalog=read(folder / "catalog.json", Catalog) or Catalog(),
        warehouse=read(folder / "warehouse.json", WarehouseFacts) or WarehouseFacts(),
        outcomes=merge_results({}, manifest, *results),
    )


def read_manifest(path: Path) -> Manifest:
    manifest = read(path, Manifest)
    if manifest is None:
        raise CatalogError("no such file. It is written by `catalog docs generate` or by dbt.", str(path))
    return manifest


def read(path: Path, record: type[R]) -> R | None:
    """The artifact at `path`, or None if there is no such file."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=record)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise CatalogError(f"not a valid artifact: {error}", str(path)) from None
