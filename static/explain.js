// Explain this number: a column's path back to the sources, with the author's SQL and the filters at each step.
"use strict";
(() => {
  const { element, lineage, code } = Catalog;
  const { counted, link, longList, partialNotice } = Catalog.answers;
  const KINDS = {
    passthrough: "copied",
    rename: "renamed",
    expression: "calculated",
    aggregate: "aggregated",
    window: "window function",
    constant: "constant",
    unknown: "not traced",
  };
  const CLAUSES = { filter: "Filtered by", join: "Joined on", group: "Grouped by", order: "Ordered by" };

  /** A passage keeps the indentation that its later lines had in the file; this takes out what they share. */
  function dedent(sql) {
    const indents = Array.from(sql.matchAll(/\n([ \t]*)\S/g), (match) => match[1].length);
    return indents.length ? sql.replace(new RegExp(`\n[ \t]{${Math.min(...indents)}}`, "g"), "\n") : sql;
  }

  const snippet = (sql) => element("pre", { class: "code snippet" }, element("code", {}, code.lines(dedent(sql))));

  function passage(label, { sql, line }, kind) {
    const where = element("small", {}, label, line > 0 && element("span", {}, `line ${line}`));
    return element("div", { class: `passage ${kind}` }, where, snippet(sql));
  }

  /** The model's whole SQL, drawn when opened, with this column's steps and the filters marked. */
  function inContext(entry, steps) {
    const draw = ({ currentTarget: details }) => {
      const marksFor = (passages, name) => passages.map((each) => code.locate(entry.sql, each)?.concat(name)).filter(Boolean);
      const marks = [...marksFor(entry.clauses.filter((clause) => clause.role === "filter"), "filter"), ...marksFor(steps, "step")];
      const pre = element("pre", { class: "code", tabindex: 0 }, element("code", {}, code.lines(entry.sql, { marks })));
      details.append(pre);
      const first = pre.querySelector("mark.step") ?? pre.querySelector("mark");
      pre.scrollTop = (first?.offsetTop ?? 0) - 80;
    };
    const details = element("details", {}, element("summary", {}, "Show in the model's SQL"));
    details.addEventListener("toggle", draw, { once: true });
    return details;
  }

  function drawHop({ ref, repeated, indent, showsClauses, startsBranch }) {
    const entry = lineage.known(ref.node);
    const column = entry?.column(ref.column);
    const name = entry ? link(ref.node, ref.column) : element("span", { class: "node" }, `${ref.relation}.${ref.column}`);
    const kind = !entry ? "outside the project" : repeated ? "see above" : (KINDS[column?.kind] ?? (entry.lineage ? KINDS.unknown : entry.kind));
    const steps = repeated ? [] : (column?.steps ?? []);
    const clauses = showsClauses ? entry.clauses : [];
    const item = element(
      "li",
      { class: ["hop", startsBranch && "branch", (repeated || !column?.sources.length) && "origin"].filter(Boolean).join(" ") },
      element("div", { class: "head" }, name, element("span", { class: "badge" }, kind), entry?.health.alerts && element("span", { class: `badge ${entry.health.status}` }, entry.health.status)),
      steps.toReversed().map((step) => passage(step.scope ? ["In ", element("b", {}, step.scope)] : "In the final select", step, "step")),
      clauses.map((clause) => passage(CLAUSES[clause.role], clause, clause.role)),
      column?.withheld && element("p", { class: "muted" }, "It also comes from a table that isn't published."),
      entry?.sql && (steps.length > 0 || clauses.length > 0) && inContext(entry, steps),
    );
    item.style.setProperty("--indent", Math.min(indent, 6));
    return item;
  }

  /** A chain of single sources stays level, and only a fork indents. A node's clauses are shown once. */
  function arrange(hops) {
    const above = [];
    const seen = new Set();
    return hops.map((hop) => {
      const parent = above[hop.depth - 1];
      const startsBranch = Boolean(parent) && lineage.known(parent.ref.node).column(parent.ref.column).sources.length > 1;
      const showsClauses = Boolean(hop.ref.node) && !seen.has(hop.ref.node);
      seen.add(hop.ref.node);
      return (above[hop.depth] = { ...hop, startsBranch, showsClauses, indent: (parent?.indent ?? 0) + startsBranch });
    });
  }

  function summary(hops, entries) {
    const isOrigin = ({ ref, repeated, depth }) => depth > 0 && !repeated && !lineage.known(ref.node)?.column(ref.column)?.sources.length;
    const origin = ({ ref }) => element("li", {}, ref.node ? link(ref.node, ref.column) : `${ref.relation}.${ref.column}`);
    const filters = entries.flatMap((entry) => entry.clauses.filter((clause) => clause.role === "filter").map((clause) => ({ entry, clause })));
    const filter = ({ entry, clause }) => element("li", {}, snippet(clause.sql), link(entry.id));
    const part = (title, name, items, draw) =>
      items.length > 0 && element("section", {}, element("h3", {}, title), longList({ class: `plain ${name}` }, items, draw, 6));
    const origins = hops.filter(isOrigin);
    return [
      part(`Starts from ${counted(origins.length, "column")}`, "origins", origins, origin),
      part(`${counted(filters.length, "filter")} on the way`, "filters", filters, filter),
    ];
  }

  Catalog.explain = async (entry, name) => {
    const hops = arrange(await lineage.trace(entry.id, name));
    const entries = hops.filter((hop) => hop.showsClauses).map((hop) => lineage.known(hop.ref.node));
    const partial = entries.filter((each) => each.lineage && each.lineage !== "complete").map((each) => each.id);
    const description = document.getElementById(`column-${name}`)?.querySelector(".prose > p:not(.note)");
    const isLoaded = !entry.lineage && element("p", { class: "muted" }, `No SQL in this project makes it: it starts here, in this ${entry.kind}.`);
    return [
      description && element("p", { class: "meaning" }, description.textContent),
      partialNotice(partial, "steps may be missing"),
      summary(hops, entries),
      isLoaded || element("section", {}, element("h3", {}, "Step by step, back to the sources"), longList({ class: "plain hops" }, hops, drawHop, 80)),
    ];
  };
})();
