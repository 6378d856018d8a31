"""dbt's package hub: which versions a package has, and where each is."""

import os
import urllib.error
import urllib.request

import msgspec

from catalog.errors import CatalogError
from catalog.redaction import scrub

_DEFAULT_URL = "https://hub.getdbt.com/"
_ATTEMPTS = 3


class _Downloads(msgspec.Struct):
    tarball: str


class Release(msgspec.Struct):
    downloads: _Downloads
    name: str | None = None
    packages: list[dict[str, object]] = []
    require_dbt_version: str | list[str] | None = None


class Listing(msgspec.Struct):
    versions: dict[str, Release]
    redirectnamespace: str | None = None
    redirectname: str | None = None


def listing(package: str) -> Listing:
    base = os.environ.get("DBT_PACKAGE_HUB_URL", _DEFAULT_URL).rstrip("/")
    try:
        return msgspec.json.decode(download(f"{base}/api/v1/{package}.json"), type=Listing)
    except msgspec.DecodeError as error:
        raise CatalogError(f"the hub's answer about {package} can't be read: {error}") from None


def download(url: str) -> bytes:
    if not url.startswith(("https://", "http://")):
        raise CatalogError(scrub(f"'{url}' isn't an http or https address"))
    for _ in range(_ATTEMPTS):
        try:
            with urllib.request.urlopen(url, timeout=60) as response:
                content: bytes = response.read()
                return content
        except OSError as error:
            failure = error
            if isinstance(error, urllib.error.HTTPError) and error.code < 500:
                break
    raise CatalogError(scrub(f"{url} can't be fetched: {failure}"))
