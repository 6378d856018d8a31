"""Times Catalog's commands beside dbt Core's and dbt-colibri's, as whole processes, and prints a table.

    uv run python benchmarks/commands.py [--only check --only "parse, 2,000"] [--seed 7] [--work DIR]
    uv run python benchmarks/commands.py --only public --public "path/to/project --profiles-dir ." [--public ...]

A public project is its folder, with its packages installed, and any flags that both tools need to run it.

The peers are installed into the work folder on first use, and run with their telemetry off. Each figure is
the best of a few runs. Memory is the peak of the largest process.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

HERE = Path(__file__).parent
CATALOG = str(Path(sys.executable).with_name("catalog"))
PEERS = {
    "dbt": ["dbt-core>=1.11,<1.12", "dbt-duckdb"],
    "colibri": ["dbt-colibri", "sqlglot[c]==30.11.*"],  # a newer sqlglot breaks its unions
}
# Every tool may keep its bytecode, as it would once installed.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | {
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DBT_COLIBRI_NO_VERSION_CHECK": "1",
}


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


class Failed(SystemExit):
    """A command that didn't succeed, whose time would mean nothing."""


def timed(command: Sequence[str], folder: Path) -> Timing:
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        if status:
            log.seek(0)
            raise Failed(f"{' '.join(command)} failed:\n{log.read().decode()[-2000:]}")
    return Timing(seconds, usage.ru_maxrss / 1024)


# What is done to the project, and to one tool's target folder, before each run.
Preparation = Callable[[Path, Path], None]


def no_cache(project: Path, target: Path) -> None:
    # Moved, not deleted: some file systems are slow to reuse the inodes that were just freed.
    if target.exists():
        target.rename(Path(tempfile.mkdtemp(prefix="old-", dir=target.parent), "target"))


def unchanged(project: Path, target: Path) -> None:
    pass


def one_edit(project: Path, target: Path) -> None:
    model = min(project.glob("models/intermediate/*/*.sql"))
    model.write_text(f"{model.read_text()}\n-- edited at {time.time()}\n")


def one_description(project: Path, target: Path) -> None:
    properties = min(project.glob("models/marts/*/*.yml"))
    edited = re.sub(
        r"(description: )(Edited at \d+\. )?",
        rf"\1Edited at {time.time_ns()}. ",
        properties.read_text(),
        count=1,
    )
    properties.write_text(edited)


class Bench:
    def __init__(self, work: Path, seed: int, dbt: str | None = None) -> None:
        self.work, self.seed, self._dbt = work, seed, dbt

    def peer(self, name: str) -> str:
        if name == "dbt" and self._dbt:
            return self._dbt
        environment = self.work / name
        if not environment.exists():
            subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, environment], check=True)
            install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", environment]
            subprocess.run([*install, *PEERS[name]], check=True, cwd=self.work)
        return str(environment / "bin" / name)

    def project(self, models: int) -> Path:
        folder = self.work / f"models-{models}-seed-{self.seed}"
        if not folder.exists():
            arguments = [folder, f"--models={models}", f"--seed={self.seed}"]
            subprocess.run(
                [sys.executable, HERE / "make_project.py", *arguments], check=True, stdout=sys.stderr
            )
        return folder

    def best(self, tool: str, command: str, project: int | Path, prepare: Preparation) -> Timing:
        """`project` is a folder, or the number of models to generate."""
        folder = self.project(project) if isinstance(project, int) else project
        target = self.work / f"target-{Path(tool).name}-{'-'.join(folder.parts[1:])}"
        arguments = [tool, *shlex.split(command), "--target-path", str(target)]
        if prepare is not no_cache:  # the cache may be another command's, or another version's
            timed(arguments, folder)
        timings: list[Timing] = []
        while len(timings) < 5 and sum(timing.seconds for timing in timings) < 20:
            prepare(folder, target)
            timings.append(timed(arguments, folder))
        return min(timings)

    def beside_dbt(self, command: str, project: int | Path, prepare: Preparation) -> tuple[Timing, Timing]:
        theirs = self.best(self.peer("dbt"), command, project, prepare)
        return theirs, self.best(CATALOG, command, project, prepare)

    def from_artifacts(self, models: int) -> tuple[Timing | None, Timing]:
        project = self.project(models)
        artifacts = project / "artifacts"
        if not artifacts.exists():
            timed([self.peer("dbt"), "docs", "generate", "--target-path", str(artifacts)], project)
        inputs = ["--manifest", "artifacts/manifest.json", "--catalog", "artifacts/catalog.json"]
        peer = timed(
            [self.peer("colibri"), "generate", *inputs, "--output-dir", "colibri", "--disable-telemetry"],
            project,
        )
        return peer, self.best(CATALOG, "docs generate --artifacts artifacts", models, no_cache)

    def split(self, through: str) -> tuple[Timing, Timing]:
        """One project of 2,000 models, and the same models in ten projects that read each other."""
        whole = self.work / f"split-{through}-seed-{self.seed}"
        if not whole.exists():
            arguments = [whole, f"--seed={self.seed}", "--projects=10", f"--through={through}"]
            subprocess.run(
                [sys.executable, HERE / "make_project.py", *arguments], check=True, stdout=sys.stderr
            )
            for folder in (whole, whole / "split"):
                timed([CATALOG, "docs", "generate"], folder)
        teams = sorted(str(path) for path in whole.glob("split/*/target"))
        one, ten = (shlex.join(["docs", "generate", "--artifacts", *each]) for each in (["target"], teams))
        return self.best(CATALOG, one, whole, no_cache), self.best(CATALOG, ten, whole / "split", no_cache)


