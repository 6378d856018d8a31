"""Talking to a warehouse: one connection per thread, transactions, and errors without secrets."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from catalog.errors import CatalogError, WarehouseError
from catalog.events import Event, Report, ignore
from catalog.redaction import scrub
from catalog.warehouses.results import Result

Access = Literal["none", "read", "write"]

_TRANSACTION_CONTROL = re.compile(r"(?:\A|;)\s*(begin|commit|rollback)(?:\s+transaction)?\s*(?=;|\Z)", re.I)


@dataclass
class Connection:
    handle: Any  # the driver's
    in_transaction: bool = False
    reshaped: bool = False  # whether a project's own SQL made or dropped relations


class Session(ABC):
    """Statements commit as they run, unless `begin` has opened a transaction."""

    has_transactions: ClassVar[bool] = True

    def __init__(self) -> None:
        self.access: Access = "none"
        self.report: Report = ignore
        self._connections: dict[int, Connection] = {}
        self._labels: dict[int, tuple[str, str]] = {}  # what goes before and after each thread's statements
        self._connecting = threading.Lock()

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

    def secrets(self) -> list[str]:
        return []

    @contextmanager
    def opened(self, access: Access, report: Report = ignore) -> Iterator[None]:
        """Allow connections, each made when first needed, and close them all afterwards."""
        self.access, self.report = access, report
        try:
            yield
        finally:
            self.access = "none"
            self.close()

    def close(self) -> None:
        while self._connections:
            with suppress(*self.driver_errors()):
                self._connections.popitem()[1].handle.close()

    @property
    def connection(self) -> Connection:
        thread = threading.get_ident()
        if thread not in self._connections:
            if self.access == "none":
                raise CatalogError(
                    "the warehouse can't be queried while parsing: guard this with `if execute`"
                )
            with self._connecting, self.translating_errors():
                self._connections[thread] = Connection(self.connect())
        return self._connections[thread]

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        try:
            yield
        except self.driver_errors() as error:
            raise WarehouseError(scrub(str(error).strip(), self.secrets())) from None

    def query(self, sql: str, bindings: Sequence[Any] | None = None, limit: int | None = None) -> Result:
        connection = self.connection
        before, after = self._labels.get(threading.get_ident(), ("", ""))
        sql = f"{before}{sql}{after}"
        self.report(Event(sql, "debug"))
        with self.translating_errors():
            return self.send(connection.handle, sql, bindings, limit)

    def query_tracking_transactions(
        self, sql: str, bindings: Sequence[Any] | None, limit: int | None
    ) -> Result:
        """A project's SQL may begin and end transactions of its own, even inside ours."""
        verbs = [verb.lower() for verb in _TRANSACTION_CONTROL.findall(sql)]
        if not verbs:
            return self.query(sql, bindings, limit)
        if verbs[0] == "begin":
            self.end("commit")
        else:
            self.begin()
        result = self.query(sql, bindings, limit)
        self.connection.in_transaction = verbs[-1] == "begin"
        return result

    def label_queries(self, comment: str, *, last: bool) -> None:
        """Add a comment to this thread's statements from now on."""
        text = comment.strip().replace("*/", "* /").replace("/*", "/ *")
        label = ("", f"\n/* {text} */") if last else (f"/* {text} */\n", "")
        self._labels[threading.get_ident()] = label if text else ("", "")

    def begin(self) -> None:
        if self.has_transactions and not self.connection.in_transaction:
            self.query("begin")
            self.connection.in_transaction = True

    def end(self, verb: Literal["commit", "rollback"]) -> Connection | None:
        connection = self._connections.get(threading.get_ident())
        if connection and connection.in_transaction:
            connection.in_transaction = False
            self.query(verb)
        return connection

    def cancel(self) -> None:
        """Stop whatever is running, on every connection."""
        for connection in list(self._connections.values()):
            with suppress(*self.driver_errors()):
                self.interrupt(connection.handle)
