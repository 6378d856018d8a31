"""Any text in a comment or a seed reaches the warehouse as that text, and no password reaches a template."""

import csv
import io

import pytest

from tests.sandbox import model
from tests.warehouses.venues import project_on

pytestmark = pytest.mark.slow

VENUES = ["duckdb", "postgres", "oceanbase", "redshift", "oracle"]
TEXTS = [
    'it\'s "quoted" `thrice`',
    "ends in a backslash \\",
    "\\'; drop table victim; --",
    "$$; drop table victim; $$ $a$",
    "100% %s %(name)s %% ? :1 :p $1 {0} &x",
    "two\nlines\n/\nand\ta tab; \\n \\N \\.",
    "/* open q'[ # -- ",
    "é 中 😀",
    "', COMMENT 'x',",
]


@pytest.fixture(params=VENUES)
def anywhere(request, tmp_path):
    with project_on(request.param, request, tmp_path) as project:
        yield project


def comments_after_building(project, description, texts):
    """As the warehouse has them. The second run writes over the first's."""
    columns = [
        {"name": f"c{n}", "description": f"{{% raw %}}{text}{{% endraw %}}"} for n, text in enumerate(texts)
    ]
    properties = {"name": "a", "description": description, "columns": columns}
    sql = project.select(", ".join(f"1 as {column['name']}" for column in columns))
    project.models(a=model(sql, materialized="incremental", persist_docs={"relation": True, "columns": True}))
    project.write({"models/a.yml": {"models": [properties]}})
    for _ in range(2):
        project.build()
    warehouse = project.warehouse()
    with warehouse.session.opened("read"):
        schema = warehouse.names.stored_name(warehouse.credentials.schema, quoted=False)
        (table,) = warehouse.inspector.describe_schemas(None, [schema]).tables
    return table.comment, [column.comment for column in table.columns]


def seeded(project, texts):
    file = io.StringIO()
    csv.writer(file).writerows([("id", "body"), *enumerate(texts)])
    project.write({"seeds/s.csv": file.getvalue().encode()}).build()
    return [text for _, text in sorted(project.rows("s"))]


def test_comments(anywhere):
    whole = " ".join(TEXTS)
    assert comments_after_building(anywhere, whole, TEXTS) == (whole, TEXTS)


def test_a_nul_in_a_comment_is_replaced(anywhere):
    shown = "a\N{REPLACEMENT CHARACTER}'b"
    assert comments_after_building(anywhere, "a\0'b", ["a\0'b"]) == (shown, [shown])


def test_a_long_comment_is_cut_to_fit(anywhere):
    text = "é'" * 5000
    comment, (of_column,) = comments_after_building(anywhere, text, [text])
    assert text.startswith(comment) and text.startswith(of_column) and len(of_column) >= 1000


def test_seeds(anywhere):
    texts = [*TEXTS, "é" * 30_000]
    assert seeded(anywhere, texts) == texts


def test_a_nul_in_a_seed_is_kept_or_refused(anywhere):
    run = anywhere.write({"seeds/s.csv": b"id,body\n1,a\0b\n"}).api.seed()
    assert anywhere.rows("s") == [(1, "a\0b")] if run.success else "s" not in anywhere.relations()


def test_postgres_without_standard_strings(request, tmp_path, monkeypatch):
    with project_on("postgres", request, tmp_path) as project:
        monkeypatch.setenv("PGOPTIONS", "-c standard_conforming_strings=off")
        assert comments_after_building(project, TEXTS[2], TEXTS) == (TEXTS[2], TEXTS)


def test_oceanbase_without_backslash_escapes(request, tmp_path):
    with project_on("oceanbase", request, tmp_path) as project:
        ((mode,),) = project.sql("select @@global.sql_mode")
        project.sql(f"set global sql_mode = '{mode},NO_BACKSLASH_ESCAPES'")
        try:
            assert comments_after_building(project, TEXTS[2], TEXTS) == (TEXTS[2], TEXTS)
            assert seeded(project, TEXTS) == TEXTS
        finally:
            project.sql(f"set global sql_mode = '{mode}'")


def test_an_oceanbase_seed_over_its_text_and_packet_sizes(request, tmp_path):
    with project_on("oceanbase", request, tmp_path) as project:
        texts = [f"{number}{'x' * 100_000}" for number in range(180)]
        assert seeded(project, texts) == texts


SECRET = "s3same-0pen"
DUCKDB = {"type": "duckdb", "path": "db.duckdb"}
SERVER = {"host": "127.0.0.1", "user": "u", "dbname": "d", "schema": "s"}
ENDPOINT = {"request_url": "http://127.0.0.1", "request_data": "a=b"}


@pytest.mark.parametrize(
    "output",
    [
        DUCKDB | {"path": f"md:shop?motherduck_token={SECRET}"},
        DUCKDB | {"path": f"ducklake:postgres:password={SECRET} dbname=lake"},
        DUCKDB | {"attach": [{"path": f"password={SECRET} dbname=x", "type": "postgres", "alias": "x"}]},
        DUCKDB | {"attach": [{"path": f"host=h passwd='{SECRET}'", "type": "mysql", "alias": "x"}]},
        DUCKDB | {"attach": [{"path": f"postgresql://u:{SECRET}@h/x", "type": "postgres"}]},
        DUCKDB | {"attach": [{"path": "x.duckdb", "options": {"encryption_key": SECRET}}]},
        DUCKDB | {"secrets": [{"type": "azure", "connection_string": SECRET}]},
        DUCKDB | {"secrets": [{"type": "http", "extra_http_headers": {"Authorization": SECRET}}]},
        DUCKDB | {"settings": {"s3_secret_access_key": SECRET}},
        DUCKDB | {"config_options": {"motherduck_token": SECRET}},
        SERVER | {"type": "postgres", "pass": SECRET},
        SERVER | {"type": "obmysql", "passwd": SECRET},
        SERVER | {"type": "redshift", "secret_access_key": SECRET},
        SERVER | {"type": "redshift", "token_endpoint": ENDPOINT | {"idp_auth_credentials": SECRET}},
        SERVER
        | {"type": "redshift", "token_endpoint": ENDPOINT | {"request_data": f"refresh_token={SECRET}"}},
        {"type": "oracle", "connection_string": f"scott/{SECRET}@db:1521/shop"},
        {"type": "oracle", "user": "u", "connection_string": f"tcps://db/shop?wallet_password={SECRET}"},
    ],
)
def test_a_password_within_a_setting(project, output):
    """Nothing connects."""
    warehouse = project.use_targets(dev=output).warehouse()
    assert SECRET in warehouse.session.secrets()
    assert SECRET not in str(warehouse.public_settings())


def test_a_drivers_message_that_quotes_a_password(project):
    project.use_targets(
        dev=DUCKDB | {"config_options": {"threads": SECRET}, "settings": {"s3_session_token": SECRET}}
    )
    output = project.cli("debug").output
    assert "*****" in output and SECRET not in output
