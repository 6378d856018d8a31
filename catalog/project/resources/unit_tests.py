"""Unit tests: a model, made-up inputs and the rows expected of it."""

import csv
import hashlib
import io
from collections.abc import Container, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from catalog.artifacts.manifest import Manifest
from catalog.artifacts.nodes import DependsOn, Fixture, Node, UnitTest
from catalog.errors import CatalogError, did_you_mean
from catalog.project.resources.exposures import identity
from catalog.project.resources.parser import Parsed, Parser
from catalog.project.resources.properties import Located, UnitTestProperties
from catalog.project.settings import Package


def parse_unit_tests(parser: Parser, manifest: Manifest) -> Iterator[Parsed]:
    entries = list(parser.entries("unit_tests", UnitTestProperties))
    models: dict[str, list[Node]] = {}
    for node in manifest.nodes.values() if entries else ():
        if node.resource_type == "model":
            models.setdefault(node.name, []).append(node)
    for entry in entries:
        with parser.collecting(entry):
            yield from _parse(parser, entry, models, manifest.disabled)


def _parse(
    parser: Parser,
    entry: Located[UnitTestProperties],
    models: dict[str, list[Node]],
    disabled: Container[str],
) -> Iterator[Parsed]:
    written, package = entry.value, entry.file.package
    for fixture in (*written.given, written.expect):
        _read_rows(fixture, package)
    test = UnitTest(
        **identity("unit_test", entry, written.model),
        model=written.model,
        given=written.given,
        expect=written.expect,
        overrides=written.overrides,
        versions=written.versions,
    )
    parser.configure(test, written.config)
    test.checksum = _checksum(test)
    named = models.get(written.model, [])
    tested = [model for model in named if model.package_name == package.name] or named
    if not tested:
        if f"model.{package.name}.{written.model}" not in disabled and test.enabled:
            raise CatalogError(f"no model is named '{written.model}'.{did_you_mean(written.model, models)}")
        test.config["enabled"] = False
    if not test.enabled:
        yield Parsed(test, entry)
        return
    versions = {key: list(map(str, listed)) for key, listed in (written.versions or {}).items()}
    for model in tested:
        version = str(model.version)
        if version in versions.get("include", [version]) and version not in versions.get("exclude", []):
            suffix = "" if model.version is None else f"_v{version}"
            edges = DependsOn(nodes=[model.unique_id])
            own = replace(
                test,
                unique_id=test.unique_id + suffix,
                version=model.version,
                schema=model.schema,
                depends_on=edges,
            )
            yield Parsed(own, entry)


def _read_rows(fixture: Fixture, package: Package) -> None:
    if fixture.format not in ("dict", "csv", "sql"):
        raise CatalogError(f"a fixture's format is dict, csv or sql, not '{fixture.format}'")
    if fixture.fixture:
        folders = [f"{path}/fixtures" for path in package.settings.test_paths]
        files = {file.stem: file for file in package.files(folders, f".{fixture.format}")}
        if fixture.fixture not in files:
            hint = did_you_mean(fixture.fixture, files)
            raise CatalogError(
                f"there is no {fixture.fixture}.{fixture.format} in {' or '.join(folders)}.{hint}"
            )
        fixture.rows = files[fixture.fixture].read()
    if fixture.rows is not None and isinstance(fixture.rows, str) == (fixture.format == "dict"):
        raise CatalogError(f"these rows aren't in the format '{fixture.format}'")
    if fixture.format == "csv" and isinstance(fixture.rows, str):
        fixture.rows = _csv_rows(fixture.rows)
    if isinstance(listed := fixture.rows, list) and listed:
        # Some warehouses type a union from its first row, so one without nulls leads.
        full = next((index for index, row in enumerate(listed) if None not in row.values()), 0)
        listed[0], listed[full] = listed[full], listed[0]


def _csv_rows(text: str) -> list[dict[str, Any]]:
    reader = csv.DictReader(io.StringIO(text, newline=""))
    names = [name.lower() for name in reader.fieldnames or ()]
    for name in (name for name in names if names.count(name) > 1):
        raise CatalogError(f"a fixture's header has '{name}' twice")
    rows = []
    for row in reader:
        if None in row:
            raise CatalogError(f"line {reader.line_num} of a fixture has more values than its header")
        rows.append({name: value or None for name, value in row.items()})
    return rows


def _checksum(test: UnitTest) -> str:
    """A hash of the same text as dbt's, so that its `state:modified` finds nothing changed in our manifest."""

    def spelt(kind: str, record: Struct | None) -> str:
        fields = {name: repr(value) for name, value in asdict(record).items()} if record else {}
        if isinstance(record, Fixture):
            constant = {"dict": "Dict"}.get(record.format, record.format.upper())
            fields["format"] = f"<UnitTestFormat.{constant}: '{record.format}'>"
        ordered = sorted(fields, key=lambda name: name != "input")
        items = ", ".join(f"{name}={fields[name]}" for name in ordered)
        return f"UnitTest{kind}({items})" if record else "None"

    listed = test.versions or {}
    versions = f"UnitTestNodeVersions(include={listed.get('include')}, exclude={listed.get('exclude')})"
    given = f"[{', '.join(spelt('InputFixture', fixture) for fixture in test.given)}]"
    parts = [test.model, versions if listed else "None", given, spelt("OutputFixture", test.expect)]
    parts += [spelt("Overrides", test.overrides), *(str(each.rows) for each in test.given if each.fixture)]
    return hashlib.sha256("-".join(parts).encode()).hexdigest()
