"""A cache never changes an answer."""

import json
import random
import re

import msgspec
import pytest

from catalog.portal.pages import nodes
from catalog.portal.pages.renderer import Renderer
from catalog.project.files import YamlFile, load_all
from tests.guarantees.folders import unpacked

pytestmark = pytest.mark.slow


class Editor:
    """A small project, and the things that people do to one."""

    def __init__(self, project, monkeypatch, seed):
        self.project, self.monkeypatch, self.random = project, monkeypatch, random.Random(seed)
        self.parents, self.count = {}, 0
        project.configure({"asset-paths": ["assets"]}).write({"catalog.yml": {"glossary": {"Id": "A key."}}})
        for edit in (self.edit_macro, self.edit_docs_block, *[self.add_model] * 4):
            edit()

    def word(self):
        self.count += 1
        return f"w{self.count}"

    def any_model(self):
        return self.random.choice(list(self.parents))

    def write_model(self, name):
        parent = self.parents[name]
        start = f"* from {{{{ ref('{parent}') }}}}" if parent else "1 as id"
        value = self.random.choice(["id", "{{ twice('id') }}", "{{ var('n', 0) }}", "{{ env_var('N', 0) }}"])
        config = self.random.choice(
            ["", "materialized='table'", "tags='t'", "docs={'show': false}", "docs={'node_color': 'red'}"]
        )
        self.project.models(
            **{name: f"{{{{ config({config}) }}}} select *, {value} as {self.word()} from (select {start})"}
        )

    def add_model(self):
        name = self.word()
        self.parents[name] = self.any_model() if self.parents else None
        self.write_model(name)

    def edit_model(self):
        self.write_model(self.any_model())

    def delete_model(self, renamed=None):
        name = self.any_model()
        parent = self.parents.pop(name)
        self.project.write({f"models/{name}.sql": None, f"models/{name}.yml": ""})
        if renamed or not self.parents:
            renamed = renamed or self.word()
            self.parents[renamed] = parent
            self.write_model(renamed)
        for child in [child for child, known in self.parents.items() if known == name]:
            self.parents[child] = renamed or parent
            self.write_model(child)

    def rename_model(self):
        self.delete_model(renamed=self.word())

    def describe(self):
        name = self.any_model()
        text = self.random.choice(
            [
                self.word(),
                "{{ doc('d') }}",
                "![](assets/a.png)",
                "```mermaid\nflowchart LR\n  A --> B\n```",
                f"[see](#!/model/model.shop.{self.any_model()})",
            ]
        )
        column = {
            "name": "id",
            "description": self.word(),
            "meta": self.random.choice([{}, {"term": "Id"}, {"term": "Id", "owner": self.word()}]),
            "data_tests": [{"accepted_values": {"values": [self.random.randint(0, 1)]}}],
        }
        self.project.write(
            {f"models/{name}.yml": {"models": [{"name": name, "description": text, "columns": [column]}]}}
        )

    def edit_macro(self):
        self.project.write(
            {
                "macros/m.sql": f"{{% macro twice(x) %}}{{{{ x }}}} * {self.random.randint(2, 99)}{{% endmacro %}}"
            }
        )

    def edit_docs_block(self):
        self.project.write({"models/d.md": f"{{% docs d %}}{self.word()}{{% enddocs %}}"})

    def change_settings(self):
        self.monkeypatch.setenv("N", str(self.random.randint(1, 99)))
        self.project.configure(vars={"n": self.count, "catalog_site": {"title": self.random.choice("AB")}})
        self.project.write({"assets/a.png": self.word()})

    def build(self):
        self.project.api.build()

    def damage(self):
        target = self.project.folder / "target"
        self.random.choice([*target.glob("cache/*.msgpack"), *target.glob("site/nodes/*")]).write_bytes(
            b"damaged"
        )

    def edit_at_random(self):
        edits = [
            self.add_model,
            self.edit_model,
            self.delete_model,
            self.rename_model,
            self.describe,
            self.describe,
        ]
        self.random.choice(
            [*edits, self.edit_macro, self.edit_docs_block, self.change_settings, self.build, self.damage]
        )()


def outputs(target):
    files = {
        str(path.relative_to(target)): unpacked(path) for path in target.glob("site/**/*") if path.is_file()
    }
    files["site/index.html"] = re.sub(rb"<time.*?</time>", b"", files["site/index.html"])
    manifest = json.loads((target / "manifest.json").read_bytes()) | {"metadata": None}
    for node in manifest["nodes"].values():
        del node["build_path"], node["compiled_path"]
    return files | {"manifest": manifest, "lineage": (target / "lineage.json").read_bytes()}


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edit_the_result_is_that_of_a_cold_run(project, monkeypatch, seed):
    editor = Editor(project, monkeypatch, seed)
    for step in range(14):
        project.api.docs_generate()
        project.api.docs_generate(target_path=f"cold{step}")
        cached, cold = outputs(project.folder / "target"), outputs(project.folder / f"cold{step}")
        assert [name for name in cached.keys() | cold.keys() if cached.get(name) != cold.get(name)] == []
        editor.edit_at_random()


