"""Finding in a seed's file the value that a warehouse refused."""

import re
from collections.abc import Mapping

from catalog.errors import WarehouseError
from catalog.warehouses.core.seeds import Seed
from catalog.warehouses.core.session import first_line

_QUOTED = re.compile(r"""(?=(["'])(.*?)\1)""")  # from every quote, since a message may have an apostrophe


def located(error: WarehouseError, seed: Seed, column_types: Mapping[str, str]) -> WarehouseError:
    """Warehouses quote the value, but count only the rows that they were sent. In doubt, the error stays as it is."""
    cause = first_line(error)
    quoted = {text for _, text in _QUOTED.findall(cause)}
    holders = [c for c in seed.columns if c.name.lower() in column_types and not quoted.isdisjoint(c.values)]
    if len(holders) > 1:
        words = error.message.replace('"', "").replace("'", "").lower()
        holders = [c for c in holders if re.search(rf"column {re.escape(c.name.lower())}(?!\w)", words)]
    if len(holders) != 1 or len(refused := quoted.intersection(holders[0].values)) != 1:
        return error
    name, value = holders[0].name, refused.pop()
    line = next(line for line, each in zip(seed.lines, holders[0].values, strict=True) if each == value)
    misfit = (
        f"{value[:50]!r} doesn't fit {column_types[name.lower()]}, the type of '{name}' in `column_types`"
    )
    return WarehouseError(f"{misfit}\n{cause}", line=line)
