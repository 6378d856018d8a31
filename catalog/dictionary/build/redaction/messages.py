"""Error messages fit to publish: no value from the warehouse, and no folder of the machine.

Warehouses quote the value that they failed on, and Python names files. The whole messages stay in the
terminal and in `run_results.json`.
"""

import re
from functools import cached_property

from msgspec.structs import replace

from catalog.artifacts.history import Outcome
from catalog.artifacts.manifest import Manifest
from catalog.masking.redaction import scrub

_ABSOLUTE_PATH = re.compile(r"""(?<![\w.:/)*])(?:[A-Za-z]:\\|/)(?:[^\s/\\"':]+[/\\])+(?=[^\s/\\])""")
_PLACE = re.compile(r"[^:\n]+\.\w+(?::\d+)?: ")
_MACRO_FRAME = re.compile(r"in macro [\w.]+ \(.+:\d+\)")
_VALUE = re.compile(
    # A value may hold quotes of its own, so a quotation ends only at one that a space or the like follows.
    r"""(?<!\w)(["'])(.*?)(?:\1(?=[\s,.:;)!?]|$)|$)"""
    r"|(?<![\w.+-])[\w.+-]+@[\w.-]+|(?<![\w-])-?\d[\w.:+-]*(?<![.:])"
)
# Some warehouses quote nothing: "Bad int64 value: abc".
_AFTER_MENTION_OF_VALUE = re.compile(r"(?i)\b(?:values?|cast|parse|input|row|invalid \w+)\b[^:]{,60}: ")
_JINJA_TYPE = re.compile(r"[\w.]+ object|none")
COUNTED = re.compile(r"Got \d+ results?, configured to \w+ if .*")
_LONGEST_LINE = 2_000
_UNSUCCESSFUL = ("error", "runtime error", "partial success", "fail", "warn")


def without_folders(message: str) -> str:
    """An absolute path keeps only its file's name."""
    return _ABSOLUTE_PATH.sub("", message)


class Messages:
    """Cuts from an error every value that isn't in the project's own code, which is published anyway."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest

    def outcome(self, id_: str, outcome: Outcome) -> Outcome:
        message = outcome.message
        if not message or outcome.status not in _UNSUCCESSFUL or COUNTED.fullmatch(message):
            return outcome
        if id_.startswith("unit_test.") and outcome.status == "fail":  # which lists rows
            return replace(outcome, message="The rows aren't the expected ones.")
        return replace(outcome, message=self.error(id_, message))

    def error(self, id_: str, message: str) -> str:
        """The line that gives the cause, and the macros that the error came through."""
        lines = [line.strip()[:_LONGEST_LINE] for line in scrub(message).splitlines() if line.strip()] or [""]
        lines = list(map(without_folders, lines))
        frames = [f"\n  {line}" for line in lines[1:] if _MACRO_FRAME.fullmatch(line)]
        line = lines[0]
        if "Traceback" in line:  # Python's cause comes last
            line = lines[-1]
        elif " Error in " in line and len(lines) > 1:  # dbt's first line only says where
            line = lines[1]
        place = match[0] if (match := _PLACE.match(lines[0])) else ""
        node = self._manifest.nodes.get(id_)
        code = f"{node.raw_code} {node.compiled_code}".lower() if node else ""
        if frames:
            code += self._macros
        return place + _without_values(line.removeprefix(place), code) + "".join(frames)

    @cached_property
    def _macros(self) -> str:
        return "\n".join(["", *(macro.macro_sql for macro in self._manifest.macros.values())]).lower()


def _without_values(line: str, code: str) -> str:
    def is_in_code(text: str) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(text.lower())}(?!\w)", code))

    def kept(value: re.Match[str]) -> str:
        text = value[2] if value[1] else value[0]
        return value[0] if is_in_code(text) or _JINJA_TYPE.fullmatch(text.lower()) else "…"

    line = _VALUE.sub(kept, line)
    if (mention := _AFTER_MENTION_OF_VALUE.search(line)) and not is_in_code(
        line[mention.end() :].strip("'\".")
    ):
        return f"{line[: mention.end()]}…"
    return line
