"""What BigQuery does with a statement and bqemulator doesn't. Each rule takes one kind; the rest pass through."""

import copy
import re
from collections import defaultdict
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import sqlglot
import system_views
from bqemulator.api.routes import jobs, tables, upload
from bqemulator.catalog import ddl_sync
from bqemulator.domain.errors import InvalidQueryError
from bqemulator.jobs import executor
from bqemulator.storage.sql_identifiers import quoted_table_ref
from sqlglot import exp

RULES = []
NULL_MARKER = ContextVar("of the load job")
# By project, dataset and name: `rest`, which is added to the API's resource; and columns, keys and grants.
FACTS = defaultdict(dict)
NAME, TEXT = r"(?:`[^`]+`|[\w.-])+", r"'(?:[^'\\]|\\.)*'"
TYPES = {"INTEGER": "bigint", "FLOAT": "double", "STRING": "varchar", "DATETIME": "timestamp"}

# What BigQuery refuses, and the emulator would let through.
REFUSED = {
    r"\bas \w+ ?\([\d, ]+\)\s*\)": "Parameterized types are not allowed in CAST expressions",
    r"\bas (varchar|text|float|double)\s*\)": "Type not found",
    r"\b(union|except|intersect)\s+select\b": "Syntax error: Expected keyword ALL or keyword DISTINCT",
}

# What the emulator gets wrong, and a spelling of the same that it gets right.
_TIME = r"((?:(?!datetime_diff).)*?) as datetime\)"
RESPELT = {
    r"\bmod\(": "remainder(",  # it would lose the brackets around a sum
    rf"datetime_diff\({_TIME}, {_TIME}, week\)": r"date_diff(\1 as date), \2 as date), week)",  # Sundays crossed
    r"'''((?:[^'\\\n]|\\.)+)'''": r"'\1'",  # escapes count between triple quotes too
    r"\* (\d{4,})\b(?!\.)": r"* cast(\1 as int64)",  # every integer has 64 bits
}


def fill_gaps():
    jobs.execute_query_job = execute
    tables._table_to_rest = resource
    upload._PERMITTED_MEDIA_CONTENT_TYPES += ("*/*",)  # which Google's client sends
    executor._parse_load_job_config = parse_load
    executor._LOAD_FORMAT_HANDLERS["CSV"] = load_csv


def parse_load(project, config, emulated=executor._parse_load_job_config):
    NULL_MARKER.set(config["load"].get("nullMarker", ""))
    return emulated(project, config)


def load_csv(path, table, context):
    """The emulator would always skip a header, and knows no null marker."""
    options = f"header false, auto_detect false, strict_mode false, nullstr '{NULL_MARKER.get()}'"
    context.engine.execute(f"copy {table} from ? ({options})", [path])


def resource(table, emulated=tables._table_to_rest):
    facts = FACTS[table.project_id, table.dataset_id, table.table_id]
    body = {key: value for key, value in emulated(table).items() if key != "timePartitioning"}
    held = facts.get("columns", {})
    fields = [field | held.get(field["name"], {}) for field in body["schema"]["fields"]]
    return body | facts.get("rest", {}) | {"schema": {"fields": fields}}


def patch_schema(context, key, fields):
    def kind(field):
        members = ", ".join(f'"{each["name"]}" {kind(each)}' for each in field.get("fields", ()))
        element = f"struct({members})" if members else TYPES.get(field["type"], field["type"])
        return element + "[]" * (field.get("mode") == "REPEATED")

    FACTS[key]["columns"] = {field["name"]: field for field in fields}
    for field in fields:
        if field.get("fields") and context.catalog.get_table(*key).table_type == "TABLE":
            context.engine.execute(
                f'alter table {quoted_table_ref(*key)} alter "{field["name"]}" type {kind(field)}'
            )


