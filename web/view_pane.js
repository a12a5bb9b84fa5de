// One side of the comparison: its controls and its texture.

/**
 * @param {Exhibit} exhibit
 * @param {Upload} shown
 * @param {boolean} onGpu
 */
function factsOf(exhibit, { firstLevel, levels }, onGpu) {
  const { width, height, depth, layers, faces } = exhibit;
  const count = firstLevel + levels.length;
  const isShort = count <= Math.log2(Math.max(width, height, depth));
  const facts = [
    [width, height, ...(depth > 1 ? [depth] : [])].join("×") + (faces > 1 ? " cube" : ""),
    layers > 1 && `${layers} layers`,
    exhibit.format + (exhibit.srgb ? " sRGB" : ""),
    exhibit.swizzle && `swizzle ${exhibit.swizzle}`,
    exhibit.premultiplied && "premultiplied",
    exhibit.bottomUp && "bottom row first",
    `${count} level${count > 1 ? "s" : ""}${isShort ? " (a short chain)" : ""}`,
    memoryText(exhibit.bytes),
  ];
  const notes = [
    `${facts.filter(Boolean).join(", ")}.`,
    /^(bc|astc)/.test(exhibit.format) && `Decoded by ${onGpu ? "this GPU" : "Multum"}.`,
    firstLevel > exhibit.firstLevel && "Too large for this GPU.",
    firstLevel && `Shown from level ${firstLevel}, ${levels[0].width}×${levels[0].height}.`,
    exhibit.wideGamut && "Its primaries are shown as if they were sRGB's.",
  ];
  return notes.filter(Boolean).join(" ");
}

class Pane {
  /**
   * @param {"left" | "right"} side
   * @param {Exhibit[]} exhibits
   * @param {number} cutoff 0 if none was given
   */
  constructor(side, exhibits, cutoff) {
    this.side = side;
    this.exhibits = exhibits;
    this.cutoff = cutoff;
    this.section = part(`#${side}`);
    this.section.append(/** @type {HTMLTemplateElement} */ (part("#pane")).content.cloneNode(true));
    this.controls = new Controls(this.section);
    const options = exhibits.map(({ name }, index) => new Option(name, String(index)));
    this.controls.field("file").append(...options);
    this.controls.set({ file: side === "right" && exhibits.length > 1 ? 1 : 0 });
    this.controls.set({ cutoff: cutoff || 0.5, linked: side === "right" });
    /** @type {Exhibit | undefined} whose defaults the controls were given */
    this.chosen = undefined;
    /** @type {{key: string, shown: Upload, painter: Painter} | undefined} */
    this.loaded = undefined;
  }

  /** @param {Exhibit} exhibit */
  async choose(exhibit) {
    const alpha = await guessAlpha(exhibit);
    this.controls.field("layer").max = String(exhibit.layers - 1);
    this.controls.field("slice").max = String(exhibit.depth - 1);
    this.controls.set({
      show: exhibit.content === "normal" ? "normal" : "rgb",
      alpha: this.cutoff && exhibit.content !== "normal" ? "test" : alpha,
      srgb: exhibit.srgb && !exhibit.halves,
    });
    this.chosen = exhibit;
  }

  /**
   * Puts the chosen file on the GPU, unless it is there.
   * @param {Painter} painter
   */
  async load(painter) {
    const [{ controls }, { gl }] = [this, painter];
    const file = controls.number("file");
    const exhibit = this.exhibits[file];
    part(`#${this.side}Title`).textContent = exhibit.name;
    if (exhibit !== this.chosen) await this.choose(exhibit);
    const srgb = controls.isOn("srgb");
    const offered = blockFormatOn(gl, exhibit, srgb);
    const blockFormat = controls.isOn("native") ? offered : undefined;
    const choices = { file, layer: controls.number("layer"), srgb, blockFormat };
    const key = JSON.stringify(choices);
    if (this.loaded?.painter !== painter) this.loaded = undefined; // lost with its context
    if (this.loaded?.key !== key) {
      const shown = await upload(gl, exhibit, choices);
      gl.deleteTexture(this.loaded?.shown.texture ?? null);
      gl.deleteTexture(this.loaded?.shown.ruler ?? null);
      this.loaded = { key, shown, painter };
      part(".facts", this.section).textContent = factsOf(exhibit, shown, Boolean(blockFormat));
    }
    controls.offer({
      layer: exhibit.layers > 1,
      slice: exhibit.depth > 1,
      srgb: !exhibit.halves,
      native: Boolean(offered),
    });
    return { exhibit, srgb, shown: this.loaded.shown };
  }

  /**
   * @param {Painter} painter
   * @param {Scene} scene
   * @param {Pane} left whose sampler this one may follow
   * @returns {Promise<Look>}
   */
  async look(painter, scene, left) {
    const loaded = await this.load(painter);
    const { controls } = this;
    const sampler = controls.isOn("linked") ? left.controls : controls;
    const [show, alpha] = [controls.text("show"), controls.text("alpha")];
    const isFlat = scene.shape === "flat";
    const chosen = sampler.text("filter");
    const filter = isFlat ? `${chosen.split("_")[0]}_MIPMAP_NEAREST` : chosen;
    // Drivers disagree on what anisotropy does to the other filters.
    const mayStretch = filter === "LINEAR_MIPMAP_LINEAR" && painter.maxAnisotropy > 1;
    controls.field("anisotropy").max = String(Math.min(painter.maxAnisotropy, 16));
    part(".sampler", this.section).hidden = sampler !== controls;
    controls.offer({
      alpha: show === "rgb",
      cutoff: show === "rgb" && alpha === "test",
      roughness: show === "normal",
      toksvig: show === "normal" && !loaded.exhibit.onlyXY,
      linked: this !== left,
      anisotropy: mayStretch,
      bias: !isFlat && filter.includes("MIPMAP"),
      affine: !isFlat,
    });
    return {
      ...loaded,
      show,
      alpha,
      filter,
      slice: controls.number("slice"),
      cutoff: controls.number("cutoff"),
      roughness: controls.number("roughness"),
      toksvig: controls.isOn("toksvig") && !loaded.exhibit.onlyXY,
      anisotropy: mayStretch ? sampler.number("anisotropy") : 1,
      wrap: sampler.text("wrap"),
      bias: sampler.number("bias"),
      bands: sampler.text("bands"),
      affine: sampler.isOn("affine"),
    };
  }
}
