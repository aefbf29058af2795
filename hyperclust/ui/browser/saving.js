// The buttons that save a view's charts as a slide, and a player's film as an animation.

import { onPage } from "./canvas.js";
import * as hub from "./hub.js";
import { asPng, saver, slide, slideButtons } from "./slides.js";

const ROUTE = new URL("../animation", import.meta.url);

// Only the browser can draw the frames. The server joins them: see animation.py.
async function animation({ keys, mostFrames }, report) {
  const scenes = onPage.get(keys[0]).film(mostFrames), form = new FormData();
  for (const [place, { still, seconds }] of scenes.entries()) {
    form.append("frames", await asPng(await slide([still()])));
    form.append("seconds", seconds);
    report(place / scenes.length);
  }
  const reply = await fetch(ROUTE, { method: "POST", headers: { "X-Visitor": hub.token() }, body: form });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.blob();
}

export function saving(root) {
  let data;
  const help = "Save as a GIF, which PowerPoint and Keynote play";
  const film = saver("Animation", help, () => `${data.stem}.gif`, (report) => animation(data, report));
  root.append(...slideButtons(() => data), film);
  return { show: (next) => (film.hidden = !(data = next).mostFrames) };
}
