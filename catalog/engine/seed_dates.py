"""Dates as spreadsheets spell them in each country."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime

from catalog.engine.seed_numbers import Readings
from catalog.errors import CatalogError

_DAYS = (
    "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%m.%d.%Y", "%Y/%m/%d", "%Y.%m.%d",
    "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y",
    "%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d-%b-%y",
)  # fmt: skip
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", "T%H:%M:%S")
_FORMATS = (*(day + time for day in _DAYS for time in _TIMES), "%Y-%m-%d %H:%M")
_LIKE_A_DATE = re.compile(r"\w{1,9}[-/. ]\w{1,9},?[-/. ][0-9]{1,4}(?:[ T][0-9:]{3,8}(?: [AP]M)?)?", re.I)


def date_readings(texts: Collection[str], date_format: str | None = None) -> Readings:
    """Each format that fits every value, with the values in ISO form. Formats that agree count once."""
    if not date_format and not all(map(_LIKE_A_DATE.fullmatch, texts)):
        return {}
    readings: Readings = {}
    for spelling in _with_times(date_format) if date_format else _FORMATS:
        with suppress(ValueError):
            reading = {text: _iso(text, spelling) for text in texts}
            if reading not in readings.values():
                readings[spelling] = reading
    return readings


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
