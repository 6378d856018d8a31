"""What we send to the stand-ins must also parse in SQLFluff's grammar of the real dialect."""

import re

import pytest

from tests.conformance.test_macros import SCALARS
from tests.sandbox import model
from tests.warehouses.venues import readers


def exercise(project, reader):
    """Twice, so that everything is both made and replaced."""
    source, docs = "select id, v from {{ ref('s') }}", {"relation": True, "columns": True}
    config = {"unique_key": "id", "strategy": "check", "check_cols": "all", "hard_deletes": "new_record"}
    described = {
        "name": "t",
        "description": "A",
        "columns": [{"name": "id", "description": "B", "data_tests": ["unique"]}],
    }
    incremental = {"materialized": "incremental", "unique_key": "id", "on_schema_change": "sync_all_columns"}
    project.models(
        t=model(source, materialized="table", persist_docs=docs, grants={"select": [reader]}, dist="id", sort="v", parallel=2),
        v=model(source, bind=False),
        merged=model(source, incremental_strategy="merge", **incremental),
        replaced=model(source, incremental_strategy="delete+insert", **incremental),
        macros=project.select(", ".join(f"{{{{ {call} }}}} as c{n}" for n, (call, _) in enumerate(SCALARS))),
    ).write({
        "models/p.yml": {"models": [described]},
        "snapshots/h.yml": {"snapshots": [{"name": "h", "relation": "ref('s')", "config": config}]},
    })  # fmt: skip
    for value in ("a", "longer"):
        project.write({"seeds/s.csv": f"id,v\n1,{value}"}).build()
    project.api.docs_generate(include_schemas=project.output["schema"], profile_columns=True)


@pytest.mark.parametrize("dialect", ["oracle", "redshift"])
def test_every_statement_parses(request, dialect):
    from sqlfluff.core import Linter

    project = request.getfixturevalue(dialect)
    with readers(project, 1) as (reader,):
        exercise(project, reader)
    sent = (
        re.sub(r"^/\*.*?\*/", "", event.message).strip() for event in project.events if event.level == "debug"
    )
    # The grammar lacks placeholders, and the column list that Redshift's manual gives this function.
    unknown = re.compile("%s|pg_get_late_binding_view_cols")
    statements = [sql for sql in sent if re.match("[a-z]+ ", sql) and not unknown.search(sql)]
    one_of_each = {re.sub(r"""'[^']*'|"[^"]*"|\w+\.\w+""", "", sql): sql for sql in statements}
    assert len(one_of_each) > 25
    linter = Linter(dialect=dialect)
    assert [sql for sql in one_of_each.values() if linter.parse_string(f"{sql}\n;").violations] == []
