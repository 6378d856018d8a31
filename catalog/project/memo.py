"""The results of rendering, kept between commands with the record of what each one read.

A result's key has its own files and all that every template can see: the macros' names, settings and the target.
The macros that it called, and the vars, environment variables and flags that it read, are checked when it is used.
A result that read anything else, such as the clock or the warehouse, or that printed something or touched a secret,
is never kept.
"""

import copy
import functools
import os
import time
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

import jinja2
import msgspec
import yaml

from catalog.artifacts.concealer import searchable_secrets
from catalog.artifacts.provenance import Keys, with_values
from catalog.artifacts.renders import untainted
from catalog.cache import Cache, content_key, private_key
from catalog.masking.reads import Piece, Reads, current_reads, recording
from catalog.masking.redaction import secrets_in
from catalog.masking.taint import has_secret, outside_pieces, tainted, text_of, with_leaves
from catalog.project.workspace import Workspace
from catalog.templating.inputs import Vars
from catalog.templating.shared import SharedState

V = TypeVar("V")

_NOTHING = Reads()


class _Inputs(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """What a result read that its key doesn't cover."""

    macros: tuple[str, ...]
    vars: tuple[str, ...]
    environment: tuple[str, ...]
    flags: bool  # or `adapter.config`, which has them and every declared var


class _Entry(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    value: msgspec.Raw
    reads: Reads | None = None  # all that computing it read, outside any node
    reads_by_node: dict[str, Reads] = {}
    inputs: _Inputs | None = None
    inputs_key: bytes = b""  # of what they held
    taint: list[tuple[Keys, Any, list[Piece]]] = []  # each tainted value's place, original and pieces


class Fingerprint(NamedTuple):
    digest: bytes  # equal only for equal results
    is_tainted: bool


class Memo:
    def __init__(self, workspace: Workspace, shared: SharedState) -> None:
        self._shared, self._folder = shared, workspace.target_path / "cache"
        self._cache = Cache(self._folder / "parsed.msgpack", _Entry)
        self._common = _common_key(workspace, shared)
        self._macros = {macro.unique_id: macro for macro in shared.macros.written}
        self._var_keys = _var_keys(shared.vars)
        self._run_config_key = private_key(shared.flags, [each.settings.vars for each in workspace.packages])
        self._inputs_key = functools.cache(self._key_of)  # most nodes have the same few
        self._secrets = [each.encode() for each in searchable_secrets(workspace.secrets)]
        self._decoders: dict[object, msgspec.msgpack.Decoder[Any]] = {}
        self._changeable = (shared.vars, shared.names["target"])
        self._at_start = with_leaves(self._changeable, lambda leaf: leaf)
        # A custom adapter is Python, which may read anything.
        self._is_on = type(workspace.warehouse).__module__.startswith("catalog.warehouses.")
        self.fingerprints: dict[bytes, Fingerprint] = {}  # by key, of the results recalled or kept

    def in_file(self, name: str) -> "Memo":
        """A copy with a cache file of its own, so that commands which skip that step needn't read it."""
        memo = copy.copy(self)
        memo._cache, memo.fingerprints = Cache(self._folder / f"{name}.msgpack", _Entry), {}
        return memo

    def key(self, *inputs: object) -> bytes:
        return content_key(self._common, inputs)

    def __contains__(self, key: bytes) -> bool:
        return key in self._cache

    def recall(self, key: bytes, value_type: type[V]) -> V | None:
        """The result, if it still holds. What it read is added to this command's records."""
        entry = self._cache.get(key) if self._is_sound() else None
        if entry is None:
            return None
        if entry.inputs_key != self._inputs_key(entry.inputs):
            self._cache.discard(key)  # a value that it holds may have become a secret
            return None
        self.fingerprints[key] = Fingerprint(key + entry.inputs_key, bool(entry.taint))
        return self._restored(entry, value_type)

    def save(self, spare_bytes: int = 0) -> None:
        self._cache.save(spare_bytes)

    def _is_sound(self) -> bool:
        """A template that appends to a var changes what later ones see, so from then on nothing is cached."""
        self._is_on = self._is_on and self._changeable == self._at_start
        return self._is_on

    def _key_of(self, inputs: _Inputs | None) -> bytes:
        if inputs is None:
            return b""
        return private_key(
            [self._macros[id_].digest for id_ in inputs.macros],
            [self._var_keys.get(name) for name in inputs.vars],
            [os.environ.get(name) for name in inputs.environment],
            inputs.flags and self._run_config_key,
        )

    def _decoded(self, encoded: bytes | msgspec.Raw, value_type: type[V]) -> V:
        if value_type not in self._decoders:
            self._decoders[value_type] = msgspec.msgpack.Decoder(value_type)
        value: V = self._decoders[value_type].decode(encoded)
        return value

    def _restored(self, entry: _Entry, value_type: type[V]) -> V:
        value = self._decoded(entry.value, value_type)
        if entry.reads:
            current_reads().add(entry.reads)
        for id_, reads in entry.reads_by_node.items():
            self._shared.renders.add(id_, reads)
        if entry.taint:
            value = with_values(value, {keys: _with_taint(*rest) for keys, *rest in entry.taint})
        return value

    def keep(
        self,
        key: bytes,
        value: V,
        value_type: type[V],
        reads_by_node: dict[str, Reads],
        reads: Reads = _NOTHING,
    ) -> None:
        """Store a result, if it can be trusted later. `reads` is what was read outside any node."""
        if not self._is_sound():
            return
        entry = _Entry(msgspec.Raw())
        entry.reads = None if reads == _NOTHING else reads
        entry.reads_by_node = {id_: each for id_, each in reads_by_node.items() if each != _NOTHING}
        macros, vars_, environment, flags = set[str](), set[str](), set[str](), False
        for each in filter(None, (entry.reads, *entry.reads_by_node.values())):
            if each.clock or each.warehouse or each.unrepeatable or any(p.secret for p in each.values):
                return
            macros |= each.macros
            vars_.update(each.vars)
            environment |= each.environment
            flags |= each.flags
        if macros or vars_ or environment or flags:
            entry.inputs = _Inputs(_in_order(macros), _in_order(vars_), _in_order(environment), flags)
            entry.inputs_key = self._inputs_key(entry.inputs)
        try:
            try:
                packed = msgspec.msgpack.encode(value)
            except TypeError:  # msgspec refuses tainted values
                value, taint = untainted(value)
                if has_secret(list(taint.values())):
                    return
                entry.taint = [(keys, each.original, list(each.pieces)) for keys, each in taint.items()]
                packed = msgspec.msgpack.encode(value)
            entry.value = msgspec.Raw(packed)
            encoded = msgspec.msgpack.encode(entry)
            is_faithful = _is_the_same(self._decoded(packed, value_type), value, packed)
        except (TypeError, OverflowError, UnicodeError, RecursionError, msgspec.MsgspecError):
            return  # a template put an object, such as a relation, into a config
        if is_faithful and not any(secret in encoded for secret in self._secrets):
            self._cache.put_encoded(key, encoded)
            self.fingerprints[key] = Fingerprint(key + entry.inputs_key, bool(entry.taint))


def _in_order(names: set[str]) -> tuple[str, ...]:
    return tuple(sorted(names))


def _is_the_same(decoded: object, value: object, packed: bytes) -> bool:
    """A date comes back as text. A time with a zone, which msgpack marks with 0xff, comes back equal but in UTC."""
    return decoded == value and (b"\xff" not in packed or repr(decoded) == repr(value))


def _with_taint(original: Any, pieces: list[Piece]) -> Any:
    with recording(Reads()):  # the records that were restored have its pieces already
        return text_of(pieces) if isinstance(original, str) else tainted(original, pieces[0].origin)


def _common_key(workspace: Workspace, shared: SharedState) -> bytes:
    flags, packages = workspace.flags, workspace.packages
    names = {name: shared.names[name] for name in ("target", "dbt_metadata_envs", "thread_id")}
    settings = [names, [(_without_vars(each.written), _without_vars(each.rendered)) for each in packages]]
    return private_key(
        content_key([(str(package.folder), package.prefix) for package in packages]),
        content_key([macro.unique_id for macro in shared.macros.written]),
        (settings, outside_pieces(settings)),
        (flags.full_refresh, flags.store_failures),  # which built-in macros read
        list(secrets_in([flags.vars])),  # which a result that was kept earlier may spell
        (jinja2.__version__, yaml.__version__, time.tzname, time.timezone),
    )


def _without_vars(project: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in project.items() if key != "vars"}


def _var_keys(by_package: Mapping[str, Vars]) -> dict[str, bytes]:
    """By name, a hash of what each package gets for a var, and of whether the command line gave it.

    A name may be a number, which `Reads` has as text.
    """
    values = defaultdict(list)
    for package, vars_ in by_package.items():
        for name, value in vars_.items():
            values[str(name)].append((package, name, value, name in vars_.given))
    return {name: private_key(each) for name, each in values.items()}
