"""`run_results.json` and `sources.json`: what a command did."""

from pathlib import Path
from typing import Any

from msgspec import field
from msgspec.structs import replace

from catalog.artifacts.metadata import Metadata, Record
from catalog.artifacts.nodes import Freshness

FAILED = frozenset({"error", "fail", "runtime error", "partial success"})


class Timing(Record):
    name: str
    started_at: str | None = None
    completed_at: str | None = None


class RunResult(Record, kw_only=True):
    unique_id: str
    status: str
    message: str | None = None
    failures: int | None = None
    timing: list[Timing] = []
    thread_id: str = ""
    execution_time: float = 0.0
    adapter_response: dict[str, Any] = {}
    compiled: bool | None = None
    compiled_code: str | None = None
    relation_name: str | None = None
    batch_results: dict[str, Any] | None = None


class RunResults(Record, kw_only=True):
    metadata: Metadata = field(default_factory=Metadata)
    results: list[RunResult] = []
    elapsed_time: float = 0.0
    args: dict[str, Any] = {}  # `which` names the command

    def published(self) -> "RunResults":
        """Without unset arguments and false switches, which `dbt retry` can't turn back into flags."""
        switches = ("full_refresh", "fail_fast", "warn_error", "store_failures")
        args = {k: v for k, v in self.args.items() if v is not None and (v or k not in switches)}
        return replace(self, args=args)


class FreshnessResult(Record, kw_only=True, omit_defaults=True):
    """A measurement or, with the status `runtime error`, just the error."""

    unique_id: str
    status: str
    error: str | int | None = None
    max_loaded_at: str | None = None
    snapshotted_at: str | None = None
    max_loaded_at_time_ago_in_s: float | None = None
    criteria: Freshness | None = None
    adapter_response: dict[str, Any] | None = None
    timing: list[Timing] | None = None
    thread_id: str | None = None
    execution_time: float | None = None


class FreshnessResults(Record, kw_only=True):
    metadata: Metadata = field(default_factory=Metadata)
    results: list[FreshnessResult] = []
    elapsed_time: float = 0.0


def result_files(folder: Path) -> list[Path]:
    """Every `run_results` and `sources` file in a folder or one level below, with any suffix to its name."""
    paths = [*folder.glob("*.json"), *folder.glob("*/*.json")]
    found = (path for path in paths if is_result_file(path) and path.parent != folder / "assets")
    return sorted(path for path in found if path.is_file())


def is_result_file(path: Path) -> bool:
    return path.suffix == ".json" and ("run_results" in path.name or path.name.startswith("sources"))
