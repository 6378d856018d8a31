"""Several small projects side by side, on one warehouse."""

from catalog.api.from_artifacts import docs_from_artifacts
from catalog.api.lookups import open_dictionary
from tests.guarantees.folders import unpacked
from tests.sandbox import Sandbox


class Company:
    def __init__(self, folder, output=None):
        self.folder, self.events, self.projects = folder, [], {}
        self.output = output or {"type": "duckdb", "path": str(folder / "db.duckdb"), "schema": "co"}
        self.target = folder / "portal"

    def project(self, name, **output):
        """It builds in a schema of its own."""
        project = Sandbox(self.folder / name, self.output | {"schema": self.schema(name)} | output)
        self.projects[name] = project.configure(name=name)
        return project

    def schema(self, name):
        return f"{self.output['schema']}_{name}"

    def source(self, project, *tables, **more):
        """A property file that declares another project's tables."""
        listed = [{"name": table} if isinstance(table, str) else table for table in tables]
        return {"sources": [{"name": project, "schema": self.schema(project), "tables": listed, **more}]}

    def generate(self, *names, **flags):
        for name in names or self.projects:
            assert self.projects[name].api.docs_generate(**flags).success

    def portal(self, **flags):
        folders = [project.folder / "target" for project in self.projects.values()]
        docs_from_artifacts(
            folders, self.target, project_dir=self.folder, on_event=self.events.append, **flags
        )
        return open_dictionary(target_path=self.target)

    def warnings(self):
        return "\n".join(event.message for event in self.events if event.level == "warn")

    def published(self):
        files = (path for path in (self.target / "site").rglob("*") if path.is_file())
        return "\n".join(f"{path.name}\n{unpacked(path).decode(errors='replace')}" for path in files)


def refers_to(project, *names):
    project.write({"dependencies.yml": {"projects": [{"name": name} for name in names]}})
    return project.write({"catalog.yml": {"projects": [f"../{name}" for name in names]}})


def failing(answer):
    return {each.node for each in answer.if_dropped if each.effect == "fails"}
