// Nodes as cards with rows of columns, and the links between them: the drawing of both pages.
//
// A card is {node, tint, marks, rows, more, isOpen, unseen}. `marks` are classes; `more` counts the columns
// left out; `unseen` counts the {parents, children} that aren't drawn. A row is {name, type, badge, marks}.
// A link is {from, to, marks, title, ends}, from and to each a {node, column}; `ends` names two of ENDS.
"use strict";
Catalog.graph.cards = (() => {
  const { layout, palette, count, kindOf } = Catalog.graph;
  const { svg, classes, measure, shorten, route } = Catalog.graph.shapes;
  const [HEADER, ROW, PADDING, BADGE] = [46, 24, 12, 22];
  const [NARROWEST, WIDEST] = [136, 320];
  const ROWS_AT_FIRST = 24;

  // Drawn from the side of a card; `out` is 1 or -1, the direction in which the link leaves it.
  const ENDS = {
    none: () => "",
    arrow: (out) => `m${out * 5.5}-3.5l${out * -4.5} 3.5l${out * 4.5} 3.5`,
    one: (out) => `m${out * 9}-5v10`,
    many: (out) => `m0-6l${out * 11} 6l${out * -11} 6`,
  };

  /** The rows of a card: those that `always` picks, and when it is open the first few or all of the others. */
  function visible(columns, always, { isOpen, isFull }) {
    const limit = isFull || columns.length <= ROWS_AT_FIRST + 3 ? Infinity : ROWS_AT_FIRST;
    return columns.filter((column, index) => always(column) || (isOpen && index < limit));
  }

  const subtitleOf = (node) => (node.kind === "model" && node.layer !== "models" ? `${kindOf(node)} · ${node.layer}` : kindOf(node));
  const isTroubled = (node) => ["failing", "warning", "upstream"].includes(node.health);
  const toggleWidth = (node) => (node.columns ? measure(String(node.columns), "note") + 26 : 0);
  const typeOf = (row) => shorten((row.type ?? "").toLowerCase(), "note", 96);
  const rowTop = (index) => HEADER + 3 + index * ROW;

  function size(card) {
    const { node, rows, more } = card;
    const indent = rows.some((row) => row.badge) ? BADGE : 0;
    const widest = rows.reduce(
      (width, row) => Math.max(width, indent + measure(row.name, "label") + measure(typeOf(row), "note") + 14),
      Math.max(measure(node.title, "title") + (isTroubled(node) ? 20 : 0), measure(subtitleOf(node), "note") + toggleWidth(node)),
    );
    const lines = rows.length + (more ? 1 : 0);
    const width = Math.min(WIDEST, Math.max(NARROWEST, widest + 2 * PADDING + 2));
    return { ...card, indent, width, height: lines ? rowTop(lines) + 3 : HEADER, port: HEADER / 2 };
  }

  function draw(cards, links, { aspect, gapX = 44, straight = 6 }) {
    const boxes = new Map(cards.map((card) => [card.node.id, size(card)]));
    const edges = links.map((link) => ({ link, from: boxes.get(link.from.node), to: boxes.get(link.to.node), strand: link.from.column }));
    const whole = layout.arrange([...boxes.values()], edges, { gapX, gapY: cards.length < 80 ? 28 : 16, aspect });

    const targets = new Map();
    const target = (element, box, about) => targets.set(JSON.stringify(about), { element, box, ...about, linked: [], lines: [] }) && element;
    const drawn = Array.from(boxes.values(), (box) => drawCard(box, target));
    const lines = edges.map((edge) => {
      const ends = [edge.link.from, edge.link.to].map(
        ({ node, column }) => targets.get(JSON.stringify({ action: "pick", node, column })) ?? targets.get(JSON.stringify({ action: "pick", node })),
      );
      const line = drawLink(edge, ...ends.map(({ box }) => box), straight);
      ends.forEach((end, index) => (end.linked.push(ends[1 - index]), end.lines.push(line)));
      return line;
    });
    const layers = Object.groupBy(lines, (line) => (line.classList.contains("lit") ? "above" : "below"));
    const element = svg("g", {}, svg("g", { "aria-hidden": true }, layers.below ?? [], layers.above ?? []), drawn);
    return { ...whole, element, targets, marks: [...boxes.values()], boxOf: (id) => boxes.get(id) };
  }

  function drawLink({ link, lanes }, from, to, straight) {
    const isBackward = to.x < from.x;
    const [left, right] = isBackward ? [to, from] : [from, to];
    const [leftEnd, rightEnd] = (link.ends ?? ["none", "arrow"])[isBackward ? "toReversed" : "slice"]().map((name) => ENDS[name]);
    const isLoop = left.x === right.x;
    const start = { x: left.x + left.width, y: left.y + left.height / 2 };
    const end = { x: isLoop ? start.x : right.x, y: right.y + right.height / 2 };
    const bend = start.x + straight + 22;
    const path = isLoop ? `M${start.x} ${start.y}h${straight}C${bend} ${start.y} ${bend} ${end.y} ${end.x + straight} ${end.y}H${end.x}` : route(start, lanes, end, straight);
    return svg(
      "g",
      { class: `link ${classes(link.marks)}`, "data-from": link.from.node, "data-to": link.to.node },
      link.title && svg("title", {}, link.title),
      svg("path", { class: "line", d: path }),
      svg("path", { class: "ends", d: `M${start.x} ${start.y}${leftEnd(1)}M${end.x} ${end.y}${rightEnd(isLoop ? 1 : -1)}` }),
    );
  }

  function drawCard(box, target) {
    const { node, x, y, width, height, rows, more } = box;
    const button = (about, label, area, attributes, ...children) => {
      const element = svg("g", { role: "button", tabindex: -1, "aria-label": label, ...attributes }, svg("rect", { class: "area", rx: 6, ...area }), ...children);
      return target(element, { x, width, y: y + area.y, height: area.height }, { action: about.action, node: node.id, column: about.column });
    };
    const line = (index) => ({ x: 3, y: rowTop(index), width: width - 6, height: ROW });
    const trouble = isTroubled(node) && palette.HEALTH[node.health];
    const title = shorten(node.title, "title", width - 2 * PADDING - (trouble ? 20 : 0));
    const label = [node.title, subtitleOf(node), trouble.label].filter(Boolean).join(", ");

    return svg(
      "g",
      { class: `node ${classes({ ...box.marks, unlisted: node.hidden })}`, transform: `translate(${x} ${y})`, tint: box.tint, "data-id": node.id },
      svg("rect", { class: "body", width, height, rx: 7 }),
      svg("path", { class: "band", d: height > HEADER ? `M0 7q0-7 7-7H${width - 7}q7 0 7 7V${HEADER}H0z` : `M0 7q0-7 7-7H${width - 7}q7 0 7 7V${HEADER - 7}q0 7-7 7H7q-7 0-7-7z` }),
      svg("rect", { class: "outline", width, height, rx: 7 }),
      button({ action: "pick" }, label, { y: 0, width, height: HEADER }, { class: "header", "aria-pressed": Boolean(box.marks.picked) },
        svg("title", {}, label),
        svg("text", { class: "title", x: PADDING, y: 20 }, title),
        svg("rect", { class: "dot", x: PADDING, y: 28, width: 7, height: 7, rx: 2 }),
        svg("text", { class: "note", x: PADDING + 11, y: 35.5 }, shorten(subtitleOf(node), "note", width - 2 * PADDING - toggleWidth(node) + 2)),
        trouble && drawTrouble(node.health, width - 16),
      ),
      node.columns > 0 && button({ action: "toggle" }, `${count(node.columns, "column")} of ${node.title}`, { x: width - toggleWidth(node) - 2, y: 22, width: toggleWidth(node), height: 22 }, { class: "toggle", "aria-expanded": box.isOpen },
        svg("title", {}, `${box.isOpen ? "Hide" : "Show"} the columns`),
        svg("text", { class: "note end", x: width - 22, y: 35.5 }, String(node.columns)),
        svg("path", { class: "chevron", d: `M${width - 18} ${box.isOpen ? "33.5l3.5-3.5 3.5 3.5" : "30l3.5 3.5 3.5-3.5"}` }),
      ),
      rows.map((row, index) =>
        button({ action: "pick", column: row.name }, `${row.name} in ${node.title}`, line(index), { class: `row ${classes(row.marks)}`, "aria-pressed": Boolean(row.marks.picked) }, drawRow(row, box, rowTop(index) + 16)),
      ),
      more > 0 && button({ action: "more" }, `Show ${count(more, "more column")} of ${node.title}`, line(rows.length), { class: "row" },
        svg("text", { class: "note", x: PADDING + box.indent, y: rowTop(rows.length) + 16 }, count(more, "more column")),
      ),
      Object.entries(box.unseen ?? {}).filter(([, amount]) => amount).map(([side, amount]) => {
        const stub = measure(`+${amount}`, "note") + 8;
        const left = side === "parents" ? 4 - stub : width - 4;
        const words = `Show ${amount} more ${side === "parents" ? "upstream" : "downstream"} of ${node.title}`;
        return button({ action: side }, words, { x: left, y: HEADER - 15, width: stub, height: 17, rx: 8.5 }, { class: "stub" },
          svg("title", {}, words),
          svg("text", { class: "note middle", x: left + stub / 2, y: HEADER - 2.5 }, `+${amount}`),
        );
      }),
    );
  }

  function drawRow(row, { width, indent }, baseline) {
    const type = typeOf(row);
    const name = shorten(row.name, "label", width - 2 * PADDING - indent - measure(type, "note") - 8);
    return [
      name !== row.name && svg("title", {}, row.name),
      row.badge && svg("text", { class: `key ${row.badge}`, x: PADDING, y: baseline - 0.5 }, row.badge),
      svg("text", { class: "label", x: PADDING + indent, y: baseline }, name),
      svg("text", { class: "note end", x: width - PADDING, y: baseline }, type),
    ];
  }

  /** A shape as well as a colour: a cross for a failure, "!" for a warning, an arrow for trouble upstream. */
  function drawTrouble(health, x) {
    const sign = { failing: "M-2.2-2.2l4.4 4.4m0-4.4l-4.4 4.4", warning: "M0-3v3.2M0 2.8v.1", upstream: "M2.8 0H-2.8m2.4-2.4L-2.8 0l2.4 2.4" }[health];
    return svg("g", { class: `trouble ${health}`, transform: `translate(${x} 15)` }, svg("circle", { r: 6.5 }), svg("path", { d: sign }));
  }

  return { draw, visible };
})();
