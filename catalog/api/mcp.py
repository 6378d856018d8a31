"""`catalog mcp`: the look-ups and `check` for an assistant, over standard input and output."""

import gc
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalog.api.lookups import find_target, open_dictionary
from catalog.dictionary.store.origins import artifact_stamps
from catalog.events import Report, ignore
from catalog.portal.mcp.sdk import require_sdk
from catalog.portal.mcp.tools import Check, Tools
from catalog.portal.server.editions import Editions, store_version

if TYPE_CHECKING:
    from catalog.checking.findings import CheckReport


def serve_mcp(*, artifacts: Sequence[Path] = (), on_event: Report = ignore, **flags: Any) -> None:
    """Serves until standard input ends. `flags` are those of `Project`."""
    require_sdk()
    from catalog.portal.mcp.transports import make_server, serve_stdio

    places = {name: flags.get(name) for name in ("project_dir", "target_path", "vars")}
    folders = artifacts or [find_target(**places)]

    def version() -> Hashable:
        """Until a portal is generated, look-ups answer from the artifacts."""
        stamps = (stamp for folder in folders for stamp in artifact_stamps(folder))
        return (not artifacts and store_version(folders[0])) or tuple(stamps)

    editions = Editions(lambda: open_dictionary(**places, artifacts=artifacts, on_event=on_event), version)
    check = None if artifacts else project_check(flags)
    serve_stdio(make_server(Tools(editions, check, is_local=True)))


def project_check(flags: dict[str, Any]) -> Check:
    """`check` of the whole project, as its files are when it is called."""

    def check() -> "CheckReport":
        from catalog.api.project import Project

        gc.collect()  # the project that the last call loaded
        return Project(**flags).check()

    return check
