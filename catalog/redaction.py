"""Keeping secrets out of messages."""

import os
from collections.abc import Iterable

SECRET_PREFIX = "DBT_ENV_SECRET_"


def scrub(text: str, secrets: Iterable[str] = ()) -> str:
    """`text` without `secrets` and without the values of the secret environment variables."""
    from_environment = (os.environ[name] for name in os.environ if name.startswith(SECRET_PREFIX))
    for secret in sorted({*secrets, *from_environment}, key=len, reverse=True):
        if secret.strip():
            text = text.replace(secret, "*****")
    return text
