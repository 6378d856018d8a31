"""Splitting text into words. static/search/terms.js does the same."""

import re
import unicodedata
from functools import cache
from typing import Any

# Chinese, Japanese and Korean letters. Nothing marks where their words end, so they are indexed in overlapping pairs.
_CJK = "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
# For `bytes.translate`: letters to lower case, and anything but a letter or digit to a space.
_ASCII_PLAIN = bytes(ord(chr(code).lower() if chr(code).isalnum() else " ") for code in range(128)).ljust(256)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENTS = re.compile("[\u0300-\u036f]")

is_cjk = re.compile(f"[{_CJK}]").match


@cache
def _tokenizer() -> Any:
    from whoosh.analysis import RegexTokenizer  # slow to import, and ASCII names don't need it

    return RegexTokenizer(f"[{_CJK}]+|[^\\W_{_CJK}]+")


def runs(text: str) -> list[str]:
    """Lower case, without accents, split at anything but a letter or digit. A run of CJK letters stays whole."""
    if text.isascii():  # the same result, several times faster
        return text.encode().translate(_ASCII_PLAIN).decode().split()
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return [token.text for token in _tokenizer()(plain.lower())]


def words(text: str) -> list[str]:
    """As `runs`, but with CJK letters in pairs."""
    if text.isascii():
        return runs(text)
    return [word for run in runs(text) for word in (pairs(run) if is_cjk(run) else [run])]


def pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(max(len(run) - 1, 1))]


def name_words(name: str) -> list[str]:
    return words(name if name.islower() else _CAMEL_HUMP.sub(" ", name))


def joined(name: str) -> str:
    """A name without its punctuation."""
    return "".join(runs(name))


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each word starts and ends, for highlighting."""
    spans = []
    for token in _tokenizer()(text, chars=True):
        start, end = token.startchar, token.endchar
        if is_cjk(token.text):
            spans += [(at, at + len(pair)) for at, pair in enumerate(pairs(token.text), start)]
        else:
            spans.append((start, end))
    return spans
