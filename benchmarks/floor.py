"""Times the libraries' share of one `docs generate`, on one core, with none of Catalog's code.

    uv run python benchmarks/floor.py FOLDER [FLAGS]

It runs the command once, noting what each library is given, and then gives them the same again. So remove `target`
first for a run with no cache, or edit a file for a run after an edit. Rendering templates, a server's answers and
Catalog's caches are left out, so the true floor is higher. For Linux.
"""

import gc
import importlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# A function's name and file, the argument to note, and the step that it is for.
CALLS = [
    ("__init__", "yaml/cyaml.py", "stream", "PyYAML"),
    ("compile", "jinja2/environment.py", "source", "Jinja"),
    ("tokenize", "sqlglot/dialects/dialect.py", "sql", "sqlglot"),
    ("convert", "markdown/core.py", "source", "Markdown"),
    ("_execute", "warehouses/duckdb/session.py", "sql", "DuckDB"),
    ("_is_missing", "warehouses/duckdb/session.py", "path", "database"),
]
seconds: dict[str, float] = {}


def record(into: str, flags: list[str]) -> None:
    from catalog.cli import cli

    given, names = defaultdict(list), {name for name, *_ in CALLS}
    compress = zlib.compress

    def note(frame, event, _):
        code = frame.f_code
        if event == "call" and code.co_name in names:
            for name, file, argument, step in CALLS:
                if code.co_name == name and code.co_filename.endswith(file):
                    given[step].append(str.__str__(frame.f_locals[argument]))

    def compress_noting(content, level):
        given["zlib"].append((content, level))
        return compress(content, level)

    zlib.compress = compress_noting
    threading.setprofile(note)
    sys.setprofile(note)
    cli(["docs", "generate", *flags], standalone_mode=False)
    sys.setprofile(None)
    given["Imports"] = [name for name in sys.modules if name.partition(".")[0] not in ("catalog", "__main__")]
    Path(into).write_bytes(pickle.dumps(given))


@contextmanager
def timing(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds[name] = time.perf_counter() - start


def replay(given: dict[str, list], written: list[Path]) -> None:
    with timing("Imports"):
        for name in given["Imports"]:
            with suppress(ImportError):  # an alias that a library made for itself
                importlib.import_module(name)
    import duckdb
    import jinja2.sandbox
    import markdown
    import msgspec
    import sqlglot
    import yaml

    with timing("PyYAML"):
        for text in given["PyYAML"]:
            yaml.load(text, yaml.CSafeLoader)
    extensions = ["jinja2.ext.do", "jinja2.ext.loopcontrols"]
    environment = jinja2.sandbox.SandboxedEnvironment(extensions=extensions, optimized=False)
    with timing("Jinja"):
        for source in given["Jinja"]:
            with suppress(jinja2.TemplateError):  # it has a filter of dbt's
                environment.compile(source)
    with timing("DuckDB"):
        for path in given["database"][:1]:
            with (
                duckdb.connect(path, read_only=True) if Path(path).exists() else duckdb.connect() as database
            ):
                for sql in given["DuckDB"]:
                    with suppress(duckdb.Error):
                        database.execute(sql).fetchall()
    dialect = "postgres" if "psycopg" in given["Imports"] else "duckdb"
    with timing("sqlglot"):
        for sql in given["sqlglot"]:
            with suppress(sqlglot.errors.SqlglotError):
                sqlglot.parse(sql, dialect)
    converter = markdown.Markdown()
    with timing("Markdown"):
        for text in given["Markdown"]:
            converter.reset().convert(text)
    artifacts = [msgspec.json.decode(path.read_bytes()) for path in written if path.suffix == ".json"]
    with timing("JSON"):
        for artifact in artifacts:
            msgspec.json.encode(artifact)
    with timing("zlib"):
        for content, level in given["zlib"]:
            zlib.compress(content, level)
    contents = [path.read_bytes() for path in written]
    with tempfile.TemporaryDirectory(dir=".") as folder, timing("Writing"):
        for number, content in enumerate(contents):
            Path(folder, str(number)).write_bytes(content)


def main(folder: str, *flags: str) -> None:
    os.chdir(folder)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # so that Catalog starts no worker, too
    start = time.time()
    with tempfile.NamedTemporaryFile() as notes:
        command = [sys.executable, SCRIPT, "--record", notes.name, *flags]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        given = pickle.load(notes)
    outputs = (*Path("target").glob("*.json"), *Path("target/site").rglob("*.*"))
    gc.disable()  # as good as Catalog's rare collections
    replay(given, [path for path in outputs if path.is_file() and path.stat().st_mtime > start])
    seconds["In all"] = sum(seconds.values())
    print(", ".join(f"{name} {each:.2f} s" for name, each in seconds.items()))


SCRIPT = Path(__file__).resolve()

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] in ("-h", "--help"):
        sys.exit(__doc__)
    if sys.argv[1] == "--record":
        record(sys.argv[2], sys.argv[3:])
    else:
        main(*sys.argv[1:])
