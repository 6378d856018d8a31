// Pan and zoom by mouse, wheel, trackpad and touch.
"use strict";
Catalog.graph.makeCamera = (canvas, onMove) => {
  const [MARGIN, CLOSEST, DRAG_THRESHOLD] = [36, 2.5, 4];
  const view = { x: 0, y: 0, scale: 1 }; // the drawing's origin is at x, y on the canvas
  let content = { x: 0, y: 0, width: 1, height: 1 };

  const size = () => ({ width: canvas.clientWidth, height: canvas.clientHeight });
  const margin = () => Math.min(MARGIN, size().width / 24);
  const scaleToFit = (box) =>
    Math.max(
      0.001,
      Math.min(1, (size().width - 2 * margin()) / box.width, (size().height - 2 * margin()) / box.height),
    );
  const toDrawing = ({ x, y }) => ({ x: (x - view.x) / view.scale, y: (y - view.y) / view.scale });
  const visible = () => ({
    ...toDrawing({ x: 0, y: 0 }),
    width: size().width / view.scale,
    height: size().height / view.scale,
  });

  function move(changes) {
    Object.assign(view, changes);
    onMove();
  }

  const pan = (x, y) => move({ x: view.x + x, y: view.y + y });

  function zoom(factor, around = { x: size().width / 2, y: size().height / 2 }) {
    const scale = Math.min(CLOSEST, Math.max(scaleToFit(content) / 2, view.scale * factor));
    const fixed = toDrawing(around);
    move({ scale, x: around.x - fixed.x * scale, y: around.y - fixed.y * scale });
  }

  function centre({ x, y, width = 0, height = 0 }, scale = view.scale) {
    move({ scale, x: size().width / 2 - (x + width / 2) * scale, y: size().height / 2 - (y + height / 2) * scale });
  }

  const fit = () => centre(content, scaleToFit(content));

  /** Pans no further than it takes to bring `box` into view. */
  function reveal(box) {
    const [seen, gap] = [visible(), margin() / view.scale];
    const shift = (start, length) => {
      const [before, beyond] = [
        seen[start] + gap - box[start],
        seen[start] + seen[length] - gap - box[start] - box[length],
      ];
      return (before > 0 ? before : Math.max(before, Math.min(beyond, 0))) * view.scale;
    };
    pan(shift("x", "width"), shift("y", "height"));
  }

  function pointOf(event) {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaMode ? 30 : 1;
      // A browser reports a trackpad's pinch as a wheel with Ctrl held, in much smaller steps.
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(-event.deltaX * pixels, -event.deltaY * pixels);
      else
        zoom(
          Math.exp(Math.max(-0.4, Math.min(0.4, -event.deltaY * pixels * (event.ctrlKey ? 0.01 : 0.002)))),
          pointOf(event),
        );
    },
    { passive: false },
  );

  const pointers = new Map();
  let isDragging = false;

  /** The middle of the fingers that are down, and how far apart they are. */
  function grip() {
    const [a, b = a] = pointers.values();
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) || 1 };
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    if (event.isPrimary) pointers.clear();
    isDragging = pointers.set(event.pointerId, pointOf(event)).size > 1;
  });

  canvas.addEventListener("pointermove", (event) => {
    const [last, point] = [pointers.get(event.pointerId), pointOf(event)];
    if (!last || !event.buttons) return;
    if (!isDragging && Math.hypot(point.x - last.x, point.y - last.y) < DRAG_THRESHOLD) return;
    isDragging = true;
    canvas.setPointerCapture(event.pointerId);
    const before = grip();
    pointers.set(event.pointerId, point);
    const after = grip();
    pan(after.x - before.x, after.y - before.y);
    if (pointers.size > 1) zoom(after.spread / before.spread, after);
  });

  for (const type of ["pointerup", "pointercancel"])
    canvas.addEventListener(type, (event) => pointers.delete(event.pointerId));

  // The end of a drag is not a click on whatever is under it.
  canvas.addEventListener(
    "click",
    (event) => {
      if (isDragging) event.stopImmediatePropagation();
      isDragging = false;
    },
    { capture: true },
  );

  return {
    ...{ view, size, visible, scaleToFit, pan, zoom, centre, fit, reveal },
    under: (event) => toDrawing(pointOf(event)),
    setContent: ({ width, height }) => (content = { x: 0, y: 0, width, height }),
  };
};
