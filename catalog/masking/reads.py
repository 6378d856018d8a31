"""What a render read besides its own template. Masking, caches, `state:modified` and `retry` all go by this record."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple, TypeVar, TypeVarTuple

from msgspec import Struct

from catalog.table_names import TableName

VarOrigin = Literal["command line", "project", "default"]
Arguments = TypeVarTuple("Arguments")
R = TypeVar("R")

# The names that templates can look up, by the field of `Reads` that records them.
WATCHED_NAMES = {
    "target": "profile",
    "run_started_at": "clock",
    "invocation_id": "clock",
    "flags": "flags",
    "invocation_args_dict": "flags",
    "lipsum": "unrepeatable",
    "selected_resources": "unrepeatable",
}


class Piece(NamedTuple):
    """A part of some text, and where it came from."""

    text: str
    # Such as `env_var START`, `var start` or `target.user`. Empty for the project's own text.
    origin: str = ""
    secret: bool = False


class Reads(Struct, gc=False, omit_defaults=True):
    vars: dict[str, VarOrigin] = {}
    environment: set[str] = set()  # the names of variables, set or not
    macros: set[str] = set()  # the ids of those that were called
    profile: bool = False
    clock: bool = False  # or anything else that differs in each command, such as `invocation_id`
    # While parsing, it read the clock only to write it into SQL, which parsing doesn't keep.
    printed_clock: bool = False
    warehouse: bool = False
    flags: bool = False  # the command's, such as `flags.WHICH`
    # It printed something, drew a random value, or read other nodes or their files. No cache may keep it.
    unrepeatable: bool = False
    queried: bool = False  # it ran SQL of its own, beyond asking about tables
    missing: set[TableName] = set()  # tables that a template looked for in vain
    listed: set[TableName] = set()  # those whose columns it got
    assumed: set[TableName] = set()  # those of which it may have got only some
    form: str = ""  # "full" or "incremental", if its SQL depends on `is_incremental()`
    reused: bool = False  # its SQL is the state's, since rendering it needs the warehouse
    uncompiled: str = ""  # why it needs the warehouse, if it has no SQL for that reason
    # The parents, by id, that the project's own `ref` or `source` gave another name.
    renamed: set[tuple[str, TableName]] = set()
    # The outside values, and all that was computed from them: a message may quote any of these.
    values: set[Piece] = set()
    # The Jinja names that aren't defined and gave nothing. A missing key comes with the key that it misspells.
    undefined: dict[str, str] = {}
    is_trial: bool = False  # of a function, with markers in place of outside values: see `taint.apply`

    @property
    def any_clock(self) -> bool:
        return self.clock or self.printed_clock

    def note_warehouse(self) -> None:
        if self.is_trial:
            raise RuntimeError("a trial run must not reach the warehouse")
        self.warehouse = True

    def add(self, other: "Reads") -> None:
        self.vars |= other.vars
        self.environment |= other.environment
        self.macros |= other.macros
        self.values |= other.values
        self.profile |= other.profile
        self.clock |= other.clock
        self.printed_clock |= other.printed_clock
        self.warehouse |= other.warehouse
        self.flags |= other.flags
        self.unrepeatable |= other.unrepeatable
        # These explain the compiled code, which is the latest render's.
        self.missing, self.listed, self.renamed = other.missing, other.listed, other.renamed
        self.queried, self.assumed, self.reused = other.queried, other.assumed, other.reused
        self.undefined = other.undefined


_current: ContextVar[Reads | None] = ContextVar("reads", default=None)


def current_reads() -> Reads:
    """The record that this thread is filling. Outside `recording`, one that nobody keeps."""
    return _current.get() or Reads()


@contextmanager
def recording(reads: Reads) -> Iterator[Reads]:
    token = _current.set(reads)
    try:
        yield reads
    finally:
        _current.reset(token)


def note_name(name: str) -> None:
    """A template looked up this name."""
    if name in WATCHED_NAMES:
        setattr(current_reads(), WATCHED_NAMES[name], True)


def cached_with_reads(function: Callable[[*Arguments], R]) -> Callable[[*Arguments], R]:
    """As `functools.cache`, but every call adds what the first one read to the current record."""
    known: dict[tuple[*Arguments], tuple[R, Reads]] = {}

    def cached(*arguments: *Arguments) -> R:
        if arguments in known:
            result, reads = known[arguments]
            current_reads().add(reads)
            return result
        reads = Reads()
        try:
            with recording(reads):
                result = function(*arguments)
        finally:
            current_reads().add(reads)
        known[arguments] = result, reads
        return result

    return cached
