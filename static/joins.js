// A join's SQL and its warning, for a node's page and for routes in the relationships view.
"use strict";
Catalog.joins = (() => {
  const { element } = Catalog;

  /** As `join_query` in catalog/dictionary/questions/joins/sql.py. */
  function queryOf(steps) {
    const aliases = [steps[0].aliases[0], ...steps.map((step) => step.aliases[1])];
    const joins = steps.map(
      (step) => `left join ${step.items[1]}\n    on ${step.equal.map((pair) => pair.join(" = ")).join(" and ")}`,
    );
    return [`select ${aliases.map((alias) => `${alias}.*`).join(", ")}`, `from ${steps[0].items[0]}`, ...joins].join(
      "\n",
    );
  }

  /** The words of `join_warning` in catalog/dictionary/wording.py, given the two tables' names. */
  const warningOf = ({ ends, to_columns }, table, to) =>
    ends[1] === "many"
      ? `Rows multiply: a row of ${table} is repeated for each row of ${to} that it matches.`
      : `Rows may multiply: nothing proves that ${to} has only one row for each ${to_columns.join(", ")}.`;

  /** As `join_row` in site_templates/fragments.html. */
  function rowOf({ ends, columns, to_columns }, to) {
    const sides = new Set([columns.join(", "), to_columns.join(", ")]);
    return `${ends.join(" to ")} ${to} on ${[...sides].join(" = ")}`;
  }

  /** What the join at this position in a node's "Joins to" shows when it is opened. `row` is its text there. */
  async function describe(id, position, row) {
    const entry = await Catalog.lineage.entry(id);
    const link = entry.joining.links?.[position];
    const to = link && (await Catalog.lineage.entry(link.to));
    if (!link || rowOf(link, to.name) !== row) {
      return [element("p", { class: "prose" }, "The portal has changed since this page was loaded. Reload it.")];
    }
    const query = element("pre", { class: "code", tabindex: 0 }, queryOf([link]));
    Catalog.code.highlight(query);
    const about = element(
      "div",
      { class: "prose" },
      link.ends[1] !== "one" && element("p", {}, warningOf(link, entry.name, to.name)),
      element("p", {}, Catalog.answers.link(to.id), `: ${to.grain || "Grain not known"}. Known from ${link.reason}.`),
    );
    return [about, query];
  }

  return { queryOf, warningOf, describe };
})();
