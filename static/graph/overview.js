// A selection too large for cards: each node is a tile in its folder's block, and the blocks flow left to right.
// Tiles of one colour are one path, and only those in view are named, so the cost barely grows with the project.
"use strict";
Catalog.graph.overview = (() => {
  const { layout, count, number } = Catalog.graph;
  const { svg, classes, shorten, measure, route, rectangles, overlap } = Catalog.graph.shapes;
  const TILE = { width: 168, height: 22 };
  const PITCH = { x: TILE.width + 6, y: TILE.height + 5 };
  const NAMED_FROM = 0.5; // the scale at which a name can be read
  const [HEADING, PADDING, GAP] = [26, 6, 9]; // of a block, in pixels when the whole is in view

  function folderOf(node, project) {
    if (node.kind === "source") return node.namespace.at(-1);
    const folder = node.kind === "model" ? node.folder.split("/").slice(1).join("/") : "";
    return (node.package === project.name ? "" : `${node.package}: `) + (folder || node.layer);
  }

  /** {key, title, layer, nodes} for each folder; a folder that holds several layers is split. */
  function folders(nodes, project) {
    const groups = Map.groupBy(nodes, (node) => `${node.layer}:${folderOf(node, project)}`);
    const byName = (a, b) => (a.title < b.title ? -1 : 1);
    return Array.from(groups, ([key, members]) => {
      return { key, title: folderOf(members[0], project), layer: members[0].layer, nodes: members.sort(byName) };
    }).sort(byName);
  }

  /** How many edges go from each block to each other one. */
  function flowsBetween(blocks) {
    const homes = new Map(blocks.flatMap((block) => block.nodes.map((node) => [node, block])));
    return blocks.flatMap((to) => {
      const parents = to.nodes.flatMap((node) => node.parents).filter((parent) => homes.has(parent));
      return Array.from(Map.groupBy(parents, (parent) => homes.get(parent)), ([from, { length }]) => ({ from, to, amount: length }));
    });
  }

  /** A layer goes to the right of the earlier layers that feed it. */
  function rankLayers(blocks, flows, layers) {
    const feeding = Map.groupBy(flows, (flow) => flow.to.layer);
    const ranks = new Map();
    for (const layer of layers) {
      ranks.set(layer, (feeding.get(layer) ?? []).reduce((rank, { from }) => Math.max(rank, (ranks.get(from.layer) ?? -1) + 1), 0));
    }
    for (const block of blocks) block.rank = ranks.get(block.layer);
  }

  /** Sizes the blocks so that the whole has about the window's shape. Returns the size of a pixel at that view. */
  function sizeBlocks(blocks, total, aspect) {
    const bands = [...Map.groupBy(blocks, (block) => block.rank).values()];
    const height = Math.sqrt((total * PITCH.x * PITCH.y) / Math.max(aspect, 0.8)) * 0.92;
    const mostBlocks = Math.max(...bands.map((band) => band.length));
    const unit = Math.max(1, Math.min(height / 420, height / (mostBlocks * (HEADING + PADDING + GAP))));
    for (const band of bands) {
      const tiles = band.reduce((sum, block) => sum + block.nodes.length, 0);
      const widest = Math.max(...band.map((block) => block.nodes.length));
      const titled = (Math.max(...band.map((block) => Math.min(170, measure(block.title, "label")))) + 44) * unit;
      const across = Math.max(Math.min(widest, Math.ceil((tiles * PITCH.y) / height)), Math.round(titled / PITCH.x), 1);
      for (const block of band) {
        block.across = across;
        block.width = across * PITCH.x - 6 + 2 * PADDING * unit;
        block.height = Math.ceil(block.nodes.length / across) * PITCH.y - 5 + (HEADING + PADDING) * unit;
        block.port = block.height / 2;
      }
    }
    return unit;
  }

  /** `lit` is the set of nodes to stand out, if any. */
  function draw(blocks, { project, palette, aspect, picked, state }, lit) {
    const everyFlow = flowsBetween(blocks);
    rankLayers(blocks, everyFlow, project.layers);
    const flows = everyFlow.filter(({ from, to }) => from.rank < to.rank);
    const unit = sizeBlocks(blocks, blocks.reduce((sum, block) => sum + block.nodes.length, 0), aspect);
    const whole = layout.arrange(blocks, flows, { gapX: 48 * unit, gapY: GAP * unit, aspect });

    const tiles = new Map();
    for (const { nodes, across, x, y } of blocks) {
      nodes.forEach((node, index) => {
        const at = { x: x + PADDING * unit + (index % across) * PITCH.x, y: y + HEADING * unit + Math.floor(index / across) * PITCH.y };
        tiles.set(node.id, { node, x: Math.round(at.x), y: Math.round(at.y), ...TILE, tint: palette.colorOf(node), isFaded: lit && !lit.has(node) });
      });
    }

    const targets = new Map(blocks.map((block) => [block.key, drawHeading(block, unit)]));
    const names = svg("g", { class: "names", "aria-hidden": true });
    const element = svg("g", { class: `overview ${classes({ tracing: lit })}` },
      drawFlows(flows, targets, unit),
      blocks.map(({ x, y, width, height, key }) => svg("rect", { class: `block ${classes({ picked: key === state.folder })}`, x, y, width, height, rx: 5 * unit })),
      drawTiles([...tiles.values()]),
      names,
      Array.from(targets.values(), (target) => target.element),
      tiles.has(picked?.id) && drawNeighbours(tiles.get(picked.id), tiles),
    );
    const targetAt = (point) => {
      const tile = [...tiles.values()].find((each) => overlap(each, { x: point.x - 3, y: point.y - 3, width: 6, height: 6 }));
      return tile && { action: "pick", node: tile.node.id, title: tile.node.title };
    };
    const nameTiles = namer(names, [...tiles.values()]);
    function look(area, scale) {
      element.classList.toggle("close", scale >= NAMED_FROM);
      // Headings shrink with the drawing, but stop growing with it.
      const size = Math.min(unit, 1.15 / (Number.isFinite(scale) ? scale : 0));
      for (const target of targets.values()) target.element.setAttribute("font-size", 12 * size);
      element.style.setProperty("--pixel", Number.isFinite(scale) ? Math.min(unit, 1 / scale) : unit);
      nameTiles(scale >= NAMED_FROM && area);
    }
    return { ...whole, element, targets, targetAt, look, marks: blocks.map((block) => ({ ...block, tint: palette.colorOf(block.nodes[0]) })), boxOf: (id) => tiles.get(id) };
  }

  function drawHeading(block, unit) {
    const { x, y, width, title, nodes } = block;
    const amount = number(nodes.length);
    const label = `${title}, ${count(nodes.length, "node")}`;
    const element = svg("g", { class: "heading", role: "button", tabindex: -1, "aria-label": label },
      svg("title", {}, label),
      svg("rect", { class: "area", x, y, width, height: HEADING * unit, rx: 5 * unit }),
      svg("text", { x: x + (PADDING + 1) * unit, y: y + 18 * unit },
        shorten(title, "label", (width / unit - 2 * PADDING - measure(amount, "label") - 10) * 0.96),
        svg("tspan", { class: "amount", dx: "0.5em" }, amount),
      ),
    );
    return { element, box: block, action: "folder", folder: block.key, linked: [], lines: [] };
  }

  function drawFlows(flows, targets, unit) {
    const most = flows.reduce((amount, flow) => Math.max(amount, flow.amount), 4);
    const lines = flows.map(({ from, to, lanes, amount }) => {
      const d = route({ x: from.x + from.width, y: from.y + from.port }, lanes, { x: to.x, y: to.y + to.port });
      const line = svg("path", { class: "flow", d, "stroke-width": (0.6 + (5 * amount) / most) * unit });
      const ends = [targets.get(from.key), targets.get(to.key)];
      ends.forEach((end, index) => (end.linked.push(ends[1 - index]), end.lines.push(line)));
      return line;
    });
    return svg("g", {}, lines);
  }

  function drawTiles(tiles) {
    const groups = Map.groupBy(tiles, (tile) => (tile.isFaded ? "faded" : tile.tint));
    return Array.from(groups.values(), (alike) => svg("path", { class: `tiles ${classes({ faded: alike[0].isFaded })}`, tint: alike[0].tint, d: rectangles(alike) }));
  }

  /** The picked tile's own edges, over everything else. */
  function drawNeighbours(tile, tiles) {
    const drawn = (nodes) => nodes.map((node) => tiles.get(node.id)).filter(Boolean);
    const edge = (from, to) => route({ x: from.x + from.width, y: from.y + TILE.height / 2 }, [], { x: to.x, y: to.y + TILE.height / 2 });
    const d = [...drawn(tile.node.parents).map((parent) => edge(parent, tile)), ...drawn(tile.node.children).map((child) => edge(tile, child))];
    return svg("g", { class: "neighbours" }, svg("path", { d: d.join("") }), svg("path", { class: "ring", d: rectangles([tile]) }));
  }

  /** A function that keeps a name on each tile within an area, and on no other. */
  function namer(group, tiles) {
    const named = new Map();
    return (area) => {
      for (const tile of tiles) {
        const isWanted = area && overlap(tile, area);
        if (isWanted && !named.has(tile)) {
          const attributes = { class: `note ${classes({ faded: tile.isFaded })}`, x: tile.x + 7, y: tile.y + 15 };
          named.set(tile, group.appendChild(svg("text", attributes, shorten(tile.node.title, "note", TILE.width - 12))));
        } else if (!isWanted && named.has(tile)) {
          named.get(tile).remove();
          named.delete(tile);
        }
      }
    };
  }

  return { folders, draw };
})();
