// Plays a film (see plots/film.py) beside its algorithm's lines. Every number in it was computed in Python.

import { canvas } from "./canvas.js";
import { element, listen, write } from "./dom.js";
import { watchPointer } from "./pointer.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4];
// Lines are lit in turn only in a beat that lasts this many seconds. Faster, they would flicker.
const READABLE = 0.45;

function tracesAt({ data, frames, script }, beat, isDone = true) {
  const traces = [...data];
  frames[beat].traces.forEach((index, place) => {
    const change = frames[isDone || script.early.includes(index) ? beat : beat - 1].data[place];
    traces[index] = { ...traces[index], ...change, marker: { ...traces[index].marker, ...change.marker } };
  });
  return traces;
}

// A slide holds no HTML, so there the listing is written into the figure.
function withListing(figure, beat) {
  const { box, listings, beats } = figure.script, { listing, numbers, lit } = beats[beat], { title, rules } = listings[listing];
  const note = (text, row, side) => ({
    ...{ text, showarrow: false, xref: "paper", yref: "paper", x: box[2 * side], xanchor: side ? "right" : "left", yanchor: "top" },
    ...{ y: box[3] - (row * (box[3] - box[1])) / 10, font: { size: 12, color: row - 1 === lit.at(-1) ? "#d55e00" : undefined } },
  });
  const notes = box ? [[`<b>${title}</b>`, ...rules], ["", ...numbers]].flatMap((texts, side) => texts.map((text, row) => note(text || " ", row, side))) : [];
  return { data: tracesAt(figure, beat), layout: { ...figure.layout, annotations: [...(figure.layout.annotations ?? []), ...notes] } };
}

// At most so many beats, evenly in time. Each lasts as long as those that it stands for.
function cut(beats, most) {
  const gap = beats.length > most ? beats.reduce((sum, { seconds }) => sum + seconds, 0) / (most - 2) : 0, shown = [];
  beats.forEach(({ seconds }, at) =>
    !at || at === beats.length - 1 || shown.at(-1).seconds >= gap ? shown.push({ at, seconds }) : (shown.at(-1).seconds += seconds),
  );
  return shown;
}

