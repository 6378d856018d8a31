// What every page does: the theme, dialogs, opening search, filtering a table, anchors, diagrams, and dbt's own links.
"use strict";
(() => {
  function toggleTheme() {
    const { dataset } = document.documentElement;
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    dispatchEvent(new Event("themechange"));
    try {
      localStorage["catalog-theme"] = dataset.theme;
    } catch {} // some sandboxes refuse storage; the choice then lasts only for this page
  }

  function addTools(tools) {
    const { element } = Catalog;
    const search = { "data-open-search": true, "aria-label": "Search", "aria-keyshortcuts": "/ Control+K" };
    const theme = { "data-theme-toggle": true, "aria-label": "Switch between light and dark" };
    const words = [element("span", {}, "Search"), element("kbd", {}, "/")];
    tools.append(
      element("button", { class: "button search-button", ...search }, words),
      element("button", { class: "button quiet square", ...theme }),
    );
  }

  let goingBack;

  /**
   * Gives an open dialog a history entry, so that Back closes it and stays on the page. Closing it in another way
   * drops the entry, unless it is closed with the value "navigation".
   */
  Catalog.closeOnBack = async (dialog, name) => {
    const isOnEntry = () => history.state?.dialog === name;
    await goingBack;
    if (!dialog.open) return;
    if (!isOnEntry()) Catalog.state.push({}, name);
    const closeIfLeft = () => isOnEntry() || dialog.close("navigation");
    addEventListener("popstate", closeIfLeft);
    dialog.addEventListener("close", () => {
      removeEventListener("popstate", closeIfLeft);
      if (dialog.returnValue === "navigation" || !isOnEntry()) return;
      goingBack = new Promise((resolve) => addEventListener("popstate", resolve, { once: true }));
      history.back();
    });
  };

  /** Keys that are pressed while the dialog loads are added to the query, so that none is lost. */
  async function openSearch(query = "") {
    function keep(event) {
      if (event.key.length !== 1 || event.ctrlKey || event.metaKey) return;
      query += event.key;
      event.preventDefault();
    }
    addEventListener("keydown", keep, true);
    try {
      Catalog.load("search/index"); // which the dialog needs next
      await Promise.all([Catalog.require("search.js"), Catalog.style("dialogs.css")]);
    } finally {
      removeEventListener("keydown", keep, true);
    }
    Catalog.openSearch(query);
  }

  function onKey(event) {
    const isTyping = event.target.closest?.("input, textarea, select");
    const isChord = event.ctrlKey || event.metaKey;
    if (isChord ? event.key.toLowerCase() === "k" : event.key === "/" && !isTyping) {
      event.preventDefault();
      openSearch();
    }
  }

  function filterRows(input) {
    const parts = input.value.toLowerCase().split(/\s+/);
    const rows = Array.from(document.querySelectorAll(input.dataset.filter));
    for (const row of rows) {
      const text = Array.from(row.querySelectorAll(":scope > :nth-child(-n + 2)"), (cell) => cell.textContent)
        .join(" ")
        .toLowerCase();
      row.hidden = !parts.every((part) => text.includes(part));
    }
    document.querySelector("[data-no-match]").hidden = rows.some((row) => !row.hidden);
  }

  let anchor;

  /** Highlights the anchor's element. CSS's :target can't, since the single file keeps its route in the hash. */
  function showAnchor({ type }) {
    const written = Catalog.host.address().hash.slice(1);
    if (type === "hashchange" && written === anchor) return; // only the single file's state has changed
    anchor = written;
    const name = new URLSearchParams(`name=${written.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("name");
    const target = name && document.getElementById(name);
    document.querySelector(".target")?.classList.remove("target");
    if (!target) return;
    target.hidden = false;
    target.classList.add("target");
    target.scrollIntoView();
    if (target.matches("main:not(:focus-within)")) target.focus();
  }

  /** Redirects a link made for dbt's docs, such as #!/model/<unique_id>. An unknown id becomes a search. */
  async function followOldLink() {
    const [, kind, written, section] = location.hash.match(/^#!\/(\w+)\/([^#?]+)[^#]*(?:#(columns|code))?/) ?? [];
    if (!written || kind === "overview") return;
    const id = decodeURIComponent(written);
    const { nodes, tests } = await Catalog.load("old_links");
    const page = (node, anchor) => Catalog.url(`nodes/${Catalog.safeName(node)}.html`, {}, anchor);
    if (nodes.includes(id)) location.replace(page(id, section));
    else if (Object.hasOwn(tests, id)) location.replace(page(tests[id], "tests"));
    else openSearch(id.split(".").slice(2).join(" ") || id);
  }

  async function drawDiagrams(main) {
    const blocks = main.querySelectorAll("pre:has(> .language-mermaid)");
    if (!blocks.length) return;
    await Catalog.require("vendor/mermaid/mermaid.min.js", "diagrams.js");
    Catalog.drawDiagrams(blocks);
  }

  Catalog.page("*", (main, signal) => {
    document.querySelectorAll(".masthead .tools:empty").forEach(addTools);
    document.querySelector("[data-theme-toggle]")?.addEventListener("click", toggleTheme);
    for (const button of document.querySelectorAll("[data-open-search]"))
      button.addEventListener("click", () => openSearch(button.dataset.openSearch));
    main.addEventListener("input", ({ target }) => target.dataset.filter && filterRows(target));
    addEventListener("keydown", onKey, { signal });
    for (const change of ["hashchange", "anchorchange"]) addEventListener(change, showAnchor, { signal });
    addEventListener("hashchange", followOldLink, { signal });
    followOldLink();
    drawDiagrams(main);
  });
})();
