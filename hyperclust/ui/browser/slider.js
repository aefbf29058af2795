// A slider that reports as it moves.
//
// Its data has a `setting`, a `label`, its `help`, the `text` of its value and the setting's `default`, and
// either a `range` (low, high, step) with the `value` in it, or `stops` with the `value` an index. One that can
// be on auto also has `isAuto`, `isIdle`, a `caption`, and perhaps a `curve` to draw behind it.

import { element, helpMark, phone, typeset, write } from "./dom.js";
import * as hub from "./hub.js";

// A curve is asked for at every so many stops. One whose points take longer than this many ms is given up.
const STRIDE = 2, PATIENCE = 500;

export function slider(root, { scope }) {
  let data, isHeld = false;
  const input = element("input", { type: "range" }), label = element("span", { class: "label" });
  const value = element("output", { "aria-hidden": true }), caption = element("div", { class: "caption" });
  const auto = element("button", { type: "button", title: "Choose it from the data again" }, "auto");
  const curve = stabilityCurve();
  root.append(
    element("div", { class: "head" }, label, helpMark(() => data.help + curve.help()), auto, value),
    element("div", { class: "track" }, curve.drawing, input),
    caption,
  );

  const action = (to) => ({ id: data.setting, key: data.setting, to, default: data.default });

  // A key is likely to be followed by the same one.
  function lookAhead(...ways) {
    const places = ways.map((way) => +(input.valueAsNumber + way * input.step).toFixed(9));
    const reached = places.filter((place) => place >= input.min && place <= input.max);
    if (!isHeld) hub.rehearse(reached.map((place) => action(data.stops?.[place] ?? place)), scope);
  }

  function set(to, text) {
    display(text, to === "auto");
    hub.act(action(to), { within: scope, held: isHeld });
  }

  function display(text, isAuto) {
    write(value, text);
    root.classList.toggle("on-auto", isAuto);
    auto.hidden = data.isAuto === undefined || data.isIdle;
    auto.disabled = isAuto;
    input.setAttribute("aria-valuetext", isAuto ? `auto, ${text}` : text);
    root.style.setProperty("--filled", (input.value - input.min) / (input.max - input.min || 1));
  }

  input.addEventListener("input", () => {
    if (data.stops) return set(data.stops[input.value], data.stops[input.value]);
    const digits = data.text.match(/\.(\d+)/)?.[1].length ?? 0;
    set(input.valueAsNumber, `${input.valueAsNumber.toFixed(digits)} ${data.unit}`.trim());
  });
  input.addEventListener("focus", () => lookAhead(1, -1));
  input.addEventListener("keyup", ({ key }) => (/Right|Up/.test(key) ? lookAhead(1, -1) : lookAhead(-1, 1)));
  input.addEventListener("blur", () => lookAhead());
  input.addEventListener("pointerdown", () => {
    isHeld = true;
    const ended = new AbortController();
    // A finger that the browser takes for a scroll goes on moving the thumb, until it lifts.
    for (const type of ["mouseup", "touchend", "touchcancel", "blur"]) {
      addEventListener(type, () => (ended.abort(), (isHeld = false), hub.release()), { signal: ended.signal });
    }
  });
  // On a phone the controls lie over the page, which may have been scrolled away from the picture.
  input.addEventListener("input", () => {
    if (phone.matches && root.closest(".st-key-controls")) root.closest("[data-testid=stMain]").scrollTo(0, 0);
  });
  auto.addEventListener("click", () => (set("auto", ""), hub.release(), input.focus({ preventScroll: true })));

  function show(next) {
    caption.replaceChildren(...typeset(next.caption ?? ""));
    curve.follow(next);
    // The thumb is the visitor's until the script has caught up with it.
    if (data && (isHeld || (hub.isPending(data.setting) && !next.isAuto))) return;
    data = next;
    label.replaceChildren(...typeset(data.label));
    const [min, max, step] = data.range ?? [0, data.stops.length - 1, 1];
    Object.assign(input, { min, max, step, value: data.value, disabled: Boolean(data.isIdle) });
    input.setAttribute("aria-label", data.label);
    display(data.text, Boolean(data.isAuto));
  }
  return { show, close: () => curve.follow({}) };
}

// F, or a count, at the slider's stops. The server is asked one stop at a time, when it has nothing else to do.
function stabilityCurve() {
  const drawing = element("div", { class: "curve", "aria-hidden": true });
  let current;

  async function trace({ setting, stops, curve }) {
    const heights = [], isWanted = () => current === curve;
    for (let stop = 0; stop < stops.length - 1 + STRIDE; stop += STRIDE) {
      const at = Math.min(stop, stops.length - 1);
      const answer = await hub.askAtLeisure({ curve: setting, scene: curve.scene, stop: stops[at] }, isWanted);
      if (!isWanted() || !answer || answer.seconds * 1000 > PATIENCE) return;
      heights.push([at / (stops.length - 1 || 1), answer.height ?? 0]);
    }
    const top = curve.measure === "F" ? 1 : Math.max(1, ...heights.map(([, height]) => height));
    const line = heights.map(([x, height]) => `${(100 * x).toFixed(1)},${(20 - (19 * height) / top).toFixed(1)}`);
    drawing.innerHTML = `<svg viewBox="0 0 100 20" preserveAspectRatio="none">
      <polygon points="0,20 ${line.join(" ")} 100,20"/><polyline points="${line.join(" ")}"/></svg>`;
    drawing.append(element("span", {}, curve.measure === "F" ? "F" : `${curve.measure}, up to ${top}`));
    drawing.dataset.heights = JSON.stringify(heights.map(([x, height]) => [stops[Math.round(x * (stops.length - 1))], height]));
    drawing.classList.remove("stale");
  }

  return {
    drawing,
    help: () => (current ? ` The curve behind it is ${current.measure} at each value: where it is level, the result is stable.` : ""),
    follow(data) {
      if (data.curve?.scene === current?.scene) return;
      current = data.curve ?? undefined;
      drawing.classList.add("stale");
      current ? trace(data) : drawing.replaceChildren();
    },
  };
}
