"""Credentials that are written in the project itself. They are known by the key that they stand under."""

import re
from typing import Any

import msgspec

from catalog.masking.redaction import (
    CREDENTIAL_NAME,
    LABEL,
    REDACTED,
    is_credential_name,
    is_distinctive,
    is_secret_name,
)

# Text with a credential or a variable's default has one of these, so a plain search rules out most of a manifest.
_HINTS = (
    b"pass",
    b"pwd",
    b"secret",
    b"credential",
    b"token",
    b"identified",
    b"env_var",
    b"webhook",
    b"authorization",
)
# Tables are full of other keys. Starting the pattern with a literal keeps it fast.
_KINDS_OF_KEY = (b"api", b"access", b"account", b"private", b"encryption", b"signing")
_KEY = re.compile(
    b"key(?:%b)" % b"|".join(b"(?<=%bkey)|(?<=%b[_-]key)" % (kind, kind) for kind in _KINDS_OF_KEY)
)
# Quoted text, but not what lies between two strings, as in `'password=' || x || '&'`.
_LITERAL = r"""(?P<quote>['"])(?P<value>(?![\s|~+,)%])(?:(?!(?P=quote))[^\n{]|(?P=quote){2})+)(?P=quote)"""
_UNDER_A_KEY = re.compile(
    rf"""(?:{CREDENTIAL_NAME}(?:['"]?\s*(?:=>|[:=])\s*|[ \t]+)|identified\s+by\s+){_LITERAL}""", re.IGNORECASE
)
# The end of whatever that matches before the quote, in lower case. It is ten times quicker to search for.
_BEFORE_A_LITERAL = re.compile(
    r"""(?:pass|pwd|secret|credential|key|url|authorization|token|identified\s+by)[a-z]*['"]?[\s:=>]+['"]"""
)
_AS_A_DEFAULT = re.compile(
    rf"""var\(\s*['"](?P<name>[\w.-]+)['"]\s*,\s*(?:default\s*=\s*)?{_LITERAL}""",
)
_FLAG = re.compile(r"\b(?:is|has|no|needs|contains)_\w*$", re.IGNORECASE)  # as in `has_password = 'Y'`
_PROSE = ("description", "source_description", "block_contents")
_SETTINGS = ("meta", "source_meta", "config", "unrendered_config", "kwargs", "external", "overrides")


def _may_hold_one(encoded: bytes) -> bool:
    text = encoded.lower()
    return any(hint in text for hint in _HINTS) or bool(_KEY.search(text))


def cleaned_resource(resource: Any, as_json: bytes) -> Any:
    if not _may_hold_one(as_json):
        return resource
    found: set[str] = set()
    cleaned = _cleaned(resource, found)
    # A template may have copied one from under its key, as with `{% set password = '...' %}`.
    for credential in filter(is_distinctive, found) if getattr(cleaned, "compiled_code", None) else ():
        cleaned.compiled_code = cleaned.compiled_code.replace(credential, REDACTED)
        cleaned.other_form = cleaned.other_form and cleaned.other_form.replace(credential, REDACTED)
    return cleaned


def _cleaned(value: Any, found: set[str], key: str = "", in_settings: bool = False) -> Any:
    """A copy. `found` gets the credentials that were taken out."""
    if isinstance(value, msgspec.Struct):
        return msgspec.structs.replace(
            value, **_cleaned(msgspec.structs.asdict(value), found, "", in_settings)
        )
    if isinstance(value, dict) and key != "column_types":  # whose keys are columns
        inherited = key if in_settings and is_credential_name(key) else None  # as in `credentials: {id: ...}`
        return {
            k: _cleaned(item, found, inherited or str(k), in_settings or k in _SETTINGS)
            for k, item in value.items()
        }
    if isinstance(value, list):
        return [_cleaned(item, found, key, in_settings) for item in value]
    if (
        in_settings
        and type(value) in (str, int)
        and is_credential_name(key)
        and not LABEL.fullmatch(str(value))
    ):
        found.add(str(value))
        return REDACTED
    return _without_literals(value, found, is_prose=key in _PROSE) if isinstance(value, str) else value


def _without_literals(text: str, found: set[str], *, is_prose: bool) -> str:
    def masked(match: re.Match[str]) -> str:
        if LABEL.fullmatch(match["value"]):
            return match[0]
        found.add(match["value"])
        return f"{match[0][: match.start('value') - match.start()]}{REDACTED}{match['quote']}"

    def masked_under_key(match: re.Match[str]) -> str:
        is_flag = _FLAG.search(match.string, max(0, match.start() - 40), match.start())
        is_a_sentence = is_prose and not re.search("[:=]", match.string[match.start() : match.start("quote")])
        return match[0] if is_flag or is_a_sentence else masked(match)

    def masked_default(match: re.Match[str]) -> str:
        is_environment = match.string.endswith("env_", 0, match.start())
        is_credential = is_secret_name if is_environment else is_credential_name
        return masked(match) if is_credential(match["name"]) else match[0]

    if not (("'" in text or '"' in text) and _may_hold_one(text.encode(errors="replace"))):
        return text
    text = _AS_A_DEFAULT.sub(masked_default, text)
    return _UNDER_A_KEY.sub(masked_under_key, text) if _BEFORE_A_LITERAL.search(text.lower()) else text
