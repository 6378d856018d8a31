// A node's page: its columns' links, joins, code tabs, and the buttons that open a column's explanation or impact.
"use strict";
Catalog.page("node", (main, signal) => {
  const { element, code, state } = Catalog;
  const MOST_UNFOLDED = 12;
  const node = main.querySelector("[data-node]").dataset.node;
  const columnOf = (row) => row.id.slice("column-".length);

  async function inspect(question, column) {
    const scripts = Catalog.require("lineage.js", "answers.js", "explain.js", "impact.js", "inspector.js");
    await Promise.all([scripts, Catalog.style("dialogs.css")]);
    Catalog.inspect(question, node, column);
  }

  /** Only the first link to each table is written in full. column_rows.py says how the others are shortened. */
  function completeLinks(table) {
    const pages = new Map();
    for (const link of table.querySelectorAll(":scope > tbody > tr > :nth-child(n + 3) a, .note > a")) {
      if (link.href) {
        const name = link.querySelector("i")?.textContent.slice(0, -1);
        pages.set(name, link.getAttribute("href").replace(/#column-.*/, ""));
        continue;
      }
      const text = link.textContent;
      const [name, column] = pages.has(text) ? [text, columnOf(link.closest("tr"))] : text.split(/\.(?!.*\.)/);
      link.href = `${pages.get(name)}#column-${column}`;
      link.replaceChildren(element("i", {}, name, "."), element("b", {}, column));
    }
  }

  function addFilter(heading) {
    const label = "Filter columns";
    const filter = { type: "search", "data-filter": "#columns tbody tr", placeholder: label, "aria-label": label };
    const none = element("p", { class: "empty", "data-no-match": true, hidden: true }, "No column matches.");
    heading.after(element("input", { class: "input", ...filter }));
    main.querySelector("#columns > .card").append(none);
  }

  function addColumnActions(table) {
    table.tHead.rows[0].append(element("th", {}, element("span", { class: "visually-hidden" }, "Actions")));
    for (const row of table.tBodies[0].rows) {
      const column = columnOf(row);
      const ask = (question, label, title) =>
        element(
          "button",
          { class: "button quiet small", "aria-label": `${title} ${column}`, onclick: () => inspect(question, column) },
          label,
        );
      // Let a long name wrap after an underscore rather than inside a word.
      const name = Array.from(row.cells[0].childNodes).find((child) => child instanceof Text);
      name?.replaceWith(...name.textContent.split(/(?<=_)/).flatMap((part) => [part, element("wbr")]));
      for (const link of row.querySelectorAll(":scope > :nth-child(n + 3) a")) link.title = link.textContent;
      row.append(
        element(
          "td",
          { class: "ask" },
          !table.matches(".loaded") && ask("explain", "Explain", "Explain"),
          ask("impact", "Impact", "Impact of"),
        ),
      );
    }
  }

  /** Gives a column with many fields a button that shows them. */
  function foldFields(table) {
    for (const row of table.querySelectorAll(":scope > tbody > tr:not(.field):has(+ .field)")) {
      const fields = [];
      for (let next = row.nextElementSibling; next?.matches(".field"); next = next.nextElementSibling)
        fields.push(next);
      if (fields.length <= MOST_UNFOLDED) continue;
      const button = element("button", { class: "button quiet small fold" }, Catalog.count(fields.length, "field"));
      const show = (isOpen) => {
        button.setAttribute("aria-expanded", isOpen);
        for (const field of fields) field.classList.toggle("folded", !isOpen);
      };
      button.onclick = () => show(fields[0].matches(".folded"));
      row.cells[0].append(button);
      show(false);
    }
  }

  function listColumns(query) {
    const names = Array.from(main.querySelector("table.columns").tBodies[0].rows, columnOf);
    query.textContent = `select\n    ${names.join(",\n    ")}${query.textContent.slice("select *".length)}`;
  }

  function makeTabs(listing) {
    const panes = Array.from(listing.querySelectorAll("pre"));
    const tabs = panes.map((pane) => {
      const tab = element(
        "button",
        { class: "button quiet small", onclick: () => show(pane) },
        pane.previousElementSibling.textContent,
      );
      pane.previousElementSibling.remove();
      return tab;
    });
    const copy = element("button", { class: "button small" }, "Copy");
    async function show(chosen) {
      for (const [position, pane] of panes.entries()) {
        pane.hidden = pane !== chosen;
        tabs[position].setAttribute("aria-pressed", pane === chosen);
      }
      copy.onclick = () => code.copy(copy, chosen.textContent);
      copy.disabled = chosen.matches("[data-pending]");
      if (copy.disabled) {
        chosen.textContent = "";
        chosen.textContent = (await Catalog.load(`entries/${Catalog.safeName(node)}`)).sql;
        delete chosen.dataset.pending;
        copy.disabled = false;
      }
      code.highlight(chosen, chosen.id === "query" ? "sql" : listing.dataset.language);
    }
    listing.prepend(element("div", { class: "tabs" }, tabs, copy));
    show(panes[0]);
  }

  function foldJoin(item, position) {
    const [ends, doubt] = [item.querySelector("i"), item.querySelector("small")];
    const badge = element("span", { class: doubt ? "badge warning" : "badge" }, ends.textContent);
    doubt?.remove();
    const row = item.textContent.trim();
    ends.remove();
    const join = element("details", {}, element("summary", {}, badge, element("span", {}, ...item.childNodes), doubt));
    async function fill() {
      await Catalog.require("lineage.js", "answers.js", "joins.js");
      join.append(...(await Catalog.joins.describe(node, position, row)));
    }
    item.appendChild(join).addEventListener("toggle", fill, { once: true });
  }

  for (const step of [completeLinks, addColumnActions, foldFields])
    main.querySelectorAll("table.columns").forEach(step);
  main.querySelectorAll("[data-star]").forEach(listColumns);
  main.querySelectorAll(".listing").forEach(makeTabs);
  main.querySelectorAll("#columns > header > h2:only-child").forEach(addFilter);
  const route = element("a", { href: Catalog.url("erd.html", { from: node }) }, "Find a route to another table");
  main.querySelector("#joins > header")?.append(route);
  main.querySelectorAll("#joins li").forEach(foldJoin);
  for (const test of main.querySelectorAll("#tests details")) {
    test.addEventListener("toggle", () => {
      for (const pre of test.querySelectorAll("pre.code")) code.highlight(pre);
    });
  }
  main.querySelector("[data-impact]")?.addEventListener("click", () => inspect("impact", null));
  for (const button of main.querySelectorAll("[data-copy]")) {
    button.addEventListener("click", () => code.copy(button, document.getElementById(button.dataset.copy).textContent));
  }

  function inspectWhatIsAsked() {
    const { explain, impact } = state.get();
    if (explain) inspect("explain", explain);
    else if (impact) inspect("impact", impact === "*" ? null : impact);
  }
  inspectWhatIsAsked();
  state.follow(inspectWhatIsAsked, signal);
});
