"""Numbers as bytes, which JSON holds as base64. A browser parses that much faster than a list.

static/search/index.js reads them.
"""

import struct
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from operator import sub
from typing import Self

import msgspec

_FORMATS = {1: "B", 2: "H", 4: "I"}


def pack(numbers: Iterable[int]) -> bytes:
    """Seven bits to a byte, lowest first. The eighth bit says that the number goes on."""
    packed = bytearray()
    for number in numbers:
        while number > 127:
            packed.append(number & 127 | 128)
            number >>= 7
        packed.append(number)
    return bytes(packed)


def totals(packed: bytes) -> list[int]:
    """The running totals of packed numbers. Gaps give back their numbers, and lengths give where each piece ends."""
    found, total, shift = [], 0, 0
    for byte in packed:
        total += (byte & 127) << shift
        if byte > 127:
            shift += 7
        else:
            found.append(total)
            shift = 0
    return found


def gaps(numbers: Iterable[int]) -> list[int]:
    """From each distinct number to the next. Most gaps fit in one byte."""
    rising = sorted(numbers)
    return [*rising[:1], *filter(None, map(sub, rising[1:], rising))]


class PackedLists(msgspec.Struct):
    """Lists of numbers, all of one width, so that a list can be read without decoding those before it."""

    lengths: bytes
    width: int
    items: bytes

    @classmethod
    def of(cls, lists: Sequence[Collection[int]]) -> Self:
        items = list(chain.from_iterable(lists))
        largest = max(items, default=0)
        width = next(width for width in _FORMATS if largest < 256**width)
        return cls(pack(map(len, lists)), width, struct.pack(f"<{len(items)}{_FORMATS[width]}", *items))


class Lists:
    def __init__(self, packed: PackedLists) -> None:
        self._items = struct.unpack(
            f"<{len(packed.items) // packed.width}{_FORMATS[packed.width]}", packed.items
        )
        self._starts = [0, *totals(packed.lengths)]

    def __getitem__(self, at: int) -> Sequence[int]:
        return self._items[self._starts[at] : self._starts[at + 1]]
