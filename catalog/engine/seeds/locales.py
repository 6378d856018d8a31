"""Numbers and dates as spreadsheets spell them in each country."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache, partial
from operator import methodcaller

from catalog.errors import CatalogError

Respelling = Callable[[str], str]  # from a value to its plain spelling
Readings = dict[str, Respelling]  # by the decimal mark, or the date format, that gives each

_SPACES = " \u00a0\u202f"
_GROUPINGS = {".": (",", "'\u2019", _SPACES), ",": (".", _SPACES)}  # by decimal mark
_ADDRESS = re.compile(r"[0-9]{3}(\.[0-9]{3}){3}")
_DAYS = (
    "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%m.%d.%Y", "%Y/%m/%d", "%Y.%m.%d",
    "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y",
    "%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d-%b-%y",
)  # fmt: skip
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", "T%H:%M:%S")
_FORMATS = (*(day + time for day in _DAYS for time in _TIMES), "%Y-%m-%d %H:%M")
_NOT_PUNCTUATION = re.compile(r"[\w\s%]")
_DATES_REMEMBERED = 100_000
_LIKE_A_DATE = re.compile(r"\w{1,9}[-/. ]\w{1,9},?[-/. ][0-9]{1,4}(?:[ T][0-9:]{3,8}(?: [AP]M)?)?", re.I)


def number_readings(texts: Collection[str]) -> Readings:
    readings: Readings = {}
    for mark, groupings in _GROUPINGS.items():
        for grouping in groupings:
            whole = rf"[1-9][0-9]{{0,2}}(?:[{grouping}][0-9]{{3}})+|0|[1-9][0-9]*"
            if all(map(re.compile(rf"[-\u2212]?(?:{whole})(?:[{mark}][0-9]+)?").fullmatch, texts)):
                plain = str.maketrans(f"{mark}\u2212", ".-", grouping)
                readings[mark] = methodcaller("translate", plain)
                break
    return readings


def may_be_codes(texts: Collection[str]) -> bool:
    """Phone numbers and IP addresses fit a grouping too."""
    is_spaced = any(" " in text for text in texts) and not any("," in text or "." in text for text in texts)
    return is_spaced or all(map(_ADDRESS.fullmatch, texts))


def are_amounts(texts: Collection[str]) -> bool:
    """Whether commas are decimal marks and not list separators, as in `12,50`, `0,5`, `3,05` or `1.234,5`."""
    lengths = set()
    for whole, fraction in (text.split(",") for text in texts if "," in text):
        if whole == "0" or fraction[0] == "0" or not whole.isdecimal():
            return True
        lengths.add(len(fraction))
    return lengths == {2}


def shown_mark(columns: Iterable[Collection[str]], delimiter: str) -> str | None:
    """The decimal mark of a file, if some column's fractions fit just one and no other's disagree."""
    marks = set()
    for texts in columns:
        if any("," in text or "." in text for text in texts) and len(readings := number_readings(texts)) == 1:
            (mark,) = readings
            may_be_lists = mark == delimiter and not are_amounts(texts)
            if any(mark in text for text in texts) and not may_be_lists:
                marks.add(mark)
    return marks.pop() if len(marks) == 1 else None


def date_readings(texts: Collection[str], date_format: str | None = None) -> Readings:
    """Each format that fits every value, with the values in ISO form. Formats that agree count once."""
    if not date_format and not all(map(_LIKE_A_DATE.fullmatch, texts)):
        return {}
    readings: Readings = {}
    for spelling in _with_times(date_format) if date_format else _formats_like(next(iter(texts), "")):
        with suppress(ValueError):
            reading = lru_cache(_DATES_REMEMBERED)(partial(_iso, spelling=spelling))
            if all(map(reading, texts)) and not any(
                agree(reading, each, texts) for each in readings.values()
            ):
                readings[spelling] = reading
    return readings


def agree(one: Respelling, other: Respelling, texts: Collection[str]) -> bool:
    return all(one(text) == other(text) for text in texts)


def _formats_like(text: str) -> list[str]:
    """Those with its punctuation. `strptime` compiles a pattern for each format that it is given."""
    marks = _NOT_PUNCTUATION.sub("", text)
    return [spelling for spelling in _FORMATS if _NOT_PUNCTUATION.sub("", spelling) == marks]


def _with_times(date_format: str) -> Iterator[str]:
    """One `date_format` serves a file's dates and its times."""
    day = re.sub(r"[ T]%[HI].*", "", date_format)
    yield from dict.fromkeys((date_format, *(day + time for time in _TIMES)))


def _iso(text: str, spelling: str) -> str:
    try:
        moment = datetime.strptime(text, spelling)
    except re.error:
        raise CatalogError(f"`date_format` names a part twice in '{spelling}'") from None
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return moment.isoformat() if re.search("%[HI]", spelling) else str(moment.date())