def copy_partition(context, *ends):
    """A copy job with WRITE_TRUNCATE, between tables that are partitioned by time."""
    keys = [(end["projectId"], end["datasetId"], end["tableId"].partition("$")[0]) for end in ends]
    source, target = (FACTS[key]["rest"]["timePartitioning"] for key in keys)
    assert source == target
    length = {"HOUR": 10, "DAY": 8, "MONTH": 6, "YEAR": 4}[target["type"]]
    inside = (
        f"left(strftime({target['field']}, '%Y%m%d%H'), {length}) = '{ends[1]['tableId'].partition('$')[2]}'"
    )
    source, target = (quoted_table_ref(*key) for key in keys)
    context.engine.execute(
        f"delete from {target} where {inside}; insert into {target} from {source} where {inside}"
    )


def forget(context, key):
    FACTS.pop(key, None)
    if (
        table := context.catalog.get_table(*key)
    ) and table.table_type == "VIEW":  # it would drop only a table
        context.engine.execute(f"drop view {quoted_table_ref(*key)}")


async def execute(project, job_id, sql, parameters, context, **options):
    job = Job(project, job_id, context, options)
    sql = system_views.imitated(re.sub(r"\A/\*.*?\*/\s*", "", sql, flags=re.S), context, FACTS, resource)
    bare = re.sub(rf"--.*|{TEXT}|`[^`]*`", " ", sql)
    for pattern, message in REFUSED.items():
        if re.search(pattern, bare, re.I):
            raise InvalidQueryError(message)
    ends = [
        token.start for token in sqlglot.tokenize(sql, "bigquery") if token.token_type.name == "SEMICOLON"
    ]
    for start, end in zip([-1, *ends], [*ends, len(sql)], strict=True):
        statement = sql[start + 1 : end].strip()
        if re.match(r"(?i)declare |create temp(orary)? function ", statement):
            job.header += f"{statement}\n;\n"
        elif statement:
            outcome = await job.dispatch(statement)
        elif end < len(sql):
            raise InvalidQueryError('Syntax error: Unexpected ";"')
    return outcome


def rule(pattern):
    return lambda method: RULES.append((re.compile(pattern, re.I | re.S), method)) or method


def parsed(sql):
    return sqlglot.parse_one(sql, read="bigquery")


