// Which of a chart's points a pointer is on.

// The things that can be touched, as [name, x, y] on the screen.
export function targets(plot, points) {
  const layout = plot._fullLayout, { left, top } = plot.getBoundingClientRect();
  const placed = (names, xs, ys, across, up) =>
    Array.from(names, (name, i) => [[name].flat()[0], across.d2p(xs[i]), up.d2p(ys[i])])
      .filter(([, x, y]) => x >= 0 && y >= 0 && x <= across._length && y <= up._length)
      .map(([name, x, y]) => [name, left + across._offset + x, top + up._offset + y]);
  if (points) return placed(points[0], ...[0, 1].map((axis) => points[1].map((point) => point[axis])), layout.xaxis, layout.yaxis);
  return plot._fullData
    .filter((trace) => trace.customdata && trace.visible === true)
    .flatMap((trace) => {
      const axes = [trace.xaxis, trace.yaxis].map((id) => layout[`${id[0]}axis${id.slice(1)}`]);
      return placed(trace.customdata, trace.x, trace.y, ...axes);
    });
}

export function nearest(among, { clientX, clientY }, reach) {
  let found;
  for (const [name, x, y] of among) {
    const distance = Math.hypot(x - clientX, y - clientY);
    if (distance < reach) [reach, found] = [distance, name];
  }
  return found;
}
