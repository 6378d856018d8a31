"""Structs, arrays, maps and JSON, whose fields, elements and keys are called parts.

A part of a parent's column traces to that column and a path into it. A part of a value that the query built traces
only to what went into that part.
"""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace
from sqlglot import exp

from catalog.artifacts.lineage import ANY, ELEMENT, KEY, WholeReason
from catalog.lineage.dialects.rules import Dialect
from catalog.lineage.resolve.nested_types import (
    HOLD_JSON,
    INSIDE_JSON,
    JSON_TYPES,
    LISTS,
    NESTED,
    STRUCTS,
    is_declared_nested,
    members_of,
    type_of,
)
from catalog.lineage.resolve.values import Field, Gap, Strength, Value

_LENGTH = "[length]"  # kept among a built array's parts, and left out of its layout
_UNNAMED = (ELEMENT, ANY, KEY)


def array_of(element: Value, length: Value | None = None) -> Value:
    """Without `length`, the array's length is taken to depend on the same columns as its elements."""
    parts = [Field(ELEMENT, ELEMENT, element)]
    return Value(parts=[*parts, Field(_LENGTH, _LENGTH, length, named=False)] if length else parts)


def map_of(key: Value, value: Value) -> Value:
    return Value(parts=[Field(KEY, KEY, key), Field(ELEMENT, ELEMENT, value)])


def object_of(fields: Sequence[Field]) -> Value:
    """A JSON object. Unlike a struct, it gives null for a key that it lacks."""
    return Value(parts=fields, is_json=True)


def alternatives(value: Value) -> Iterator[Value]:
    """The built, cast or parent's values that `value` may be equal to."""
    waiting, seen = [value], {value}
    for current in waiting:
        if current.same and not isinstance(current.type, exp.DataType):
            waiting += [other for other in current.same if other not in seen]
            seen.update(current.same)
        else:
            yield current


def layout(value: Value, dialect: Dialect) -> list[str] | None:
    """The names of a value's parts: none for a plain value, and None when they are not known."""
    is_plain = True
    for each in alternatives(value):
        names = _own_layout(each, dialect)
        if names:
            return names
        if names is None:
            is_plain = False
    return [] if is_plain else None


def is_json(value: Value, dialect: Dialect) -> bool:
    for each in alternatives(value):
        type_ = type_of(each, dialect)
        if each.is_json or (type_ and type_.this in (*JSON_TYPES, exp.DType.VARIANT)):
            return True
    return False


def lacks_field(value: Value, name: str, dialect: Dialect) -> list[str] | None:
    """If `value` is certainly a struct with no such field, the fields that it has."""
    known: list[str] = []
    for each in alternatives(value):
        names = _own_layout(each, dialect)
        if names == [] and each.type is None:
            continue  # a null
        if not names or each.is_json or ELEMENT in names or not all(names):
            return None
        if not all(field.named for field in each.parts or ()):
            return None
        known += names
    if not known or name.lower() in map(str.lower, known):
        return None
    return list(dict.fromkeys(known))


def part(value: Value, name: str, dialect: Dialect, position: int | None = None) -> Value:
    """The struct field or element called `name` or, where a union's arms name it differently, at `position`."""
    return _narrowed(value, name, position, False, dialect)


def at_path(value: Value, keys: Sequence[str], dialect: Dialect) -> Value:
    """What a JSON path or a map's key selects. Where a key is missing the result is null, not an error."""
    for key in keys:
        value = _narrowed(value, key, None, True, dialect)
    return value


def shape(value: Value, dialect: Dialect) -> Value:
    """What decides the length of an array, or the keys of a map or object."""
    return at_path(value, [KEY], dialect)


def read_whole(value: Value, reason: WholeReason) -> Value:
    """The same value, with a note on its sources of why no field of them is named."""
    return _noted(value, reason, lambda _: True, {})


def read_by_function(value: Value, is_known: bool, dialect: Dialect) -> Value:
    """Mark an argument that has fields as read whole. A JSON key's value is taken for a scalar if `is_known`."""

    def has_fields(source: Value) -> bool:
        return is_declared_nested(source, dialect) or (source.type is INSIDE_JSON and not is_known)

    waiting, seen = [value], {value}
    for each in waiting:  # the list grows
        if each.origin and has_fields(each):
            return _noted(value, "function", has_fields, {})
        waiting += [other for other in each.same if other not in seen]
        seen.update(each.same)
    return value