Row = Callable[[Bench], tuple[Timing | None, Timing]]
ROWS: dict[str, Row] = {
    "docs generate, 20 models": lambda b: b.beside_dbt("docs generate", 20, no_cache),
    "docs generate, 2,000 models, no cache": lambda b: b.beside_dbt("docs generate", 2000, no_cache),
    "docs generate, 2,000 models, after one edit": lambda b: b.beside_dbt("docs generate", 2000, one_edit),
    "docs generate, 2,000 models, after editing a description": lambda b: b.beside_dbt(
        "docs generate", 2000, one_description
    ),
    "docs generate --artifacts, 2,000 models (dbt-colibri)": lambda b: b.from_artifacts(2000),
    "docs generate --artifacts, ten projects of 200, by ref (one of 2,000)": lambda b: b.split("ref"),
    "docs generate --artifacts, ten projects of 200, by source (one of 2,000)": lambda b: b.split("source"),
    "docs generate, 10,000 models, no cache": lambda b: (
        None,
        b.best(CATALOG, "docs generate", 10_000, no_cache),
    ),
    "parse, 2,000 models, no cache": lambda b: b.beside_dbt("parse", 2000, no_cache),
    "parse, 2,000 models, cached": lambda b: b.beside_dbt("parse", 2000, unchanged),
    "check, 2,000 models, after one edit (dbt's cached parse)": lambda b: (
        b.best(b.peer("dbt"), "parse", 2000, unchanged),
        b.best(CATALOG, "check", 2000, one_edit),
    ),
    "build, 200 models and 400 tests": lambda b: b.beside_dbt("build", 200, no_cache),
    "--help": lambda b: tuple(
        min(timed([t, "--help"], b.work) for _ in range(5)) for t in (b.peer("dbt"), CATALOG)
    ),
}


def public_rows(given: str) -> dict[str, Row]:
    path, *flags = shlex.split(given)
    folder = Path(path).resolve()
    name = next(part for part in reversed(folder.parts) if part not in ("integration_tests", "dbt_project"))
    return {
        f"{command}, public project {name}, {label}": partial(
            Bench.beside_dbt, command=f"{command} {shlex.join(flags)}", project=folder, prepare=prepare
        )
        for command in ("parse", "docs generate")
        for label, prepare in (("no cache", no_cache), ("cached", unchanged))
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", action="append", help="run the rows whose name has this text; repeatable")
    parser.add_argument(
        "--public", action="append", default=[], metavar='"FOLDER [FLAGS]"', help="repeatable"
    )
    parser.add_argument("--dbt", help="the path of a dbt to use, such as one with another adapter")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "catalog-benchmarks"))
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.work.resolve(), arguments.seed, arguments.dbt)
    rows = {name: row for given in arguments.public for name, row in public_rows(given).items()} | ROWS
    chosen = {name: row for name, row in rows.items() if any(text in name for text in arguments.only or [""])}
    if not chosen:
        parser.error("no row has that text. The rows are:\n" + "\n".join(rows))
    print("| Work | Peer | Catalog | Times faster |\n|---|---|---|---|")
    failures = []
    for name, row in chosen.items():
        try:
            peer, ours = row(bench)
        except Failed as failure:
            failures.append(f"{name}: {failure}")
            continue
        ratio = f"{peer.seconds / ours.seconds:.2f}" if peer else ""
        print(f"| {name} | {peer or ''} | {ours} | {ratio} |", flush=True)
    for old in bench.work.glob("old-*"):
        shutil.rmtree(old)
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
