"""The sensitive values that one column holds: those it inherits, less the tags it denies, plus its own."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from catalog.artifacts.lineage import (
    ColumnRef,
    FieldPath,
)
from catalog.artifacts.paths import remainder
from catalog.dictionary.build.labels import Labels, stem
from catalog.dictionary.entries import WAYS, Held, Stop


def with_own_labels(
    column: ColumnRef, inherited: list[Held], labels: dict[FieldPath, Labels], table: Labels
) -> tuple[tuple[Held, ...], tuple[Stop, ...]]:
    """What a column holds once its own labels and its table's have stopped some tags and added others."""
    own = labels.get((), Labels())
    from_table = [tag for tag in table.tags if stem(tag) not in own.denied]
    labels = labels | {
        (): Labels(tuple(dict.fromkeys([*own.tags, *from_table])), {**table.denied, **own.denied})
    }
    stops: dict[Stop, None] = {}
    for path, each in labels.items():
        denied = {name: why for name, why in each.denied.items() if name not in map(stem, each.tags)}
        if denied:
            inherited = list(_stopped(inherited, path, denied, stops))
    held = least_hidden(inherited)
    for path, each in labels.items():
        if each.tags and not _is_restated(each.tags, path, held):
            held.append(Held(replace(column, path=path), each.tags, "copied", path))
    return tuple(held), tuple(stops)


def _stopped(
    found: list[Held], path: FieldPath, denied: dict[str, str], stops: dict[Stop, None]
) -> Iterator[Held]:
    """A denial without a reason stops nothing, but is recorded so that it can be pointed out."""
    for held in found:
        if path and remainder(path, held.path) != ():  # apart from the field, or more than it
            yield held
            continue
        met = {tag: denied[stem(tag)] for tag in held.tags if stem(tag) in denied}
        stops.update({Stop(tag, reason, path): None for tag, reason in met.items()})
        if tags := tuple(tag for tag in held.tags if not met.get(tag)):
            yield replace(held, tags=tags)


def least_hidden(found: list[Held]) -> list[Held]:
    """For each origin and field, the route that hides least. A doubtful one is kept only if it hides less."""
    kept: dict[tuple[ColumnRef, tuple[str, ...], FieldPath, bool], Held] = {}
    for held in sorted(found, key=lambda each: (WAYS.index(each.how), each.doubt is not None)):
        if (held.origin, held.tags, held.path, True) not in kept:
            kept.setdefault((held.origin, held.tags, held.path, held.doubt is None), held)
    return list(kept.values())


def _is_restated(tags: Sequence[str], path: FieldPath, held: list[Held]) -> bool:
    """Many projects tag a column again in every layer. It is still one value, with one origin."""
    plain = [
        each for each in held if each.how in ("copied", "derived") and not each.doubt and each.path == path
    ]
    return set(map(stem, tags)) <= {stem(tag) for each in plain for tag in each.tags}
