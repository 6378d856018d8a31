"""Putting one package's files in a folder."""

import io
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

from catalog.errors import CatalogError
from catalog.project.packages.hub import download
from catalog.project.settings import PROJECT_FILE
from catalog.redaction import scrub

MAX_UNPACKED_BYTES = 1 << 30


def fetch_tarball(url: str, folder: Path) -> Path:
    """Gives the package's own folder, which an archive usually wraps in one more."""
    try:
        with tarfile.open(fileobj=io.BytesIO(download(url))) as archive:
            unpacked = 0
            for member in archive:
                if (unpacked := unpacked + member.size) > MAX_UNPACKED_BYTES:
                    raise tarfile.TarError("it unpacks to more than 1 GiB")
                archive.extract(member, folder, filter="data")  # which refuses paths outside the folder
    except (tarfile.TarError, EOFError) as error:
        raise CatalogError(scrub(f"the archive at {url} can't be unpacked: {error}")) from None
    return next(
        (path.parent for pattern in ("", "*/") for path in folder.glob(pattern + PROJECT_FILE)), folder
    )


def fetch_git(url: str, revision: str | None, folder: Path) -> str:
    """Gives the commit that was checked out."""

    def git(*arguments: str) -> str:
        try:
            environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
            done = subprocess.run(
                ["git", *arguments], cwd=folder, env=environment, capture_output=True, text=True
            )
        except FileNotFoundError:
            raise CatalogError("a git package needs git to be installed") from None
        if done.returncode:
            raise CatalogError(
                scrub(f"git couldn't fetch {url} at {revision or 'HEAD'}: {done.stderr.strip()}")
            )
        return done.stdout.strip()

    git("init", "--quiet")
    git("fetch", "--quiet", "--depth=1", "--", url, revision or "HEAD")
    git("checkout", "--quiet", "FETCH_HEAD")
    commit = git("rev-parse", "HEAD")
    shutil.rmtree(folder / ".git")  # it records the address, which may hold a token
    return commit
