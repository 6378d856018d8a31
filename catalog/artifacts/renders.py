"""What the renders of one command read and made, kept beside a manifest that holds only ordinary values."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

import msgspec

from catalog.artifacts.manifest import GRAPH_SECTIONS, Manifest
from catalog.artifacts.nodes import Node, Source
from catalog.artifacts.provenance import (
    AS_KEY,
    PROVENANCE_KEY,
    Keys,
    Mask,
    NodeReads,
    Provenance,
    environment_digest,
    with_values,
)
from catalog.masking.reads import Piece, Reads, current_reads, recording
from catalog.masking.redaction import REDACTED
from catalog.masking.taint import Tainted, Text, has_secret, outside_pieces, retainted, text_of, with_leaves
from catalog.table_names import TableName

T = TypeVar("T")

_SECTIONS = (*GRAPH_SECTIONS, "macros", "groups", "selectors", "disabled")
# These name a node, a relation or a column, or hold one of dbt's own keywords, so they are never masked.
_NAMING_FIELDS = frozenset({
    "name", "unique_id", "fqn", "path", "alias", "schema", "database", "identifier", "relation_name", "source_name",
    "column_name", "primary_key", "node_relation", "attached_node", "refs", "sources", "metrics", "model", "version",
    "latest_version", "group", "access", "type", "maturity",
})  # fmt: skip
_NAMED_PARTS = ("columns", "entities", "dimensions", "measures")
_PLACING_CONFIGS = frozenset({"alias", "schema", "database", "target_schema", "target_database", "group"})
_KEYWORD_CONFIGS = frozenset({
    "materialized", "severity", "access", "strategy", "incremental_strategy", "on_schema_change", "hard_deletes",
    "store_failures_as", "batch_size",
})  # fmt: skip
_KEYWORD_FIELDS = ("period", "agg", "granularity", "time_granularity")
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?")
_STRING_OR_COMMENT = re.compile(r"'(?:[^'\\]|\\.)*'?|--[^\n]*|/\*.*?\*/", re.DOTALL)


class Renders:
    def __init__(self, manifest: Manifest, vars_: Mapping[str, Mapping[str, Any]]) -> None:
        """`vars_` are those that each package sees."""
        self._manifest = manifest
        self._vars = {name: _digests(each) for name, each in vars_.items() if each}
        self.reads: dict[str, Reads] = defaultdict(Reads)  # by id, while parsing and compiling together
        self._tainted: dict[tuple[str, str], dict[Keys, Tainted]] = {}  # by section and id
        self._locations: list[Text] = []  # the sources' relation names that hold a secret

    @contextmanager
    def recording(self, id_: str) -> Iterator[Reads]:
        """A new record, whose outside values are all those that the node has used so far."""
        outer, reads = current_reads(), Reads(values=self.reads[id_].values)
        try:
            with recording(reads):
                yield reads
        finally:  # the message of a unit test, or of an ephemeral model's reader, may quote them too
            outer.values |= reads.values

    @contextmanager
    def apart(self) -> Iterator[dict[str, Reads]]:
        """Yields the reads of just the renders inside the block, and then adds them to the command's."""
        earlier, self.reads = self.reads, defaultdict(Reads)
        try:
            yield self.reads
        finally:
            within, self.reads = self.reads, earlier
            for id_, reads in within.items():
                self.add(id_, reads)

    def add(self, id_: str, reads: Reads) -> None:
        if self.reads.setdefault(id_, reads) is not reads:
            self.reads[id_].add(reads)

    def collect(self, skip: Collection[str]) -> None:
        """After parsing: move the taint of the manifest's values here. `skip` are enabled nodes known to have none."""
        for section in _SECTIONS:
            resources = getattr(self._manifest, section)
            unknown = {
                id_: each for id_, each in resources.items() if id_ not in skip or section == "disabled"
            }
            for id_ in unknown if _may_be_tainted(unknown) else ():
                if _may_be_tainted(resources[id_]):
                    self._collect(section, id_, resources)
        self._manifest.metadata.env[PROVENANCE_KEY] = self._provenance([])
        for (section, id_), values in self._tainted.items():
            if section == "sources":
                self._collect_location(self._manifest.sources[id_], values)

    def _collect_location(self, source: Source, values: dict[Keys, Tainted]) -> None:
        """A source that reads a file or a function is named by its `external_location`, which may hold a secret."""
        locations = [each for keys, each in values.items() if keys[-1] == "external_location"]
        secrets = [text_of([piece]) for piece in outside_pieces(locations) if piece.secret]
        if secrets and isinstance(name := retainted(source.relation_name or "", secrets), Text):
            values["relation_name",] = name
            self._locations.append(name)

    def _collect(self, section: str, id_: str, resources: dict[str, Any]) -> None:
        resources[id_], found = untainted(resources[id_])
        reads = self.reads[id_]
        for keys, value in found.items():
            own_keys = keys[1:] if section == "disabled" else keys
            outside = [piece for piece in value.pieces if piece.origin]
            if own_keys[0] == "config" and own_keys[1] not in (*_PLACING_CONFIGS, "tags"):
                # `dbt_project.yml` is rendered once for all nodes, so only the taint tells which vars this one got.
                for name in re.findall(r"\bvar ([\w-]+)", " ".join(piece.origin for piece in outside)):
                    reads.vars.setdefault(name, "command line")
            if not _is_a_name(own_keys):
                reads.values.update(outside)
                self._tainted.setdefault((section, id_), {})[keys] = value

    def keep_compiled(self, node: Node, code: str, ctes: list[str]) -> None:
        """Note the taint of a node's compiled code, and of the CTEs that were put into it."""
        texts: dict[Keys, str] = {("extra_ctes", index, "sql"): sql for index, sql in enumerate(ctes)}
        self._keep(node, texts | {("compiled_code",): code}, ("compiled_code", "extra_ctes"))

    def keep_other_form(self, node: Node, code: str) -> None:
        self._keep(node, {("other_form",): code}, ("other_form",))

    def _keep(self, node: Node, texts: dict[Keys, str], replaced: tuple[str, ...]) -> None:
        key = (_section_of(node), node.unique_id)
        if getattr(self._manifest, key[0]).get(node.unique_id) is not node:  # a unit test's copy, or a query
            return
        earlier = self._tainted.get(key, {})
        kept = {keys: each for keys, each in earlier.items() if keys[0] not in replaced}
        for keys, text in texts.items():
            if read := [location for location in self._locations if location in text]:
                text = retainted(text, read)
                self.reads[node.unique_id].values.update(outside_pieces(read))
            if isinstance(text, Text) and isinstance(checked := self._without_names_as_secrets(text), Text):
                kept[keys] = checked
        if kept or earlier:
            self._tainted[key] = kept

    def _without_names_as_secrets(self, sql: Text) -> str:
        """A var such as `next_page_token: cursor_id` is no secret where it names a column in the project's files."""
        if not has_secret(sql):
            return sql
        quoted = [match.span() for match in _STRING_OR_COMMENT.finditer(sql.original)]
        pieces, position = [], 0
        for piece in sql.pieces:
            is_code = piece.secret and not any(start <= position < end for start, end in quoted)
            is_name = is_code and piece.text.strip('"`').lower() in self._words
            pieces.append(piece._replace(secret=False) if is_name else piece)
            position += len(piece.text)
        return text_of(pieces)

    @cached_property
    def _words(self) -> set[str]:
        tables = [*self._manifest.nodes.values(), *self._manifest.sources.values()]
        texts = (
            f"{t.database} {t.schema} {t.table_name} {' '.join(t.columns)} {getattr(t, 'raw_code', '')}"
            for t in tables
        )
        return set(re.findall(r"\b[^\W\d]\w*", " ".join(texts).lower()))

    def tainted_in(self, section: str, id_: str) -> dict[Keys, Any]:
        return self._tainted.get((section, id_), {})

    def tainted_in_node(self, node: Node) -> dict[Keys, Any]:
        return self.tainted_in(_section_of(node), node.unique_id)

    def config_of(self, node: Node) -> dict[str, Any]:
        """With its taint, for templates."""
        values = {keys[1:]: each for keys, each in self.tainted_in_node(node).items() if keys[0] == "config"}
        config: dict[str, Any] = with_values(node.config, values)
        return config

    def compiled_code_of(self, node: Node) -> str:
        """With its taint."""
        code: str = self.tainted_in_node(node).get(("compiled_code",), node.compiled_code or "")
        return code

    def secret_descriptions(self) -> list[Tainted]:
        tainted = (each for values in list(self._tainted.values()) for each in values.items())
        return [text for keys, text in tainted if keys[-1] == "description" and has_secret(text)]

    def secrets(self) -> set[str]:
        """Those that any node has used."""
        return {
            piece.text for reads in list(self.reads.values()) for piece in list(reads.values) if piece.secret
        }

    def stored_manifest(self) -> Manifest:
        """A copy without secrets, that says which of its text came from outside."""
        tainted = {
            (*place, *keys): value
            for place, values in sorted(self._tainted.items())
            for keys, value in values.items()
        }
        changes = {keys: without_secrets(v) for keys, v in tainted.items() if has_secret(v)}
        new_keys = _stand_in_keys(changes)
        changes |= {(*keys, AS_KEY): key for keys, key in new_keys.items()}
        masks = [
            Mask(_renamed(keys, new_keys), list(map(_with_stand_in, value.pieces)))
            for keys, value in tainted.items()
        ]
        changes["metadata", "env", PROVENANCE_KEY] = self._provenance(masks)
        manifest: Manifest = with_values(self._manifest, changes)
        return manifest

    def _provenance(self, masks: list[Mask]) -> str:
        reads = {
            id_: _stored(each)
            for id_, each in sorted(self.reads.items())
            if any((each.vars, each.environment, each.profile, each.any_clock, each.warehouse, each.renamed))
        }
        environment = {name: environment_digest(name) for each in reads.values() for name in each.environment}
        forms = {
            id_: without_secrets(self.tainted_in_node(node).get(("other_form",), node.other_form))
            for id_, node in self._manifest.nodes.items()
            if node.other_form
        }
        return msgspec.json.encode(Provenance(self._vars, reads, masks, environment, forms)).decode()

    def stored_reads(self, id_: str) -> NodeReads:
        return _stored(self.reads[id_])


