"""Connecting to Trino, and running statements."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import msgspec

from catalog.errors import CatalogError, WarehouseError
from catalog.events import Event
from catalog.warehouses.core.driver import DriverSession
from catalog.warehouses.core.results import Response, Result
from catalog.warehouses.core.session import Unreachable
from catalog.warehouses.core.sql_text import PLAIN_STRING, QUOTED_NAME, Lexer
from catalog.warehouses.core.statements import Config
from catalog.warehouses.trino.profile import TrinoCredentials
from catalog.wording import how_to_install


class Routing(msgspec.Struct):
    """The configs by which a gateway picks a cluster for a model."""

    client_tags: list[str] | None = None
    http_headers: dict[str, str] | None = None


@dataclass
class Client:
    """The driver's connection, and the cursor through which its query can be cancelled."""

    connection: Any
    running: Any = None
    cancelled: bool = False

    def cancel(self) -> None:
        if cursor := self.running:
            self.cancelled = True
            cursor.cancel()

    def close(self) -> None:
        self.connection.close()


class TrinoSession(DriverSession):
    driver_module = "trino"
    refusals = {
        r"error 40[13]|Access Denied": "Check the profile's method, user, and password or token.",
        r"CERTIFICATE": "Give the profile's `cert` the file of the authority that signed the server's certificate.",
    }
    lexer = Lexer(PLAIN_STRING, QUOTED_NAME, block=r"(create\s+(or\s+replace\s+)?|with\s+)function\b")

    credentials: TrinoCredentials

    def secrets(self) -> list[str]:
        headers = self.credentials.http_headers.items()
        named = [value for key, value in headers if re.search(r"(?i)auth|token|key|secret|cookie", key)]
        return super().secrets() + named

    def driver_errors(self) -> tuple[type[Exception], ...]:
        return (self.driver.exceptions.Error, self.driver.exceptions.HttpError, OSError)

    @cached_property
    def _authentication(self) -> Any:
        """One for all threads, so that a browser opens once."""
        if self.credentials.suppress_cert_warning:
            warnings.filterwarnings("ignore", "Unverified HTTPS request")
        if self.credentials.starburst_url:
            message = "starburst_url isn't supported: descriptions reach only Trino's comments."
            self.report(Event(message, "warn"))
        return self.credentials.authentication(self.driver.auth)

    def _http_session(self) -> Any:
        """The driver's own would let $REQUESTS_CA_BUNDLE overrule the profile's `cert`."""
        session = self.imported("requests").Session()
        session.verify = self.credentials.cert
        session.request = partial(session.request, verify=self.credentials.cert)
        return session

    def open(self) -> Client:
        profile, route = self.credentials, _routing(self.thread.config)
        try:
            connection = self.driver.dbapi.connect(
                **profile.arguments(),
                auth=self._authentication,
                http_session=self._http_session(),
                client_tags=profile.client_tags if route.client_tags is None else route.client_tags,
                http_headers=profile.http_headers | (route.http_headers or {}),
            )
            connection.cursor().execute("select 1").fetchall()  # until now nothing has been sent
        except RuntimeError as error:
            hint = how_to_install("trino", beside=f"trino[{profile.method}]")
            raise Unreachable(f"{error}: {hint}") from None
        except (ValueError, KeyError) as error:  # such as a reserved header, or an unknown time zone
            raise Unreachable(f"the driver refuses the profile's settings: {error}") from None
        return Client(connection)

    @contextmanager
    def configured(self, config: Config) -> Iterator[None]:
        """A model with a routing of its own gets a connection of its own."""
        with super().configured(config), ExitStack() as afterwards:
            if _routing(config) != Routing():
                self.disconnect()
                afterwards.callback(self.disconnect)
            yield

    def send(self, handle: Client, sql: str, bindings: Sequence[Any] | None, limit: int | None) -> Result:
        with closing(handle.connection.cursor()) as cursor:
            handle.running, handle.cancelled = cursor, False
            cursor.execute(sql, bindings)
            result = self.fetched(cursor, limit)
            if handle.cancelled and cursor.stats["state"] != "FINISHED":  # the driver just stops fetching
                raise WarehouseError("the query was cancelled")
            if verb := cursor.update_type:
                count = result.response.rows_affected
                result.response = Response(verb if count is None else f"{verb} ({count} rows)", verb, count)
            return result

    def explain(self, error: Exception) -> str:
        if isinstance(error, self.driver.exceptions.TrinoQueryError):
            return f"{error.message} ({error.error_name}, query {error.query_id})"
        return str(error)

    def is_lost(self, handle: Any, error: Exception) -> bool:
        return isinstance(error, self.driver.exceptions.TrinoConnectionError)


def _routing(config: Config) -> Routing:
    try:
        return msgspec.convert(dict(config), Routing)
    except msgspec.ValidationError as error:
        raise CatalogError(f"client_tags is a list, and http_headers a mapping, of text: {error}") from None
