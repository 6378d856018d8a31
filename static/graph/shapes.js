// SVG elements, text that fits, and the paths of edges.
"use strict";
Catalog.graph.shapes = (() => {
  const FONTS = { title: "600 13px", label: "400 12px", note: "400 11px" }; // as drawing.css sets them
  const ruler = document.createElement("canvas").getContext("2d");
  let family, current;
  // Whether buttons must fit a finger. frame.css asks the same.
  const isTouch = matchMedia("(pointer: coarse), (max-width: 760px)").matches;

  /** An SVG element. Children that are strings become text, never markup. */
  function svg(tag, attributes = {}, ...children) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const name in attributes) {
      // The content security policy forbids a style attribute, but not the style object.
      if (name === "tint") made.style.setProperty("--tint", attributes.tint);
      else if (attributes[name] !== undefined) made.setAttribute(name, attributes[name]);
    }
    made.append(...children.flat().filter(Boolean));
    return made;
  }

  /** Its title is both its accessible name and its tooltip. The stage decides which button the Tab key stops at. */
  const button = (title, attributes, ...children) =>
    svg("g", { role: "button", tabindex: -1, ...attributes }, svg("title", {}, title), ...children);

  /** The names that are true, as a class attribute. */
  const classes = (flags) =>
    Object.keys(flags)
      .filter((name) => flags[name])
      .join(" ");

  function measure(text, font) {
    family ??= getComputedStyle(document.body).fontFamily;
    if (font !== current) ruler.font = `${FONTS[font]} ${family}`;
    current = font;
    return Math.ceil(ruler.measureText(text).width);
  }

  /** Shortened in the middle, since the names in a project tend to differ at their ends. */
  function shorten(text, font, width) {
    const full = measure(text, font);
    if (full <= width) return text;
    const letters = [...text];
    for (let kept = Math.floor((letters.length * width) / full) - 1; kept > 1; kept--) {
      const short = [...letters.slice(0, Math.ceil(kept / 2)), "…", ...letters.slice(-Math.floor(kept / 2))].join("");
      if (measure(short, font) <= width) return short;
    }
    return "…";
  }

  /** From the point `start`, along the layout's lanes, to the point `end`; it leaves and arrives level. */
  function route(start, lanes, end, straight = 0) {
    let [x, y] = [start.x + straight, start.y];
    let path = `M${start.x} ${y}H${x}`;
    for (const lane of [...lanes, { left: end.x - straight, right: end.x, y: end.y }]) {
      const middle = (x + lane.left) / 2;
      path += `C${middle} ${y} ${middle} ${lane.y} ${lane.left} ${lane.y}H${lane.right}`;
      [x, y] = [lane.right, lane.y];
    }
    return path;
  }

  /** Rectangles as one path, which draws far faster than an element for each. */
  const rectangles = (boxes) =>
    boxes.map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`).join("");

  const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

  return { isTouch, svg, button, classes, measure, shorten, route, rectangles, overlap };
})();
