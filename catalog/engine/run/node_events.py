"""A node's events, under the names and with the fields that dbt gives them. Orchestrators read those."""

from typing import Any

import msgspec

from catalog.artifacts.nodes import GraphNode, Node, Source
from catalog.artifacts.results import RunResult
from catalog.engine.runtime import Runtime
from catalog.masking.redaction import scrub_all

_RESULT_EVENTS = {
    "model": "LogModelResult",
    "seed": "LogSeedResult",
    "snapshot": "LogSnapshotResult",
    "test": "LogTestResult",
    "unit_test": "LogTestResult",
    "source": "LogFreshnessResult",
    "function": "LogFunctionResult",
    "operation": "LogHookEndLine",
}


def result_event_name(node: GraphNode, result: RunResult) -> str:
    if result.status == "skipped":
        return "SkippingDetails"
    return _RESULT_EVENTS.get(node.resource_type, "LogNodeNoOpResult")


def node_info(runtime: Runtime, node: GraphNode) -> dict[str, Any]:
    """dbt's `node_info` for a node that is about to start."""
    relation = {
        name: getattr(node, name, None) or "" for name in ("database", "schema", "alias", "relation_name")
    }
    info = {
        "materialized": node.materialized or "",
        "meta": msgspec.to_builtins(node.meta, enc_hook=str, str_keys=True),
        "node_checksum": node.checksum.checksum if isinstance(node, Node) else "",
        "node_finished_at": "",
        "node_name": node.name,
        "node_path": node.path,
        "node_relation": relation,
        "node_started_at": "",
        "node_status": "started",
        "resource_type": node.resource_type,
        "unique_id": node.unique_id,
    }
    with runtime.shared.renders.recording(node.unique_id):  # which masks the node's secrets
        return scrub_all(info)


def with_result(info: dict[str, Any], result: RunResult) -> dict[str, Any]:
    timed = result.timing
    return info | {
        "node_status": result.status,
        "node_started_at": moment(timed[0].started_at) if timed else "",
        "node_finished_at": moment(timed[-1].completed_at) if timed else "",
    }


def moment(timestamp: str | None) -> str:
    """A node's times are in UTC, and don't say so."""
    return (timestamp or "").removesuffix("Z")


def result_fields(node: GraphNode, result: RunResult) -> dict[str, Any]:
    fields: dict[str, Any] = {"status": result.status, "execution_time": result.execution_time}
    if isinstance(node, Source):
        return fields | {"source_name": node.source_name, "table_name": node.name}
    if node.resource_type in ("test", "unit_test"):
        tested = getattr(node, "attached_node", None) or ""
        return fields | {"name": node.name, "num_failures": result.failures or 0, "attached_node": tested}
    return fields | {"result_message": result.message or ""}


def run_result(result: RunResult) -> dict[str, Any]:
    return {
        "status": result.status,
        "message": result.message or "",
        "timing_info": msgspec.to_builtins(result.timing),
        "thread": result.thread_id,
        "execution_time": result.execution_time,
        "adapter_response": result.adapter_response,
        "num_failures": result.failures or 0,
    }
