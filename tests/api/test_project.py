import pytest

from catalog import CatalogError, Project
from tests.sandbox import Sandbox


def test_it_is_silent_typed_and_reports_events(project, capfd):
    run = project.models(a="{{ print('hello') }} select 1").api.run()
    assert capfd.readouterr() == ("", "")
    assert [(result.unique_id, result.status) for result in run.results] == [("model.shop.a", "success")]
    assert [event.kind for event in project.events if event.unique_id == "model.shop.a"] == [
        "started",
        "finished",
    ]


def test_projects_share_nothing_and_see_their_edits(tmp_path):
    first, second = Sandbox(tmp_path / "first"), Sandbox(tmp_path / "second")
    for number, project in enumerate((first, second, first)):
        project.write({"macros/m.sql": f"{{% macro m() %}}{number}{{% endmacro %}}"}).models(
            a="select {{ m() }}"
        ).build()
    assert (first.rows("a"), second.rows("a")) == ([(2,)], [(1,)])


def test_a_wrong_flag_is_explained(project):
    with pytest.raises(CatalogError, match="Did you mean 'select'"):
        project.api.run(selct="a")
    with pytest.raises(CatalogError, match="no dbt_project.yml"):
        Project(project.folder / "nowhere").parse()
