// Joins the parts to the server. An action is previewed at once, through a route that runs the page's Python
// with nothing drawn, and is committed to Streamlit when the visitor lets go.

import { element, listen, write } from "./dom.js";

// In ms. A preview slower than the first is not repeated in the same drag, and one slower than the second
// is not worked out ahead.
const PATIENCE = 1000, WORTH_REHEARSING = 200;
// Keys often come in runs, and Streamlit's redraw would hold up the next.
const AFTER_KEY = 250;
// The commit waits this long for the last preview, whose result the script then finds cached.
const AFTER_RELEASE = 300;
const IDLE = 700;
const ROUTE = new URL("../preview", import.meta.url);

const parts = new Map();
const notice = element("div", { class: "notice", role: "status" });
const session = {};
// The actions that the script has not carried out yet. A later action with the same `id` replaces an earlier.
let log = [], rehearsals = [], guesses = new Map(), took = 0;
let count = Date.now(), lastActive = 0;
let scope, isWanted, isAsking, isSlow, isHeld, isReleased, timer, unsent, latest, isPainting, isGuessed;

export const isPending = (id) => log.some((action) => action.id === id);
export const token = () => session.token;
export const freshId = () => `gesture ${++count}`;

// `send` gives Streamlit a value.
export function connect({ token, page }, send) {
  if (page !== session.page) [log, took] = [[], 0];
  const isNewServer = token !== session.token && log.length;
  Object.assign(session, { token, page, send });
  if (isNewServer) commit();
  if (!notice.isConnected) document.body.append(notice);
}

// What the script drew. It is out of date while the visitor is ahead of it, and a later run will replace it.
export function serve(key, part, { applied, data }) {
  log = log.filter((action) => action.number > applied);
  const isNew = parts.get(key) !== part;
  parts.set(key, part);
  part.served = data;
  lastActive = performance.now();
  if (isNew || !log.length) part.show(data);
  settle();
}

export function forget(key, part) {
  if (parts.get(key) === part) parts.delete(key);
}

// Until Streamlit has caught up, what only it draws is dimmed and the downloads are out of reach.
export function settle() {
  if (log.length) return;
  say("");
  const state = document.querySelector("[data-testid=stApp]").dataset.testScriptState;
  if (state === "notRunning") delete document.body.dataset.ahead;
}

export function act(action, { within, held = false, previewed = true }) {
  log = [...log.filter(({ id }) => id !== action.id), { ...action, number: ++count }];
  [scope, isHeld, isWanted, unsent, lastActive] = [within, held, previewed, true, performance.now()];
  const guess = !held && guesses.get(`${action.id} ${action.to}`);
  rehearse([]);
  [isReleased, isGuessed] = [false, Boolean(guess)];
  if (guess) show(guess, true);
  document.body.toggleAttribute("data-ahead", true);
  clearTimeout(timer);
  if (!held) timer = setTimeout(release, previewed ? AFTER_KEY : 0);
  pump();
}

export function release() {
  isHeld = isSlow = false;
  clearTimeout(timer);
  timer = unsent && setTimeout(commit, isAsking ? AFTER_RELEASE : 0);
  isReleased = true;
}

function commit() {
  clearTimeout(timer);
  unsent = isWanted = isReleased = false;
  session.send("log", { token: session.token, page: session.page, actions: log });
}

// A line for one question at a time. The answer is null if the server would rather wait for the commit.
// Unlike a fetch, a socket's message leaves at once, and not after the drawing that follows it.
function line() {
  let socket, opened;
  return async (question) => {
    if (!socket || socket.readyState > WebSocket.OPEN) {
      socket = new WebSocket(ROUTE.href.replace(/^http/, "ws"));
      opened = new Promise((resolve) => (socket.onopen = socket.onclose = resolve));
    }
    await opened;
    if (socket.readyState !== WebSocket.OPEN) return null;
    socket.send(JSON.stringify({ token: session.token, page: session.page, ...question }));
    return new Promise((resolve) => (socket.onmessage = socket.onclose = ({ data }) => resolve(JSON.parse(data ?? null))));
  };
}

const ask = line(), askAside = line();
let aside = Promise.resolve();

// Work out what the visitor is likely to ask for next, so that it can be shown at once.
export function rehearse(actions, within) {
  guesses = new Map();
  rehearsals = took > WORTH_REHEARSING ? [] : actions.map((action) => ({ action, within, guesses }));
  if (rehearsals.length) pump();
}

// One request is in flight at a time, always for the latest state. The browser draws while the server works.
async function pump() {
  if (isAsking) return;
  isAsking = true;
  while (isWanted ? !isSlow : rehearsals.length) {
    const began = performance.now(), next = isWanted ? undefined : rehearsals.shift();
    isWanted = false;
    const reply = await ask(
      next
        ? { actions: [...log, { ...next.action, number: count + 1 }], scope: next.within, rehearsal: true }
        : { actions: log, scope },
    );
    took = reply ? performance.now() - began : Infinity;
    if (next) {
      next.guesses.set(`${next.action.id} ${next.action.to}`, reply);
      continue;
    }
    isSlow = isHeld && took > PATIENCE;
    latest = isGuessed && isWanted ? undefined : reply;
    setTimeout(draw);
  }
  isAsking = false;
  if (isSlow) say("This takes a moment, so it runs when you let go.");
  if (isReleased && unsent) requestAnimationFrame(() => setTimeout(() => isReleased && commit()));
}

// Each drawing is painted before the next begins, and only the latest reply is drawn.
function draw() {
  if (!latest || isPainting || !log.length) return;
  show(latest, !isGuessed);
  [latest, isPainting] = [undefined, true];
  requestAnimationFrame(() => setTimeout(() => ((isPainting = false), draw())));
}

function show({ shown, refusal }, isNews) {
  const main = Object.keys(shown).find((key) => shown[key].figure);
  for (const [key, data] of Object.entries(shown)) parts.get(key)?.show(data, { isNews, isMinor: key !== main });
  if (!isSlow) say(refusal);
}

// Why the picture is not following.
function say(text) {
  write(notice, text);
  document.body.toggleAttribute("data-halted", Boolean(text));
}

// A question for when nothing else is going on. Resolves to null if `isStillWanted` stops holding.
export function askAtLeisure(question, isStillWanted) {
  return (aside = aside.then(async () => {
    while (isStillWanted() && (log.length || document.hidden || performance.now() - lastActive < IDLE)) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return isStillWanted() ? askAside(question) : null;
  }));
}

// A click elsewhere comes after the keys that are still waiting.
listen("pointerdown", ({ target }) => unsent && !target.closest?.(".slider, .plot") && commit());
listen("focusin", ({ target }) => unsent && !target.closest?.(".part") && commit());
// Back means the settings of the address, whatever was under way.
listen("popstate", () => {
  clearTimeout(timer);
  const wasAhead = log.length;
  [log, unsent, isWanted] = [[], false, false];
  if (wasAhead) parts.forEach((part) => part.show(part.served));
});
