// The list of textures. Only a row that is open and near the screen gets its pictures and plots.

/**
 * @typedef {object} Texture
 * @property {string} source
 * @property {string} baked
 * @property {string} role
 * @property {string} format
 * @property {number} width
 * @property {number} height
 * @property {number} bytes
 * @property {number} drawn
 * @property {{fault: string, level: number, seen: string, mend: string}[]} findings
 * @property {string[]} notes
 * @property {Level[]} levels
 * @property {{floor: string, strip: string}} pictures
 */
/** @typedef {{source: string | null, baked: string | null, reason: string}} Other */

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
const find = (parent, selector) => /** @type {HTMLElement} */ (parent.querySelector(selector));

/** @type {{bytes: number, textures: Texture[], errors: Other[], skipped: Other[]}} */
const report = JSON.parse(find(document, "#data").textContent ?? "");

/** @param {string} fault */
const faultText = (fault) => (fault === "srgb_tag" ? "sRGB tag" : fault.replace("_", " "));

/** @param {string} base64 */
const pictureAddress = (base64) => `data:image/webp;base64,${base64}`;

/**
 * @param {ParentNode} body
 * @param {Texture} texture
 */
function fillWords(body, { findings, notes, source }) {
  for (const { fault, level, seen } of findings)
    find(body, ".findings").append(
      element("li", "", element("b", "", `${faultText(fault)}, level ${level}: `), seen),
    );
  for (const note of [`Source: ${source}`, ...notes.map((text) => `Note: ${text}.`)])
    find(body, ".notes").append(element("li", "", note));
  const command = find(body, ".mend code");
  find(body, ".mend").hidden = !findings.length;
  command.textContent = findings[0]?.mend ?? "";
  find(body, ".mend button").addEventListener("click", () => {
    // Where the clipboard is barred, the selection is left for the user to copy.
    getSelection()?.selectAllChildren(command);
    navigator.clipboard?.writeText(findings[0].mend).catch(() => {});
  });
}

/** @param {Texture} texture */
function bodyOf(texture) {
  const { levels, pictures } = texture;
  const body = document.importNode(
    /** @type {HTMLTemplateElement} */ (find(document, "#body")).content,
    true,
  );
  fillWords(body, texture);
  const panes = find(body, ".panes");
  const slider = /** @type {HTMLInputElement} */ (find(panes, "input"));
  for (const half of [".baked", ".reference"])
    find(panes, half).style.backgroundImage = `url(${pictureAddress(pictures.floor)})`;
  slider.addEventListener("input", () => panes.style.setProperty("--split", `${slider.value}%`));
  find(body, ".strip img").setAttribute("src", pictureAddress(pictures.strip));
  find(body, ".strip").style.maxWidth = `${Math.max(levels.length, 2) * 96}px`;
  const names = Object.keys(FIGURE_TITLES).filter((name) =>
    levels.some(({ figures }) => name in figures),
  );
  levels.forEach((level, i) => {
    const over = names.some((name) => isOver(level, name));
    const label = element("span", over ? "over" : "", `${i}`, element("br", ""), `${level.width}`);
    label.title = `${level.width}×${level.height}, ${memoryText(level.bytes)}`;
    find(body, ".sizes").append(label);
  });
  find(body, ".plots").append(...names.map((name) => plot(levels, name)));
  return body;
}

/** @type {Map<Element, Texture>} */
const rows = new Map();

const nearScreen = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) {
      const row = /** @type {HTMLElement} */ (target.parentElement);
      const texture = rows.get(row);
      if (!isIntersecting || !texture) continue;
      nearScreen.unobserve(target);
      target.replaceWith(bodyOf(texture));
    }
  },
  { rootMargin: "400px" },
);

/**
 * @param {Texture} texture
 * @param {number} rank
 */
function rowOf(texture, rank) {
  const { baked, findings, role, width, height, format, bytes, drawn } = texture;
  const badges = findings.map(({ fault }) => element("span", "badge", faultText(fault)));
  const facts = `${role}, ${width}×${height} ${format}, ${memoryText(bytes)}, drawn at ${drawn.toFixed(1)} dB`;
  const summary = element(
    "summary",
    "",
    element("bdi", "name", baked),
    ...(badges.length ? badges : [element("span", "badge clean", "no findings")]),
    element("span", "facts", facts),
  );
  const row = /** @type {HTMLDetailsElement} */ (element("details", "texture", summary));
  const placeholder = row.appendChild(element("div", "placeholder"));
  row.addEventListener("toggle", () => nearScreen.observe(placeholder), { once: true });
  row.open = rank === 0 || (findings.length > 0 && rank < 10);
  rows.set(row, texture);
  return row;
}

/**
 * @param {string} selector
 * @param {string} title
 * @param {string[]} lines
 */
function listOthers(selector, title, lines) {
  const box = find(document, selector);
  box.hidden = !lines.length;
  find(box, "summary").textContent = `${lines.length} ${title}`;
  for (const line of lines) find(box, "ul").append(element("li", "", line));
}

function setUpFilters() {
  const search = /** @type {HTMLInputElement} */ (find(document, "#search"));
  const choice = /** @type {HTMLSelectElement} */ (find(document, "#fault"));
  const faults = report.textures.flatMap(({ findings }) => findings.map(({ fault }) => fault));
  choice.append(new Option("All textures", ""), new Option("Any finding", "any"));
  for (const fault of new Set(faults))
    choice.append(
      new Option(`${faultText(fault)} (${faults.filter((f) => f === fault).length})`, fault),
    );
  const form = find(document, "#filters");
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    let shown = 0;
    for (const [row, { baked, findings }] of rows) {
      const matches =
        baked.toLowerCase().includes(search.value.toLowerCase()) &&
        (!choice.value || findings.some(({ fault }) => [fault, "any"].includes(choice.value)));
      row.toggleAttribute("hidden", !matches);
      shown += Number(matches);
    }
    find(document, "#shown").textContent = shown < rows.size ? `${shown} of ${rows.size}` : "";
  });
}

const faulty = report.textures.filter(({ findings }) => findings.length).length;
find(document, "#totals").textContent =
  `${report.textures.length} audited (${memoryText(report.bytes)}), ${faulty} with findings. ` +
  "The worst come first. A step is 1/255 of white, and dashed lines are limits.";
report.textures.forEach((texture, rank) =>
  find(document, "#textures").append(rowOf(texture, rank)),
);
listOthers(
  "#errors",
  "failed",
  report.errors.map(({ reason }) => reason),
);
listOthers(
  "#skipped",
  "skipped",
  report.skipped.map(({ source, baked, reason }) => `${baked ?? source}: ${reason}`),
);
setUpFilters();