def _noted(
    value: Value, reason: WholeReason, applies: Callable[[Value], bool], done: dict[Value, Value]
) -> Value:
    if value.origin and applies(value):
        return Value(origin=replace(value.origin, whole=reason))
    if value.same and value not in done:
        same = [_noted(other, reason, applies, done) for other in value.same]
        done[value] = replace(value, same=same, narrowed=None)
    return done.get(value, value)


def unlisted_fields(what: str, line: int | None, struct: Value, dialect: Dialect) -> Gap:
    """The columns of a struct whose type isn't known. One that the SQL names is the field of that name."""
    return Gap(what, line, lambda name: part(struct, name, dialect), Value([struct]))


def struct_fields(value: Value, dialect: Dialect) -> list[Field] | None:
    """A struct's fields as columns; empty if it is no struct, None if that is not known."""
    names = layout(value, dialect)
    if names is None:
        return None
    if ELEMENT in names or any(each.is_json for each in alternatives(value)):
        return []
    return [
        Field(name, dialect.key(name), part(value, name, dialect, None if dialect.structs_by_name else at))
        for at, name in enumerate(names)
    ]


def converted(value: Value, to: exp.DataType, dialect: Dialect) -> Value:
    """A cast may rename a struct's fields, but each keeps its own sources. JSON stays JSON, even as text."""
    if to.this in HOLD_JSON:
        if to.this == exp.DType.USERDEFINED:  # a composite type renames the fields by position
            return Value([value], type=to)
        return Value(same=[value], type=to)
    if to.this not in NESTED:
        return Value([value], type=to)
    inner, names = to.expressions, layout(value, dialect)
    if to.this in LISTS and names == [ELEMENT] and inner:
        element = converted(part(value, ELEMENT, dialect), inner[0], dialect)
        return array_of(element, shape(value, dialect))
    if is_json(value, dialect):
        return decoded(value, to, dialect)
    if to.this not in STRUCTS or not names or len(names) != len(inner) or ELEMENT in names:
        return Value([value], type=to)
    by_name = dialect.structs_by_name and any(field.name.lower() in map(str.lower, names) for field in inner)
    if by_name and value.parts:  # `row(b, a)` has no names, whatever its arguments are called
        by_name = any(field.named for field in value.parts)
    fields = []
    for at, field in enumerate(inner):
        fields.append(Field(field.name, "", part(value, field.name, dialect, None if by_name else at)))
    return Value(parts=fields)


def decoded(json: Value, to: exp.DataType | None, dialect: Dialect) -> Value:
    """JSON parsed into a typed value, as by `from_json`: each field comes from the key of its name."""
    members = members_of(to) if to else None
    if not members or not all(name for name, _ in members):
        return Value([json], type=to) if members else Value(same=[json], type=to)
    if members[0][0] == ELEMENT:
        return array_of(
            decoded(at_path(json, [ELEMENT], dialect), members[0][1], dialect), shape(json, dialect)
        )
    fields = []
    for name, kind in members:
        key = ANY if name == ELEMENT else name  # a map's values
        fields.append(Field(name, name, decoded(at_path(json, [key], dialect), kind, dialect)))
    return Value(parts=fields)


def _narrowed(value: Value, name: str, position: int | None, by_key: bool, dialect: Dialect) -> Value:
    if value.narrowed is None:
        value.narrowed = {}
    request = (name, position, by_key)
    if request not in value.narrowed:  # cached, since the number of paths can double at every CTE
        value.narrowed[request] = _part(value, name, position, by_key, dialect)
        value.narrowed[request].part_of = (value, name)
    return value.narrowed[request]


