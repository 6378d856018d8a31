"""What counts as a secret, and keeping it out of messages. `artifacts/concealing.py` keeps it out of files."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote, quote_plus, unquote

import msgspec

from catalog.events import Report

SECRET_PREFIX = "DBT_ENV_SECRET_"
_MASK = "*****"

_SECRET_NAME = re.compile(
    rf"^{SECRET_PREFIX}|(?:pass(?:word|wd|phrase)|(?<![a-z])pass|secret|token"
    r"|(?:api|access|account|private|secret)_?key)$",
    re.IGNORECASE,
)
# The password in an address, and in a connection string. What is searched for starts with a literal, for speed.
_PARAMETERS = ("password", "pwd", "token", "secret", "sig", "signature", "api_key", "apikey", "accountkey")
_IN_ADDRESS = re.compile(r"""://(?:(?:(?<=http://)|(?<=https://))|[^\s/:@'"\\]*:)([^\s/'"\\{*]+)@""")
_AFTER_NAME = re.compile(f"=(?i:{'|'.join(f'(?<={name}=)' for name in _PARAMETERS)})")
_BEFORE_NAME = re.compile(r"""(?:[?&;'"]|\b(?i:host|port|user|dbname|database)=\S+ +)(?=[\w-]+\Z)""")
_IN_PARAMETER = re.compile(r"""[\w-]+=([^\s&;'"\\{*]{4,})""")
_ORDINARY = re.compile(r"[A-Za-z_]{,8}|\d{,8}|.{,5}", re.DOTALL)
_SHORTEST_PART = 4


def is_distinctive(secret: str) -> bool:
    """Whether it can be told from ordinary text. To hide every `postgres` would garble all, and give it away."""
    return not _ORDINARY.fullmatch(secret.strip())


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def credentials_in(text: str) -> Iterator[re.Match[str]]:
    """The first group of each match is a password or token, within an address or a connection string."""
    yield from _IN_ADDRESS.finditer(text) if "@" in text else ()
    for sign in _AFTER_NAME.finditer(text):
        before = _BEFORE_NAME.search(text, max(0, sign.start() - 200), sign.start())
        if before and (parameter := _IN_PARAMETER.match(text, before.end())):
            yield parameter


def secrets_in(settings: object, name: str = "") -> Iterator[str]:
    """The distinctive values, at any depth, that are named as secrets are or stand where passwords do."""
    if isinstance(settings, Mapping):
        for key, value in settings.items():
            yield from secrets_in(value, str(key))
    elif isinstance(settings, list):
        for value in settings:
            yield from secrets_in(value, name)
    elif isinstance(settings, str) and "{{" not in settings:
        embedded = [unquote(match[1]) for match in credentials_in(settings)]
        yield from filter(is_distinctive, [settings] if is_secret_name(name) else embedded)


def environment_secrets() -> list[str]:
    variables = dict(os.environ)
    return [*(v for name, v in variables.items() if name.startswith(SECRET_PREFIX)), *secrets_in(variables)]


def spellings(secrets: Iterable[str]) -> list[str]:
    """Each way that an address, JSON, SQL, Python or a warehouse writes them, the longest first."""
    found = set()
    # A variable may hold bytes that aren't text.
    for secret in filter(None, (each.encode(errors="replace").decode().strip() for each in secrets)):
        found |= {secret, quote(secret), quote(secret, safe=""), quote_plus(secret), unquote(secret)}
        found |= {json.dumps(secret)[1:-1], repr(secret)[1:-1], secret.replace("'", "''")}
        if is_distinctive(secret):
            found |= {secret.upper(), secret.lower(), *filter(is_distinctive, secret.splitlines())}
    return sorted(found, key=lambda spelling: (-len(spelling), spelling))


def scrub(text: str, secrets: Iterable[str] = ()) -> str:
    """A message without `secrets`, those of the environment, or a password in a connection string."""
    return _without(text, spellings([*secrets, *environment_secrets()]))


def scrubbing(report: Report, secrets: Iterable[str] = ()) -> Report:
    """`report`, for events that may quote anything."""
    spelt = spellings([*filter(is_distinctive, secrets), *environment_secrets()])
    return lambda event: report(msgspec.structs.replace(event, message=_without(event.message, spelt)))


def _without(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        if len(secret) < _SHORTEST_PART:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _MASK, text)
        else:
            text = text.replace(secret, _MASK)
    for secret in secrets if "..." in text else ():  # a warehouse cuts short the statement that it quotes
        for length in range(len(secret) - 1, _SHORTEST_PART - 1, -1):
            text = text.replace(f"{secret[:length]}...", f"{_MASK}...")
            text = text.replace(f"...{secret[-length:]}", f"...{_MASK}")
    for match in list(credentials_in(text)):
        text = text.replace(match[0], masked(match, _MASK))
    return text


def masked(credential: re.Match[str], mask: str) -> str:
    text = credential.string
    return text[credential.start() : credential.start(1)] + mask + text[credential.end(1) : credential.end()]
