"""Talking to a warehouse: one connection per thread, transactions, and errors without secrets."""

import re
import threading
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

import msgspec

from catalog.errors import CatalogError, WarehouseError
from catalog.events import Event, Report, ignore
from catalog.masking.reads import current_reads
from catalog.masking.redaction import scrub, secrets_in
from catalog.warehouses.core.available import available
from catalog.warehouses.core.names import Names
from catalog.warehouses.core.offline import NeedsWarehouse
from catalog.warehouses.core.relation import Relation
from catalog.warehouses.core.relation_cache import RelationCache
from catalog.warehouses.core.results import Result
from catalog.warehouses.core.statements import Config, Script, Statements

Access = Literal["none", "read", "write"]
Ending = Literal["commit", "rollback"]
Watcher = Callable[[str], AbstractContextManager[object]]  # entered around a statement

_IDLE_SECONDS = 60  # firewalls and servers drop idle connections silently
_TRANSACTION_CONTROL = re.compile(r"(?:\A|;)\s*(begin|commit|rollback)(?:\s+transaction)?\s*(?=;|\Z)", re.I)


class Unreachable(CatalogError):
    """There is no connection, so every other statement would fail too."""


class InUse(Unreachable):
    """Another program has the database locked, so a later attempt may succeed."""


@dataclass
class Connection:
    handle: Any  # the driver's
    in_transaction: bool = False
    reshaped: bool = False  # a project's own SQL created or dropped relations
    has_own_state: bool = False  # a project's own SQL may have left settings or temporary tables
    is_in_utc: bool = False  # `use_utc` changed its time zone
    usual_zone: str = ""  # the zone to go back to, where the connection outlives the node
    last_used: float = field(default_factory=time.monotonic)


@dataclass
class ThreadState:
    """Everything that a warehouse keeps for one thread."""

    connection: Connection | None = None
    label: tuple[str, str] = ("", "")  # the comment before and after each statement
    job_comment: str = ""  # the same, for warehouses that label their jobs
    watcher: Watcher = nullcontext
    # The node that it is building.
    config: Config = field(default_factory=dict)
    target: Relation | None = None
    is_released: bool = False  # the old relation's dependents have been detached
    before_commit: list[Callable[[], None]] = field(default_factory=list)
    at_each_commit: Callable[[], None] | None = None  # runs after `before_commit`
    deferred: list[tuple[Ending, Callable[[], None]]] = field(default_factory=list)
    is_unsettled: bool = False  # a commit now doesn't run the deferred actions
    is_withheld: bool = False  # no query may run
    is_dry: bool = False  # a template is rendered only to be read: it may ask about tables, and no more
    is_ending: bool = False  # it is committing, rolling back or cleaning up, which Ctrl+C must not stop

    @contextmanager
    def changed(self, **values: object) -> Iterator[None]:
        """Set some fields until the block ends."""
        before = {name: getattr(self, name) for name in values}
        vars(self).update(values)
        try:
            yield
        finally:
            vars(self).update(before)