export function player(root, message) {
  let data, script, beat = 0, line = Infinity, playing, drawn, listed;
  const button = (name, onclick) => element("button", { type: "button", onclick }, name);
  const toggle = button("Play", () => (playing ? pause() : play()));
  const back = button("Back", () => step(-1)), forward = button("Step", () => step(1));
  const speed = element("select", { "aria-label": "Speed" }, ...SPEEDS.map((value) => element("option", { value }, `${value}×`)));
  const scrubber = element("input", { type: "range", min: 0, "aria-label": "Position", oninput: () => seek(+scrubber.value) });
  const caption = element("output"), listing = element("div", { class: "listing" }), picture = canvas(message.key);
  const ended = new AbortController();
  speed.value = 1;
  toggle.className = "primary";
  root.append(
    element("div", { class: "transport" }, toggle, back, forward, speed, element("div", { class: "scrubber" }, caption, scrubber)),
    element("div", { class: "stage" }, picture.box, listing),
  );
  watchPointer(picture.plot, message, () => data.pointer);

  const last = () => script.beats.length - 1;
  const lines = () => script.beats[beat].lit.length;

  function render() {
    const { caption: text, listing: which, numbers, lit } = script.beats[beat];
    line = Math.min(line, lit.length - 1);
    write(caption, text);
    Object.assign(scrubber, { max: last(), value: beat });
    scrubber.setAttribute("aria-valuetext", text);
    root.style.setProperty("--filled", beat / (last() || 1));
    // The markup is the project's own, round numbers.
    if (listed !== (listed = script.listings[which])) {
      const rows = listed.rules.map((rule) => `<li class="${rule[0] === " " ? "inner" : ""}"><span>${rule}</span><samp></samp></li>`);
      listing.innerHTML = `<h5>${listed.title}</h5><ol>${rows.join("")}</ol><p>${listed.symbols}</p>`;
    }
    const next = listed.rules.findIndex((rule, row) => row > lit[line] && rule[0] !== " ");
    listing.querySelectorAll("li").forEach((item, row) => {
      const isReached = line === lit.length - 1 || next < 0 || row < next;
      item.lastChild.innerHTML = isReached ? numbers[row] : "";
      item.setAttribute("aria-current", row >= lit[line] && (next < 0 || row < next));
    });
    // Until the last line the picture is that of the beat before, with the new choice marked on it.
    const isDone = line === lit.length - 1 || !beat || !script.early.length, state = `${beat} ${isDone}`;
    if (drawn === (drawn = state)) return;
    picture.show({ data: tracesAt(data.figure, beat, isDone), layout: data.figure.layout }, data);
  }

  const still = picture.still, stillAt = (figure, at) => ({ ...still(withListing(figure, at)), caption: figure.script.beats[at].caption });
  picture.still = () => stillAt(data.figure, beat);
  picture.film = (most) => {
    const { figure } = data;
    return cut(figure.script.beats, most).map(({ at, seconds }) => ({ still: () => stillAt(figure, at), seconds }));
  };

  function seek(to, at = Infinity) {
    pause();
    [beat, line] = [Math.max(0, Math.min(to, last())), at];
    render();
  }

  const step = (way) => seek(beat + (way > 0 && line < lines() - 1 ? 0 : way));

  function stepLine(way) {
    if (line + way >= 0 && line + way < lines()) seek(beat, line + way);
    else if (beat + way >= 0 && beat + way <= last()) seek(beat + way, way > 0 ? 0 : Infinity);
  }

  // The clock decides, so a slow machine skips frames and keeps the pace.
  function play() {
    if (beat === last()) beat = 0;
    let spent = script.beats[beat].seconds * 0.999, before = performance.now();
    const tick = () => {
      const now = performance.now();
      [spent, before] = [spent + (Math.min(now - before, 250) / 1000) * speed.value, now];
      while (beat < last() && spent >= script.beats[beat].seconds) spent -= script.beats[beat++].seconds;
      const { seconds } = script.beats[beat];
      const reached = seconds / speed.value < READABLE ? lines() - 1 : Math.floor((spent / seconds) * lines());
      if (drawn?.split(" ")[0] != beat || line !== reached) (line = reached), render();
      playing = requestAnimationFrame(tick);
      if (beat === last()) seek(beat);
    };
    playing = requestAnimationFrame(tick);
    write(toggle, "Pause");
  }

  function pause() {
    cancelAnimationFrame(playing);
    playing = undefined;
    write(toggle, "Play");
  }

  const faster = (way) => (speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + way, SPEEDS.length - 1)));

  // A key is the player's, unless it moves a slider or the visitor has reached a control by the keyboard.
  let isTabbing = document.activeElement.matches(":focus-visible");
  listen("pointerdown", () => (isTabbing = false), ended.signal);
  listen("keyup", (event) => event.key === " " && !isTabbing && event.preventDefault(), ended.signal);
  listen("keydown", (event) => {
    const { key, target, shiftKey } = event, isInside = root.contains(target);
    const isTyped = target.closest("input:not([type=range], [type=checkbox], [type=radio]), textarea, select, [role=dialog], [role=menu]");
    isTabbing ||= key === "Tab";
    const isIdle = !isTabbing && !target.matches("[type=range]");
    const isFree = isInside || isIdle || !target.closest("input, [role=tab], [role=radio]");
    const isPressed = !isIdle && target.closest("button:not([role=tab]), [type=checkbox], summary, a");
    const move = shiftKey ? stepLine : step;
    const action = {
      " ": !isPressed && (() => toggle.click()),
      ArrowRight: isFree && (() => move(1)),
      ArrowLeft: isFree && (() => move(-1)),
      Home: isInside && (() => seek(0)),
      End: isInside && (() => seek(last())),
      "+": () => faster(1),
      "=": () => faster(1),
      "-": () => faster(-1),
    }[key];
    if (!action || isTyped || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }, ended.signal);

  // Under a slider the film is replaced, and the player stays at the same step of it, or at its end.
  function show(next) {
    const was = data && beat ? (beat === last() ? "end" : data.figure.frames[beat].name) : undefined;
    const isSame = script?.listings.at(-1).title === next.figure.script.listings.at(-1).title;
    data = next;
    script = data.figure.script;
    const found = data.figure.frames.findIndex(({ name }) => name === was);
    beat = !isSame || !was ? 0 : was !== "end" && found >= 0 ? found : was.startsWith("prior") ? 0 : last();
    if (!isSame) pause();
    const { box } = script, { l, r, t, b } = data.figure.layout.margin;
    root.classList.toggle("beside", Boolean(box));
    listing.style.cssText = box
      ? `left: calc(${l}px + (100% - ${l + r}px) * ${box[0]}); bottom: calc(${b}px + (100% - ${t + b}px) * ${box[1]})`
      : "";
    [drawn, line] = [undefined, Infinity];
    picture.retint();
    render();
  }
  return { show, close: () => (pause(), ended.abort(), picture.close()) };
}
