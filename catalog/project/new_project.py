"""`init`: a new project that builds, and a profile for it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from catalog.errors import CatalogError
from catalog.project.files import YamlFile
from catalog.project.profiles import PROFILES_FILE

_FILES = {
    "dbt_project.yml": """\
name: {name}
version: "1.0.0"
profile: {profile}

models:
  {name}:
    +materialized: view
""",
    "seeds/countries.csv": "code,name,continent\nBR,Brazil,South America\nKE,Kenya,Africa\nNG,Nigeria,Africa\n",
    "models/continents.sql": """\
select continent, count(*) as countries
from {{{{ ref('countries') }}}}
group by continent
""",
    "models/continents.yml": """\
models:
  - name: continents
    description: One row per continent. An example to replace with your own models.
    columns:
      - name: continent
        description: The continent's name.
        data_tests: [unique, not_null]
      - name: countries
        description: How many of the listed countries it has.
""",
    ".gitignore": "target/\ndbt_packages/\nlogs/\n*.duckdb\n*.duckdb.wal\n",
}


def check_new_project(folder: Path) -> None:
    if not folder.name.isidentifier() or folder.name == "dbt":
        raise CatalogError(
            f"a project's name is letters, digits and _, starting with no digit, unlike '{folder.name}'"
        )
    if folder.exists() and any(folder.iterdir()):
        raise CatalogError(f"{folder} exists and isn't empty")


def write_project(folder: Path, profile: str) -> None:
    for name, template in _FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(template.format(name=folder.name, profile=profile), encoding="utf-8")


def has_profile(profiles_dir: Path, name: str) -> bool:
    path = profiles_dir / PROFILES_FILE
    return path.exists() and name in YamlFile.read(path, str(path)).load()


def add_profile(profiles_dir: Path, name: str, output: Mapping[str, Any]) -> Path:
    """Appended, so that the other profiles keep their comments. It may hold a password: only its owner can read it."""
    path = profiles_dir / PROFILES_FILE
    profiles_dir.mkdir(parents=True, exist_ok=True)
    path.touch()
    path.chmod(0o600)
    with path.open("a", encoding="utf-8") as file:
        profile = {name: {"target": "dev", "outputs": {"dev": dict(output)}}}
        separator = "\n" if path.stat().st_size else ""
        file.write(separator + yaml.safe_dump(profile, sort_keys=False, allow_unicode=True))
    return path
