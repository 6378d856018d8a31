"""No value from the warehouse, and no path of the machine, reaches the site."""

from pathlib import Path

import pytest

from catalog.artifacts.history import Outcome
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.nodes import Node
from catalog.artifacts.reader import Artifacts
from catalog.dictionary.build.redaction.artifacts import discreet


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
        ("models/a.sql: Bad int64 value: Ada Lovelace", "models/a.sql: Bad int64 value: …"),
        (
            "models/a.sql: Value cannot be cast to date: oops",
            "models/a.sql: Value cannot be cast to date: oops",
        ),
        ("models/a.sql: no customer ada@private.example here", "models/a.sql: no customer … here"),
        (
            "models/a.sql:1: 'dict object' has no attribute 'oops'\n  a row\n  in macro m (macros/m.sql:2)",
            "models/a.sql:1: 'dict object' has no attribute 'oops'\n  in macro m (macros/m.sql:2)",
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


@pytest.mark.parametrize(
    ("written", "published"),
    [
        ("read_csv('/srv/shop/a.csv')", "read_csv('./a.csv')"),
        ("'/srv/shops/a.csv', '/mnt/srv/shop'", "'/srv/shops/a.csv', '/mnt/srv/shop'"),
        ("'postgres://me:pw@db/shop'", "'postgres://me:REDACTED@db/shop'"),
        ("'host=db password=letmein'", "'host=db password=REDACTED'"),
        ("'https://a.example/f?sig=a1%2Bb&v=2'", "'https://a.example/f?sig=REDACTED&v=2'"),
        ("a.password=b.password and url like '%?token=%'", "a.password=b.password and url like '%?token=%'"),
        ("'?sig=true' and paid=true", "'?sig=REDACTED' and paid=true"),
        ("'abfss://lake@account.example/a'", "'abfss://lake@account.example/a'"),
    ],
)
def test_code(written, published, tmp_path):
    node = Node(name="a", resource_type="model", unique_id="a", compiled_code=written)
    for _ in ("searched", "cached"):
        given = Artifacts(manifest=Manifest(nodes={"a": node}))
        artifacts = discreet(given, project=Path("/srv/shop"), cache_dir=tmp_path)
        assert (artifacts.manifest.nodes["a"].compiled_code, node.compiled_code) == (published, written)


def test_code_that_was_harmless_is_searched_again_for_a_new_secret_or_folder(tmp_path):
    def published(code="'hunter-22222' as a, '/srv/shop/a.csv' as b", **known):
        node = Node(name="a", resource_type="model", unique_id="a", compiled_code=code)
        artifacts = discreet(Artifacts(manifest=Manifest(nodes={"a": node})), cache_dir=tmp_path, **known)
        return artifacts.manifest.nodes["a"].compiled_code

    for known, expected in [
        ({"secrets": ["hunter-22222"]}, "'REDACTED' as a, '/srv/shop/a.csv' as b"),
        ({"project": Path("/srv/shop")}, "'hunter-22222' as a, './a.csv' as b"),
        ({"code": "password = 'hunter-22222'"}, "password = 'REDACTED'"),
    ]:
        assert published() == "'hunter-22222' as a, '/srv/shop/a.csv' as b"
        assert published(**known) == published(**known) == expected
