// A drawing as an SVG file that needs no stylesheet: each element carries the look that it has on the page.
"use strict";
Catalog.graph.exportSvg = (() => {
  const { svg, measure } = Catalog.graph.shapes;
  const MARGIN = 32;
  const PROPERTIES = [
    "fill",
    "fill-opacity",
    "stroke",
    "stroke-opacity",
    "stroke-width",
    "stroke-dasharray",
    "stroke-linecap",
    "stroke-linejoin",
    "font-size",
    "font-weight",
    "text-anchor",
  ];
  const PAGE_ONLY = /^(class|style|role|tabindex|aria-.*|data-.*)$/;
  const pixel = Object.assign(document.createElement("canvas"), { width: 1, height: 1 }).getContext("2d", {
    willReadFrequently: true,
  });
  const colors = new Map();

  /** [hex, opacity], since few programs besides browsers read color-mix() or oklch(). */
  function plainColor(color) {
    if (color === "none") return [color, 1];
    if (!colors.has(color)) {
      pixel.clearRect(0, 0, 1, 1);
      pixel.fillStyle = color;
      pixel.fillRect(0, 0, 1, 1);
      const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
      const hex = [red, green, blue].map((part) => part.toString(16).padStart(2, "0")).join("");
      colors.set(color, alpha ? [`#${hex}`, alpha / 255] : ["none", 1]);
    }
    return colors.get(color);
  }

  function lookOf(element) {
    const style = getComputedStyle(element);
    const look = Object.fromEntries(
      PROPERTIES.map((name) => [name, style.getPropertyValue(name).replaceAll("px", "")]),
    );
    for (const paint of ["fill", "stroke"]) {
      const [color, opacity] = plainColor(look[paint]);
      Object.assign(look, { [paint]: color, [`${paint}-opacity`]: (opacity * look[`${paint}-opacity`]).toFixed(2) });
    }
    return look;
  }

  /** Writes only what differs from the parent's look, which SVG inherits. */
  function copy(element, inherited) {
    if (!(element instanceof SVGGraphicsElement)) return element.cloneNode(true);
    const look = lookOf(element);
    const kept = Array.from(element.attributes, ({ name, value }) => [name, value]).filter(
      ([name]) => !PAGE_ONLY.test(name),
    );
    const changed = Object.entries(look).filter(([name, value]) => value !== inherited[name]);
    return svg(
      element.localName,
      Object.fromEntries([...kept, ...changed]),
      Array.from(element.childNodes, (child) => copy(child, look)),
    );
  }

  /** A copy of the line or the colour that a legend's entry shows, and its width. */
  function sampleOf(sample) {
    if (sample.matches("svg")) return [copy(sample.firstChild, {}), sample.width.baseVal.value];
    const [fill] = plainColor(getComputedStyle(sample).backgroundColor);
    return [svg("rect", { y: 2.5, width: 9, height: 9, rx: 3, fill }), 9];
  }

  /** The page's legend, in one row. */
  function drawLegend(legend, y) {
    const [fill] = plainColor(getComputedStyle(legend).color);
    let x = 0;
    const items = Array.from(legend.children, ({ firstChild, textContent: label }) => {
      const [sample, width] = sampleOf(firstChild);
      const text = svg("text", { x: width + 6, y: 11.5, "font-size": 12, fill }, label);
      const item = svg("g", { transform: `translate(${x} ${y})` }, sample, text);
      x += width + measure(label, "label") + 26;
      return item;
    });
    return { element: svg("g", { id: "legend" }, items), width: x };
  }

  return (drawing, legend) => {
    const key = drawLegend(legend, drawing.height + MARGIN);
    const area = {
      x: -MARGIN,
      y: -MARGIN,
      width: Math.max(drawing.width, key.width) + 2 * MARGIN,
      height: drawing.height + 3 * MARGIN,
    };
    const file = svg(
      "svg",
      {
        width: area.width,
        height: area.height,
        viewBox: Object.values(area).join(" "),
        "font-family": getComputedStyle(document.body).fontFamily,
      },
      svg("title", {}, document.title),
      svg("rect", { ...area, fill: plainColor(getComputedStyle(document.body).backgroundColor)[0] }),
      copy(drawing.element, {}),
      key.element,
    );
    return new XMLSerializer().serializeToString(file);
  };
})();
