"""Bad input names the file, the line and the cause."""

import pytest

CASES = {
    "models/a.sql:3: there is no model 'ordrs'. Did you mean 'orders'?": {"models/a.sql": "select\n*\nfrom {{ ref('ordrs') }}"},
    "models/a.sql:1: there is no source 'raw.x'.": {"models/a.sql": "{{ source('raw', 'x') }}"},
    "models/a.sql:1: the model 'off' is disabled": {"models/a.sql": "{{ ref('off') }}", "models/off.sql": "{{ config(enabled=false) }}"},
    "in a cycle: model.shop.a -> model.shop.b -> model.shop.a": {"models/a.sql": "{{ ref('b') }}", "models/b.sql": "{{ ref('a') }}"},
    "models/a.sql:2: unexpected '}'": {"models/a.sql": "select\n{{ ref('orders') }"},
    "models/a.sql:2: this isn't UTF-8 text": {"models/a.sql": b"select\n'caf\xe9'"},
    "the model 'orders' is also defined in models/orders.sql": {"models/sub/orders.sql": "1"},
    "models/a.sql:1: `enabled` should be true or false": {"models/a.sql": "{{ config(enabled='maybe') }}"},
    "macros/b.sql:1: the macro 'm' is also defined in macros/a.sql": {f"macros/{n}.sql": "{% macro m() %}{% endmacro %}" for n in "ab"},
    "models/p.yml:2: this isn't valid YAML: it is indented with a tab": {"models/p.yml": "models:\n\t- name: orders"},
    "models/p.yml:1: `models` should be a list": {"models/p.yml": "models:\n  name: orders"},
    "models/p.yml:5: under `columns`, this entry lacks `name`": {"models/p.yml": "models:\n  - name: orders\n    columns:\n      - name: a\n      - description: b"},
    "models/p.yml:3: there is no docs block 'nope'": {"models/p.yml": "models:\n  - name: orders\n    description: \"{{ doc('nope') }}\""},
    "models/p.yml:4: the test 'accepted_values' should have its arguments indented": {
        "models/p.yml": "models:\n  - name: orders\n    tests:\n      - accepted_values:\n        values: [1]"
    },
    "snapshots/s.sql:4: there is no model 'x'": {"snapshots/s.sql": "-- note\n{% snapshot s %}\nselect *\nfrom {{ ref('x') }}{% endsnapshot %}"},
    "dbt_project.yml:5: unexpected '}'": {"dbt_project.yml": "name: shop\nprofile: shop\non-run-end:\n  - select 1\n  - '{{ x }'"},
    "models/p.yml:2: this isn't valid YAML: a value that starts with Jinja must be in quotes": {"models/p.yml": "models:\n  - name: {{ var('x') }}"},
    "models/a.py:2: dbt.ref() is read before running": {"models/a.py": "def model(dbt, session):\n    return dbt.ref(name)"},
    "DBT_ENV_SECRET_KEY is a secret": {"models/a.sql": "{{ env_var('DBT_ENV_SECRET_KEY') }}"},
    "dbt_project.yml:3: shop asks for dbt": {"dbt_project.yml": "name: shop\nprofile: shop\nrequire-dbt-version: '<1.0.0'"},
    "run `catalog deps`": {"packages.yml": {"packages": [{"local": "../x"}]}},
    "profiles.yml:2: the profile 'shop' has no target 'default'": {"profiles.yml": "shop:\n  outputs:\n    dev: {type: duckdb}"},
    "type 'duckbd'. Did you mean 'duckdb'?": {"profiles.yml": "shop:\n  outputs:\n    default: {type: duckbd}"},
    "profiles.yml:5: the environment variable NOT_SET is not set": {
        "profiles.yml": "shop:\n  outputs:\n    default:\n      type: duckdb\n      path: \"{{ env_var('NOT_SET') }}\""
    },
}  # fmt: skip


@pytest.mark.parametrize("message", CASES)
def test_message(project, message):
    result = project.models(orders="select 1").write(CASES[message]).cli("parse")
    assert result.exit_code == 2
    assert message in result.output


def test_a_misspelt_property_entry_warns_and_can_be_an_error(project):
    project.models(orders="1").write({"models/p.yml": {"models": [{"name": "ordres"}]}}).nodes()
    assert "models/p.yml:2: no model is named 'ordres'. Did you mean 'orders'?" in project.said("warn")
    assert project.cli("parse", "--warn-error").exit_code == 2
