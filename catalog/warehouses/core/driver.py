"""A session through a database driver, with retries and advice when it can't connect."""

import importlib
import re
import time
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from typing import Any, ClassVar

from catalog.masking.redaction import scrub
from catalog.warehouses.core.results import Response, Result
from catalog.warehouses.core.session import Session, Unreachable, first_line
from catalog.warehouses.core.sql_text import Lexer
from catalog.wording import how_to_install


class DriverSession(Session):
    driver_module: ClassVar[str]
    # Patterns of connection errors that a retry won't cure, each with advice.
    refusals: ClassVar[dict[str, str]] = {}
    # For a driver that takes one statement at a time.
    lexer: ClassVar[Lexer | None] = None

    # Remembered, since more attempts with a wrong password could lock the account.
    _refused: Unreachable | None = None

    @abstractmethod
    def open(self) -> Any:
        """One attempt at a connection in autocommit mode, with the session set up."""

    # Connecting

    @cached_property
    def driver(self) -> Any:
        return self.imported(self.driver_module)

    def imported(self, module: str) -> Any:
        """Import a module that the warehouse's extra installs."""
        if self.is_offline:
            self.refuse_if_offline()
        try:
            return importlib.import_module(module)
        except ImportError:
            kind = self.traits.dispatch_prefixes[0]
            raise Unreachable(f"the {kind} driver isn't installed: {how_to_install(kind)}") from None

    def driver_errors(self) -> tuple[type[Exception], ...]:
        return (self.driver.Error, OSError)

    def connect(self) -> Any:
        attempt, kind = 0, self.traits.dispatch_prefixes[0]
        while not self._refused:
            try:
                return self.open()
            except self.driver_errors() as error:
                cause = scrub(self.cause(error), self.secrets())
            failure = f"can't connect to {kind}: {cause}."
            if fix := next((fix for sign, fix in self.refusals.items() if re.search(sign, cause)), None):
                self._refused = Unreachable(f"{failure} {fix}")
            elif attempt >= getattr(self.credentials, "retries", 0):
                raise Unreachable(f"{failure} Check the profile's host and port, and that the server is up.")
            else:
                time.sleep(attempt**2)
                attempt += 1
        raise Unreachable(self._refused.message)

    def cause(self, error: Exception) -> str:
        return first_line(self.explain(error))

    # Running statements

    def split(self, sql: str) -> list[str]:
        parts, lexer = super().split(sql), self.lexer
        return [statement for part in parts for statement in lexer.statements(part)] if lexer else parts

    def send(self, handle: Any, sql: str, bindings: Sequence[Any] | None, limit: int | None) -> Result:
        with closing(handle.cursor()) as cursor:
            cursor.execute(sql, bindings)
            return self.fetched(cursor, limit)

    def fetched(self, cursor: Any, limit: int | None) -> Result:
        response = Response(rows_affected=cursor.rowcount if cursor.rowcount >= 0 else None)
        if not (columns := cursor.description):
            return Result(response)
        rows = cursor.fetchall() if limit is None else cursor.fetchmany(limit)
        return Result(response, [column[0] for column in columns], list(map(tuple, rows)), list(columns))
