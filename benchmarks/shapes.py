"""Times commands on projects of awkward shapes, at half size and at full size. Linear cost at most doubles.

uv run python benchmarks/shapes.py [--only chain]
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

from commands import CATALOG, timed

Files = dict[str, str]


def chain(size: int) -> Files:
    config = "{{ config(materialized='table') }}"
    files = {
        f"models/m{n}.sql": f"{config} select id + 1 as id from {{{{ ref('m{n - 1}') }}}}"
        for n in range(1, size)
    }
    test = "{relationships: {to: ref('m0'), field: id, severity: warn}}"
    tests = "".join(f"- {{name: m{n}, columns: [{{name: id, tests: [{test}]}}]}}\n" for n in range(1, size))
    return files | {"models/m0.sql": "select 1 as id", "models/p.yml": f"models:\n{tests}"}


def children(size: int) -> Files:
    files = {f"models/m{n}.sql": "select id from {{ ref('m0') }} where id > 0" for n in range(1, size)}
    return files | {"models/m0.sql": "select 1 as id"}


def wide_table(size: int) -> Files:
    return {
        "models/m0.sql": "select " + ",\n".join(f"{n} as c{n}" for n in range(size)),
        "models/m1.sql": "select "
        + ",\n".join(f"c{n} + 1 as d{n}" for n in range(size))
        + " from {{ ref('m0') }}",
        "models/m2.sql": "select * from {{ ref('m1') }}",
    }


def property_file(kilobytes: int) -> Files:
    columns = "".join(
        f"    - name: c{n}\n      description: What the system recorded as its value number {n}.\n"
        for n in range(25)
    )
    tables = "".join(
        f"  - name: t{n}\n    columns:\n{columns}" for n in range(kilobytes * 1000 // len(columns))
    )
    return {"models/m0.sql": "select 1 as id", "models/p.yml": f"sources:\n- name: raw\n  tables:\n{tables}"}


def macros(size: int) -> Files:
    files = {
        f"macros/f{n}.sql": f"{{% macro f{n}(x) %}}{{{{ f{n // 2}(x) if {n} else x }}}} + 1{{% endmacro %}}"
        for n in range(size)
    }
    return files | {f"models/m{n}.sql": f"select {{{{ f{n * 10}(1) }}}} as id" for n in range(size // 10)}


SHAPES: dict[str, tuple[Callable[[int], Files], int]] = {
    "a chain of 1,000 tested models": (chain, 1000),
    "one model with 2,000 children": (children, 2000),
    "a table of 2,000 columns": (wide_table, 2000),
    "a 5 MB property file": (property_file, 5000),
    "3,000 macros": (macros, 3000),
}
COMMANDS = ("parse", "ls -s @m0", "compile", "build", "docs generate", "impact m0")


def seconds(files: Files) -> list[float]:
    files |= {
        "dbt_project.yml": "name: shape\nprofile: shape",
        "profiles.yml": "shape: {outputs: {default: {type: duckdb, path: w.duckdb, threads: 4}}}",
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        return [timed([CATALOG, *command.split()], Path(folder)).seconds for command in COMMANDS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", default="", help="run the shapes whose name has this text")
    only = parser.parse_args().only
    print(f"| Seconds, half size and full | {' | '.join(f'`{command}`' for command in COMMANDS)} |")
    print("|---" * (len(COMMANDS) + 1) + "|")
    for name, (shape, size) in SHAPES.items():
        if only in name:
            pairs = zip(seconds(shape(size // 2)), seconds(shape(size)), strict=True)
            print(f"| {name} | {' | '.join(f'{half:.2f}, {full:.2f}' for half, full in pairs)} |", flush=True)


if __name__ == "__main__":
    main()
