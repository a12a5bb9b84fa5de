// A figure against the level, with its limit.

/**
 * @typedef {object} Level
 * @property {number} width
 * @property {number} height
 * @property {number} bytes
 * @property {Record<string, number>} figures
 * @property {Record<string, number>} limits
 */

/** @type {Record<string, string>} */
const FIGURE_TITLES = {
  drawn: "Drawn against the reference, dB",
  compression: "Compression error, steps",
  brightness: "Change in brightness, steps",
  halo: "Halo, steps",
  coverage: "Change in coverage, points",
  normal_length: "Normals too short, %",
  normal_angle: "Normals astray, degrees",
  roughness: "Lost roughness, steps",
  crosstalk: "Cross-talk, steps",
  bleed: "Atlas bleed, steps",
  seam: "Seam, steps",
};

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(string | Node)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(string | Node)} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  made.append(...children);
  return made;
}

/**
 * @param {Level} level
 * @param {string} name
 */
const isOver = (level, name) => Math.abs(level.figures[name]) > level.limits[name];

/**
 * @param {Level[]} levels
 * @param {string} name
 */
function plot(levels, name) {
  const [left, right, top, bottom] = [28, 204, 8, 84];
  const points = levels.flatMap((level, i) => (name in level.figures ? [{ level, i }] : []));
  const values = points.map(({ level }) => level.figures[name]);
  const judged = points.filter(({ level }) => name in level.limits);
  const signs = name === "brightness" || name === "coverage" ? [1, -1] : [1];
  const limits = signs.flatMap((sign) => judged.map(({ level }) => sign * level.limits[name]));
  const low = Math.floor(Math.min(...values, ...limits, name === "drawn" ? Infinity : 0));
  const high = Math.ceil(Math.max(...values, ...limits, low + 1));
  const step = (right - left - 8) / Math.max(levels.length - 1, 1);
  const x = (/** @type {number} */ i) => left + 4 + i * step;
  const y = (/** @type {number} */ v) => bottom - ((v - low) / (high - low)) * (bottom - top);
  const drawing = shape("svg", { viewBox: "0 0 210 100", role: "img" });
  drawing.setAttribute("aria-label", `${FIGURE_TITLES[name]}, by level: ${values.join(", ")}`);
  for (const v of new Set([low, high, ...(y(0) > top + 10 && y(0) < bottom - 10 ? [0] : [])]))
    drawing.append(
      shape("path", { class: "axis", d: `M${left} ${y(v)}H${right}` }),
      shape("text", { x: left - 4, y: y(v) + 3, "text-anchor": "end" }, `${v}`),
    );
  levels.forEach((_, i) =>
    drawing.append(shape("text", { x: x(i), y: 98, "text-anchor": "middle" }, `${i}`)),
  );
  for (const sign of signs)
    for (const { level, i } of judged) {
      const [from, to] = [Math.max(x(i) - step / 2, left), Math.min(x(i) + step / 2, right)];
      drawing.append(
        shape("path", { class: "limit", d: `M${from} ${y(sign * level.limits[name])}H${to}` }),
      );
    }
  const line = points.map(({ i }, k) => `${x(i)},${y(values[k])}`).join(" ");
  drawing.append(shape("polyline", { class: "figure", points: line }));
  points.forEach(({ level, i }, k) => {
    const over = isOver(level, name);
    const dot = { class: over ? "over" : "", cx: x(i), cy: y(values[k]), r: over ? 3.5 : 2.2 };
    drawing.append(
      shape(
        "circle",
        dot,
        shape("title", {}, `level ${i}, ${level.width}×${level.height}: ${values[k]}`),
      ),
    );
  });
  return element("figure", "plot", element("figcaption", "", FIGURE_TITLES[name]), drawing);
}
