"""Numbers and dates as spreadsheets spell them in each country. Where two readings fit, neither is chosen."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

from catalog.errors import CatalogError

Respelling = dict[str, str]

# The mark between thousands and the decimal mark.
_NUMBER_MARKS = ((",", "."), (".", ","), (" \u00a0\u202f", ","), (" \u00a0\u202f'", "."))
_DATE_FORMATS = (
    "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%Y/%m/%d", "%Y.%m.%d",
    "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y",
)  # fmt: skip
_TIME_FORMATS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def plain_numbers(texts: Collection[str], *, commas_are_free: bool) -> Respelling | None:
    """`commas_are_free` says that commas don't separate the file's values, so they may be decimal marks."""
    readings = []
    for grouping, point in _NUMBER_MARKS:
        whole = rf"[1-9][0-9]{{0,2}}(?:[{grouping}][0-9]{{3}})+|0|[1-9][0-9]*"
        pattern = re.compile(rf"-?(?:{whole})(?:[{point}][0-9]+)?")
        # Digits in spaced groups are as likely a phone number, unless some value has decimals.
        fits = all(map(pattern.fullmatch, texts)) and (" " not in grouping or any(point in t for t in texts))
        if fits and (commas_are_free or point == "."):
            marks = str.maketrans(point, ".", grouping)
            readings.append({text: text.translate(marks) for text in texts})
    # 192.168.100.200 fits the grouping too.
    is_clear = (
        readings
        and all(reading == readings[0] for reading in readings)
        and any("," in t or "'" in t or " " in t for t in texts)
    )
    return readings[0] if is_clear else None


def date_readings(texts: Collection[str], formats: Collection[str] = ()) -> dict[str, Respelling]:
    """Each format that fits every value, with the values in ISO form."""
    if not formats and not all(re.search(r"[0-9]{4}", text) and len(text) < 32 for text in texts):
        return {}
    readings = {}
    for spelling in formats or (day + time for day in _DATE_FORMATS for time in _TIME_FORMATS):
        with suppress(ValueError):
            moments = {text: datetime.strptime(text, spelling) for text in texts}
            readings[spelling] = {
                text: str(m if "%M" in spelling else m.date()) for text, m in moments.items()
            }
    return readings


def plain_dates(name: str, texts: Collection[str], date_format: str | None) -> Respelling | None:
    readings = date_readings(texts, [date_format] if date_format else ())
    if len({tuple(reading.values()) for reading in readings.values()}) > 1:
        choices = " or ".join(f"'{spelling}'" for spelling in readings)
        raise CatalogError(
            f"the column '{name}' could have the day or the month first, as in {min(texts)}: "
            f"set the seed's `date_format` to {choices}"
        )
    return next(iter(readings.values()), None)
