"""What of an error may be published. Warehouses quote the value that they choked on, and Python names files."""

import re

from msgspec.structs import replace

from catalog.artifacts.nodes import Node
from catalog.artifacts.reading import Artifacts

_ABSOLUTE_PATH = re.compile(r"""(?<![\w.:/)*])(?:[A-Za-z]:\\|/)(?:[^\s/\\"':]+[/\\])+(?=[^\s/\\])""")
_PLACE = re.compile(r"[^:\n]+\.\w+(?::\d+)?: ")
# A value may hold quotes of its own, so a quotation ends only at one that a space or the like follows.
_VALUE = re.compile(r"""(?<!\w)(["'])(.*?)(?:\1(?=[\s,.:;)!?]|$)|$)|(?<![\w-])-?\d[\w.:+-]*(?<![.:])""")


def discreet(artifacts: Artifacts) -> Artifacts:
    """The whole messages stay in the terminal and in `run_results.json`."""
    nodes, outcomes = artifacts.manifest.nodes, dict(artifacts.outcomes)
    for id_, outcome in artifacts.outcomes.items():
        if outcome.message and outcome.status in ("error", "runtime error", "partial success"):
            outcomes[id_] = replace(outcome, message=_without_values(outcome.message, nodes.get(id_)))
    return replace(artifacts, outcomes=outcomes)


def without_folders(message: str) -> str:
    """An absolute path keeps only its file's name."""
    return _ABSOLUTE_PATH.sub("", message)


def _without_values(message: str, node: Node | None) -> str:
    """Its first line of substance, keeping only the quotations and numbers that the node's own code has."""
    lines = [line.strip() for line in without_folders(message).splitlines() if line.strip()] or [""]
    # dbt's first line only says where; Python's cause comes last.
    line = lines[-1] if "Traceback" in lines[0] else lines[" Error in " in lines[0] and len(lines) > 1]
    place = match[0] if (match := _PLACE.match(lines[0])) else ""
    code = f"{node.raw_code} {node.compiled_code}".lower() if node else ""

    def masked(value: re.Match[str]) -> str:
        text = value[2] if value[1] else value[0]
        return value[0] if re.search(rf"(?<!\w){re.escape(text.lower())}(?!\w)", code) else "…"

    return place + _VALUE.sub(masked, line.removeprefix(place))
