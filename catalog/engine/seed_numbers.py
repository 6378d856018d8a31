"""Numbers as spreadsheets spell them in each country. Where two readings fit, neither is guessed."""

import re
from collections.abc import Collection, Iterable

Respelling = dict[str, str]  # each value, and its plain spelling
Readings = dict[str, Respelling]  # by the decimal mark, or the date format, that gives each

_SPACES = " \u00a0\u202f"
_GROUPINGS = {".": (",", "'\u2019", _SPACES), ",": (".", _SPACES)}  # by decimal mark
_ADDRESS = re.compile(r"[0-9]{3}(\.[0-9]{3}){3}")


def number_readings(texts: Collection[str]) -> Readings:
    readings: Readings = {}
    for mark, groupings in _GROUPINGS.items():
        for grouping in groupings:
            whole = rf"[1-9][0-9]{{0,2}}(?:[{grouping}][0-9]{{3}})+|0|[1-9][0-9]*"
            if all(map(re.compile(rf"[-\u2212]?(?:{whole})(?:[{mark}][0-9]+)?").fullmatch, texts)):
                plain = str.maketrans(f"{mark}\u2212", ".-", grouping)
                readings[mark] = {text: text.translate(plain) for text in texts}
                break
    return readings


def may_be_codes(texts: Collection[str]) -> bool:
    """Phone numbers and IP addresses fit a grouping too."""
    is_spaced = any(" " in text for text in texts) and not any("," in text or "." in text for text in texts)
    return is_spaced or all(map(_ADDRESS.fullmatch, texts))


def are_amounts(texts: Collection[str]) -> bool:
    """Whether values with a comma are spelt as no list is: with cents, a zero beside it, or thousands."""
    split = [text.split(",") for text in texts if "," in text]
    has_cents = bool(split) and all(len(fraction) == 2 for _, fraction in split)
    return has_cents or any(whole == "0" or part[0] == "0" or not whole.isdecimal() for whole, part in split)


def shown_mark(columns: Iterable[Collection[str]]) -> str | None:
    """The decimal mark of a file, if some column's fractions fit just one and no other's disagree."""
    marks = set()
    for texts in columns:
        if any("," in text or "." in text for text in texts) and len(readings := number_readings(texts)) == 1:
            marks |= {mark for mark in readings if any(mark in text for text in texts)}
    return marks.pop() if len(marks) == 1 else None
