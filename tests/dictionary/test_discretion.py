"""No value from the warehouse, and no path of the machine, reaches the site in an error."""

import pytest

from catalog.artifacts.history import Outcome
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.nodes import Node
from catalog.artifacts.reading import Artifacts
from catalog.dictionary.discretion import discreet


@pytest.mark.parametrize(
    ("message", "published"),
    [
        (
            'models/a.sql: Binder Error: Referenced column "oops" not found\nLINE 2:',
            'models/a.sql: Binder Error: Referenced column "oops" not found',
        ),
        (
            "models/a.sql:3: Could not convert string 'O'Neil' to INT32",
            "models/a.sql:3: Could not convert string … to INT32",
        ),
        ("models/a.sql: value 4111111111111111 is out of range", "models/a.sql: value … is out of range"),
        ('models/a.sql: bad input: "two\nlines"', "models/a.sql: bad input: …"),
        ("models/a.sql: ORA-01722: invalid number", "models/a.sql: ORA-01722: invalid number"),
        (
            "Database Error in model a (models/a.sql)\n  duplicate key\n  DETAIL: Key (id)=(7) exists",
            "duplicate key",
        ),
        (
            "models/a.py:2: Traceback:\n  File \"/home/me/lib/x.py\"\nKeyError: 'private'",
            "models/a.py:2: KeyError: …",
        ),
        ("models/a.sql: can't read /srv/exports/file.csv", "models/a.sql: can't read file.csv"),
    ],
)
def test_a_failed_builds_message(message, published):
    node = Node(name="a", resource_type="model", unique_id="a", raw_code="select oops")
    outcomes = {"a": Outcome(status="error", at="", message=message)}
    assert (
        discreet(Artifacts(manifest=Manifest(nodes={"a": node}), outcomes=outcomes)).outcomes["a"].message
        == published
    )


def test_a_value_that_fails_a_build_is_nowhere_in_the_site(project):
    project.sql("create table people as select 'ada@private.example' as email")
    project.models(a="{{ config(materialized='table') }} select cast(email as int) as n from people")
    assert "ada@private" in project.api.docs_generate(build=True).build.results[0].message
    site = b"".join(path.read_bytes() for path in project.folder.glob("target/site/**/*") if path.is_file())
    assert b"Could not convert string" in site
    assert b"ada@private" not in site
