// The relationships view with `from` in its address: a table's joins or, with `to`, the route to another table.
// It chains the links that each table's page lists, so it loads only the tables near the two ends.
"use strict";
Catalog.graph.joinRoute = (() => {
  const { element, count } = Catalog;
  const { drawCards, panel, Problem } = Catalog.graph;
  const { queryOf, warningOf } = Catalog.joins;
  const MOST_LOADED = 150;
  const CHASM_COST = 10;

  const swapped = ([one, other]) => [other, one];
  const reversed = (link) => ({
    ...link,
    ...{ table: link.to, to: link.table, columns: link.to_columns, to_columns: link.columns },
    ...{
      ends: swapped(link.ends),
      aliases: swapped(link.aliases),
      items: swapped(link.items),
      equal: link.equal.map(swapped),
    },
  });
  /** Whether the rows at this end, 0 or 1, are the "many" of the link, as far as can be told. */
  const isMany = ({ ends }, at) => ends[at] === "many" || (ends[at] === "unknown" && ends[1 - at] === "one");
  const pairsOf = (link) => link.columns.map((name, at) => `${name} = ${link.to_columns[at]}`).join(" and ");

  async function linksOf(id) {
    const { joining } = await Catalog.lineage.entry(id);
    return (joining?.links ?? []).map((link) => ({ ...link, table: id }));
  }

  /** As in questions/joins/routes.py, going from a repeated table to many rows costs more than any detour. */
  function cheapest(links, from, to) {
    const waiting = [{ table: from, repeats: false, cost: 0, steps: [] }];
    const done = new Set();
    while (waiting.length) {
      const path = waiting.sort((a, b) => a.cost - b.cost).shift();
      if (path.table === to) return path;
      const state = `${path.repeats} ${path.table}`;
      if (done.has(state)) continue;
      done.add(state);
      const passed = new Set([from, ...path.steps.map((step) => step.to)]);
      for (const link of links.filter((each) => each.table === path.table && !passed.has(each.to))) {
        const repeats = path.repeats || isMany(link, 0);
        const cost = path.cost + link.cost + (repeats && isMany(link, 1) ? CHASM_COST : 0);
        waiting.push({ table: link.to, repeats, cost, steps: [...path.steps, link] });
      }
    }
  }

  /** Widens the search from both ends, until it has a route without a chasm or has loaded enough. */
  async function search(from, to) {
    const [links, loaded] = [[], new Set()];
    let [next, best] = [[from, to], undefined];
    while (next.length && !(best?.cost < CHASM_COST)) {
      for (const id of next) loaded.add(id);
      const found = (await Promise.all(next.map(linksOf))).flat();
      links.push(...found, ...found.map(reversed));
      best = cheapest(links, from, to);
      next = [...new Set(found.map((link) => link.to)).difference(loaded)].slice(0, MOST_LOADED - loaded.size);
    }
    return { steps: best?.steps ?? [], links };
  }

  function* warningsOf(steps, links, nameOf) {
    for (const step of steps) if (step.ends[1] !== "one") yield warningOf(step, nameOf(step.table), nameOf(step.to));
    const firstRepeat = steps.findIndex((step) => isMany(step, 0));
    if (firstRepeat >= 0 && firstRepeat < steps.findLastIndex((step) => isMany(step, 1)))
      yield "Chasm trap: a sum or count over any of these tables can be too high.";
    else if (steps.filter((step) => isMany(step, 1)).length > 1)
      yield "Fan trap: a sum or count over the earlier tables can be too high.";
    for (const step of steps) {
      const others = new Set(links.filter(({ table, to }) => table === step.table && to === step.to).map(pairsOf));
      others.delete(pairsOf(step));
      if (others.size)
        yield `${nameOf(step.table)} also joins to ${nameOf(step.to)} on ${[...others].join(", or on ")}.`;
    }
  }

  /** A field for the table to join `from` to. */
  function chooser(view, from) {
    const field = element("input", {
      ...{ class: "input", name: "to", list: "graph-suggestions", autocomplete: "off", spellcheck: "false" },
      ...{ "aria-label": `Join ${from.name} to`, placeholder: "Join to which table?" },
      oninput: () => field.setCustomValidity(""),
    });
    function onsubmit(event) {
      event.preventDefault();
      const typed = field.value
        .trim()
        .replace(/^source:/, "")
        .toLowerCase();
      const to = view.project.nodes.find(
        (node) =>
          ["model", "source", "seed", "snapshot", "relation"].includes(node.kind) && node.name.toLowerCase() === typed,
      );
      if (to) return view.change({ from: from.id, to: to.id, pick: null, column: null });
      field.setCustomValidity("No table has this name.");
      field.reportValidity();
    }
    return element("form", { class: "graph-join", onsubmit }, field, element("button", { class: "button" }, "Route"));
  }

  function cardsOf(view, entries, steps) {
    return entries.map((entry) => {
      const node = view.project.byId.get(entry.id);
      const joined = steps.flatMap((step) => [
        ...(step.table === entry.id ? step.columns : []),
        ...(step.to === entry.id ? step.to_columns : []),
      ]);
      const { isOpen } = view.openness(node);
      const rows = entry.columns
        .filter(({ name, field_of }) => joined.includes(name) || (isOpen && !field_of))
        .map(({ name, type }) => ({ name, type, marks: { lit: isOpen && joined.includes(name) } }));
      const marks = { subject: [view.state.from, view.state.to].includes(entry.id) };
      return { node, rows, isOpen, more: 0, tint: view.palette.colorOf(node), marks };
    });
  }

  const lineOf = (step) => ({
    from: { node: step.table, column: step.columns[0] },
    to: { node: step.to, column: step.to_columns[0] },
    ends: step.ends,
    title: `${pairsOf(step)}, ${step.ends.join(" to ")}, from ${step.reason}`,
    marks: { relationship: true },
  });

  function queryPanel(steps, from, to) {
    const sql = queryOf(steps);
    const copy = element("button", { class: "button", onclick: () => Catalog.code.copy(copy, sql) }, "Copy query");
    return [
      element("pre", { class: "graph-query", tabindex: 0 }, sql),
      panel.actions(copy),
      element(
        "p",
        { class: "muted" },
        element("code", {}, `catalog join ${from.name} ${to.name}`),
        " also looks for other routes.",
      ),
    ];
  }

  async function compose(view) {
    const { project, state } = view;
    const [from, to] = [state.from, state.to].map((id) => {
      if (id && !project.byId.has(id))
        throw new Problem(`This portal has no “${id}”. It may have been renamed or removed.`);
      return project.byId.get(id);
    });
    const route = to && (await search(from.id, to.id));
    const steps = route ? route.steps : await linksOf(from.id);
    const ids = new Set([from.id, ...steps.map((step) => step.to), ...(to ? [to.id] : [])]);
    const entries = await Promise.all(Array.from(ids, (id) => Catalog.lineage.entry(id)));
    const nameOf = (id) => project.byId.get(id).name;
    const grainOf = (id) => entries.find((entry) => entry.id === id).grain || "Grain not known";
    const item = (step) => ({
      node: project.byId.get(step.to),
      note: `${pairsOf(step)} · ${step.ends.join(" to ")} · ${grainOf(step.to)}`,
    });
    const notice = (text) => element("p", { class: "graph-health warning" }, text);
    const title = to ? `${from.name} to ${to.name}` : from.name;
    const picked = view.picked && view.picked !== from && view.picked;
    return {
      nodes: new Set(Array.from(ids, (id) => project.byId.get(id))),
      controls: { hops: null },
      drawing: drawCards(cardsOf(view, entries, steps), steps.map(lineOf), {
        aspect: view.aspect,
        gapX: 88,
        straight: 16,
      }),
      lines: [{ label: "one to many", marks: { relationship: true }, ends: ["one", "many"] }],
      status: `${count(ids.size, "table")} · ${count(steps.length, "join")}`,
      details: [
        panel.heading(view, to ? "Route" : "Joins", title, () => view.change({ from: null, to: null })),
        element("p", { class: "muted" }, `${from.name}: ${grainOf(from.id)}`),
        chooser(view, from),
        to &&
          !steps.length &&
          notice("No route was found nearby. The command catalog join searches the whole project."),
        route && Array.from(warningsOf(steps, route.links, nameOf), notice),
        panel.list(view, "Joins to", steps.map(item)),
        picked && panel.actions(panel.link(`Open ${picked.name}`, Catalog.nodeUrl(picked.id))),
        to && steps.length > 0 && queryPanel(steps, from, to),
      ],
    };
  }

  return { compose, chooser };
})();
