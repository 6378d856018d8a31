"""How old a node's data may be."""

from datetime import UTC, datetime

from catalog.dictionary.entries import Entry, Load


def add_oldest_loads(entries: dict[str, Entry]) -> None:
    """Gives each node the source upstream that was loaded longest ago. `entries` has parents first."""
    oldest: dict[str, tuple[datetime, Load]] = {}
    for id_, entry in entries.items():
        result = entry.health.result
        if result and result.max_loaded_at and (moment := _moment(result.max_loaded_at)):
            oldest[id_] = moment, Load(id_, result.max_loaded_at)
        elif oldest and (loads := [oldest[parent] for parent in entry.parents if parent in oldest]):
            oldest[id_] = min(loads, key=lambda load: load[0])
            entry.details.oldest_load = oldest[id_][1]


def _moment(timestamp: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(timestamp)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
