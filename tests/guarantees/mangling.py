"""A small project that uses every kind of YAML entry, and ways to put a wrong value anywhere in a document."""

import copy
from datetime import date

import yaml

PROPERTIES = yaml.safe_load("""
groups: [{name: sales, owner: {name: Ana, email: ana@example.com}, config: {meta: {a: 1}}}]
sources:
  - name: raw
    schema: main
    tags: [a]
    meta: {a: 1}
    quoting: {identifier: true}
    freshness: {warn_after: {count: 1, period: day}, filter: 'true'}
    config: {loaded_at_field: '"at"', tags: [b], meta: {b: 1}, freshness: {error_after: {count: 2, period: day}}}
    tables:
      - {name: t, identifier: t, external: {location: x}, config: {tags: [c], meta: {c: 1}, event_time: at},
         columns: [{name: id, tests: [unique], config: {tags: [d]}}]}
seeds: [{name: people, config: {column_types: {id: int}, delimiter: ',', quote_columns: true}}]
snapshots:
  - name: history
    relation: ref('orders')
    config: {strategy: check, check_cols: [id], unique_key: id, target_schema: main, hard_deletes: ignore,
             snapshot_meta_column_names: {dbt_valid_to: until}}
models:
  - name: orders
    description: Orders
    meta: {owner: Ana}
    docs: {show: true}
    deprecation_date: 2040-01-01
    time_spine: {standard_granularity_column: day}
    constraints: [{type: primary_key, columns: [id]}]
    config: {materialized: incremental, unique_key: id, group: sales, access: public, tags: [a], alias: o, schema: s,
             enabled: true, grants: {select: [ana]}, persist_docs: {columns: true}, contract: {enforced: false},
             docs: {node_color: red}, post_hook: [{sql: select 1}], quoting: {identifier: true}, meta: {a: {b: 1}}}
    data_tests: [{unique: {name: one, description: One, arguments: {column_name: id}}}]
    columns:
      - name: id
        data_type: int
        meta: {a: 1}
        config: {meta: {b: 1}, tags: [a]}
        constraints: [{type: foreign_key, to: "ref('people')", to_columns: [id]}]
        data_tests:
          - not_null
          - accepted_values: {values: [1], config: {severity: warn, where: 'true', limit: 5, tags: [t], store_failures: true}}
          - relationships: {arguments: {to: "ref('people')", field: id}}
          - {test_name: unique_combination_of_columns, combination_of_columns: [id], tags: [u]}
  - name: kinds
    latest_version: 1
    columns: [{name: id}]
    versions: [{v: 1, config: {tags: [v]}, tests: [], columns: [{include: all, exclude: [id]}, {name: kind}]}]
macros: [{name: m, arguments: [{name: a, type: int}], docs: {show: true}, config: {meta: {a: 1}, docs: {show: true}}}]
exposures:
  - {name: board, type: dashboard, owner: {name: Ana}, url: 'https://example.com', tags: [a], config: {tags: [b]},
     depends_on: ["ref('orders')", "metric('total')"]}
unit_tests:
  - name: adds
    model: orders
    overrides: {macros: {is_incremental: false}, vars: {a: 1}}
    versions: {exclude: [2]}
    given: [{input: "ref('people')", rows: [{id: 1}]}]
    expect: {format: csv, rows: "id\\n1"}
semantic_models:
  - name: orders
    model: ref('orders')
    defaults: {agg_time_dimension: day}
    entities: [{name: order, type: primary, expr: id, config: {meta: {a: 1}}}]
    dimensions: [{name: day, type: time, expr: id, type_params: {time_granularity: day}}]
    measures: [{name: n, agg: sum, expr: id, create_metric: true, config: {meta: {a: 1}}, non_additive_dimension: {name: day}}]
metrics:
  - {name: total, type: simple, filter: 'true', type_params: {measure: {name: n, filter: 'true'}}}
  - {name: running, type: cumulative, type_params: {measure: n, cumulative_type_params: {window: 7 days}}}
  - {name: share, type: ratio, type_params: {numerator: total, denominator: {name: n}}}
  - {name: growth, type: derived, type_params: {expr: total, metrics: [{name: total, offset_window: 1 day}]}}
  - {name: won, type: conversion, type_params: {conversion_type_params: {base_measure: n, conversion_measure: {name: n}}}}
saved_queries:
  - {name: weekly, query_params: {metrics: [total], group_by: [day], where: ['true']}, config: {cache: {enabled: true}},
     exports: [{name: weekly, config: {export_as: table, schema: s, alias: w}}]}
""")
SETTINGS = yaml.safe_load("""
name: shop
profile: shop
version: '1.0'
require-dbt-version: ['>=1.0.0']
model-paths: [models]
target-path: target
packages-install-path: dbt_packages
vars: {a: 1, shop: {b: 2}, dbt_custom_adapter: null}
flags: {fail_fast: false, indirect_selection: eager}
quoting: {identifier: true}
dispatch: [{macro_namespace: dbt, search_order: [shop, dbt]}]
on-run-start: ['create table if not exists main.t as select 1 as id, now() as "at"']
query-comment: {comment: hello, append: true}
models: {+tags: [a], shop: {+materialized: view, +meta: {a: 1}, +pre-hook: select 1, +grants: {select: [a]}}}
seeds: {+quote_columns: true}
sources: {+tags: [a], +freshness: {warn_after: {count: 1, period: day}}}
data_tests: {+severity: warn}
""")
SELECTORS = yaml.safe_load("""
selectors:
  - {name: near, definition: {method: fqn, value: orders, parents: true, parents_depth: 1, exclude: [{tag: b}]}}
  - name: daily
    default: true
    definition:
      union:
        - {method: selector, value: near}
        - intersection: [tag:a, {method: path, value: models, indirect_selection: cautious}]
        - exclude: [kinds]
""")
DOCUMENTS = {"models/p.yml": PROPERTIES, "dbt_project.yml": SETTINGS, "selectors.yml": SELECTORS}
FILES = DOCUMENTS | {
    "models/orders.sql": "select id from {{ ref('people') }}",
    "models/kinds.sql": "select 1 as kind -- {{ source('raw', 't') }}",
    "seeds/people.csv": "id\n1\n",
    "macros/m.sql": "{% macro m(a) %}{% endmacro %}",
    "macros/t.sql": "{% test unique_combination_of_columns(model) %}select {{ kwargs | length }} limit 0{% endtest %}",
}
WRONG_JSON = [None, True, 7, -1, 1.5, 10**30, "", "x", "a\0/..", [], ["x"], [7], [None], [["x"]], [{"x": 1}], {}, {"x": "y"}, {"x": {"y": [None]}}, {"name": ["x"]}]  # fmt: skip
WRONG_YAML = [*WRONG_JSON, date(2024, 1, 1), float("nan"), b"\xff", {"x"}, {1: 2, "a": 3}, {True: 1}, {"x": {None: 1}}, "{{ x(", "{{ x }}", "{{ [log] }}"]  # fmt: skip


def places(value, keys=()):
    """The keys that lead to each value inside a document."""
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield (*keys, key)
        yield from places(item, (*keys, key))


def with_value(document, keys, value):
    """A copy that shares all but the way down to the change."""
    changed = copy.copy(document)
    changed[keys[0]] = with_value(document[keys[0]], keys[1:], value) if keys[1:] else value
    return changed
