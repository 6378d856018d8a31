// Walks over the dictionary's entries, one shard a node. `trace`, `deciding` and `impact` give the answers of
// catalog/dictionary/questions/trace.py, clauses.py and impact.py, which explain them. Tests compare the two.
// What concerns fields is in fields.js, which loads only once a field is met.
"use strict";
Catalog.lineage = (() => {
  const STRENGTH = ["fails", "blocked", "stale", "loses", "rows", "null", "values", "loses_field", "unknown"];
  const OF_COLUMNS = ["loses", "null", "values", "loses_field"];
  const BUILT = ["model", "snapshot", "seed"];
  const SELECTED_BY_METHOD = ["source", "exposure", "consumer", "metric", "semantic_model", "saved_query"];
  const ENTRY_LISTS = [
    "tags",
    "parents",
    "children",
    "opaque_children",
    "same_table",
    "columns",
    "clauses",
    "inputs",
    "problems",
    "tests",
  ];
  const COLUMN_LISTS = ["sources", "steps", "uses", "keys", "tests", "guards", "flows", "fields", "path"];
  const loaded = new Map();
  const key = (...parts) => JSON.stringify(parts);

  const loadFields = () => Catalog.require("fields.js");

  /** A node's entry, as in catalog/dictionary/entries.py, with its lists present and `column(name)`. */
  async function entry(id) {
    const found = await Catalog.load(`entries/${Catalog.safeName(id)}`);
    if (found.columns?.some((column) => column.fields?.length || column.flows?.length)) await loadFields();
    if (!loaded.has(id)) {
      for (const name of ENTRY_LISTS) found[name] ??= [];
      const all = [...found.columns, ...found.columns.flatMap((column) => column.fields ?? [])];
      for (const column of all) for (const name of COLUMN_LISTS) column[name] ??= [];
      for (const clause of found.clauses) for (const name of ["columns", "steps"]) clause[name] ??= [];
      const columns = new Map(all.map((column) => [column.name, column]));
      loaded.set(id, Object.assign(found, { column: (name) => columns.get(name) }));
    }
    return found;
  }

  const entries = (ids) => Promise.all(Array.from(new Set(ids), entry));

  /** The {node, column, path} that a column's or a field's name means. A name that the node lacks is taken for a column. */
  async function placeOf(node, name) {
    const at = await entry(node);
    if (name === null || (at.column(name) && !at.column(name).field_of)) return { node, column: name, path: [] };
    await loadFields();
    return Catalog.fields.locate(at, name) ?? { node, column: name, path: [] };
  }

  /** A field in any spelling. If nothing names it but it may exist, a record with its uses and a `note` that says so. */
  async function field(node, name) {
    const place = await placeOf(node, name);
    const holder = loaded.get(node).column(place.column);
    if (!holder || !Catalog.fields.mayExist(holder, place.path)) return undefined;
    const known = Catalog.fields.at(holder, place.path);
    if (known) return known;
    const uses = (await readings(place)).map(({ use, path }) => ({
      ...use,
      column: nameOf({ column: use.column, path }),
    }));
    const [near] = Catalog.fields.nearest(holder, place.path);
    const unknown = (await Catalog.load("wording")).unknownField.replace("{}", () => nameOf(place));
    const note = near ? `${unknown} The nearest known field is ${near}.` : unknown;
    return { name: nameOf(place), field_of: holder.name, path: place.path, fields: [], uses, note };
  }

  /** A column's name, or a field's dotted one. */
  const nameOf = ({ column, path }) => (path?.length ? Catalog.fields.name(column, path) : column);

  /** The parents' columns and fields that feed a column or a field of a loaded node. */
  function sourcesOf({ node, column, path = [] }) {
    const found = loaded.get(node)?.column(column);
    if (!found) return [];
    return path.length || found.flows.length ? Catalog.fields.upstream(found, path) : found.sources;
  }

  /** Each {use, flow, rest, path} that depends on a column or a field, as `readings` in catalog/dictionary/fields.py. */
  async function readings({ node, column, path = [] }) {
    const uses = loaded.get(node).column(column)?.uses ?? [];
    const isWhole = (use) => !(path.length || use.by_field) || ["reads", "unused"].includes(use.role);
    await entries(uses.filter((use) => path.length || use.by_field).map((use) => use.node));
    return uses.flatMap((use) =>
      isWhole(use) ? [{ use, rest: [], path: [] }] : Catalog.fields.readings(use, { node, column, path }),
    );
  }

  /** Breadth first from `start`, loading a level at a time; `visit` sees each step that leads somewhere new. */
  async function walk(start, after, visit) {
    const identity = (reach) => key(reach.node, reach.effect, reach.column, reach.path ?? []);
    const seen = new Set([identity(start)]);
    for (let level = [start], distance = 1; level.length; distance++) {
      await entries(level.map((reach) => reach.node));
      const next = [];
      for (const current of level) {
        for (const reach of await after(loaded.get(current.node), current)) {
          if (seen.has(identity(reach))) continue;
          seen.add(identity(reach));
          if (visit?.(reach, current, distance) !== false) next.push(reach);
        }
      }
      level = next;
    }
  }

  /** Every edge above and below a column or a field: {from, to, role}, each end a {node, column}, where `column` may
   *  be a field's name. An indirect edge has a role other than "value", ends at a whole node (column null) and isn't followed. */
  async function edges(node, column) {
    const found = new Map();
    const end = (place) => ({ node: place.node, column: nameOf(place) });
    const add = (from, to, role) => {
      found.set(key(end(from), end(to), role), { from: end(from), to: end(to), role });
      return role === "value";
    };
    const up = async (at, to) => {
      for (const clause of at.clauses) {
        if (clause.governs && !governs(clause, to.column)) continue;
        if (clause.columns.some((from) => from.path)) await loadFields();
        for (const from of clause.columns) if (from.node) add(from, { node: at.id, column: null }, clause.role);
      }
      return sourcesOf(to).filter((from) => from.node && add(from, to, "value"));
    };
    const down = async (_, from) =>
      (await readings(from)).flatMap(({ use, path }) => {
        const to = { node: use.node, column: use.column ?? null, path };
        return use.role !== "unused" && add(from, to, use.role) ? [to] : [];
      });
    const start = await placeOf(node, column);
    await Promise.all([up, down].map((after) => walk(start, after)));
    return [...found.values()];
  }

  async function trace(node, column) {
    const start = await placeOf(node, column);
    await walk(start, (_, ref) => sourcesOf(ref).filter((source) => source.node));
    const hops = [];
    const seen = new Set();
    const pending = [{ ref: start, depth: 0 }];
    while (pending.length) {
      const { ref, depth } = pending.pop();
      const identity = key(ref.node, ref.column, ref.relation, ref.path ?? []);
      const repeated = seen.has(identity);
      seen.add(identity);
      hops.push({ ref, depth, repeated });
      if (!repeated)
        pending.push(
          ...sourcesOf(ref)
            .map((source) => ({ ref: source, depth: depth + 1 }))
            .reverse(),
        );
    }
    return hops;
  }

  /** Whether a clause or an input governs the column or, for null, every row of the table. */
  function governs({ governs: governed }, column) {
    if (!governed || column === null) return !governed && column === null;
    return governed.includes(column);
  }

  /** By table, nearest first: {via, under, clauses, withheld}. `clauses` maps an index to what it is under. */
  async function deciding(node, column) {
    const found = new Map();
    const seen = new Set();
    const need = (id, name, under, via, path = []) => ({ id, name, under: under ?? null, via, path });
    const start = await placeOf(node, column);
    let level = [need(node, null, null, null), need(node, start.column, null, null, start.path)];
    while (level.length) {
      await entries(level.map(({ id }) => id));
      const next = [];
      for (const { id, name, under, via, path } of level) {
        if (seen.has(key(id, name, path, !under))) continue;
        seen.add(key(id, name, path, !under));
        const at = loaded.get(id);
        if (!found.has(id)) found.set(id, { via, under, clauses: new Map(), withheld: false });
        const table = found.get(id);
        if (name === null && !under) table.under = null;
        const refs = sourcesOf({ node: id, column: name, path }).map((ref) => [ref, under]);
        for (const input of at.inputs.filter((each) => governs(each, name))) {
          table.withheld ||= !(input.node || input.relation);
          if (input.node) next.push(need(input.node, null, under ?? input.under, id));
        }
        at.clauses.forEach((clause, index) => {
          if (!governs(clause, name)) return;
          const below = under ?? clause.under ?? null;
          if (!below || !table.clauses.has(index)) table.clauses.set(index, below);
          if (!clause.load_window) for (const ref of clause.columns) refs.push([ref, below]);
        });
        for (const [ref, below] of refs) if (ref.node) next.push(need(ref.node, ref.column, below, id, ref.path));
      }
      level = next;
    }
    return found;
  }

  const reach = (node, effect, column = null, role = null, path = [], whole = null) => ({
    node,
    effect,
    column,
    role,
    path,
    whole,
  });
  const whole = (ids, effect, role = null) => ids.map((id) => reach(id, effect, null, role));

  async function descendants(node) {
    const found = new Set();
    await walk(
      { node },
      (at) => at.children.map((child) => ({ node: child })),
      (reached) => found.add(reached.node),
    );
    return found;
  }

  async function skippedBy(at, { kind, nodes = [] }) {
    if (kind === "unit_test") return [...nodes, ...(nodes.includes(at.id) ? at.children : [])];
    if (kind !== "test") return at.children;
    let skipped = at.children;
    if (nodes.length) {
      const below = await Promise.all([at.id, ...nodes].map(descendants));
      skipped = [...below[0]].filter((id) => below.every((ids) => ids.has(id))).sort();
    }
    return (await entries(skipped)).filter((each) => BUILT.includes(each.kind)).map((each) => each.id);
  }

  const guardsOf = (column, path) =>
    path.length && column ? Catalog.fields.guards(column, path) : (column?.guards ?? []);

  async function afterDrop(at, cause) {
    const { effect, column, path } = cause;
    if (effect === "fails" && at.materialized === "ephemeral") return whole(at.children, "fails", "inlines");
    if (["rows", "null", "values"].includes(effect)) return afterChange(at, cause);
    if (!["loses", "loses_field"].includes(effect))
      return whole(at.children, ["unknown", "stale"].includes(effect) || at.kind === "consumer" ? effect : "blocked");
    if (column === null)
      return at.children.map((id) =>
        at.same_table.includes(id) ? reach(id, "loses", null, "same_table") : reach(id, "fails"),
      );
    const reached = (await readings(cause)).map((each) =>
      path.length ? withoutField(each, cause) : withoutColumn(each),
    );
    for (const guard of guardsOf(at.column(column), path))
      reached.push(whole(await skippedBy(at, guard), "blocked", guard.kind));
    return [...reached.flat(), ...whole(at.opaque_children, "unknown")];
  }

  function withoutColumn({ use, path }) {
    if (use.required) return [reach(use.node, "fails", null, use.role)];
    return use.role === "value"
      ? [reach(use.node, path.length ? "loses_field" : "loses", use.column, use.role, path)]
      : [];
  }

  function withoutField(reading, cause) {
    const { use, flow, rest, path } = reading;
    const child = loaded.get(use.node);
    const made = child.column(use.column);
    const fails = [reach(use.node, "fails", null, use.role)];
    if (Catalog.fields.isNamed(child, cause)) return fails;
    if (!made || !flow || flow.source.whole) return changedBy(reading, cause, false);
    if (rest.length && flow.copied) {
      const isPromised = guardsOf(made, path).some((guard) => guard.kind === "contract");
      return isPromised ? fails : [reach(use.node, "loses_field", use.column, use.role, path)];
    }
    if (flow.copied && Catalog.fields.isSpread(cause, made)) return [reach(use.node, "loses", use.column, use.role)];
    return changedBy(reading, cause, Catalog.fields.isNull(made, reading));
  }

  function isLeftToChildren({ node, effect }) {
    const at = loaded.get(node);
    return at.materialized === "ephemeral" && at.children.length > 0 && ["fails", "blocked", "stale"].includes(effect);
  }

  const ownGuard = (at, { column, path }) =>
    guardsOf(at.column(column), path).find((guard) => guard.kind !== "unit_test" || guard.nodes.includes(at.id))
      ?.kind ?? null;

  async function afterChange(at, cause) {
    if (!["null", "values"].includes(cause.effect)) return whole(at.children, cause.effect);
    const reached = [];
    for (const reading of await readings(cause)) {
      const made = cause.effect === "null" && (await entry(reading.use.node)).column(reading.use.column);
      reached.push(...changedBy(reading, cause, made && Catalog.fields.isNull(made, reading)));
    }
    return [...reached, ...whole(at.opaque_children, "unknown")];
  }

  function changedBy({ use, flow, path }, cause, isNull) {
    const why = (cause.path.length > 0 && flow?.source.whole) || null;
    if (use.role === "unused") return [];
    if (use.role === "reads" && cause.path.length) return [reach(use.node, "unknown")];
    if (!["value", "reads"].includes(use.role)) return [reach(use.node, "rows", null, use.role, [], why)];
    return [reach(use.node, isNull ? "null" : "values", use.column, use.role, path, why)];
  }

  function testsOf(at, columns) {
    const of = (name) =>
      Catalog.fields && name.includes(".") ? Catalog.fields.tests(at, name) : at.column(name)?.tests;
    const reading = new Set(columns.flatMap((name) => of(name) ?? []));
    return at.tests.map((test) => test.id).filter((id) => !columns.length || reading.has(id));
  }

  async function next(at, cause, after) {
    let found;
    if (cause.column === null || OF_COLUMNS.includes(cause.effect)) {
      found = await after(at, cause);
    } else {
      const uses = at.column(cause.column)?.uses ?? [];
      await entries(uses.map((use) => use.node));
      const field = (use) => (loaded.get(use.node).is_divisible ? use.column : null);
      found = uses.map((use) => reach(use.node, cause.effect, field(use), use.role));
      found.push(...whole(at.opaque_children, "unknown"));
    }
    await entries(found.map((each) => each.node));
    return found.flatMap((each) => {
      const child = loaded.get(each.node);
      if (each.effect === "blocked" && (child.kind === "consumer" || child.project !== at.project)) {
        if (each.role === "test") return [];
        Object.assign(each, { effect: "stale", role: null });
      }
      const fields = child.is_divisible && each.column === null ? fieldsReached(child, cause, each) : [];
      return fields.length ? fields.map((column) => ({ ...each, column })) : [each];
    });
  }

  function fieldsReached(consumer, cause, { role, effect }) {
    if (cause.column !== null && role === null) return consumer.untraced_fields ?? [];
    const reads = (refs) => refs.some((ref) => ref.node === cause.node && ref.column === cause.column);
    const clauses = consumer.clauses.filter((clause) => reads(clause.columns));
    const fails = effect === "fails";
    const copies = consumer.columns.filter((column) => fails && reads(column.sources));
    const parts =
      !clauses.length || (fails && clauses.some((clause) => clause.line))
        ? consumer.inputs.filter((input) => input.node === cause.node)
        : [...clauses, ...copies.map((column) => ({ governs: [column.name] }))];
    return parts.every((part) => part.governs) ? [...new Set(parts.flatMap((part) => part.governs))] : [];
  }

  async function inSameTable(start) {
    const others = await entries(loaded.get(start.node).same_table);
    const unjoined = others.filter((each) => !(each.kind === "source" && each.parents.length));
    const places = await Promise.all(unjoined.map((each) => placeOf(each.id, start.column)));
    return places.map(({ node, column }) => ({ ...start, node, column, role: "same_table" }));
  }

  async function affectedBy(start, after) {
    const found = new Map();
    const inColumns = [];
    const strength = (each) => STRENGTH.indexOf(each.effect);
    const alike = await inSameTable(start);
    const step = async (at, cause) => [...(cause === start ? alike : []), ...(await next(at, cause, after))];
    await walk(start, step, (reached, current, distance) => {
      const { node, effect, column, role, whole } = reached;
      if (node === start.node) return false;
      if (!found.has(node) || strength(reached) < strength(found.get(node))) {
        const field = current.path.length ? nameOf(current) : null;
        found.set(node, { node, effect, distance, via: current.node, role, field, whole });
      }
      if (column !== null) inColumns.push(reached);
    });
    const byNode = Map.groupBy(inColumns, (each) => each.node);
    return Array.from(found.values(), (each) => {
      const isByColumn = OF_COLUMNS.includes(each.effect) || loaded.get(each.node).is_divisible;
      const all = (isByColumn && byNode.get(each.node)) || [];
      const columns = new Set(all.filter(({ effect }) => effect === each.effect).map(nameOf));
      const others = [...new Set(all.map(nameOf)).difference(columns)].sort();
      const tests = testsOf(loaded.get(each.node), [...columns, ...others]);
      return { ...each, columns: [...columns], other_columns: others, tests };
    }).sort((a, b) => strength(a) - strength(b) || a.distance - b.distance || (a.node < b.node ? -1 : 1));
  }

  async function impact(node, column = null) {
    const place = await placeOf(node, column);
    const from = (effect) => reach(node, effect, place.column, null, place.path);
    const [dropped, changed] = await Promise.all([
      affectedBy(from(place.path.length ? "loses_field" : "loses"), afterDrop),
      affectedBy(from(column === null ? "rows" : "values"), afterChange),
    ]);
    const reached = await entries([...dropped, ...changed].map((each) => each.node).sort());
    return {
      tests: testsOf(loaded.get(node), column === null ? [] : [column]),
      if_dropped: dropped.filter((each) => !isLeftToChildren(each)),
      if_changed: changed,
      stopped_by: ownGuard(loaded.get(node), place),
      partial: reached.filter((at) => ["partial", "unavailable"].includes(at.lineage)).map((at) => at.id),
      withheld: [loaded.get(node), ...reached].some((at) => at.withheld_children),
    };
  }

  const isBuilt = (id) => BUILT.includes(loaded.get(id).kind);

  function selector(node, affected) {
    const downstream = affected.flatMap((each) => [each.node, each.via]).filter((id) => id !== node && isBuilt(id));
    const { kind, name, project } = loaded.get(node);
    const own = downstream.map((id) => loaded.get(id)).filter((each) => each.project === project);
    const names = [...new Set(own.map((each) => each.name))].sort();
    return [SELECTED_BY_METHOD.includes(kind) ? `${kind}:${name}` : name, ...names].join(" ");
  }

  /** An entry that a walk has already loaded. */
  const known = (id) => loaded.get(id);

  return {
    entry,
    entries,
    known,
    placeOf,
    field,
    nameOf,
    sourcesOf,
    edges,
    trace,
    deciding,
    impact,
    isBuilt,
    selector,
  };
})();
