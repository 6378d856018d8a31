"""Random DuckDB queries over the integer tables `t`, `u` and `v`, each with one right result."""

import itertools

from tests.lineage.helpers import TABLES

BASE_TABLES = ("t", "u", "v")


class Queries:
    """Each method gives SQL that can stand in FROM, and the names of its columns."""

    def __init__(self, random):
        self.random = random
        self.numbers = itertools.count()
        self.ctes = []

    def query(self):
        sql, _ = self.relation(self.random.randint(1, 4))
        return (f"with {', '.join(self.ctes)}\n" if self.ctes else "") + f"select * from {sql}"

    def name(self, prefix="k"):
        return f"{prefix}{next(self.numbers)}"

    def some(self, columns):
        return self.random.sample(columns, self.random.randint(1, min(3, len(columns))))

    def relation(self, depth):
        if not depth:
            table = self.random.choice(BASE_TABLES)
            return table, list(TABLES[table])
        makers = [self.plain, self.star, self.join, self.group, self.set_operation, self.top, self.reshape]
        sql, columns = self.random.choice(makers)(depth - 1)
        return f"({sql})" if self.random.random() < 0.5 else self.cte(sql), columns

    def cte(self, sql):
        self.ctes.append(f"{(name := self.name('cte'))} as ({sql})")
        return name

    def value(self, columns):
        a, b, c = (f"s.{self.random.choice(columns)}" for _ in range(3))
        table = self.random.choice(BASE_TABLES)
        x, y = (f"i.{self.random.choice(list(TABLES[table]))}" for _ in range(2))
        return self.random.choice([
            a, f"{a} + {b}", f"case when {a} > 1 then {b} else {c} end", f"coalesce({a}, 0)",
            f"({{'x': {a}, 'y': {b}}}).y", f"list_sum(list_transform([{a}, {b}], lambda z: z * {c}))",
            f"(select max({x}) from {table} i where {y} = {a})", f"({a} in (select {x} from {table} i))::int",
            f"(exists (select * from {table} i where {y} > {a}))::int",
        ])  # fmt: skip

    def where(self, columns):
        return self.random.choice(["", f" where {self.value(columns)} <> 2"])

    def plain(self, depth):
        source, columns = self.relation(depth)
        a, b, c = (self.random.choice(columns) for _ in range(3))
        items = {self.name(): f"{a} * 2"} | {
            self.name(): self.value(columns) for _ in range(self.random.randint(0, 3))
        }
        items[self.name()] = self.random.choice(
            [f"{next(iter(items))} + 1", f"sum({a}) over (partition by {b} order by {c})", "7"]
        )
        listed = ", ".join(f"{sql} as {name}" for name, sql in items.items())
        distinct = self.random.choice(["", "", "distinct "])
        return f"select {distinct}{listed} from {source} s{self.where(columns)}", list(items)

    def star(self, depth):
        source, columns = self.relation(depth)
        column, name = self.random.choice(columns), self.name()
        rest = [each for each in columns if each != column]
        items, result = self.random.choice([
            ("s.*", columns),
            (f"*, {self.value(columns)} as {name}", [*columns, name]),
            (f"* exclude ({column}), 1 as {name}, 2 as {name}b", [*rest, name, f"{name}b"]),
            (f"* replace ({self.value(columns)} as {column})", columns),
        ])  # fmt: skip
        return f"select {items} from {source} s{self.where(columns)}", result

    def join(self, depth):
        (left, ours), (right, theirs) = self.relation(depth), self.relation(min(depth, 1))
        right = self.cte(
            f"from {right}"
        )  # in a subquery, a dropped column's name would bind to the left side
        kind = self.random.choice(["", "left", "right", "full", "semi", "anti"])
        shared = [column for column in ours if column in theirs]
        added = [] if kind in ("semi", "anti") else [column for column in theirs if column not in shared]
        if shared:
            condition = f"using ({', '.join(shared)})"
        else:
            condition = f"on l.{self.random.choice(ours)} = r.{self.random.choice(theirs)}"
        return f"select * from {left} l {kind} join {right} r {condition}", ours + added

    def group(self, depth):
        source, columns = self.relation(depth)
        keys, total, count = self.some(columns), self.name(), self.name()
        a, b, c = (self.random.choice(columns) for _ in range(3))
        listed = ", ".join(keys)
        by = self.random.choice([listed, "all", f"rollup ({listed})", f"1, {listed} having max({c}) > 0"])
        items = f"{listed}, sum({a}) filter (where {b} > 0) as {total}, count(*) as {count}"
        return f"select {items} from {source} group by {by}", [*keys, total, count]

    def set_operation(self, depth):
        (left, ours), (right, theirs) = self.relation(depth), self.relation(min(depth, 1))
        operator = self.random.choice(["union all", "union", "except", "intersect", "union all by name"])
        if operator.endswith("name"):
            return f"from {left} {operator} from {right}", list(dict.fromkeys(ours + theirs))
        items = "*" if len(ours) == len(theirs) else ", ".join(self.random.choices(theirs, k=len(ours)))
        return f"select * from {left} {operator} select {items} from {right}", ours

    def top(self, depth):
        source, columns = self.relation(depth)
        kept, key = self.some(columns), self.random.choice(columns)
        listed, order = ", ".join(kept), ", ".join([self.random.choice(columns), *kept])
        return self.random.choice([
            f"select {listed} from {source} order by {order} limit 3",
            f"select distinct on ({key}) {listed} from {source} order by {key}, {order}",
            f"select {listed} from {source} qualify rank() over (partition by {key} order by {order}) = 1",
        ]), kept  # fmt: skip

    def reshape(self, depth):
        source, columns = self.relation(depth)
        a, b, c = (self.random.choice(columns) for _ in range(3))
        x, y = self.name(), self.name()
        narrow = f"(select {a} as p, {b} as q, {c} as {x} from {source})"
        return self.random.choice([
            f"select {a} as {x}, unnest(range({b}::int % 3)) as {y} from {source}",
            f"select {a} as {x}, {y} from {source} s, lateral (select s.{b} + s.{c} as {y})",
            f"select {x}, {y} from {narrow} unpivot ({y} for label in (p, q))",
            f"select * from {narrow} pivot (sum(p) for q in (1 as {y}))",
        ]), [x, y]  # fmt: skip
