// Charts. Their marks are SVG that stretches, and their words are HTML that does not.

import { h, number, share, svg } from "./dom.js";

const percent = (part) => `${100 * part}%`;

export function meter(value, floor, tone) {
  const marks = [
    h("i", { style: { width: percent(value) } }),
    floor != null && h("b", { style: { left: percent(floor) } }),
  ];
  return h(
    ".meter",
    {
      role: "img",
      "aria-label": floor == null ? share(value) : `${share(value)} against ${share(floor)}`,
      "data-tone": tone,
    },
    marks,
  );
}

export function interval(mean, low, high) {
  const whisker = h("u", { style: { left: percent(low), width: percent(high - low) } });
  return h(
    ".meter.tall",
    { role: "img", "aria-label": `${share(mean)}, from ${share(low)} to ${share(high)}` },
    h("i", { style: { width: percent(mean) } }),
    whisker,
  );
}

export function stack(parts) {
  const pieces = Object.values(parts).map((value, n) => h("i", { "data-series": n, style: { width: percent(value) } }));
  const keys = Object.entries(parts).map(([name, value], n) =>
    h("span", h("i", { "data-series": n }), `${name} ${share(value)}`),
  );
  return [h(".stack", pieces), h(".legend", keys)];
}

// Each point is { x, y }, with `least` and `most` for a band and `floor` for a dashed line.
export function line(points, { label, along, top = 1, marks = [] }) {
  const [first, last] = [points[0].x, points.at(-1).x];
  const across = (x) => (last === first ? 0.5 : (x - first) / (last - first));
  const drawn = points.length > 1 ? points : [0, 1].map((end) => ({ ...points[0], end }));
  const path = (some, name) =>
    some.map((each) => `${100 * (each.end ?? across(each.x))},${100 - (100 * each[name]) / top}`).join(" ");
  const plot = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
    [0, 50, 100].map((y) => svg("line.grid", { x1: 0, x2: 100, y1: y, y2: y })),
    "least" in points[0] &&
      svg("polygon.band", { points: `${path(drawn, "most")} ${path(drawn.toReversed(), "least")}` }),
    "floor" in points[0] && svg("polyline.floor", { points: path(drawn, "floor") }),
    svg("polyline.series", { points: path(drawn, "y") }),
  );
  const flags = marks.map((mark) =>
    h(".mark", { style: { left: percent(across(mark.x)) }, title: mark.title }, h("span", mark.label)),
  );
  return h(
    "figure.chart",
    { role: "img", "aria-label": `${label}: ${share(points.at(-1).y)} at ${along} ${number(last)}` },
    h(
      ".axis.y",
      [top, top / 2, 0].map((value) => h("span", share(value))),
    ),
    h(".plot", plot, flags),
    h(".axis.x", h("span", number(first)), h("span", along), h("span", number(last))),
  );
}
