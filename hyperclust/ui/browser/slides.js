// Charts as a slide of 1920 x 1080 pixels, in the page's theme and with the visitor's zoom.

import { onPage } from "./canvas.js";
import { element } from "./dom.js";

// A slide is laid out at this size, at which type is large enough for a hall, and saved `FINER` times as large.
const WIDTH = 960, HEIGHT = 540, FINER = 2, MARGIN = 14, HEADING = 38, MOST_SHRUNK = 1.6;
const FAMILY = "Arial, Helvetica, sans-serif";

export function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function drawn(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Of two columns or more, the grid in which the panels, at their shapes on the page, come out largest.
function grid(panels) {
  const grids = panels.map((_, place) => {
    const across = place + 1, down = Math.ceil(panels.length / across);
    const width = (WIDTH - MARGIN) / across - MARGIN, height = (HEIGHT - MARGIN) / down - MARGIN;
    return { across, width, height, fit: Math.min(...panels.map(({ shape: [wide, high] }) => Math.min(width / wide, height / high))) };
  });
  return grids.slice(panels.length > 1 ? 1 : 0).reduce((best, each) => (each.fit > best.fit ? each : best));
}

// Each panel is a `still` of canvas.js. They share the slide in a grid, under their titles and captions.
export async function slide(panels) {
  const { across, width, height, fit } = grid(panels);
  // Type that is laid out in far less room than it has on the page would overprint.
  const zoom = panels.length > 1 ? Math.min(Math.max(1, 0.8 / fit), MOST_SHRUNK) : 1;
  const { ground, color } = panels[0].theme;
  const size = { width: FINER * WIDTH, height: FINER * HEIGHT, viewBox: `0 0 ${WIDTH} ${HEIGHT}` };
  const whole = drawn("svg", size, drawn("rect", { width: WIDTH, height: HEIGHT, fill: ground }));
  for (const [place, { data, layout, title, caption }] of panels.entries()) {
    const x = MARGIN + (place % across) * (width + MARGIN), y = MARGIN + Math.floor(place / across) * (height + MARGIN);
    const top = title || caption ? HEADING : 0, type = { x, fill: color, "font-family": FAMILY };
    layout.template.layout.font.family = FAMILY;
    const options = { format: "svg", width: zoom * width, height: zoom * (height - top), scale: FINER, imageDataOnly: true };
    const text = await Plotly.toImage({ data: data.filter(({ visible }) => visible !== "legendonly"), layout: { ...layout, sliders: [], updatemenus: [] } }, options);
    const chart = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    for (const [name, value] of Object.entries({ x, y: y + top, width, height: height - top })) chart.setAttribute(name, value);
    whole.append(
      chart,
      drawn("text", { ...type, y: y + 14, "font-size": 15, "font-weight": "bold" }, title ?? ""),
      drawn("text", { ...type, y: y + 31, "font-size": 12 }, caption?.replaceAll("σ_d", "σ") ?? ""),
    );
  }
  return new Blob([new XMLSerializer().serializeToString(whole)], { type: "image/svg+xml" });
}

export async function asPng(svg) {
  const image = element("img", { src: URL.createObjectURL(svg) });
  await image.decode();
  const board = element("canvas", { width: FINER * WIDTH, height: FINER * HEIGHT });
  board.getContext("2d").drawImage(image, 0, 0);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => board.toBlob(resolve));
}

// A button that runs `make`, which may say how far it has come, and saves what that gives.
export function saver(label, help, name, make) {
  const button = element("button", { type: "button", title: help }, label);
  button.addEventListener("click", async () => {
    button.disabled = true;
    try {
      save(await make((share) => (button.textContent = `${label} ${Math.round(100 * share)}%`)), name());
      button.textContent = label;
    } catch (error) {
      button.textContent = `${label} failed: try again`;
      console.error(error);
    }
    button.disabled = false;
  });
  return button;
}

// The buttons for the charts that `asked()` lists as `keys`. Their files are named after its `stem`.
export function slideButtons(asked) {
  const svg = () => slide(asked().keys.map((key) => onPage.get(key)?.still()).filter(Boolean));
  return [
    saver("PNG", "Save as a slide of 1920 x 1080 pixels", () => `${asked().stem}.png`, async () => asPng(await svg())),
    saver("SVG", "Save as a slide that scales", () => `${asked().stem}.svg`, svg),
  ];
}
