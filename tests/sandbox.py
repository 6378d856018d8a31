"""A small dbt project in a temporary folder, driven through the API or the command line."""

import json
import shutil
import textwrap
from pathlib import Path

import yaml
from click.testing import CliRunner

from catalog import Project
from catalog.cli import cli
from catalog.events import ignore
from catalog.flags import Flags
from catalog.project.workspace import open_workspace
from catalog.warehouses.core.statements import Script

SAMPLE = Path(__file__).parent.parent / "sample_project"
DUCKDB = {"type": "duckdb", "path": "db.duckdb", "threads": 3}


class Sandbox:
    def __init__(self, folder, output=DUCKDB):
        self.folder, self.events, self.written = folder, [], set()
        self.settings = {"name": "shop", "profile": "shop"}
        self.configure()
        self.use_targets(dev=output)
        self.api = Project(folder, folder, on_event=self.events.append)

    def write(self, files):
        """Text is dedented, mappings become YAML, and None removes the file."""
        for name, content in files.items():
            path = self.folder / name
            self.written.add(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, bytes):
                path.write_bytes(content)
            else:
                text = (
                    textwrap.dedent(content).lstrip("\n")
                    if isinstance(content, str)
                    else yaml.safe_dump(content)
                )
                path.write_text(text, encoding="utf-8")
        return self

    def models(self, **code):
        return self.write({f"models/{name}.sql": sql for name, sql in code.items()})

    def configure(self, settings=None, **more):
        self.settings |= (settings or {}) | more
        return self.write({"dbt_project.yml": self.settings})

    def use_targets(self, **outputs):
        self.output = outputs.get("dev")
        return self.write({"profiles.yml": {"shop": {"target": "dev", "outputs": outputs}}})

    def package(self, name, files, **settings):
        files = {"dbt_project.yml": {"name": name, **settings}, **files}
        return self.write({f"dbt_packages/{name}/{path}": content for path, content in files.items()})

    def cli(self, *arguments, **options):
        places = ["--project-dir", str(self.folder), "--profiles-dir", str(self.folder)]
        return CliRunner().invoke(cli, [*map(str, arguments), *places], catch_exceptions=False, **options)

    def build(self, **flags):
        """A build that must succeed."""
        run = self.api.build(**flags)
        assert run.success, [result.message for result in run.results if result.status in ("error", "fail")]
        return run

    def statuses(self, command="build", **flags):
        return {r.unique_id.split(".")[2]: r.status for r in getattr(self.api, command)(**flags).results}

    def failure(self, command="build", **flags):
        """The message of the one node that fails."""
        results = getattr(self.api, command)(**flags).results
        (message,) = [result.message for result in results if result.status in ("error", "fail")]
        return message

    def compiled(self, sql, **flags):
        """What a model with this code compiles to."""
        compilation = self.models(probe=sql).api.compile(select="probe", **flags)
        assert not compilation.errors
        return compilation.code["model.shop.probe"].strip()

    def nodes(self, **flags):
        return {node.name: node for node in self.api.parse(**flags).graph_nodes().values()}

    def warehouse(self):
        flags = Flags(project_dir=str(self.folder), profiles_dir=str(self.folder))
        return open_workspace(flags, ignore).warehouse

    def select(self, items):
        """A query of no table, as this warehouse spells it."""
        return self.warehouse().statements.select_values([items])

    def relations(self):
        """The names in the target's schema."""
        warehouse = self.warehouse()
        with warehouse.session.opened("read"):
            return sorted(
                each.name.lower()
                for each in warehouse.inspector.list_relations(None, warehouse.credentials.schema)
            )

    def sql(self, statement):
        """Run SQL in the warehouse. `{s}` stands for the target's schema."""
        warehouse = self.warehouse()
        parts = [part.replace("{s}", warehouse.credentials.schema) for part in Script(statement).statements]
        with warehouse.session.opened("write"):
            return warehouse.run(Script(*parts)).rows

    def rows(self, table, columns="*"):
        return sorted(self.sql(f"select {columns} from {{s}}.{table}"), key=str)

    def artifact(self, name):
        return json.loads((self.folder / "target" / name).read_bytes())

    def said(self, level=None):
        return "\n".join(
            event.message
            for event in self.events
            if event.level == level or (not level and event.level != "debug")
        )


def model(sql, **config):
    return f"{{{{ config(**{config!r}) }}}}\n{sql}"


def copy_of_sample(folder):
    return shutil.copytree(
        SAMPLE, folder / "sample", ignore=shutil.ignore_patterns("target", "*.duckdb*", ".catalog")
    )
