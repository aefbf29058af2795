// The Present switch, and what Streamlit and Plotly leave undone. That is set up once, and serves every page.

import { element, letSwipesScroll, listen, phone } from "./dom.js";
import * as hub from "./hub.js";

const main = () => document.querySelector("[data-testid=stMain]");

// Streamlit adds a history entry for each change of the address, and one click can make several.
// Here a click or a key earns one entry, and a slider none.
function keepHistoryShort() {
  let earned = false;
  const push = history.pushState.bind(history);
  listen("pointerup click keydown", ({ target }) => {
    earned = !target.closest?.(".slider, .transport");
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

// After a restart the server knows nothing of what the page shows, and Streamlit does not run it again.
function watchServer(rerun) {
  const app = document.querySelector("[data-testid=stApp]");
  new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && rerun()).observe(app, {
    attributeFilter: ["data-test-connection-state"],
  });
  new MutationObserver(hub.settle).observe(app, { attributeFilter: ["data-test-script-state"] });
}

// The stylesheet enlarges the type and hides the rest, and each chart enlarges its own marks.
function present(isOn) {
  document.documentElement.toggleAttribute("data-present", isOn);
  document.querySelector(".present input").checked = isOn;
  main().scrollTo(0, 0);
  dispatchEvent(new Event("present"));
}

let streamlit;

export function page(root) {
  const input = element("input", { type: "checkbox", role: "switch", onchange: () => present(input.checked) });
  input.checked = "present" in document.documentElement.dataset;
  root.append(element("label", { class: "present", title: "Large type, and nothing else. Escape ends it." }, input, "Present"));
  return {
    connect(data, component) {
      if (!streamlit) {
        keepHistoryShort();
        restoreScroll();
        letSwipesScroll();
        watchServer(() => streamlit.setTriggerValue("reconnected", true));
        listen("keydown", ({ key }) => key === "Escape" && "present" in document.documentElement.dataset && present(false));
      }
      streamlit = component;
      // The sheet of controls on a phone lies outside the parts, where Streamlit's variables do not reach.
      document.body.style.setProperty("--ground", getComputedStyle(root).getPropertyValue("--st-background-color"));
      hub.connect(data, component.setStateValue);
      phone.onchange = () => streamlit.setStateValue("narrow", phone.matches);
      if (phone.matches !== data.narrow) phone.onchange();
    },
    show() {},
  };
}
