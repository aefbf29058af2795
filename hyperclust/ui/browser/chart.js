// A chart, which with a title is a framed panel. See `Chart` in charts.py.

import { canvas } from "./canvas.js";
import { element, helpMark, typeset, write } from "./dom.js";
import { watchPointer } from "./pointer.js";

// Under a drag, the charts after the first are redrawn only every so many ms, or after a lull.
const MINOR_EVERY = 600, LULL = 120;

export function chart(root, message) {
  let data, spelled, timer, waitingSince;
  const title = element("strong"), caption = element("div", { class: "caption" }), help = helpMark(() => data.about);
  const head = element("div", { class: "head" }, title, help), picture = canvas(message.key);
  root.append(head, caption, picture.box);
  watchPointer(picture.plot, message, () => data.pointer);

  function show(next, { isNews, isMinor } = {}) {
    clearTimeout(timer);
    waitingSince ??= performance.now();
    if (isMinor && performance.now() - waitingSince < MINOR_EVERY) return (timer = setTimeout(show, LULL, next));
    waitingSince = undefined;
    // The script as a rule confirms the last preview, and that the guess before it.
    if (spelled === (spelled = JSON.stringify(next)) && !isNews) return picture.retint();
    data = next;
    write(title, data.title);
    caption.replaceChildren(...typeset(data.caption));
    root.classList.toggle("panel", Boolean(data.title));
    [head.hidden, help.hidden, picture.box.hidden] = [!data.title, !data.about, !data.figure];
    picture.box.dataset.pointer = data.pointer?.kind ?? "";
    if (!data.figure) return;
    const isHeld = ["grab", "stroke"].includes(data.pointer?.kind);
    picture.show(data.figure, { ...data, isHeld, frames: data.figure.frames });
  }
  return { show, close: () => (clearTimeout(timer), picture.close()) };
}
