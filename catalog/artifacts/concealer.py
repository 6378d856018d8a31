"""Artifacts and compiled SQL without secrets, for writing to a file.

A secret is masked where its taint shows that a template put it. A warehouse can hand one back untainted, in a
message or as a table's owner, so files are then searched for the secrets that are long enough to recognise.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from catalog.artifacts.catalog import Catalog
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.metadata import Record
from catalog.artifacts.nodes import Node
from catalog.artifacts.provenance import PROVENANCE_KEY, PUBLISHED_MESSAGE_KEY, Keys, with_values
from catalog.artifacts.renders import Renders, without_secrets
from catalog.artifacts.results import RunResult, RunResults
from catalog.artifacts.writer import encode, write
from catalog.flags import Flags
from catalog.masking.redaction import (
    REDACTED,
    environment_secrets,
    is_distinctive,
    spellings,
    with_origins,
    without_secret_settings,
)
from catalog.masking.taint import Text, concatenate, has_secret, outside_pieces, plain, retainted, text_of

T = TypeVar("T")
# What a driver's error may quote of the profile, though no template read it.
_CONNECTION_KEYS = ("host", "account", "user", "role", "warehouse", "cluster_id", "keyfile", "s3_staging_dir")


class Concealer:
    def __init__(
        self, manifest: Manifest, renders: Renders, secrets: Iterable[str], target: Mapping[str, Any]
    ) -> None:
        """`secrets` are those of the profile and the command line. `target` is tainted, as templates see it."""
        self._connection = outside_pieces([target.get(name) for name in _CONNECTION_KEYS])
        self._manifest, self._renders, self._secrets = manifest, renders, list(secrets)

    @cached_property
    def _known(self) -> list[str]:
        return searchable_secrets(self._secrets)

    def write(self, path: Path, artifact: Record) -> None:
        used = self._renders.secrets()

        def concealed(value: object) -> bytes:
            """It seldom holds a stray secret, and is then encoded only once."""
            content = encode(value)
            replacer = self._replacer(content, used)
            return encode(replacer(value)) if replacer.finds(content) else content

        write(path, self._masked(artifact), concealed)

    def stored(self, artifact: T) -> T:
        """As it would be read back from its file."""
        stored: T = self._masked(artifact)
        used = self._renders.secrets()
        return self._replacer(encode(stored), used)(stored) if used or self._known else stored

    def code(self, node: Node, code: str) -> str:
        """A node's compiled code, or a statement that a materialization made from it and from its config."""
        used = [piece for piece in list(self._renders.reads[node.unique_id].values) if piece.secret]
        if used:
            compiled = self._renders.compiled_code_of(node).strip()
            tainted = self._renders.tainted_in_node(node).items()
            parts = [each for keys, each in tainted if keys[0] == "config"]
            parts = list(filter(has_secret, parts))
            if isinstance(compiled, Text) and compiled in code:
                before, _, after = code.partition(compiled)
                code = concatenate([retainted(before, parts), compiled, retainted(after, parts)])
            elif compiled not in code or self._manifest.nodes.get(node.unique_id) is not node:
                # It was changed, or is a batch's or an inline query's, whose taint isn't kept.
                code = retainted(str.__str__(code), [*parts, *(text_of([piece]) for piece in used)])
            else:
                code = retainted(str.__str__(code), parts)
        masked: str = without_secrets(code)
        return self._replacer(masked.encode(), [piece.text for piece in used], is_json=False)(masked)

    def published_message(self, id_: str, message: str) -> str:
        """The message, with each outside value that the node used replaced by its origin."""
        return with_origins(message, [*self._renders.reads[id_].values, *self._connection])

    def _masked(self, artifact: Any) -> Any:
        if artifact is self._manifest:
            return self._renders.stored_manifest()
        if isinstance(artifact, RunResults):
            given = {name: without_secret_settings(artifact.args.get(name, {})) for name in ("vars", "args")}
            results = list(map(self._result, artifact.results))
            return replace(artifact, results=results, args=artifact.args | given)
        if isinstance(artifact, Catalog):
            # `persist_docs` makes a description the warehouse's comment, which comes back untainted.
            texts = self._renders.secret_descriptions()
            return with_comments(artifact, {plain(text).strip(): without_secrets(text) for text in texts})
        return artifact

    def _result(self, result: RunResult) -> RunResult:
        if result.compiled_code and (node := self._manifest.nodes.get(result.unique_id)):
            result = replace(result, compiled_code=without_secrets(self._renders.compiled_code_of(node)))
        if result.message and result.status != "success":
            published = self.published_message(result.unique_id, result.message)
            if published != result.message:
                response = result.adapter_response | {PUBLISHED_MESSAGE_KEY: published}
                result = replace(result, adapter_response=response)
        return result

    def _replacer(self, content: bytes, used: Iterable[str], is_json: bool = True) -> "Replacer":
        spelt = [*self._known, *spellings(filter(is_distinctive, used))]
        found = found_in(content, spelt) if is_json else [each for each in spelt if each.encode() in content]
        return Replacer({each: REDACTED for each in found if each.lower() not in self._own_text}, {})

    @cached_property
    def _own_text(self) -> str:
        """Relations keep their names, which `--defer` and `clone` read back."""
        return own_text(self._renders.stored_manifest(), "relation_name")