def _part(value: Value, name: str, position: int | None, by_key: bool, dialect: Dialect) -> Value:
    if value.same:
        by_key = by_key or isinstance(value.type, exp.DataType)  # it was cast to JSON or text
        is_by_position = len(value.same) > 1 and not dialect.structs_by_name and not is_json(value, dialect)
        if position is None and is_by_position:
            names = [known.lower() for known in layout(value, dialect) or ()]
            position = names.index(name.lower()) if name.lower() in names else None
        found = [_narrowed(other, name, position, by_key, dialect) for other in value.same]
    elif value.origin:
        found = _parents_part(value, name, position, by_key, dialect)
    else:
        found = _built_part(value, name, position, by_key, dialect)
    if not found:
        return Value([value], parts=value.parts if value.parts == () else None)
    return Value(
        value.inputs,
        found,
        strength=max(value.strength, Strength.EXPRESSION),
        step=value.step,
        carried=found[0].carried if len(found) == 1 else None,
        rows=value.rows,
    )


def _parents_part(
    value: Value, name: str, position: int | None, by_key: bool, dialect: Dialect
) -> list[Value]:
    def inside(key: str, type_: exp.DataType | None, *, is_field: bool = False) -> Value:
        ref = value.origin and replace(value.origin, path=(*value.origin.path, key))
        return Value(type=type_, origin=ref, carried=ref if is_field else None)

    type_ = type_of(value, dialect)
    members = members_of(type_) if type_ else None
    if not members and name.isdigit() and not by_key:
        return []  # a position in a struct whose names aren't known
    if type_ is None or type_.this in (exp.DType.USERDEFINED, exp.DType.UNKNOWN):
        if by_key or dialect.dots_read_json:
            return [inside(name, INSIDE_JSON)]
        return [inside(name, None, is_field=name not in _UNNAMED)]
    if not members:
        if type_.this in STRUCTS:
            return [inside(name, None, is_field=not by_key and name not in _UNNAMED)]
        has_keys = by_key or dialect.dots_read_json or type_.this in NESTED
        return [inside(name, INSIDE_JSON)] if has_keys else []
    kinds = dict(members)
    if name == KEY:
        return [inside(KEY, kinds.get(KEY))]
    if KEY in kinds:  # a map
        return [inside(ANY if name == ELEMENT else name, kinds[ELEMENT])]
    if ELEMENT in kinds:
        element = inside(ELEMENT, kinds[ELEMENT])
        if name in _UNNAMED:
            return [element]
        # Spark: that field of every element.
        return [array_of(_narrowed(element, name, None, by_key, dialect), inside(KEY, None))]
    if name in _UNNAMED or not all(kinds):
        return []
    named = [member for member in members if member[0].lower() == name.lower()]
    if position is not None and position < len(members):
        named = [members[position]]
    return [inside(key, kind, is_field=not by_key) for key, kind in named] or [inside(name, None)]


def _built_part(value: Value, name: str, position: int | None, by_key: bool, dialect: Dialect) -> list[Value]:
    parts = value.parts or ()
    if type_ := type_of(value, dialect):
        parts = [Field(key, key, Value([value], type=kind)) for key, kind in members_of(type_) or ()]
    values = {field.name: field.value for field in parts}
    if not parts or name == KEY:
        return [values[key] for key in (KEY, _LENGTH) if key in values]
    if ELEMENT in values:
        if name in _UNNAMED:
            return [values[ELEMENT]]
        if KEY in values:
            return [Value([values[KEY]], [values[ELEMENT]])]
        return [array_of(_narrowed(values[ELEMENT], name, None, by_key, dialect), values.get(_LENGTH))]
    if name == ANY:
        return [field.value for field in parts]
    if position is not None and position < len(parts) and name != ELEMENT and not value.is_json:
        return [parts[position].value]
    if (by_key or value.is_json) and not all(field.named for field in parts):
        return []  # the warehouse makes their keys up
    found = [field.value for field in parts if field.name == name]
    found = found or [field.value for field in parts if field.name.lower() == name.lower()]
    if not found and name != ELEMENT and (by_key or value.is_json):
        return [Value(parts=())]  # null
    return found


def _own_layout(value: Value, dialect: Dialect) -> list[str] | None:
    if type_ := type_of(value, dialect):
        members = members_of(type_)
        return None if members is None else [name for name, _ in members]
    return None if value.parts is None else [field.name for field in value.parts if field.name != _LENGTH]
