"""An external model's files: where they are, and the SQL that writes and reads them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from catalog.errors import CatalogError
from catalog.warehouses.core.statements import Config
from catalog.warehouses.duckdb.profile import literal

FORMATS = ("parquet", "csv", "json")
_COMPRESSED = {"gzip": ".gz", "zstd": ".zst"}
_URL = re.compile(r"\w\w+://")
# These options of COPY are text. The others are SQL, as written.
_TEXT_OPTIONS = ("delimiter", "quote", "escape", "null")
# What a CSV reader must be told, each with the names that it may have been written under.
_CSV_DIALECT = {
    "delim": ("delim", "delimiter", "sep"),
    "quote": ("quote",),
    "escape": ("escape",),
    "nullstr": ("nullstr", "null"),
    "dateformat": ("dateformat", "date_format"),
    "timestampformat": ("timestampformat", "timestamp_format"),
}


@dataclass(frozen=True)
class ExternalFiles:
    location: str  # a file or, for several, their folder
    format: str
    options: Mapping[str, str]  # of COPY, but for the format
    read_options: Mapping[str, Any]

    @classmethod
    def of(
        cls, name: str, config: Config, root: str, project: Path, render: Callable[[str], str]
    ) -> "ExternalFiles":
        """A relative location is under the project, wherever the command was started."""
        options = _write_options(config, render)
        location = render(str(config.get("location") or ""))
        suffixes = [suffix.lower() for suffix in PurePosixPath(location).suffixes]
        for compression, suffix in _COMPRESSED.items():
            if suffixes[-1:] == [suffix]:
                options.setdefault("compression", compression)
                suffixes.pop()
        implied = "csv" if location and "delimiter" in options else "parquet"
        if suffixes:
            implied = suffixes[-1].removeprefix(".")
        format_ = _unquoted(options.pop("format", implied)).lower()
        if format_ not in FORMATS:
            raise CatalogError(f"an external model's `format` is parquet, csv or json, not '{format_}'")
        location = location or f"{root}/{name}" + ("" if "partition_by" in options else f".{format_}")
        if not _URL.match(location) and project.resolve() != Path.cwd():
            location = str(project.resolve() / Path(location).expanduser())
        return cls(location, format_, options, _mapping(config, f"{format_}_read_options"))

    @property
    def path(self) -> Path | None:
        """None in an object store."""
        return None if _URL.match(self.location) else Path(self.location).expanduser().resolve()

    def is_on(self, option: str, default: str = "false") -> bool:
        return _unquoted(self.options.get(option, default)).lower() not in ("false", "f", "0", "no", "n")

    @property
    def partition_columns(self) -> list[str]:
        names = self.options.get("partition_by", "").strip("() ").split(",")
        return [name.strip() for name in names if name.strip()]

    @property
    def pattern(self) -> str:
        """What the files match within their folder. Empty for a single file."""
        is_split = self.is_on("per_thread_output") or self.options.keys() & {
            "file_size_bytes",
            "row_groups_per_file",
        }
        if not (self.partition_columns or is_split):
            return ""
        extension = _unquoted(self.options.get("file_extension", self.format)).lstrip(".")
        compressed = "" if self.format == "parquet" else _COMPRESSED.get(self._compression, "")
        return "*/" * len(self.partition_columns) + f"*.{extension.removesuffix(compressed)}{compressed}"

    @property
    def _compression(self) -> str:
        return _unquoted(self.options.get("compression", "")).lower()

    def copy(self, table: object, destination: str) -> str:
        options = (
            {"format": self.format}
            | ({"header": "true"} if self.format == "csv" else {})
            | dict(self.options)
        )
        if self.partition_columns:
            options["partition_by"] = f"({', '.join(self.partition_columns)})"
        listed = (f"{k} {literal(_unquoted(v)) if k in _TEXT_OPTIONS else v}" for k, v in options.items())
        return f"copy {table} to {literal(destination)} ({', '.join(listed)})"

    def query(self, columns: Sequence[str] = ()) -> str:
        """`columns` name those of a CSV file that has no header."""
        options: dict[str, Any] = {}
        if self.format != "parquet" and self._compression:
            options["compression"] = self._compression
        if self.format == "csv":
            options |= self._csv_dialect(columns)
        listed = "".join(
            f", {key} = {literal(value)}" for key, value in (options | dict(self.read_options)).items()
        )
        files = f"{self.location}/{self.pattern}" if self.pattern else self.location
        return f"select * from read_{self.format}({literal(files)}{listed})"

    def _csv_dialect(self, columns: Sequence[str]) -> dict[str, Any]:
        dialect: dict[str, Any] = {"header": self.is_on("header", "true")}
        for key, names in _CSV_DIALECT.items():
            written = [self.options[name] for name in names if name in self.options]
            if written and not self.read_options.keys() & names:
                dialect[key] = _unquoted(written[0])
        if (
            columns
            and not dialect["header"]
            and not self.read_options.keys() & {"names", "column_names", "columns"}
        ):
            in_paths = {name.strip('"').lower() for name in self.partition_columns}
            dialect["names"] = [name for name in columns if name.lower() not in in_paths]
        return dialect


def _write_options(config: Config, render: Callable[[str], str]) -> dict[str, str]:
    written = _mapping(config, "options") | {
        key: config[key] for key in ("format", "delimiter") if config.get(key)
    }
    return {
        key: render(f"({', '.join(map(str, value))})" if isinstance(value, list) else str(value))
        for key, value in written.items()
    }


def _mapping(config: Config, key: str) -> dict[str, Any]:
    given = config.get(key) or {}
    if not isinstance(given, Mapping):
        raise CatalogError(f"`{key}` should be keys and values, not {given!r}")
    return {str(name).lower(): value for name, value in given.items()}


def _unquoted(value: str) -> str:
    return value[1:-1].replace("''", "'") if len(value) > 1 and value[0] == value[-1] == "'" else value
