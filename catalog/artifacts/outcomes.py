"""Merging result files, dbt's or Catalog's, and row counts into one target's ledger."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from catalog.artifacts.catalog import Catalog
from catalog.artifacts.definitions import Definitions
from catalog.artifacts.history import Ledger, Outcome, Outcomes
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.metadata import TARGET_KEY, timestamp
from catalog.artifacts.nodes import Node
from catalog.artifacts.provenance import PUBLISHED_MESSAGE_KEY
from catalog.artifacts.results import FreshnessResults, RunResult, RunResults
from catalog.artifacts.warehouse import WarehouseFacts
from catalog.wording import count

Results = RunResults | FreshnessResults

# dbt also writes run results for `compile`, `show` and `docs generate`, where nothing was run.
_COMMANDS_THAT_RUN = frozenset({"build", "run", "test", "seed", "snapshot", "retry", "clone"})
_COMMAND_NAMES = {
    "generate": "docs generate",
    **{name: name for name in ("compile", "show", "run-operation", "test")},
}
# Where building a table is known to report its rows.
_COUNTING_ADAPTERS = ("duckdb", "postgres")


def target_of(results: Results) -> str | None:
    """dbt records the target only if `--target` or its environment variable named one."""
    arguments = results.args if isinstance(results, RunResults) else {}
    named = results.metadata.env.get(TARGET_KEY) or arguments.get("target")
    return str(named) if named else None


def merge_results(ledger: Ledger, manifest: Manifest, files: Iterable[Results], target: str | None) -> int:
    """Adds whatever is newer. Returns how many results were left out as another target's."""
    definitions, left_out = Definitions(manifest), 0
    for results in sorted(files, key=lambda results: in_utc(results.metadata.generated_at)):
        if isinstance(results, RunResults) and _command(results) not in _COMMANDS_THAT_RUN:
            continue
        if target and target_of(results) not in (None, target):
            left_out += len(results.results)
        elif isinstance(results, RunResults):
            left_out += _merge_run(ledger, manifest, definitions, results)
        else:
            _merge_freshness(ledger, results)
    return left_out


def merge_row_counts(ledger: Ledger, catalog: Catalog, facts: WarehouseFacts) -> None:
    at = in_utc(catalog.metadata.generated_at)
    for id_, table in (catalog.nodes | catalog.sources).items():
        profile = facts.relations[id_].profile if id_ in facts.relations else None
        rows = profile.rows if profile and not profile.is_sample else table.rows
        if rows is not None and at:
            ledger.count_rows(id_, at, rows)


def notices_about(latest: Results | None, outcomes: Outcomes, manifest: Manifest, left_out: int) -> list[str]:
    """Why results are missing. `latest` is `run_results.json` itself, which each of dbt's commands replaces."""
    notices = []
    if isinstance(latest, RunResults) and _replaced_results(latest, outcomes, manifest):
        command = _COMMAND_NAMES.get(_command(latest))
        culprit = f"`dbt {command}`" if command else "dbt"
        notices.append(
            f"{culprit} has overwritten run_results.json, so the results of earlier commands are missing. "
            "To keep them, copy that file after each command, to a name such as run_results_1.json."
        )
    if left_out:
        notices.append(f"Left out {count(left_out, 'result')} from another target.")
    return notices


def in_utc(time: str) -> str:
    """One spelling for every time, so that times compare as text. What isn't a time is left as it is."""
    try:
        moment = datetime.fromisoformat(time)
        return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        return time


def _command(results: RunResults) -> str:
    return str(results.args.get("which"))


def _replaced_results(latest: RunResults, outcomes: Outcomes, manifest: Manifest) -> bool:
    if TARGET_KEY in latest.metadata.env:
        return False
    lacking = [node for id_, node in manifest.nodes.items() if id_ not in outcomes and not node.is_ephemeral]
    if _command(latest) == "test":
        return any(node.resource_type == "model" for node in lacking)
    is_blank = _command(latest) not in _COMMANDS_THAT_RUN
    return is_blank and any(node.is_refable or node.resource_type == "test" for node in lacking)


def _merge_freshness(ledger: Ledger, results: FreshnessResults) -> None:
    at = in_utc(results.metadata.generated_at)
    for check in results.results:
        error = None if check.error is None else str(check.error)
        outcome = Outcome(status=check.status, at=at, message=error, max_loaded_at=check.max_loaded_at)
        ledger.add(check.unique_id, outcome)


def _merge_run(ledger: Ledger, manifest: Manifest, definitions: Definitions, run: RunResults) -> int:
    ours, theirs = manifest.metadata, run.metadata
    # A manifest from another invocation may describe code that was edited since. Then only the compiled SQL
    # can tell, provided that one program compiled both.
    is_same_run = ours.invocation_id == theirs.invocation_id
    is_same_tool = ours.dbt_version == theirs.dbt_version and (TARGET_KEY in ours.env) == (
        TARGET_KEY in theirs.env
    )
    flag = next((f"--{name}" for name in ("empty", "sample") if run.args.get(name)), "")
    ended_at = in_utc(theirs.generated_at)
    here = _ran_here(run.results, definitions)
    for result in here:
        id_, at = result.unique_id, _time_of(result) or ended_at
        if (known := ledger.outcomes.get(id_)) and known.at >= at:
            continue
        node, message = manifest.nodes.get(id_), result.adapter_response.get(PUBLISHED_MESSAGE_KEY)
        outcome = Outcome(
            status=result.status,
            at=at,
            partial_flag=flag if node and node.resource_type == "model" else "",
            message=message if isinstance(message, str) else result.message,
            failures=result.failures,
            seconds=result.execution_time,
        )
        if is_same_run:
            outcome.checksum, outcome.fingerprint = definitions.checksum(id_), definitions.fingerprint(id_)
        elif is_same_tool and not flag:
            outcome.edited = definitions.ran_other_sql(result)
        ledger.add(id_, outcome)
        if node and (rows := _rows_built(node, result, ours.adapter_type)) is not None:
            ledger.count_rows(id_, at, rows)
    return len(run.results) - len(here)


def _ran_here(results: Sequence[RunResult], definitions: Definitions) -> list[RunResult]:
    """A result that names no relation, such as a seed's, goes with the rest of its file."""
    verdicts = list(map(definitions.ran_here, results))
    if False in verdicts and True not in verdicts:
        return []
    return [result for result, verdict in zip(results, verdicts, strict=True) if verdict is not False]


def _time_of(result: RunResult) -> str:
    """A test vouches for the rows as they were when it started, and a build changes them until it ends."""
    if not result.timing:
        return ""
    step = result.timing[-1]
    return in_utc((step.started_at if result.unique_id.startswith("test.") else step.completed_at) or "")


def _rows_built(node: Node, result: RunResult, adapter: str | None) -> int | None:
    is_counted_table = (
        node.materialized == "table" and node.language == "sql" and adapter in _COUNTING_ADAPTERS
    )
    if result.status != "success" or not (is_counted_table or node.resource_type == "seed"):
        return None
    if node.config.get("post-hook"):  # a hook may add or delete rows
        return None
    rows = result.adapter_response.get("rows_affected")
    return rows if isinstance(rows, int) and 0 <= rows < 2**63 else None