class Session(ABC):
    """Statements commit as they run, unless `begin` has opened a transaction."""

    # None where a transaction opens by itself once the driver stops committing.
    begin_statement: ClassVar[str | None] = "begin"

    def __init__(
        self, names: Names, statements: Statements, relations: RelationCache, project_dir: Path
    ) -> None:
        self.traits, self.credentials, self.project_dir = names.traits, names.credentials, project_dir
        self.names, self.statements, self.relations = names, statements, relations
        self.access: Access = "none"
        self.report: Report = ignore
        self.cancelled = False
        self.is_offline = False  # it never connects
        self.threads: dict[int, ThreadState] = defaultdict(ThreadState)
        self._connecting, self._cancelling = threading.Lock(), threading.Lock()

    @property
    def thread(self) -> ThreadState:
        return self.threads[threading.get_ident()]

    # What a warehouse implements

    @abstractmethod
    def connect(self) -> Any:
        """A new connection of the driver's, in autocommit mode."""

    @abstractmethod
    def send(self, handle: Any, sql: str, bindings: Sequence[Any] | None, limit: int | None) -> Result:
        """Run SQL, which may hold several statements, and fetch up to `limit` rows of the last."""

    @abstractmethod
    def driver_errors(self) -> tuple[type[Exception], ...]: ...

    def interrupt(self, handle: Any) -> None:
        handle.cancel()

    def split(self, sql: str) -> list[str]:
        """The texts to send, one at a time."""
        return getattr(sql, "statements", [sql])

    def explain(self, error: Exception) -> str:
        return str(error)

    def is_lost(self, handle: Any, error: Exception) -> bool:
        return False

    def secrets(self) -> list[str]:
        values = (getattr(self.credentials, key, None) for key in self.traits.secret_keys)
        named = [str(value) for value in values if isinstance(value, str | int)]
        return [*named, *secrets_in(msgspec.to_builtins(self.credentials))]

    def files(self) -> list[Path]:
        """The database's files, which can't be opened while another process is writing to them."""
        return []

    def try_lock(self, number: int) -> bool | None:
        """Take the warehouse's lock of that number, without waiting. None where there are no such locks."""
        return None

    def unlock(self, number: int) -> None:
        return

    def query_tag(self) -> str:
        return ""

    def set_query_tag(self, tag: str) -> None:
        return

    # Connections

    @contextmanager
    def opened(self, access: Access, report: Report = ignore) -> Iterator[None]:
        """Allow connections, each made when first needed, and close them all afterwards."""
        self.access, self.report, self.cancelled = access, report, False
        self.relations.keeps_columns = access == "read"
        try:
            yield
        finally:
            self.access = "none"
            self.close()

    def close(self) -> None:
        for thread in list(self.threads.values()):
            self.disconnect(thread)
        self.relations.forget()

    def disconnect(self, thread: ThreadState | None = None) -> None:
        thread = thread or self.thread
        connection, thread.connection = thread.connection, None
        if connection:
            with suppress(*self.driver_errors()):
                connection.handle.close()

    def renew_connection(self, *, keep_state: bool = False) -> None:
        """Called before a node. dbt reconnects for each; we do only if the connection is stale or has state."""
        if connection := self.thread.connection:
            may_be_dead = time.monotonic() - connection.last_used > _IDLE_SECONDS
            if may_be_dead or connection.is_in_utc or (connection.has_own_state and not keep_state):
                self.disconnect()

    @property
    def connection(self) -> Connection:
        current_reads().note_warehouse()
        thread = self.thread
        if self.access == "none" or thread.is_withheld:
            raise CatalogError("the warehouse can't be queried while parsing: guard this with `if execute`")
        self.refuse_if_offline()
        if self.cancelled and not thread.is_ending:
            raise Unreachable("cancelled")
        if not thread.connection:
            try:
                with self._connecting, self.translating_errors():
                    thread.connection = Connection(self.connect())
            except WarehouseError as error:
                raise Unreachable(f"can't connect: {error}") from None
        return thread.connection

    def refuse_if_offline(self) -> None:
        if self.is_offline or self.thread.is_dry:
            raise NeedsWarehouse("it queries the warehouse")

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:  # the driver has stopped waiting, but the server may go on
            self.cancel()
            raise
        except self.driver_errors() as error:
            message, connection = scrub(self.explain(error).strip(), self.secrets()), self.thread.connection
            if connection and self.is_lost(connection.handle, error):
                self.disconnect()  # the next node gets a new one
                raise Unreachable(
                    f"the connection was lost ({first_line(message)}). "
                    "Check that the server is up, then run `catalog retry`."
                ) from None
            raise WarehouseError(message) from None

    def cancel(self) -> None:
        """Stop what is running on every connection, and refuse new statements while `cancelled` is set."""
        with self._cancelling:
            self.cancelled = True
            for thread in list(self.threads.values()):
                if (connection := thread.connection) and not thread.is_ending:
                    with suppress(CatalogError, *self.driver_errors()):
                        self.interrupt(connection.handle)

    @contextmanager
    def uncancellable(self) -> Iterator[None]:
        """A swap that is being undone must not be stopped halfway."""
        with ExitStack() as stack:
            with self._cancelling:
                stack.enter_context(self.thread.changed(is_ending=True))
            yield

    # Settings of a node

    def configured(self, config: Config) -> AbstractContextManager[None]:
        """While a node is built on this thread. A warehouse may apply configs that are session settings."""
        return self.thread.changed(config=config)

    @contextmanager
    def under_header(self, header: str | None) -> Iterator[None]:
        """For queries that need what a model's `sql_header` declares."""
        if header:
            self.run(header)
        yield

    def use_utc(self) -> None:
        """Convert between times and dates in UTC, on this thread, until the node ends."""
        if self.statements.use_utc and not self.connection.is_in_utc:
            self.switch_to_utc()
            self.connection.is_in_utc = True

    def switch_to_utc(self) -> None:
        self.query(self.statements.use_utc)

    def label_queries(self, comment: str, *, last: bool, as_job_labels: bool = False) -> None:
        """Add a comment to this thread's statements from now on, and to their jobs where there are any."""
        text = comment.strip().replace("*/", "* /").replace("/*", "/ *")
        label = ("", f"\n/* {text} */") if last else (f"/* {text} */\n", "")
        self.thread.label = label if text else ("", "")
        self.thread.job_comment = comment if as_job_labels else ""

    # Statements

    def query(self, sql: str, bindings: Sequence[Any] | None = None, limit: int | None = None) -> Result:
        """Run SQL that Catalog wrote."""
        connection, thread, result = self.connection, self.thread, Result()
        before, after = ("", "") if bindings else thread.label  # a driver would look for placeholders in it
        for statement in [sql] if bindings else self.split(sql):
            self.relations.note_statement(statement)
            labelled = f"{before}{statement}{after}"
            with thread.watcher(statement):
                self.report(Event(labelled, "debug"))
                with self.translating_errors():
                    result = self.send(connection.handle, labelled, bindings, limit)
        connection.last_used = time.monotonic()
        return result

    def first_row(self, sql: str) -> tuple[Any, ...] | None:
        return next(iter(self.query(self.statements.limited(sql, 1)).rows), None)

    def run(
        self,
        sql: str,
        bindings: Sequence[Any] | None = None,
        limit: int | None = None,
        *,
        tracked: bool = False,
    ) -> Result:
        """Run SQL that a project may have written. `tracked` means that the caller updates the relation cache."""
        result = Result()
        for statement in sql.statements if isinstance(sql, Script) else [sql]:
            result = self.query_tracking_transactions(statement, bindings, limit)
        self.connection.has_own_state |= not tracked
        if not tracked and self.relations.is_outdated_by(sql):
            self.relations.forget()
            self.connection.reshaped = True
        return result

    def query_tracking_transactions(
        self, sql: str, bindings: Sequence[Any] | None, limit: int | None
    ) -> Result:
        """A project's SQL may begin and end transactions of its own, even inside ours."""
        verbs = [verb.lower() for verb in _TRANSACTION_CONTROL.findall(sql)]
        if not verbs:
            return self.query(sql, bindings, limit)
        self.prepare_commit()
        if verbs[0] == "begin":
            self.end("commit")
        else:
            self.begin()
        result = self.query(sql, bindings, limit)
        self.connection.in_transaction = verbs[-1] == "begin"
        return result

    # Transactions

    def begin(self) -> None:
        if self.traits.has_transactions and not self.connection.in_transaction:
            if self.begin_statement:
                self.query(self.begin_statement)
            self.connection.in_transaction = True

    def end(self, verb: Ending) -> Connection | None:
        connection = self.thread.connection
        if connection and connection.in_transaction:
            try:
                with self.uncancellable():
                    self.query(verb)
            finally:
                connection.in_transaction = False
        return connection

    def prepare_commit(self) -> None:
        while self.thread.before_commit:
            self.thread.before_commit.pop(0)()
        if self.thread.at_each_commit:
            self.thread.at_each_commit()

    @available.parse_none
    def commit(self) -> None:
        self.prepare_commit()
        # Another thread may have listed a schema before this one's changes to it could be seen.
        if (ended := self.end("commit")) and ended.reshaped:
            ended.reshaped = False
            self.relations.forget()
        self._settle("commit")

    def rollback(self) -> None:
        self.thread.before_commit.clear()
        self.thread.is_released = False
        try:
            self.end("rollback")
            self._settle("rollback")
        finally:
            self.relations.forget()

    def after(self, ending: Ending, action: Callable[[], None]) -> None:
        """Defer an action until this thread's work ends that way: cleaning up, or undoing DDL that committed."""
        self.thread.deferred.append((ending, action))

    def _settle(self, ending: Ending) -> None:
        """Run the deferred actions. The outcome is decided by now, so a failure is only reported."""
        thread = self.thread
        if thread.is_unsettled:
            return
        deferred, thread.deferred = thread.deferred, []
        for when, action in reversed(deferred):
            try:
                if when == ending:
                    with self.uncancellable():
                        action()
            except CatalogError as error:
                self.report(Event(f"Couldn't tidy up after the {ending}: {error}", "warn"))


def controls_transaction(sql: str) -> bool:
    return bool(_TRANSACTION_CONTROL.search(sql))


def first_line(message: object) -> str:
    return " ".join(str(message).strip().partition("\n")[0].split()).rstrip(".")
