// Small helpers for building the parts. Text always goes in as text.

export const phone = matchMedia("(max-width: 760px)");

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    name.startsWith("on") ? made.addEventListener(name.slice(2), value) : made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

// Listen on the whole window, ahead of Streamlit and Plotly.
export function listen(types, handler, signal) {
  types.split(" ").forEach((type) => addEventListener(type, handler, { capture: true, signal }));
}

export function write(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

// A text with "σ_d" in it, with the d set low.
export const typeset = (text) =>
  text.split("σ_d").flatMap((piece, place) => (place ? ["σ", element("sub", {}, "d"), piece] : [piece]));

// A question mark that shows `text()`. The tip floats above the page, since the controls' column clips.
export function helpMark(text) {
  const tip = element("div", { class: "tip", role: "tooltip", popover: "manual" });
  const show = () => {
    tip.replaceChildren(...typeset(text()));
    tip.showPopover();
    const { left, top, bottom } = mark.getBoundingClientRect(), { width, height } = tip.getBoundingClientRect();
    tip.style.left = `${Math.max(8, Math.min(left - 24, innerWidth - width - 8))}px`;
    tip.style.top = `${top > height + 70 ? top - height - 6 : bottom + 6}px`;
  };
  const hide = () => tip.hidePopover();
  const events = { onmouseenter: show, onfocus: show, onmouseleave: hide, onblur: hide };
  const mark = element("span", { class: "help", tabindex: 0, role: "note", "aria-label": "Help", ...events }, tip);
  return mark;
}

// Plotly takes every touch for a drag. One finger is kept from it, so that it scrolls the page, unless it
// scrubs. A tap still reaches Plotly as a click, and two fingers turn a 3D view.
export function letSwipesScroll() {
  listen("touchstart touchmove touchend", (event) => {
    const chart = event.target.closest?.(".js-plotly-plot");
    const held = event.target.closest?.(".slider-container");
    if (chart && !held && event.touches.length < 2) event.stopPropagation();
  });
}
