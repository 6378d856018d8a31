// What a node's colour stands for.
"use strict";
Catalog.graph.palette = (() => {
  const { kindOf } = Catalog.graph;
  const stage = (name) => `var(--stage-${name})`;
  const spare = (index) => `oklch(0.68 0.11 ${(200 + index * 137.5) % 360})`; // the golden angle keeps hues apart

  const STAGES = ["marts", "semantic", "exposure", "snapshot", "intermediate", "staging", "seed"];
  const HEALTH = {
    failing: { label: "failing", color: "light-dark(#d93843, #ff7b7b)" },
    warning: { label: "warning", color: "light-dark(#e08a00, #f0b44c)" },
    upstream: { label: "trouble upstream", color: "light-dark(#e3c96b, #94803f)" },
    passing: { label: "passing", color: "light-dark(#2f9e66, #4cb97c)" },
    unknown: { label: "not checked", color: "var(--unknown)" },
  };
  const MATERIALIZATIONS = new Map([
    ["source", stage("source")],
    ["seed", stage("seed")],
    ["snapshot", stage("snapshot")],
    ["view", stage("staging")],
    ["ephemeral", stage("intermediate")],
    ["table", stage("marts")],
    ["incremental", stage("semantic")],
    ["materialized view", stage("exposure")],
  ]);

  /** Each scheme gives its colours by label, in the legend's order, and a node's label. */
  const SCHEMES = {
    layer({ layers, nodes }) {
      const stages = new Map(nodes.map((node) => [node.layer, node.stage]));
      const owners = new Map(layers.toReversed().map((layer) => [stages.get(layer), layer]));
      // The first layer of a stage has its colour. Any other borrows one that the project has no use for.
      const unused = STAGES.filter((name) => !owners.has(name)).map(stage);
      const color = (layer, index) =>
        owners.get(stages.get(layer)) === layer ? stage(stages.get(layer)) : (unused.shift() ?? spare(index));
      const colors = new Map(layers.map((layer, index) => [layer, color(layer, index)]));
      return { colors, labelOf: (node) => node.layer };
    },
    materialization({ nodes }) {
      const labelOf = (node) => (node.materialized || MATERIALIZATIONS.has(node.kind) ? kindOf(node) : "not stored");
      const colors = new Map(MATERIALIZATIONS);
      for (const label of new Set(nodes.map(labelOf))) {
        if (!colors.has(label)) colors.set(label, label === "not stored" ? stage("other") : spare(colors.size));
      }
      return { colors, labelOf };
    },
    health: () => ({
      colors: new Map(Object.values(HEALTH).map(({ label, color }) => [label, color])),
      labelOf: (node) => HEALTH[node.health].label,
    }),
  };

  /** {name, colorOf(node), legend(nodes)}. An author's `node_color` replaces only the layer's colour. */
  function choose(project, wanted) {
    const name = Object.hasOwn(SCHEMES, wanted) ? wanted : "layer";
    const { colors, labelOf } = SCHEMES[name](project);
    const isAuthors = (node) => name === "layer" && node.color && CSS.supports("color", node.color);
    return {
      name,
      colorOf: (node) => (isAuthors(node) ? node.color : colors.get(labelOf(node))),
      legend(nodes) {
        const present = new Set(Array.from(nodes, labelOf));
        return [...colors].filter(([label]) => present.has(label)).map(([label, color]) => ({ label, color }));
      },
    };
  }

  return { choose, HEALTH };
})();
