// What the two pages share. The address is the only state: an action changes it, and the page is composed anew.
//
// A page's compose(view) returns {drawing, nodes, status, controls, details, lines}: the nodes drawn, the values
// of its own controls, the contents of the panel, and the legend's entries for kinds of line.
"use strict";
Catalog.graph.startViewer = async (main, signal, compose) => {
  const { element } = Catalog;
  const { loadProject, selector, palette, shapes, panel, makeStage, makeControls, Problem } = Catalog.graph;
  const root = main.querySelector(".graph");
  const [notice, details, status, legend] = ["notice", "panel", "status", "legend"].map((name) =>
    root.querySelector(`.graph-${name}`),
  );
  const stage = makeStage(root, act, signal);
  let project, showControls, latest, shown;

  // Lists of node ids, as they are kept in the address.
  const readIds = (name) =>
    new Set(
      (Catalog.state.get()[name] ?? "")
        .split(",")
        .filter(Boolean)
        .map((id) => id.replaceAll("~2c", ",")),
    );
  const writeIds = (ids) => Array.from(ids, (id) => id.replaceAll(",", "~2c")).join(",");
  const adding = (name, ids) => ({ [name]: writeIds(readIds(name).union(new Set(ids))) });
  const isOpen = (id) => Boolean(Catalog.state.get().columns) !== readIds("toggled").has(id);
  const NOTHING_PICKED = { pick: null, column: null, folder: null };

  function change(changes, camera = {}) {
    Catalog.state.set(changes);
    return render(camera);
  }

  /** A new subject, in the same colours. */
  function restart(state) {
    const cleared = Object.keys(Catalog.state.get()).filter((name) => name !== "color");
    return change({ ...Object.fromEntries(cleared.map((name) => [name, null])), ...state });
  }

  async function act({ action, node: id, column, folder, box }) {
    const hold = { hold: id };
    const toggle = () => ({ toggled: writeIds(readIds("toggled").symmetricDifference(new Set([id]))) });
    switch (action) {
      case "dismiss":
        if (details.contains(document.activeElement)) stage.focus();
        return details.hidden || change(NOTHING_PICKED, { hold: shown.picked ?? true });
      case "pick":
        return change({ ...NOTHING_PICKED, pick: id, column }, { ...hold, reveal: true });
      case "visit": {
        const more = shown.drawing.boxOf(id) ? {} : adding("also", [id]);
        return change({ ...NOTHING_PICKED, ...more, pick: id, column }, { hold: shown.picked ?? true, reveal: true });
      }
      case "folder":
        await change({ ...NOTHING_PICKED, folder }, { hold: true });
        return stage.approach(box);
      case "toggle":
        return project.byId.get(id).columns && change(toggle(), hold);
      case "more":
        return change(isOpen(id) ? adding("full", [id]) : toggle(), hold);
      case "parents":
      case "children":
        return change(
          adding(
            "also",
            project.byId.get(id)[action].map((node) => node.id),
          ),
          hold,
        );
    }
  }

  function namedLike(text) {
    const part = text
      .toLowerCase()
      .replace(/\d*\+\d*|\*/g, "")
      .trim()
      .replaceAll(" ", "_");
    const alike = project.nodes.filter((node) => !node.hidden && node.name.toLowerCase().includes(part));
    return alike.sort((a, b) => a.name.length - b.name.length).slice(0, 8);
  }

  function viewOf(state) {
    const known = (id) => project.byId.get(id);
    if (state.node && !known(state.node))
      throw new Problem(`This portal has no “${state.node}”. It may have been renamed or removed.`);
    const selected = state.select?.trim() ? selector.select(project, state.select) : undefined;
    if (selected?.size === 0) throw new Problem(`Nothing matches “${state.select}”.`, namedLike(state.select));
    const full = readIds("full");
    return {
      ...{ project, state, selected, act, change },
      subject: known(state.node),
      picked: known(state.pick ?? (state.column && state.node)),
      excluded: selector.select(project, state.exclude ?? ""),
      also: new Set([...readIds("also")].map(known).filter(Boolean)),
      openness: ({ id }) => ({ isOpen: isOpen(id), isFull: full.has(id) }),
      steps: (name, usual) =>
        state[name] === "all" ? Infinity : /^\d+$/.test(state[name]) ? Number(state[name]) : usual,
      palette: palette.choose(project, state.color),
      aspect: stage.aspect(),
    };
  }

  async function render(camera) {
    const turn = (latest = Symbol());
    const isOvertaken = () => turn !== latest || signal.aborted;
    root.ariaBusy = "true";
    try {
      [project] = await Promise.all([loadProject(), shapes.loadFont()]);
      showControls ??= makeControls(root.querySelector("form"), project, {
        restart,
        change: (changes) => change(changes, "color" in changes ? { hold: true } : {}),
      });
      const view = viewOf(Catalog.state.get());
      const composed = await compose(view);
      if (!isOvertaken()) present(view, composed, camera);
    } catch (error) {
      if (!isOvertaken()) explain(error);
    }
    if (!isOvertaken()) root.ariaBusy = "false";
  }

  function present(view, { drawing, nodes, controls, lines = [], ...page }, { hold, reveal }) {
    const focused = details.contains(document.activeElement) && document.activeElement;
    notice.hidden = true;
    details.hidden = !page.details;
    details.replaceChildren(element("div", { tabindex: -1 }, page.details));
    if (focused) (details.querySelector(`[name="${focused.name}"]`) ?? details.firstChild).focus();
    status.textContent = page.status;
    legend.replaceChildren(
      ...lines.map(({ label, kind }) => element("li", {}, element("span", { class: `graph-line ${kind}` }), label)),
      ...view.palette.legend(nodes).map(({ label, color }) => element("li", {}, panel.swatch(color), label)),
    );
    showControls(view.state, { color: view.palette.name, columns: Boolean(view.state.columns), ...controls });
    stage.show(drawing, { hold, start: (view.picked ?? view.subject)?.id });
    if (reveal) stage.reveal(view.picked.id, view.state.column);
    shown = { drawing, picked: view.picked?.id };
  }

  function explain(error) {
    stage.clear();
    showControls?.(Catalog.state.get(), {});
    details.hidden = true;
    status.textContent = "Nothing to show";
    legend.replaceChildren();
    notice.hidden = false;
    const offer = (node) =>
      element("button", { class: "button", onclick: () => restart({ node: node.id }).then(stage.focus) }, node.name);
    const offers = error.nearest?.length > 0 && [" Did you mean:", panel.actions(error.nearest.map(offer))];
    notice.replaceChildren(element("div", {}, error.message, offers));
    if (!(error instanceof Problem)) reportError(error);
  }

  root.addEventListener(
    "keydown",
    (event) => event.key === "Escape" && !event.target.matches("input") && act({ action: "dismiss" }),
  );
  await render({});
};
