// One side of the comparison: its controls and its texture.

/**
 * @param {TextureData} stored
 * @param {Upload} shown
 * @param {boolean} onGpu
 */
function factsOf(stored, { firstLevel, levels }, onGpu) {
  const { width, height, depth, layers, faces } = stored;
  const count = firstLevel + levels.length;
  const isShort = count <= Math.log2(Math.max(width, height, depth));
  const facts = [
    [width, height, ...(depth > 1 ? [depth] : [])].join("×") + (faces > 1 ? " cube" : ""),
    layers > 1 && `${layers} layers`,
    stored.format + (stored.srgb ? " sRGB" : ""),
    stored.swizzle && `swizzle ${stored.swizzle}`,
    stored.premultiplied && "premultiplied",
    stored.bottomUp && "bottom row first",
    `${count} level${count > 1 ? "s" : ""}${isShort ? " (a short chain)" : ""}`,
    memoryText(stored.bytes),
  ];
  const notes = [
    `${facts.filter(Boolean).join(", ")}.`,
    /^(bc|astc)/.test(stored.format) && `Decoded by ${onGpu ? "this GPU" : "Multum"}.`,
    firstLevel > stored.firstLevel && "Too large for this GPU.",
    firstLevel && `Shown from level ${firstLevel}, ${levels[0].width}×${levels[0].height}.`,
    stored.wideGamut && "Its primaries are shown as if they were sRGB's.",
  ];
  return notes.filter(Boolean).join(" ");
}

class Pane {
  /**
   * @param {"left" | "right"} side
   * @param {TextureData[]} textures
   * @param {number} cutoff 0 if none was given
   */
  constructor(side, textures, cutoff) {
    this.side = side;
    this.textures = textures;
    this.cutoff = cutoff;
    this.section = part(`#${side}`);
    this.section.append(/** @type {HTMLTemplateElement} */ (part("#pane")).content.cloneNode(true));
    this.controls = new Controls(this.section);
    const options = textures.map(({ name }, index) => new Option(name, String(index)));
    this.controls.field("file").append(...options);
    this.controls.set({ file: side === "right" && textures.length > 1 ? 1 : 0 });
    this.controls.set({ cutoff: cutoff || 0.5, linked: side === "right" });
    /** @type {TextureData | undefined} whose defaults the controls were given */
    this.chosen = undefined;
    /** @type {{key: string, shown: Upload, painter: Painter} | undefined} */
    this.loaded = undefined;
  }

  /** @param {TextureData} stored */
  async choose(stored) {
    const alpha = await guessAlpha(stored);
    this.controls.field("layer").max = String(stored.layers - 1);
    this.controls.field("slice").max = String(stored.depth - 1);
    this.controls.set({
      show: stored.content === "normal" ? "normal" : "rgb",
      alpha: this.cutoff && stored.content !== "normal" ? "test" : alpha,
      srgb: stored.srgb && !stored.halves,
    });
    this.chosen = stored;
  }

  /**
   * Puts the chosen file on the GPU, unless it is there.
   * @param {Painter} painter
   */
  async load(painter) {
    const [{ controls }, { gl }] = [this, painter];
    const file = controls.number("file");
    const stored = this.textures[file];
    part(`#${this.side}Title`).textContent = stored.name;
    if (stored !== this.chosen) await this.choose(stored);
    const srgb = controls.isOn("srgb");
    const offered = blockFormatOn(gl, stored, srgb);
    const blockFormat = controls.isOn("native") ? offered : undefined;
    const choices = { file, layer: controls.number("layer"), srgb, blockFormat };
    const key = JSON.stringify(choices);
    if (this.loaded?.painter !== painter) this.loaded = undefined; // lost with its context
    if (this.loaded?.key !== key) {
      const shown = await upload(gl, stored, choices);
      gl.deleteTexture(this.loaded?.shown.texture ?? null);
      gl.deleteTexture(this.loaded?.shown.ruler ?? null);
      this.loaded = { key, shown, painter };
      part(".facts", this.section).textContent = factsOf(stored, shown, Boolean(blockFormat));
    }
    controls.offer({
      layer: stored.layers > 1,
      slice: stored.depth > 1,
      srgb: !stored.halves,
      native: Boolean(offered),
    });
    return { stored, srgb, shown: this.loaded.shown };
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
      toksvig: show === "normal" && !loaded.stored.onlyXY,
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
      toksvig: controls.isOn("toksvig") && !loaded.stored.onlyXY,
      anisotropy: mayStretch ? sampler.number("anisotropy") : 1,
      wrap: sampler.text("wrap"),
      bias: sampler.number("bias"),
      bands: sampler.text("bands"),
      affine: sampler.isOn("affine"),
    };
  }
}
