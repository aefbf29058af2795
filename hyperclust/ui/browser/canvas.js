// A Plotly figure that is redrawn in place: in the page's theme and size, and with the visitor's zoom kept.

import { element, phone } from "./dom.js";

// Figures shorter or taller than these are so on purpose, and keep their height.
const SHORTEST_FITTED = 250, TALLEST_FITTED = 660, TALLEST_ON_PHONE = 420;
const PRESENTED = 1.35;

const loaded = new Promise((onload) =>
  document.head.append(element("script", { src: new URL("plotly.min.js", import.meta.url), onload })),
);
// For each chart of each page, the ranges and cameras that the visitor has chosen. They outlast a change of tab.
const views = new Map();
// The canvases, by their charts' keys.
export const onPage = new Map();

const isPresented = () => "present" in document.documentElement.dataset;

export function canvas(key) {
  const plot = element("div"), name = `${location.pathname} ${key}`;
  const reset = element("button", { type: "button", class: "reset", hidden: "" }, "Reset view");
  const box = element("div", { class: "plot" }, plot, reset);
  const ended = new AbortController();
  let figure, options, size, theme, isListening;
  if (!views.has(name)) views.set(name, new Map());
  const kept = views.get(name);

  function dressed(given, scale) {
    const layout = enlarged(structuredClone(given), scale);
    layout.template = { layout: template((theme ??= themeOf(box)), scale) };
    restore(layout, kept);
    return layout;
  }

  function draw() {
    if (!window.Plotly || !figure || !size?.width) return;
    const scale = isPresented() ? PRESENTED : 1;
    const layout = { ...dressed(figure.layout, scale), ...size, uirevision: "kept" };
    if (options.isHeld) layout.dragmode = false;
    reset.hidden = !kept.size;
    const config = {
      displaylogo: false,
      showSendToCloud: false,
      doubleClick: false,
      showTips: false,
      displayModeBar: options.toolbar && !phone.matches ? "hover" : false,
      modeBarButtonsToRemove: ["toImage", "select2d", "lasso2d", "autoScale2d", "resetScale2d", "resetCameraDefault3d", "resetCameraLastSave3d"],
    };
    const data = scale === 1 ? figure.data : enlarged(structuredClone(figure.data), scale);
    Plotly.react(plot, { data, layout, config, frames: options.frames });
    if (!isListening) plot.on("plotly_relayout", note).on("plotly_doubleclick", forget);
    isListening = true;
  }

  function note(changes) {
    for (const holder of new Set(Object.keys(changes).map((path) => path.match(/^([xy]axis\d*)\.range|^(scene)\.camera/)))) {
      const [, axis, scene] = holder ?? [];
      if (axis) kept.set(axis, { range: [...plot._fullLayout[axis].range], within: figure.layout[axis]?.range });
      if (scene) kept.set(scene, { camera: changes["scene.camera"] });
    }
    reset.hidden = !kept.size;
  }

  function forget() {
    kept.clear();
    Plotly.purge(plot);
    isListening = false;
    draw();
  }

  const watcher = new ResizeObserver(([{ contentRect }]) => {
    size = { width: Math.floor(contentRect.width), height: Math.floor(contentRect.height) };
    draw();
  });
  watcher.observe(box);
  reset.addEventListener("click", forget);
  plot.addEventListener("dblclick", () => kept.size && forget());
  addEventListener("present", draw, { signal: ended.signal });
  loaded.then(draw);

  const picture = {
    box,
    plot,
    // For a slide: what is on the screen, or another figure in its look.
    still(other) {
      if (!figure || box.hidden) return;
      const [scrubber] = plot._fullLayout?.sliders ?? [], caption = options.caption || scrubber?.steps[scrubber.active]?.label;
      const { title } = options, { data, layout } = other ?? { data: plot.data ?? figure.data, layout: figure.layout };
      return { data: other || !isPresented() ? data : figure.data, layout: dressed(layout, 1), theme, title, caption, shape: [box.clientWidth, box.clientHeight] };
    },
    show(next, given) {
      [figure, options] = [next, given];
      if (kept.uploads !== (kept.uploads = given.uploads)) kept.clear();
      const { height, meta } = figure.layout;
      const fills = given.fills && height >= SHORTEST_FITTED && height <= TALLEST_FITTED && !(phone.matches && meta === "stacked");
      box.classList.toggle("fills", fills);
      box.style.setProperty("--natural", `${phone.matches && meta !== "stacked" ? Math.min(height, TALLEST_ON_PHONE) : height}px`);
      draw();
    },
    retint() {
      if (theme && theme.color !== (theme = themeOf(box)).color) draw();
    },
    close() {
      watcher.disconnect();
      ended.abort();
      figure = undefined;
      window.Plotly?.purge(plot);
      if (onPage.get(key) === picture) onPage.delete(key);
    },
  };
  onPage.set(key, picture);
  return picture;
}

function themeOf(box) {
  const style = getComputedStyle(box);
  return { family: style.fontFamily, color: style.color, ground: style.getPropertyValue("--st-background-color") };
}

function template({ family, color, ground }, scale) {
  const font = { family, color, size: 12 * scale }, faint = "rgba(128,140,160,0.18)";
  const axis = { gridcolor: faint, linecolor: faint, zerolinecolor: faint, tickfont: { color: "#7c8594" } };
  return {
    font,
    xaxis: axis,
    yaxis: axis,
    hoverlabel: { bgcolor: ground, bordercolor: "#7c8594", font },
    modebar: { bgcolor: "rgba(0,0,0,0)", color: "#7c8594", activecolor: color, orientation: "v" },
  };
}

// Plotly keeps a zoom only while the figure's own range stays exactly as it was. Here it lasts until the data
// has moved elsewhere, as it does with a file in other units.
function restore(layout, kept) {
  for (const [name, { range, within, camera }] of kept) {
    const own = layout[name]?.range;
    const drift = own && within ? Math.max(...own.map((end, side) => Math.abs(end - within[side]))) : 0;
    if (!layout[name] || (within && drift > Math.abs(within[1] - within[0]) / 2)) kept.delete(name);
    else Object.assign(layout[name], camera ? { camera } : { range: [...range], autorange: false });
  }
}

// Every size of type and mark, and every line's width, times `scale`.
function enlarged(part, scale, name = "") {
  if (scale === 1 || typeof part !== "object" || !part) return part;
  const sized = /^(marker|\w*font)$/.test(name) ? "size" : name === "line" ? "width" : "";
  for (const [inner, value] of Object.entries(part)) {
    if (inner === sized) part[inner] = value?.map?.((each) => each * scale) ?? value * scale;
    else if (!Array.isArray(value) || typeof value[0] === "object") enlarged(value, scale, inner);
  }
  return part;
}
