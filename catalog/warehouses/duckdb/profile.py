"""dbt-duckdb's profile keys, and the statements that they stand for."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import msgspec

from catalog.errors import CatalogError
from catalog.warehouses.traits import Credentials


class Attachment(msgspec.Struct):
    path: str
    alias: str | None = None
    type: str | None = None
    secret: str | None = None
    read_only: bool = False
    options: dict[str, Any] = {}


class DuckDBCredentials(Credentials, kw_only=True):
    schema: str = "main"
    path: str = ":memory:"
    config_options: dict[str, Any] = {}
    extensions: list[str | dict[str, str]] = []
    settings: dict[str, Any] = {}
    secrets: list[dict[str, Any]] = []
    attach: list[Attachment] = []
    module_paths: list[str] = []
    external_root: str = "."
    # Read only to be refused, when connecting.
    plugins: list[Any] = []
    filesystems: list[Any] = []
    remote: dict[str, Any] = {}

    def __post_init__(self) -> None:
        self.database = self.database or database_name(self.path)

    def refuse_unsupported(self) -> None:
        for key in ("plugins", "filesystems", "remote"):
            if getattr(self, key):
                raise CatalogError(
                    f"Catalog doesn't support dbt-duckdb's `{key}` profile key", "profiles.yml"
                )

    def extension_statements(self) -> Iterator[str]:
        for extension in self.extensions:
            name = extension if isinstance(extension, str) else extension["name"]
            repository = None if isinstance(extension, str) else extension.get("repo")
            origin = repository if repository is None or repository.isidentifier() else literal(repository)
            yield f"install {literal(name)}" + (f" from {origin}" if origin else "")
            yield f"load {literal(name)}"

    def secret_statements(self) -> Iterator[str]:
        for number, secret in enumerate(self.secrets, 1):
            options = ", ".join(
                f"{key} {value if key in ('type', 'provider') else literal(value)}"
                for key, value in secret.items()
                if key not in ("name", "persistent") and value is not None
            )
            kind = "persistent secret" if secret.get("persistent") else "secret"
            yield f"create or replace {kind} {secret.get('name', f'secret_{number}')} ({options})"


def database_name(path: str) -> str:
    if path == ":memory:":
        return "memory"
    location = path.partition("?")[0].rpartition(":")[2]
    return PurePath(location).name.lstrip(".").partition(".")[0] or "my_db"


def literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return "map {" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    return str(value) if isinstance(value, int | float) else "'{}'".format(str(value).replace("'", "''"))
