// The static site: each control picks one of its lesson's `STATES`, whose parts are in the `POOL`.

import { canvas } from "../ui/browser/canvas.js";
import { letSwipesScroll, phone } from "../ui/browser/dom.js";
import { slideButtons } from "../ui/browser/slides.js";
import { nearest, targets } from "../ui/browser/targets.js";

for (const section of document.querySelectorAll("section")) {
  const part = (selector) => section.querySelector(selector), slider = part("[type=range]"), picture = canvas(section.id);

  function show() {
    const state = STATES[section.id][slider ? Math.round((slider.value - slider.min) / slider.step) : part(":checked").value];
    part("output").textContent = slider ? state.text : "";
    part(".reading").innerHTML = state.reading; // The project's own.
    picture.show({ data: state.data.map((place) => POOL[place]), layout: POOL[state.layouts[+phone.matches]] }, {});
  }

  if (section.dataset.clickable === "true") {
    picture.plot.addEventListener("pointerdown", (down) =>
      addEventListener("pointerup", (up) => {
        const row = nearest(targets(picture.plot), down, 30);
        if (row !== undefined && Math.abs(up.clientY - down.clientY) < 10) (slider.value = row), show();
      }, { once: true, capture: true }),
    );
  }
  part(".reading").after(picture.box);
  part(".saving").append(...slideButtons(() => ({ keys: [section.id], stem: `lesson_${section.id}` })));
  part(".control").addEventListener("input", show);
  phone.addEventListener("change", show);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", picture.retint);
  show();
}
letSwipesScroll();
