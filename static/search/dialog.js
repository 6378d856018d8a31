// The search dialog: a combobox over Catalog.search.find.
"use strict";
(() => {
  const { element, search } = Catalog;
  const PAGE = 20;
  const FILTERS = { project: "Any project", type: "Any type", layer: "Any layer", tag: "Any tag" };
  const TIPS = [
    ["which customers were refunded?", "A question in plain words"],
    ["net revenue", "Words from a name or a description, even misspelt"],
    ["clv", "Initials, such as those of customer_lifetime_value"],
    ["orders.status", "A column of one table"],
    ["tag:finance type:column", "Filters, typed or chosen above"],
    ['"net revenue" -test*', "An exact phrase, and words to leave out"],
  ];

  /** The text with the words that were found marked. */
  function marked(text, highlights) {
    const spaced = text.replace(/[a-z](?=[A-Z])/g, "$&\0"); // so that each part of a camelCase name is a word
    const parts = [];
    let shown = 0;
    for (const [start, end] of search.terms.wordSpans(spaced)) {
      if (!highlights.has(search.terms.runs(spaced.slice(start, end)).join(""))) continue;
      parts.push(
        spaced.slice(shown, start).replaceAll("\0", ""),
        element("mark", {}, spaced.slice(Math.max(start, shown), end)),
      );
      shown = end;
    }
    return [...parts, spaced.slice(shown).replaceAll("\0", "")];
  }

  /** Why a table is listed, and what it lacks beyond the words that the best hit lacks. */
  function reasons({ columns = [], relatedTo, missed = [] }, highlights, missedByBest) {
    if (relatedTo) return element("small", { class: "reasons" }, `Related to ${relatedTo}`);
    const lacks = missed.length > 0 && String(missed) !== String(missedByBest) && `Lacks: ${missed.join(", ")}`;
    const found = columns.length > 0 && ["Columns: ", marked(columns.join(", "), highlights), lacks && " · "];
    return (found || lacks) && element("small", { class: "reasons" }, found, lacks);
  }

  function drawHit(hit, highlights, missedByBest) {
    const name = hit.column
      ? [element("span", { class: "muted" }, hit.name, "."), element("wbr"), marked(hit.column, highlights)]
      : marked(hit.label || hit.name, highlights);
    const others =
      hit.others?.length > 0 &&
      element("small", { class: "others" }, `Also in ${Catalog.number(hit.others.length)} more`);
    return element(
      "a",
      { role: "option", tabindex: -1, href: Catalog.nodeUrl(hit.id, hit.column), "data-stage": hit.stage },
      element("b", {}, element("i", { class: "swatch" }), name),
      element("span", { class: "badge" }, hit.column ? "column" : hit.kind.replaceAll("_", " ")),
      element("small", {}, marked(hit.summary, highlights)),
      others || element("small", { class: "others" }, hit.layer),
      reasons(hit, highlights, missedByBest),
    );
  }

  class SearchDialog {
    input = element("input", {
      type: "search",
      role: "combobox",
      placeholder: "Ask a question, or search tables and columns",
      "aria-label": "Search",
      "aria-controls": "search-results",
      "aria-expanded": "false",
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      oninput: () => this.update(),
      onkeydown: (event) => this.onKey(event),
    });
    selects = Object.entries(FILTERS).map(([name, any]) =>
      element(
        "select",
        { class: "input", name, "aria-label": `Filter by ${name}`, onchange: () => this.update() },
        element("option", { value: "" }, any),
      ),
    );
    status = element("small", { role: "status" });
    note = element("p", { class: "note", "aria-live": "polite", hidden: true });
    results = element("div", { id: "search-results", role: "listbox", "aria-label": "Results", hidden: true });
    more = element(
      "button",
      { class: "button small more", hidden: true, onclick: () => this.update(this.limit + PAGE * 2) },
      "Show more",
    );
    tips = element(
      "dl",
      { class: "tips" },
      TIPS.map(([example, meaning]) => [element("dt", {}, element("code", {}, example)), element("dd", {}, meaning)]),
    );
    dialog = element(
      "dialog",
      {
        class: "search",
        "aria-label": "Search",
        onclose: () => this.dialog.remove(),
        onclick: (event) => this.onClick(event),
      },
      element(
        "header",
        {},
        this.input,
        element(
          "button",
          { class: "button quiet small", "aria-label": "Esc closes the search", onclick: () => this.dialog.close() },
          "Esc",
        ),
      ),
      element("div", { class: "filters" }, this.selects, this.status),
      element("div", { class: "found", tabindex: 0 }, this.note, this.tips, this.results, this.more),
    );

    async open(query) {
      search.loadIndex().then((index) => index.tables()); // while the dialog is drawn and the user types
      document.body.appendChild(this.dialog).showModal();
      Catalog.closeOnBack(this.dialog, "search");
      this.input.value = query;
      await this.update();
      const { filters } = await search.loadIndex();
      for (const select of this.selects) {
        select.hidden = select.name === "project" && filters.project.length === 0;
        select.append(
          ...filters[select.name].map((value) =>
            element("option", { value }, select.name === "type" ? value.replaceAll("_", " ") : value),
          ),
        );
      }
    }

    update(limit = PAGE) {
      const chosen = Object.fromEntries(this.selects.map((select) => [select.name, select.value]));
      const isEmpty = !this.input.value.trim() && !this.selects.some((select) => select.value);
      const isCurrent = () => this.pending === pending; // an earlier answer may arrive after a later one
      const pending = search.find(this.input.value, chosen, limit).then(
        (answer) => isCurrent() && this.show(answer, limit, isEmpty),
        (error) => isCurrent() && this.showError(error),
      );
      this.pending = pending;
      return pending;
    }

    showError(error) {
      this.show({ hits: [], total: 0 }, PAGE, true);
      this.status.textContent = error.message;
    }

    show({ hits, total, highlights, corrections = [], missed = [] }, limit, isEmpty) {
      this.limit = limit;
      this.results.replaceChildren(
        ...hits.map((hit, at) => Object.assign(drawHit(hit, highlights, missed), { id: `search-hit-${at}` })),
      );
      this.results.hidden = !hits.length;
      this.tips.hidden = hits.length > 0;
      this.more.hidden = total <= limit;
      this.input.setAttribute("aria-expanded", hits.length > 0);
      const tally = total ? Catalog.count(total, "result") : "Nothing found";
      this.status.textContent = isEmpty ? "" : tally;
      const notes = Array.from(corrections, ([typed, meant]) => `Showing “${meant}” for “${typed}”.`);
      if (missed.length) notes.push(`The best match lacks: ${missed.join(", ")}.`);
      this.note.textContent = notes.join(" ");
      this.note.hidden = !total || !notes.length;
      this.choose(limit > PAGE ? limit - PAGE * 2 : 0);
      if (limit > PAGE) this.input.focus();
    }

    choose(position) {
      const options = Array.from(this.results.children);
      this.position = (position + options.length) % options.length;
      for (const [at, option] of options.entries()) option.setAttribute("aria-selected", at === this.position);
      options[this.position]?.scrollIntoView({ block: "nearest" });
      if (options.length) this.input.setAttribute("aria-activedescendant", options[this.position].id);
      else this.input.removeAttribute("aria-activedescendant");
    }

    async onKey(event) {
      if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Escape") return this.dialog.close();
      await this.pending;
      if (event.key === "Enter") this.results.children[this.position]?.click();
      else this.choose(this.position + (event.key === "ArrowDown" ? 1 : -1));
    }

    onClick(event) {
      if (event.target === this.dialog) return this.dialog.close();
      const link = event.target.closest("a");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.dialog.close("navigation");
      // The hit takes the place of the dialog's history entry, so that one Back returns to the page.
      if (history.state?.dialog === "search") location.replace(link.href);
      else location.assign(link.href);
    }
  }

  Catalog.openSearch = (query) => document.querySelector("dialog.search[open]") ?? new SearchDialog().open(query);
})();
