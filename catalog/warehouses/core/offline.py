"""Standing in for a warehouse that isn't there, or that doesn't hold a relation yet."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import msgspec

from catalog.errors import CatalogError
from catalog.masking.redaction import scrub
from catalog.warehouses.core.relation import Relation
from catalog.warehouses.core.traits import Traits


class NeedsWarehouse(CatalogError):
    """A template asked what only the warehouse can answer. That is no fault of the template's."""

    @property
    def summary(self) -> str:
        """The cause and the line, without the list of macros."""
        cause = self.message.partition("\n")[0]
        return scrub(f"{cause} ({self.path}:{self.line})" if self.path and self.line else cause)


class KnownColumns(NamedTuple):
    columns: list[tuple[str, str]]  # names as they would be stored, and types, which may be empty
    is_complete: bool


class KnownRelations(Protocol):
    """What a build would make, worked out from files. Offline, what they don't tell raises `NeedsWarehouse`."""

    def find(self, relation: Relation) -> Relation | None:
        """The relation with its type, or None if it wouldn't exist when the asking node is built."""

    def columns_of(self, relation: Relation) -> KnownColumns | None:
        """None if it wouldn't exist."""

    def columns_of_query(self, sql: str) -> KnownColumns: ...

    def count_periods(self, sql: str) -> int:
        """The answer to a date spine's query for its length."""


def offline_settings(traits: type[Traits], output: Mapping[str, Any] | None, name: str) -> dict[str, Any]:
    """A profile's output without its login. A missing setting gets `init`'s default or, failing that, `name`."""
    fields = {field.encode_name: field for field in msgspec.structs.fields(traits.credentials_class)}

    def usable(settings: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        for written, value in settings.items():
            if (key := traits.profile_aliases.get(written, written)) in fields and value not in (None, ""):
                with suppress(msgspec.ValidationError):  # a port, say, from a variable that isn't set
                    msgspec.convert(value, fields[key].type, strict=False)
                    yield key, value

    questions = traits.profile_questions.items()
    stand_ins = dict(usable({key: name if default is None else default for key, default in questions}))
    if output is None:
        return stand_ins
    # A profile may leave these out and mean it: Oracle's schema is then its user.
    for key in ("path", "schema") if traits.has_databases else ("schema", "database"):
        if key in stand_ins and not fields[key].required:
            del stand_ins[key]
    login = {"method", *traits.secret_keys}
    return stand_ins | {key: value for key, value in usable(output) if key not in login}