def test_pages_made_from_a_cold_parse_are_reused_after_a_cached_one(project, monkeypatch):
    project.models(a="select 1 as id").write(
        {"models/a.yml": {"models": [{"name": "a", "columns": [{"name": "id", "data_tests": ["unique"]}]}]}}
    )
    project.api.docs_generate()
    made, make = [], nodes._node_page
    monkeypatch.setattr(nodes, "_node_page", lambda *given: made.append(given[0].id) or make(*given))
    project.api.docs_generate()
    assert "model.shop.a" not in made


@pytest.fixture
def generate(project, monkeypatch):
    """Generates the portal, and gives the pages that were rendered for it."""
    rendered, page = [], Renderer.page
    monkeypatch.setattr(
        Renderer, "page", lambda *given, **more: rendered.append(given[1]) or page(*given, **more)
    )

    def generate():
        rendered.clear()
        project.api.docs_generate()
        return set(rendered)

    return generate


def test_a_new_description_or_model_renders_only_the_pages_that_show_it(project, generate):
    def models_rendered():
        return {path.split(".")[2] for path in generate() if path.startswith("nodes/model.")}

    def describe(name, text):
        project.write({f"models/{name}.yml": {"models": [{"name": name, "description": text}]}})

    def page(name):
        return (project.folder / f"target/site/nodes/model.shop.{name}.html").read_text()

    project.models(a="select 1 as id", b="select id from {{ ref('a') }}", apart="select 2 as n")
    assert models_rendered() == {"a", "b", "apart"}
    describe("a", "All the ids")
    assert models_rendered() == {"a", "b"}
    assert "All the ids" in page("b")
    project.models(c="select id from {{ ref('b') }}")
    assert models_rendered() == {"b", "c"}
    describe("apart", "See [d](#!/model/model.shop.d)")
    assert models_rendered() == {"apart"}
    assert "model.shop.d.html" not in page("apart")
    project.models(d="select 3 as n")
    assert models_rendered() == {"apart", "d"}
    assert "model.shop.d.html" in page("apart")


def test_an_edit_renders_only_the_pages_that_it_reaches(project, generate):
    def rendered_after(sql):
        project.models(a=sql)
        return generate()

    project.models(b="select id + 2 as total from t")
    project.write({"models/b.yml": {"models": [{"name": "b", "description": "```mermaid\nflowchart\n```"}]}})
    pages = {"nodes/model.shop.a.html", "nodes/model.shop.b.html", "glossary.html", "coverage.html"}
    assert pages <= rendered_after("select id + 1 as total from t")
    assert pages & rendered_after("-- why\nselect id + 1 as total from t") == {"nodes/model.shop.a.html"}
    assert pages & rendered_after("select id + 7 as total from t") == {
        "nodes/model.shop.a.html",
        "glossary.html",
    }
    assert "coverage.html" in rendered_after("select id + 7 as total, 1 as id from t")
    site = project.folder / "target/site"
    assert "id + 7" in (site / "glossary-formulas.html").read_text()
    assert list(site.glob("static/vendor/mermaid/*.js"))


def test_the_glossary_is_kept_until_what_it_shows_changes(project, generate):
    def is_rendered_after(**properties):
        project.write({"models/a.yml": {"models": [{"name": "a"} | properties]}})
        return "glossary.html" in generate()

    project.write({"catalog.yml": {"glossary": {"Total": "All of it."}}}).models(a="select 1 + 1 as total")
    project.build()
    column = {"name": "total", "meta": {"term": "Total"}}
    assert is_rendered_after()
    assert not is_rendered_after(description="New", columns=[{"name": "total", "description": "New"}])
    assert is_rendered_after(columns=[column])
    project.build()
    assert not is_rendered_after(columns=[column])
    assert is_rendered_after(columns=[column], meta={"owner": "Finance"})
    assert "Finance" in next(project.folder.glob("target/site/nodes/term.*")).read_text()


def test_yaml_that_the_cache_would_change_is_left_to_the_caller(tmp_path):
    files = [YamlFile("f", text) for text in ("a: {1: [1.5, null]}", "a: 2024-01-31", "a: [")]
    for _ in range(2):
        assert load_all(files, tmp_path) == [msgspec.msgpack.encode({"a": {1: [1.5, None]}}), b"", b""]