def with_comments(catalog: Catalog, replacements: Mapping[str, str]) -> Catalog:
    """A copy in which each comment that is a key of `replacements` is replaced."""
    if not replacements:
        return catalog
    changes: dict[Keys, str] = {}
    for section, tables in (("nodes", catalog.nodes), ("sources", catalog.sources)):
        for id_, table in tables.items():
            comments: dict[Keys, str | None] = {("metadata",): table.metadata.comment}
            comments |= {("columns", name): column.comment for name, column in table.columns.items()}
            for keys, comment in comments.items():
                if comment and comment.strip() in replacements:
                    changes[section, id_, *keys, "comment"] = replacements[comment.strip()]
    changed: Catalog = with_values(catalog, changes)
    return changed


def searchable_secrets(secrets: Iterable[str]) -> list[str]:
    """The spellings of those among `secrets` and the environment's that can be told from ordinary text."""
    return spellings(filter(is_distinctive, [*secrets, *environment_secrets()]))


def found_in(json: bytes, texts: Iterable[str]) -> list[str]:
    return [text for text in texts if encode(text)[1:-1] in json]


def own_text(manifest: Manifest, *more_fields: str) -> str:
    """The project's own known text, and the artifacts' keys, in lower case. No search may replace any of it."""
    fields = ["unique_id", "raw_code", "macro_sql", "block_contents", *more_fields]
    if PROVENANCE_KEY in manifest.metadata.env:  # so what a template put into these is masked already
        fields += ["description", "columns", "meta", "tags", "test_metadata"]
    resources = [*manifest.graph_nodes().values(), *manifest.macros.values(), *manifest.docs.values()]
    values = [getattr(resource, field, None) for resource in resources for field in fields]
    texts = [value if isinstance(value, str) else encode(value).decode() for value in values if value]
    keys = [*_field_names(Record), *Flags.__struct_fields__]
    return "\n".join([manifest.metadata.adapter_type or "", *keys, *texts]).lower()


def _field_names(record: type[Record]) -> Iterator[str]:
    """With those of its subclasses. This module imports the records of every artifact that is searched."""
    yield from record.__struct_fields__
    for kind in record.__subclasses__():
        yield from _field_names(kind)


class Replacer:
    """Replaces texts wherever they occur in a record."""

    def __init__(self, secrets: dict[str, str], folders: dict[str, str]) -> None:
        """Both map a text to its replacement. A folder matches only whole: /srv/shop doesn't match /srv/shops."""
        self._replacements = secrets | folders
        self._encoded = [encode(text)[1:-1] for text in self._replacements]
        patterns = (
            rf"(?<![\w.]){re.escape(text)}(?![\w-]|\.\w)" if text in folders else re.escape(text)
            for text in sorted(self._replacements, key=len, reverse=True)
        )
        self._pattern = re.compile("|".join(patterns))

    def __call__(self, value: T) -> T:
        """Returns `value` itself if one search of its JSON finds nothing to replace."""
        if not self._encoded:
            return value
        replaced: T = self._within(value) if self.finds(encode(value)) else value
        return replaced

    def finds(self, encoded: bytes) -> bool:
        return any(each in encoded for each in self._encoded)

    def _within(self, value: Any) -> Any:
        if isinstance(value, msgspec.Struct):
            return replace(
                value, **{name: self(each) for name, each in msgspec.structs.asdict(value).items()}
            )
        if isinstance(value, dict):
            return {self(key): self(each) for key, each in value.items()}
        if isinstance(value, list | tuple | set):
            return list(map(self, value))
        if isinstance(value, int | float):
            return value
        return self._pattern.sub(lambda match: self._replacements[match[0]], str(value))
