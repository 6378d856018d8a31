"""The dictionary as a table to download."""

import io
import zipfile

from catalog.dictionary.export.rows import dictionary_csv
from catalog.limits import MIB
from catalog.portal.addresses import SiteFile
from catalog.portal.pages.renderer import Renderer

CSV, ZIP = "dictionary.csv", "dictionary.zip"
ZIPPED_ABOVE = 5 * MIB  # zipping takes a table to a tenth of its size


def table_files(renderer: Renderer) -> list[SiteFile]:
    dictionary = renderer.dictionary
    content = dictionary_csv(dictionary.entries, dictionary.listed())
    if len(content) <= ZIPPED_ABOVE:
        return [SiteFile(CSV, content)]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        member = zipfile.ZipInfo(CSV)  # with a fixed date, so that the same table gives the same bytes
        member.external_attr = 0o644 << 16
        archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return [SiteFile(ZIP, packed.getvalue())]
