"""What the benchmarks that run dbt on a server share."""

import subprocess
import sys
from pathlib import Path


def installed_dbt(folder: Path, adapter: str) -> str:
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run(
        ["uv", "pip", "install", "-q", "--python", folder, "dbt-core>=1.11,<1.12", adapter], check=True
    )
    return str(folder / "bin" / "dbt")


def show(title: str, ours: float, theirs: float) -> None:
    print(f"| {title} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f} |", flush=True)
