"""Copies of records without secrets, for writing to a file.

A template can't read a secret variable, but it can read `target.user`, a var or an ordinary variable, and
a warehouse names a table's owner. So files are searched for the values, wherever they came from.
"""

import re
from collections.abc import Iterable
from typing import Any, Self, TypeVar

import msgspec

from catalog.artifacts.manifest import Manifest
from catalog.artifacts.metadata import Record
from catalog.artifacts.writing import as_json, encode
from catalog.redaction import environment_secrets, is_distinctive, spellings

T = TypeVar("T")
REDACTED = "REDACTED"  # a name, so that SQL still parses


class Concealer:
    def __init__(self, secrets: dict[str, str], folders: dict[str, str]) -> None:
        """Each with what stands in for it. A folder matches only whole: /srv/shop is no part of /srv/shops."""
        self._replacements = secrets | folders
        self._encoded = [encode(text)[1:-1] for text in self._replacements]
        patterns = (
            rf"(?<![\w.]){re.escape(text)}(?![\w-]|\.\w)" if text in folders else re.escape(text)
            for text in sorted(self._replacements, key=len, reverse=True)
        )
        self._pattern = re.compile("|".join(patterns))

    @classmethod
    def of(cls, secrets: Iterable[str], manifest: Manifest) -> Self:
        """For artifacts. Relations keep their names, which `--defer` and `clone` read back."""
        return cls(secret_replacements(secrets, manifest, "unique_id", "relation_name"), {})

    def __call__(self, value: T) -> T:
        """`value` itself where it holds none, which one search of its JSON shows."""
        if not self._encoded:
            return value
        concealed: T = self._within(value) if self.finds(encode(value)) else value
        return concealed

    def as_json(self, artifact: Record) -> bytes:
        """A manifest is large and seldom holds any, so it is encoded only once."""
        content = as_json(artifact)
        return as_json(self._within(artifact)) if self.finds(content) else content

    def finds(self, encoded: bytes) -> bool:
        return any(each in encoded for each in self._encoded)

    def _within(self, value: Any) -> Any:
        if isinstance(value, msgspec.Struct):
            return msgspec.structs.replace(value, **self._within(msgspec.structs.asdict(value)))
        if isinstance(value, dict):
            return {self(key): self(each) for key, each in value.items()}
        if isinstance(value, list | tuple | set):
            return list(map(self, value))
        if isinstance(value, int | float):
            return value
        return self._pattern.sub(lambda match: self._replacements[match[0]], str(value))


def secret_replacements(secrets: Iterable[str], manifest: Manifest, *kept_fields: str) -> dict[str, str]:
    """For `secrets` and the environment's, but for those that are part of a field that must stay as it is."""
    spelt = spellings(filter(is_distinctive, [*secrets, *environment_secrets()]))
    nodes = [*manifest.graph_nodes().values(), *manifest.macros.values()] if spelt else []
    names = [getattr(node, field, None) or "" for node in nodes for field in kept_fields]
    kept = "\n".join([manifest.metadata.adapter_type or "", *names]).lower()
    return {spelling: REDACTED for spelling in spelt if spelling.lower() not in kept}
