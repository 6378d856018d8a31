"""Why some YAML doesn't fit its record, in plain words. msgspec stops at the first fault; this finds them all."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, get_args, get_origin

import msgspec

Keys = Sequence[str | int]
Fault = tuple[Keys, str]

_WHERE = re.compile(r" - at `(key` in `)?\$(.*)`$")
_PLAIN_WORDS = {
    "object": "keys and values",
    "array": "a list",
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "null": "nothing",
    "date": "a date",
    "datetime": "a date",
}


def faults(content: Any, record: Any, keys: Keys) -> Iterator[Fault]:
    try:
        msgspec.convert(content, record, strict=False)
    except msgspec.ValidationError as error:
        yield from list(_inner_faults(content, record, keys)) or [explained(error, keys)]


def _inner_faults(content: Any, record: Any, keys: Keys) -> Iterator[Fault]:
    if get_origin(record) is list and isinstance(content, list):
        for index, item in enumerate(content):
            yield from faults(item, get_args(record)[0], (*keys, index))
    elif isinstance(record, msgspec.StructMeta) and isinstance(content, dict):
        for field in msgspec.structs.fields(record):  # type: ignore[arg-type]
            if (name := field.encode_name) in content:
                yield from faults(content[name], field.type, (*keys, name))
            elif field.required:
                yield keys, _under(keys, f"this entry lacks `{name}`")


def explained(error: msgspec.ValidationError, keys: Keys) -> Fault:
    where = _WHERE.search(str(error))
    inner = [int(key) if key.isdigit() else key for key in re.findall(r"[\w-]+", where[2] if where else "")]
    message = _WHERE.sub("", str(error)).replace("Object missing required field", "this entry lacks")
    if types := re.fullmatch(r"Expected `(.*)`, got `(.*)`", message):
        wanted = [_PLAIN_WORDS.get(name, name) for name in types[1].split(" | ") if name != "null"]
        message = f"expected {' or '.join(wanted)}, and found {_PLAIN_WORDS.get(types[2], types[2])}"
    if where and where[1]:
        message = "a key isn't text: put it in quotes"
    message = re.sub("^Invalid enum value (.*)", r"\1 isn't one of the choices", message)
    return (*keys, *inner), _under((*keys, *inner), message[0].lower() + message[1:])


def _under(keys: Keys, message: str) -> str:
    name = next((key for key in reversed(keys) if isinstance(key, str)), None)
    return f"under `{name}`, {message}" if name else message
