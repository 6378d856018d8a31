"""The project's `catalog_site` var."""

import re
from pathlib import Path
from typing import Any

import msgspec

from catalog.errors import CatalogError, did_you_mean

_HEX_COLOR = re.compile(r"#(?:[0-9a-fA-F]{3}){1,2}")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico")


class _Written(msgspec.Struct):
    title: str | None = None
    logo: str | None = None
    color: str | None = None
    templates: str | None = None


class SiteSettings(msgspec.Struct, frozen=True):
    title: str | None = None  # by default, the project's name
    logo: Path | None = None
    color: str | None = None
    templates: Path | None = None  # a folder whose templates replace ours of the same name

    @property
    def logo_path(self) -> str | None:
        """Where the logo is in the site."""
        return f"brand/logo{self.logo.suffix.lower()}" if self.logo else None


def read_settings(written: dict[str, Any], project_dir: Path) -> SiteSettings:
    try:
        given = msgspec.convert(written, _Written)
    except msgspec.ValidationError as error:
        raise _invalid(str(error).replace("$.", "")) from None
    for key in written:
        if key not in _Written.__struct_fields__:
            raise _invalid(
                f"there is no setting '{key}'.{did_you_mean(str(key), _Written.__struct_fields__)}"
            )
    if given.color and not _HEX_COLOR.fullmatch(given.color):
        raise _invalid(f"`color` must be a hex colour such as '#0b6e4f', not '{given.color}'.")
    logo, templates = (
        (project_dir / path).resolve() if path else None for path in (given.logo, given.templates)
    )
    if logo and not (logo.is_file() and logo.suffix.lower() in IMAGE_SUFFIXES):
        raise _invalid(f"`logo` must be an image file in the project, and '{given.logo}' is not.")
    if templates and not templates.is_dir():
        raise _invalid(f"`templates` must be a folder in the project, and '{given.templates}' is not.")
    return SiteSettings(given.title, logo, given.color, templates)


def _invalid(cause: str) -> CatalogError:
    return CatalogError(f"in the var `catalog_site`: {cause}", "dbt_project.yml")
