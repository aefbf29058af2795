// The one Streamlit component. Each kind of part is a function from its root element to `{ show, close }`.

import { chart } from "./chart.js";
import { element, typeset } from "./dom.js";
import * as hub from "./hub.js";
import { page } from "./page.js";
import { player } from "./player.js";
import { saving } from "./saving.js";
import { slider } from "./slider.js";

// The headline numbers: a label, a value, and perhaps the label in plain words.
function facts(root) {
  const fact = ([label, value, gloss]) =>
    element(
      "div",
      { class: "fact" },
      element("dt", {}, element("span", {}, label), ...(gloss ? [element("small", {}, gloss)] : [])),
      element("dd", {}, value),
    );
  return { show: (data) => root.replaceChildren(element("dl", {}, ...data.facts.map(fact))) };
}

// `text` may be a visitor's. `html` is only ever the project's own.
function text(root) {
  return { show: (data) => (data.html ? (root.innerHTML = data.html) : root.replaceChildren(...typeset(data.text))) };
}

const KINDS = { chart, facts, page, player, saving, slider, text };

// Streamlit calls this for each new message, and on a change of theme.
export function mount(component) {
  const message = JSON.parse(new TextDecoder().decode(component.data));
  const { kind, key } = message, holder = component.parentElement;
  if (holder.made?.kind !== kind) {
    holder.made?.part.close?.();
    holder.made?.root.remove();
    const root = holder.appendChild(element("div", { class: `part ${kind}` }));
    holder.made = { kind, root, part: KINDS[kind](root, message) };
  }
  const { part } = holder.made;
  part.connect?.(message.data, component);
  hub.serve(key, part, message);
  // Streamlit also calls this when a message was overtaken by the next, and then the part lives on.
  return () =>
    setTimeout(() => {
      if (holder.isConnected) return;
      hub.forget(key, part);
      part.close?.();
    });
}
