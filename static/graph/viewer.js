// What the two pages share. The address is the only state: an action changes it, and the page is composed anew.
//
// A page's compose(view) returns {drawing, nodes, status, controls, details, lines}: the nodes drawn, the values
// of its own controls, the contents of the panel, and the legend's entries for kinds of line, as in legend.js.
"use strict";
Catalog.graph.startViewer = async (main, signal, compose) => {
  const { element } = Catalog;
  const { loadProject, address, palette, panel, legend, makeStage, makeControls, Problem } = Catalog.graph;
  const { adding, toggling } = address;
  const root = main.querySelector(".graph");
  const [notice, warning, details, status, legendList] = ["notice", "warning", "panel", "status", "legend"].map(
    (name) => root.querySelector(`.graph-${name}`),
  );
  const stage = makeStage(root, act, signal);
  let project, showControls, latest, shown, rendered;

  const NOTHING_PICKED = { pick: null, column: null, folder: null };
  // Back passes over changes to these, which only alter how the same things look.
  const LOOKS = ["color", "columns", "toggled", "full"];

  const differences = (one, other) =>
    Object.keys({ ...one, ...other }).filter((name) => (one[name] || "") !== (other[name] || ""));

  function change(changes, camera = {}) {
    const state = Catalog.state.get();
    if (differences(state, { ...state, ...changes }).every((name) => LOOKS.includes(name))) Catalog.state.set(changes);
    else Catalog.state.push(changes);
    return render(camera);
  }

  /** After Back or Forward. The camera stays put if only the details have changed. */
  function followHistory() {
    const changed = differences(rendered, Catalog.state.get());
    if (!changed.length) return;
    const isSameSelection = changed.every((name) => name in NOTHING_PICKED || LOOKS.includes(name));
    render(isSameSelection ? { hold: rendered.pick ?? true } : {});
  }

  /** Centres the view on something else, keeping the colour scheme. */
  function restart(state) {
    const cleared = Object.keys(Catalog.state.get()).filter((name) => name !== "color");
    return change({ ...Object.fromEntries(cleared.map((name) => [name, null])), ...state });
  }

  async function act({ action, node: id, column, folder, box }) {
    const node = project.byId.get(id);
    const hold = { hold: id };
    switch (action) {
      case "dismiss":
        if (details.contains(document.activeElement)) stage.focus();
        return details.hidden || change(NOTHING_PICKED, { hold: shown.picked?.id ?? true });
      case "pick":
        return change({ ...NOTHING_PICKED, pick: id, column }, { ...hold, reveal: true });
      case "visit": {
        const more = shown.drawing.boxOf(id) ? {} : adding("also", [id]);
        return change(
          { ...NOTHING_PICKED, ...more, pick: id, column },
          { hold: shown.picked?.id ?? true, reveal: true },
        );
      }
      case "folder":
        await change({ ...NOTHING_PICKED, folder }, { hold: true });
        return stage.approach(box);
      case "toggle":
        return node.columns && change(toggling("toggled", id), hold);
      case "more":
        return change(shown.openness(node).isOpen ? adding("full", [id]) : toggling("toggled", id), hold);
      case "parents":
      case "children": {
        const neighbours = node[action].map((each) => each.id);
        return change(adding("also", neighbours), hold);
      }
    }
  }

  async function render(camera) {
    const turn = Symbol();
    latest = turn;
    rendered = Catalog.state.get();
    const isOvertaken = () => turn !== latest || signal.aborted;
    root.ariaBusy = "true";
    try {
      project = await loadProject();
      showControls ??= makeControls(root.querySelector("form"), project, {
        restart,
        change: (changes) => change(changes, "color" in changes ? { hold: true } : {}),
      });
      const view = { ...address.read(project), project, act, change, aspect: stage.aspect() };
      view.palette = palette.choose(project, view.state.color);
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
    warning.textContent = view.unmatched.map((term) => `Nothing matches “${term}”.`).join(" ");
    legendList.replaceChildren(...legend.items(lines, view.palette.legend(nodes)));
    showControls(view.state, { color: view.palette.name, columns: Boolean(view.state.columns), ...controls });
    stage.show(drawing, { hold, start: (view.picked ?? view.subject)?.id });
    if (reveal) stage.reveal(view.picked.id, view.state.column);
    shown = { ...view, drawing };
  }

  function explain(error) {
    stage.clear();
    showControls?.(Catalog.state.get(), {});
    details.hidden = true;
    status.textContent = "Nothing to show";
    warning.textContent = "";
    legendList.replaceChildren();
    notice.hidden = false;
    const offer = (node) =>
      element("button", { class: "button", onclick: () => restart({ node: node.id }).then(stage.focus) }, node.name);
    const offers = error.nearest?.length > 0 && [" Did you mean:", panel.actions(error.nearest.map(offer))];
    notice.replaceChildren(element("div", {}, error.message, offers));
    if (!(error instanceof Problem)) reportError(error);
  }

  root.addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && !target.closest("form")) act({ action: "dismiss" });
  });
  Catalog.state.follow(followHistory, signal);
  await render({});
};