@dataclass
class Job:
    project: str
    id: str
    context: Any
    options: dict
    header: str = ""

    async def dispatch(self, sql):
        for pattern, method in RULES:
            if found := pattern.fullmatch(sql):
                return await method(self, *found.groups()) or await self.plain("select 1 limit 0")
        return await self.plain(sql)

    async def plain(self, sql):
        for pattern, spelling in RESPELT.items():
            sql = re.sub(pattern, spelling, sql)
        return await executor.execute_query_job(
            self.project, self.id, self.header + sql, None, self.context, **self.options
        )

    def key(self, name):
        return (self.project, *name.replace("`", "").split("."))[-3:]

    @rule(rf"create (?:or replace )?table ({NAME}) (?:clone|copy) ({NAME})")
    async def duplicate(self, name, source):
        original = self.context.catalog.get_table(*self.key(source))
        facts = copy.deepcopy(FACTS[self.key(source)]) | {
            "grants": FACTS[self.key(name)].get("grants", set())
        }
        self.check_replaceable(name, "TABLE", facts.get("rest", {}))
        await self.plain(f"create or replace table {name} as select * from {source}")
        FACTS[self.key(name)] = facts | {
            "columns": {f["name"]: f for f in resource(original)["schema"]["fields"]}
        }

    @rule(rf"create (or replace )?(table|view|materialized view) ({NAME})(.*)")
    async def create(self, replacing, kind, name, rest):
        head, *query = re.split(r" as(?=\n| \(\n| select)", rest, maxsplit=1)
        create = parsed(f"create table {name}{re.sub(r' not enforced', '', head)}")
        facts = {"rest": described(create), "keys": system_views.take_keys(create, self.key)}
        if kind == "materialized view":  # a view is as fresh as one can be
            options = facts["rest"].pop("options")
            milliseconds = int(options.get("refresh_interval_minutes", 30)) * 60_000
            view = {"query": query[0], "enableRefresh": options.get("enable_refresh", True)}
            facts["rest"] |= {
                "type": "MATERIALIZED_VIEW",
                "materializedView": view | {"refreshIntervalMs": milliseconds},
            }
        self.check_replaceable(name, kind.upper().replace(" ", "_"), facts["rest"])
        create.set("properties", None)
        if query and isinstance(create.this, exp.Schema):  # it would drop NOT NULL
            definition = create.sql("bigquery").replace("CREATE", "CREATE OR REPLACE", 1)
            await self.plain(f"create or replace table {name.rstrip('`')}_rows` as {query[0]}")
            await self.fill(name, definition)
        else:
            body = f" as {query[0]}" if query else create.sql("bigquery").partition(" (")[1:]
            await self.plain(f"create {replacing or ''}{kind.split()[-1]} {name}{''.join(body)}")
        FACTS[self.key(name)] = facts | {"grants": FACTS[self.key(name)].get("grants", set())}

    async def fill(self, name, definition):
        rows, engine = f"{name.rstrip('`')}_rows`", self.context.engine
        held = self.context.catalog.get_table(*self.key(name))
        engine.execute("begin")
        try:
            await self.plain(definition)
            await self.plain(f"insert into {name} select * from {rows}")
            engine.execute("commit")
        except Exception:
            engine.execute("rollback")
            self.context.catalog.update_table(held) if held else self.context.catalog.delete_table(
                *self.key(name)
            )
            raise
        finally:
            await self.plain(f"drop table {rows}")

    def check_replaceable(self, name, kind, wanted):
        if table := self.context.catalog.get_table(*self.key(name)):
            held = resource(table)
            if held["type"] != kind:
                raise InvalidQueryError(
                    f"{name} is not allowed for this operation because it has type {held['type']}"
                )
            if any(
                held.get(key) != wanted.get(key)
                for key in ("timePartitioning", "rangePartitioning", "clustering")
            ):
                raise InvalidQueryError("Cannot replace a table with a different partitioning spec")

    @rule(r"call bq\.refresh_materialized_view\('[\w-]+\.\w+\.\w+'\)")
    async def refresh(self):
        pass

    @rule(rf"alter (?:table|view|materialized view) ({NAME}) set options \(description = ({TEXT})\)")
    async def describe(self, name, text):
        FACTS[self.key(name)].setdefault("rest", {})["description"] = parsed(text).this

    @rule(rf"alter table ({NAME}) ((?:add|drop) column .*)")
    async def alter(self, name, change):
        await self.plain(f"alter table {name} {change}")
        ddl_sync.sync_created_table(
            f"create table {name} (x int64)", self.project, self.context
        )  # reads it anew

    @rule(rf"(grant|revoke) `([^`]+)` on (?:table|view) ({NAME}) (?:to|from) (.*)")
    async def grant(self, verb, role, name, members):
        grants = FACTS[self.key(name)].setdefault("grants", set())
        for member in re.findall(TEXT, members):
            (grants.add if verb == "grant" else grants.discard)((role, parsed(member).this))


def described(create):
    """A CREATE's clauses, as the API gives them."""
    rest = {"options": {}}
    for clause in create.args["properties"].expressions if create.args.get("properties") else ():
        if isinstance(clause, exp.PartitionedByProperty):
            words = re.findall(r"-?\w+", clause.this.sql("bigquery"))
            if words[0] == "range_bucket":
                limits = dict(zip(("start", "end", "interval"), words[3:], strict=True))
                rest["rangePartitioning"] = {"field": words[1], "range": limits}
            else:
                field, unit = words[1:] or (words[0], "DAY")
                rest["timePartitioning"] = {"field": field, "type": unit.upper()}
        elif isinstance(clause, exp.Cluster | exp.ClusterProperty):
            rest["clustering"] = {"fields": [each.find(exp.Identifier).name for each in clause.expressions]}
        elif clause.name == "labels":
            rest["labels"] = {
                p.expressions[0].name: p.expressions[1].name for p in clause.args["value"].expressions
            }
        else:
            rest["options"][clause.name] = clause.args["value"].this
    rest["options"] = {key: value for key, value in rest["options"].items() if isinstance(value, str | bool)}
    return rest
