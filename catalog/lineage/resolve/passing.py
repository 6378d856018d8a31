"""How much of each source's value a column still holds, which is what sensitive tags follow."""

from collections.abc import Sequence

from catalog.artifacts.lineage import PASSINGS, ColumnRef, Kind, Passed, Passing, usual_passing
from catalog.lineage.resolve.values import Strength, Value


def choosing(values: Sequence[Value]) -> list[Value]:
    """Inputs that only pick or order the rows of an aggregate or a window, and so pass nothing on."""
    return [Value(values, passes="nothing")] if values else []


def passed(root: Value, kind: Kind) -> list[Passed]:
    """The sources that don't pass as is usual for a column of this kind.

    Along one route, the step that hides most counts. Of several routes, the one that hides least does.
    """
    found: dict[ColumnRef, Passing] = {}
    # Each is a value, and how it passes from there to the root.
    routes: list[tuple[Value, Passing]] = [(root, "value")]
    seen = set()
    for route in routes:  # the list grows
        if route in seen:
            continue
        seen.add(route)
        value, how = route
        if value.origin:
            if PASSINGS.index(how) <= PASSINGS.index(found.get(value.origin, how)):
                found[value.origin] = how
            continue
        if value.passes:
            how = max(how, value.passes, key=PASSINGS.index)
        elif value.strength == Strength.AGGREGATE and how == "value":
            how = "aggregated"
        routes += [(each, how) for each in (*value.same, *value.inputs)]
        if value.parts:
            routes += [(field.value, how) for field in value.parts]
    usual = usual_passing(kind)
    return [Passed(source, how) for source, how in found.items() if how != usual]