def _stand_in_keys(masked: Mapping[Keys, Any]) -> dict[Keys, str]:
    """The keys that replace secret ones, by place. Those of one mapping are numbered, or they would merge."""
    counts: Counter[Keys] = Counter()
    new_keys = {}
    for keys, value in masked.items():
        if keys[-1] == AS_KEY:
            counts[keys[:-2]] += 1
            number = counts[keys[:-2]]
            text = value if isinstance(value, str) else REDACTED
            new_keys[keys[:-1]] = text if number == 1 else text.replace(REDACTED, f"{REDACTED}_{number}", 1)
    return new_keys


def _renamed(keys: Keys, new_keys: Mapping[Keys, str]) -> Keys:
    return tuple(new_keys.get(keys[: depth + 1], key) for depth, key in enumerate(keys)) if new_keys else keys


def _stored(reads: Reads) -> NodeReads:
    secrets = {piece.text for piece in reads.values if piece.secret}

    def is_public(name: TableName) -> bool:
        return not any(secret in part for secret in secrets for part in name)

    return NodeReads(
        vars=reads.vars,
        environment=sorted(reads.environment),
        profile=reads.profile,
        clock=reads.any_clock,
        warehouse=reads.warehouse,
        queried=reads.queried,
        missing=sorted(filter(is_public, reads.missing)),
        listed=sorted(filter(is_public, reads.listed)),
        assumed=sorted(filter(is_public, reads.assumed)),
        form=reads.form,
        reused=reads.reused,
        uncompiled=reads.uncompiled,
        renamed=sorted(each for each in reads.renamed if is_public(each[1])),
    )


