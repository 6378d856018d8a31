"""Reading artifacts, whether Catalog or dbt wrote them."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from catalog import limits
from catalog.artifacts.catalog import Catalog
from catalog.artifacts.definitions import Definitions
from catalog.artifacts.history import Ledger, Outcomes, Trends
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.mappings import tidy
from catalog.artifacts.metadata import TARGET_KEY, Record
from catalog.artifacts.outcomes import Results, merge_results, merge_row_counts, notices_about, target_of
from catalog.artifacts.provenance import Outside, restore_other_forms
from catalog.artifacts.results import FreshnessResults, RunResults, result_files
from catalog.artifacts.unmanaged import with_unmanaged
from catalog.artifacts.upgrades import FIRST_CURRENT_MANIFEST, conform, manifest_version, upgrade_manifest
from catalog.artifacts.warehouse import WarehouseFacts
from catalog.errors import CatalogError
from catalog.yaml.decimals import read_float

R = TypeVar("R", bound=Record)


class Artifacts(Record, kw_only=True):
    """All that lineage, the dictionary and the portal know of a project."""

    manifest: Manifest
    catalog: Catalog = msgspec.field(default_factory=Catalog)
    warehouse: WarehouseFacts = msgspec.field(default_factory=WarehouseFacts)
    outcomes: Outcomes = {}
    trends: Trends = {}
    notices: list[str] = []  # why results are missing
    compile_errors: dict[str, str] = {}  # by unique id, as they are to be published
    outside: dict[str, Outside] = {}  # by unique id: what masking took out of the manifest


def read_artifacts(folder: Path) -> Artifacts:
    manifest = read_manifest(folder / "manifest.json")
    files = read_results(folder)
    facts = read(folder / "warehouse.json", WarehouseFacts) or WarehouseFacts()
    catalog = read(folder / "catalog.json", Catalog) or Catalog()
    ledger = Ledger({}, {})
    left_out = merge_results(ledger, manifest, files.values(), _target(manifest, files.values()))
    merge_row_counts(ledger, catalog, facts)
    manifest, catalog = with_unmanaged(manifest, catalog, facts)
    return Artifacts(
        manifest=manifest,
        catalog=catalog,
        warehouse=facts,
        outcomes=Definitions(manifest).with_edits_marked(ledger.outcomes),
        trends=ledger.trends,
        notices=notices_about(files.get(folder / "run_results.json"), ledger.outcomes, manifest, left_out),
    )


def read_results(folder: Path) -> dict[Path, Results]:
    found: dict[Path, Results | None] = {
        path: read(path, RunResults) if "run_results" in path.name else read(path, FreshnessResults)
        for path in result_files(folder)
    }
    return {path: results for path, results in found.items() if results}


def _target(manifest: Manifest, files: Iterable[Results]) -> str | None:
    """dbt's manifest doesn't name its target, but the results of the command that wrote it may."""
    own = (each for each in files if each.metadata.invocation_id == manifest.metadata.invocation_id)
    return manifest.metadata.env.get(TARGET_KEY) or next(map(target_of, own), None)


def read_manifest(path: Path) -> Manifest:
    manifest = read(path, Manifest)
    if manifest is None:
        raise CatalogError("no such file. It is written by `catalog docs generate` or by dbt.", str(path))
    schema = manifest.metadata.dbt_schema_version
    if schema and manifest_version(schema) is None:
        raise CatalogError(f"not a manifest: its schema is {schema}", str(path))
    return manifest


def read(path: Path, record: type[R]) -> R | None:
    """The artifact at `path`, or None if there is no such file."""
    try:
        if not path.exists():
            return None
        artifact = _decode(limits.read_bytes(path, limits.ARTIFACT_BYTES, str(path)), record)
        if isinstance(artifact, Manifest):
            tidy(artifact)
            restore_other_forms(artifact)
        return artifact
    except json.JSONDecodeError as error:
        raise CatalogError(f"not valid JSON: {error.msg}", str(path), error.lineno) from None
    except RecursionError:
        message = f"not a valid artifact: it is nested more than {limits.DATA_DEPTH} deep"
        raise CatalogError(message, str(path)) from None
    except (msgspec.DecodeError, ValueError) as error:
        raise CatalogError(f"not a valid artifact: {error}", str(path)) from None


def _decode(content: bytes, record: type[R]) -> R:
    with suppress(msgspec.DecodeError):
        # `retry` repeats the vars of the last run as they were written.
        float_hook = read_float if record is RunResults else None
        artifact = msgspec.json.Decoder(record, float_hook=float_hook).decode(content)
        if not isinstance(artifact, Manifest) or not _is_old(artifact.metadata.dbt_schema_version):
            return artifact
    document = _untyped(content)
    metadata = document.get("metadata") if isinstance(document, dict) else None
    if isinstance(metadata, dict) and _is_old(str(metadata.get("dbt_schema_version"))):
        with suppress(AttributeError, TypeError):  # it has the wrong shape, and converting it says where
            upgrade_manifest(document)
    return msgspec.convert(conform(document, inspect.type_info(record)), record)


def _untyped(content: bytes) -> Any:
    try:
        return msgspec.json.decode(content)
    except msgspec.DecodeError:  # Python's json, which dbt writes with, also allows NaN and lone surrogates
        document = json.loads(content, parse_constant=lambda _: None)
        return msgspec.json.decode(json.dumps(document, ensure_ascii=False).encode(errors="replace"))


def _is_old(schema_url: str) -> bool:
    return (manifest_version(schema_url) or FIRST_CURRENT_MANIFEST) < FIRST_CURRENT_MANIFEST
