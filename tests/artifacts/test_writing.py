"""What dbt needs of our artifacts, beyond its schemas, to take them as `--state`."""

CONTRACT = """
models:
  - name: m
    config: {materialized: table, contract: {enforced: true}}
    constraints: [{type: check, expression: "a > 0", name: pos}, {type: primary_key, columns: [a]}]
    columns: [{name: b, data_type: int}, {name: a, data_type: int, constraints: [{type: not_null}]}]
"""


def test_a_contract_has_the_checksum_that_dbt_gives_it(project):
    project.models(m="select 1 as a, 2 as b").write({"models/p.yml": CONTRACT}).api.parse()
    contract = project.artifact("manifest.json")["nodes"]["model.shop.m"]["contract"]
    assert contract["checksum"] == "b3f2e58706a9d4e8d47afc8ccacf7f3d066e03d0c3b4c9fe6c5045cac065e692"


def test_results_hold_only_arguments_that_dbt_can_retry_with(project):
    project.models(a="select 1 as x").api.run(fail_fast=True)
    arguments = project.artifact("run_results.json")["args"]
    assert arguments["fail_fast"]
    assert "full_refresh" not in arguments
    assert None not in arguments.values()
