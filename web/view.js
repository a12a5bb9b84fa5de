// Ties the controls to the picture. A frame is drawn only when something has changed.

/** @param {unknown} problem "" clears it */
function showProblem(problem) {
  part("#problem").textContent = problem instanceof Error ? problem.message : String(problem);
  part("#problem").hidden = !problem;
}

class Viewer {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {WebGL2RenderingContext} gl
   * @param {{textures: TextureData[], cutoff: number}} data
   */
  constructor(canvas, gl, { textures, cutoff }) {
    this.canvas = canvas;
    this.gl = gl;
    /** @type {Painter | undefined} */
    this.painter = undefined;
    this.panes = [new Pane("left", textures, cutoff), new Pane("right", textures, cutoff)];
    this.controls = new Controls(part("#scene"));
    this.controls.set({
      layout: textures.length > 1 ? "pair" : "single",
      shape: textures[0].faces > 1 ? "sphere" : "floor",
    });
    this.pilot = new Pilot(canvas, this.controls, () => this.refresh());
    this.isStale = false;
    this.isDrawing = false;

    document.title = `${textures[0].name} - Multum viewer`;
    const about = gl.getExtension("WEBGL_debug_renderer_info");
    part("#gpu").textContent = gl.getParameter(about?.UNMASKED_RENDERER_WEBGL ?? GL.RENDERER);
    document.addEventListener("input", () => this.refresh());
    new ResizeObserver(() => this.refresh()).observe(part("#stage"));
    canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault(); // asks for it back
      this.painter = undefined;
      this.refresh();
    });
    canvas.addEventListener("webglcontextrestored", () => this.refresh());
  }

  async refresh() {
    this.isStale = true;
    if (this.isDrawing) return;
    this.isDrawing = true;
    part("main").setAttribute("aria-busy", "true");
    while (this.isStale) {
      await new Promise(requestAnimationFrame);
      this.isStale = this.controls.isOn("moving") && isRoamed(this.controls.text("shape"));
      if (this.isStale) this.pilot.drift();
      await this.draw().then(() => showProblem(""), showProblem);
      if (this.controls.isOn("moving")) part("main").setAttribute("aria-busy", "false");
    }
    part("main").setAttribute("aria-busy", "false");
    this.isDrawing = false;
  }

  /** @returns {Scene} */
  readScene() {
    const { controls } = this;
    const shape = controls.text("shape");
    controls.offer({
      wipe: controls.text("layout") === "wipe",
      level: shape === "flat",
      depth: shape === "quad",
      reach: shape === "floor",
      height: shape === "floor",
      distance: shape === "sphere",
      yaw: isRoamed(shape),
      pitch: isRoamed(shape),
      moving: isRoamed(shape),
    });
    return {
      shape,
      place: this.pilot.place,
      background: controls.text("background").split(" ").map(Number),
      yaw: controls.number("yaw"),
      pitch: controls.number("pitch"),
      height: controls.number("height"),
      reach: controls.number("reach"),
      distance: controls.number("distance"),
      depth: controls.number("depth"),
      tiling: controls.number("tiling"),
      level: controls.number("level"),
      exposure: controls.number("exposure"),
    };
  }

  /** Each pixel is a whole number of the screen's, and both halves have the same quads of 2x2. */
  fitCanvas() {
    const { canvas } = this;
    const { clientWidth, clientHeight } = part("#stage");
    const scale = devicePixelRatio / this.controls.number("zoom");
    const width = 4 * Math.max(Math.floor((clientWidth * scale) / 4), 1);
    const height = 2 * Math.max(Math.floor((clientHeight * scale) / 2), 1);
    if (canvas.width !== width || canvas.height !== height)
      [canvas.width, canvas.height] = [width, height];
    canvas.style.width = `${width / scale}px`;
    canvas.style.height = `${height / scale}px`;
    return { width, scale };
  }

  /**
   * @param {Look[]} looks
   * @param {string[]} palette
   */
  describeLevels(looks, palette) {
    const count = Math.max(...looks.map(({ shown }) => shown.firstLevel + shown.levels.length));
    this.controls.field("level").max = String(count - 1);
    part("#legend").hidden = looks.every(({ bands }) => bands === "off");
    const items = palette.slice(0, count).map((color, level) => {
      const item = document.createElement("li");
      item.textContent = String(level);
      item.style.borderColor = color;
      return item;
    });
    part("#legend").replaceChildren(...items);
  }

  async draw() {
    if (this.gl.isContextLost()) throw new Error("The GPU was reset. Waiting for it to return.");
    const painter = (this.painter ??= new Painter(this.gl, part("#library").textContent ?? ""));
    const [scene, layout] = [this.readScene(), this.controls.text("layout")];
    const isSingle = layout === "single";
    for (const id of ["#right", "#rightTitle", "#divider"]) part(id).hidden = isSingle;
    part("#left h2").textContent = isSingle ? "Texture" : "Left";
    part("#right h2").textContent = "Right";
    const looks = await Promise.all(
      this.panes.slice(0, isSingle ? 1 : 2).map((p) => p.look(painter, scene, this.panes[0])),
    );
    this.describeLevels(looks, painter.palette);
    const { width, scale } = this.fitCanvas();
    const share = isSingle ? 1 : layout === "pair" ? 0.5 : this.controls.number("wipe");
    const edges = [0, Math.round(width * share), width];
    part("#divider").style.left = `${edges[1] / scale}px`;
    looks.forEach((look, i) => {
      const visible = edges.slice(i, i + 2);
      painter.draw(scene, look, layout === "pair" ? visible : [0, width], visible);
    });
  }
}

function startViewer() {
  const canvas = /** @type {HTMLCanvasElement} */ (part("canvas"));
  // The buffer is kept so that "Save image" has something to save.
  const settings = { alpha: false, antialias: false, depth: false, preserveDrawingBuffer: true };
  const gl = /** @type {WebGL2RenderingContext?} */ (canvas.getContext("webgl2", settings));
  if (gl && "DecompressionStream" in window)
    return new Viewer(canvas, gl, JSON.parse(part("#data").textContent ?? "")).refresh();
  showProblem("This page needs WebGL2, in a browser from 2023 or later.");
  part("main").setAttribute("aria-busy", "false");
  part("aside").hidden = true;
}

startViewer();
