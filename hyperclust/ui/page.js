// What Streamlit and Plotly leave undone in the browser. It is set up once, and serves every page.

const phone = window.matchMedia("(max-width: 760px)");
const main = () => document.querySelector("[data-testid=stMain]");
const listen = (types, handler) =>
  types.split(" ").forEach((type) => addEventListener(type, handler, { capture: true }));

// Streamlit adds a history entry for each change of the address, and one click can make several.
// Here a click or a key earns one entry, and a slider none.
function keepHistoryShort() {
  let earned = false;
  const push = history.pushState.bind(history);
  listen("pointerup click keydown", ({ target }) => {
    earned = !target.closest?.("[data-testid=stSlider]");
  });
  listen("popstate", () => (earned = false));
  history.pushState = (...entry) => {
    earned ? push(...entry) : history.replaceState(...entry);
    earned = false;
  };
}

// Back returns to where the visitor was on that page. It grows as it loads, so the place is held until they act.
function restoreScroll() {
  const places = new Map();
  const holder = new ResizeObserver(() => main()?.scrollTo(0, places.get(location.pathname) ?? 0));
  listen("wheel pointerdown keydown", () => holder.disconnect());
  listen("pointerup keydown", () => places.set(location.pathname, main()?.scrollTop));
  listen("popstate", () => {
    const page = document.querySelector("[data-testid=stMainBlockContainer]");
    if (page && !location.hash && places.has(location.pathname)) holder.observe(page);
  });
}

// Plotly takes every touch for a drag. One finger is kept from it, so that it scrolls the page, unless it
// draws or scrubs. A tap still reaches Plotly as a click, and two fingers turn a 3D view.
function letSwipesScroll() {
  listen("touchstart touchmove touchend", (event) => {
    const chart = event.target.closest?.(".js-plotly-plot");
    const held = chart?.layout?.dragmode === "lasso" || event.target.closest?.(".slider-container");
    if (chart && !held && event.touches.length < 2) event.stopPropagation();
  });
}

// The first `customdata` of the point nearest to a place on the screen.
function pointAt(chart, clientX, clientY) {
  const layout = chart._fullLayout, box = chart.getBoundingClientRect();
  let nearest, least = Math.max(layout.hoverdistance, 30);
  for (const trace of chart._fullData.filter((each) => each.customdata && each.visible === true)) {
    const [across, up] = [trace.xaxis, trace.yaxis].map((id) => layout[`${id[0]}axis${id.slice(1)}`]);
    const x = clientX - box.left - across._offset, y = clientY - box.top - up._offset;
    if (x < 0 || y < 0 || x > across._length || y > up._length) continue;
    for (let i = 0; i < trace.customdata.length; i++) {
      const distance = Math.hypot(across.d2p(trace.x[i]) - x, up.d2p(trace.y[i]) - y);
      if (distance < least) [least, nearest] = [distance, [trace.customdata[i]].flat()[0]];
    }
  }
  return nearest;
}

// Plotly reports the point last hovered over, which under a finger is that of the tap before.
function reportTaps(send) {
  let down;
  listen("pointerdown", (event) => {
    const chart = event.button === 0 && event.target.closest?.(".draglayer")?.closest(".js-plotly-plot");
    down = chart?.layout?.meta?.tap && { chart, x: event.clientX, y: event.clientY };
  });
  listen("pointerup", ({ clientX, clientY }) => {
    if (down && Math.hypot(clientX - down.x, clientY - down.y) < 10) {
      const point = pointAt(down.chart, down.x, down.y);
      if (point !== undefined) send("tap", { chart: down.chart.layout.meta.tap, point });
    }
    down = undefined;
  });
}

// After a restart the server knows nothing of what the page shows, and Streamlit does not run it again.
function rerunOnReconnection(send) {
  const app = document.querySelector("[data-testid=stApp]");
  new MutationObserver(() => {
    if (app.dataset.testConnectionState === "CONNECTED") send("reconnected", true);
  }).observe(app, { attributeFilter: ["data-test-connection-state"] });
}

export default function ({ data, setStateValue, setTriggerValue }) {
  const isFirst = !window.hyperclustSend;
  window.hyperclustSend = setTriggerValue;
  if (isFirst) {
    const send = (name, value) => window.hyperclustSend(name, value);
    keepHistoryShort();
    restoreScroll();
    letSwipesScroll();
    reportTaps(send);
    rerunOnReconnection(send);
  }
  phone.onchange = () => setStateValue("narrow", phone.matches);
  if (phone.matches !== data.narrow) phone.onchange();
  return () => (phone.onchange = null);
}