def taint_in(node: Node) -> dict[Keys, Any]:
    """The tainted values of a node that is still being parsed."""
    return untainted(node)[1] if _may_be_tainted(node) else {}


def untainted(value: T) -> tuple[T, dict[Keys, Tainted]]:
    """A copy with ordinary values, and those that were tainted."""
    found: dict[Keys, Tainted] = {}
    return _untainted(value, (), found), found


def without_secrets(value: Any) -> Any:
    """An ordinary value. A number stays a number, which dbt's schema may demand."""
    if not isinstance(value, Tainted):
        return value
    if not has_secret(value):
        return value.original
    if isinstance(value, int | float):
        return 0
    return "".join(REDACTED if piece.secret else piece.text for piece in value.pieces)


def _with_stand_in(piece: Piece) -> Piece:
    """A secret piece gets a placeholder of the same form, so that the SQL around it still parses."""
    if not piece.secret:
        return piece
    if _NUMBER.fullmatch(piece.text):
        return piece._replace(text="0")
    is_literal = len(piece.text) > 1 and piece.text[0] == piece.text[-1] == "'"
    return piece._replace(text=f"'{REDACTED}'" if is_literal else REDACTED)


def _digests(vars_: Mapping[str, Any]) -> dict[str, str]:
    """Secrets are left out, since a short one could be found from its digest."""
    return {str(name): _digest(with_leaves(value, without_secrets)) for name, value in vars_.items()}


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:16]


def _section_of(node: Node) -> str:
    return "functions" if node.resource_type == "function" else "nodes"


def _is_a_name(keys: Keys) -> bool:
    if keys[0] in ("config", "unrendered_config") and keys[1] in _PLACING_CONFIGS | _KEYWORD_CONFIGS:
        return True
    if keys[-1] in _KEYWORD_FIELDS and not {"meta", "source_meta"} & set(keys):
        return True
    return keys[0] in _NAMING_FIELDS or (keys[0] in _NAMED_PARTS and keys[2:] in (("name",), (AS_KEY,)))


def _may_be_tainted(value: object) -> bool:
    """msgspec walks a large manifest far faster than Python, and calls the hook for each subclass that it meets."""
    unknown: list[object] = []
    try:
        msgspec.msgpack.encode(value, enc_hook=unknown.append)
    except (OverflowError, UnicodeError):
        return True
    return any(isinstance(each, Tainted) for each in unknown)


def _untainted(value: Any, keys: Keys, found: dict[Keys, Tainted]) -> Any:
    """A copy, since nodes share parts of their configs. `found` gets the values that were tainted."""
    if isinstance(value, Tainted):
        found[keys] = value
        return value.original
    if isinstance(value, msgspec.Struct):
        fields = msgspec.structs.asdict(value)
        return msgspec.structs.replace(value, **_untainted(fields, keys, found))
    if isinstance(value, dict):
        copy = {}
        for given, item in value.items():
            key = given.original if isinstance(given, Tainted) else given
            if key is not given and has_secret(given):  # other keys from outside are published as they are
                found[*keys, str(key), AS_KEY] = given
            copy[key] = _untainted(item, (*keys, str(key)), found)
        return copy
    if isinstance(value, list | tuple | set):
        return [_untainted(item, (*keys, index), found) for index, item in enumerate(value)]
    return value
