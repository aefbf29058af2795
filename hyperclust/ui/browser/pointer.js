// Taps and drags on a chart, sent as gestures in the chart's coordinates. See `Pointer` in charts.py.

import { listen } from "./dom.js";
import * as hub from "./hub.js";
import { nearest, targets } from "./targets.js";

// In pixels: how near a tap, a grab and a stroke must come to a point, and how far a tap may slip.
const REACH = { tap: 30, grab: 22, stroke: 11 }, SLIP = 10;

// Plotly's own click reports the point last hovered over, which under a finger is that of the tap before.
export function watchPointer(plot, { key, scope }, pointer) {
  plot.addEventListener("pointerdown", (down) => {
    const { kind, points, live } = pointer() ?? {};
    if (!kind || down.button || !down.isPrimary || !down.target.closest(".draglayer")) return;
    const among = targets(plot, points), id = hub.freshId(), ended = new AbortController();
    const gesture = { path: [], touched: [] };
    const send = (held) => hub.act({ id, key, gesture: structuredClone(gesture) }, { within: scope, held, previewed: live });
    const touch = (event, reach) => {
      const name = nearest(among, event, reach);
      if (name !== undefined && !gesture.touched.includes(name)) gesture.touched.push(name);
    };

    if (kind === "tap") {
      touch(down, Math.max(REACH.tap, plot._fullLayout.hoverdistance));
      return listen("pointerup pointercancel", (up) => {
        ended.abort();
        const slip = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY);
        if (up.type === "pointerup" && slip < SLIP && gesture.touched.length) send(false), hub.release();
      }, ended.signal);
    }
    if (kind === "grab") touch(down, REACH.grab);
    const { xaxis, yaxis } = plot._fullLayout, { left, top } = plot.getBoundingClientRect();
    const x = down.clientX - left - xaxis._offset, y = down.clientY - top - yaxis._offset;
    if (x < 0 || y < 0 || x > xaxis._length || y > yaxis._length || (kind === "grab" && !gesture.touched.length)) return;
    down.preventDefault();
    let last = down;
    const follow = (event) => {
      const place = [xaxis.p2d(event.clientX - left - xaxis._offset), yaxis.p2d(event.clientY - top - yaxis._offset)];
      gesture.path = [...(kind === "grab" ? [] : gesture.path.slice(-2000)), place.map((value) => +value.toPrecision(5))];
      // A quick sweep reports few places, and touches all that lies between them.
      const steps = kind === "stroke" ? Math.ceil(Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) / 2) : -1;
      for (let step = 0; step <= steps; step++) {
        const between = (name) => last[name] + ((event[name] - last[name]) * step) / (steps || 1);
        touch({ clientX: between("clientX"), clientY: between("clientY") }, REACH.stroke);
      }
      last = event;
      send(true);
    };
    if (kind === "stroke") follow(down);
    listen("pointermove", (event) => event.isPrimary && follow(event), ended.signal);
    listen("pointerup pointercancel", () => (ended.abort(), hub.release()), ended.signal);
  });
}
