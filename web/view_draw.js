// Draws a pane with WebGL2.

/**
 * @typedef {object} Look
 * @property {TextureData} stored
 * @property {Upload} shown
 * @property {boolean} srgb
 * @property {number} slice
 * @property {string} show
 * @property {string} alpha
 * @property {number} cutoff
 * @property {number} roughness
 * @property {boolean} toksvig
 * @property {string} filter the name of a WebGL constant
 * @property {string} wrap likewise
 * @property {number} anisotropy
 * @property {number} bias
 * @property {string} bands
 * @property {boolean} affine
 */

/** @typedef {Record<string, number | boolean | number[]>} Uniforms */

/**
 * WebGL has no swizzle, so it is a matrix and an offset. Signed channels move to 0..1.
 * @param {TextureData} stored
 */
function swizzleUniforms(stored) {
  const [swizzle, swizzleOffset] = [Array(16).fill(0), [0, 0, 0, 0]];
  [...swizzleOf(stored)].forEach((letter, to) => {
    const from = "rgba".indexOf(letter);
    const signed = stored.format.endsWith("snorm") && from >= 0 && from < stored.channels;
    if (from >= 0) swizzle[4 * from + to] = signed ? 0.5 : 1;
    swizzleOffset[to] = signed ? 0.5 : Number(letter === "1");
  });
  return { swizzle, swizzleOffset };
}

/**
 * @param {Scene} scene
 * @param {Look} look
 * @param {number} viewAspect
 * @returns {Uniforms}
 */
function uniformsFor(scene, look, viewAspect) {
  const { stored, shown } = look;
  const { firstLevel, levels } = shown;
  const aspect = stored.faces > 1 ? 2 : stored.width / stored.height;
  const level = Math.min(Math.max(scene.level - firstLevel, 0), levels.length - 1);
  return {
    ...(isRoamed(scene.shape)
      ? roamingCamera(scene, viewAspect)
      : facingCamera(scene, viewAspect, aspect)),
    ...placeMesh(scene, aspect),
    ...swizzleUniforms(stored),
    image: 0,
    ruler: Number(look.bands === "gpu"),
    size: [levels[0].width, levels[0].height, levels[0].depth],
    firstLevel,
    lastLevel: firstLevel + levels.length - 1,
    fixedLevel: scene.shape === "flat" ? level : -1,
    onSphere: scene.shape === "sphere",
    flatNormal: scene.shape === "floor" ? [0, 1, 0] : [0, 0, 1],
    background: scene.background,
    gain: 2 ** scene.exposure,
    bottomUp: stored.bottomUp,
    premultiplied: stored.premultiplied,
    onlyXY: stored.onlyXY,
    isLight: stored.isLight || look.srgb,
    slice: (look.slice + 0.5) / stored.depth,
    show: SHOWS.indexOf(look.show),
    alpha: ALPHAS.indexOf(look.alpha),
    bands: BANDS.indexOf(look.bands),
    mipmapped: look.filter.includes("MIPMAP"),
    cutoff: look.cutoff,
    roughness: look.roughness,
    toksvig: look.toksvig,
    anisotropy: look.anisotropy,
    bias: look.bias,
    affine: look.affine,
  };
}

/** @param {number} light */
const encodeSrgb = (light) =>
  light > 0.0031308 ? 1.055 * light ** (1 / 2.4) - 0.055 : 12.92 * light;

class Painter {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string} library the GLSL of shaders/
   */
  constructor(gl, library) {
    this.gl = gl;
    this.library = library;
    /** @type {Map<number, WebGLProgram>} */
    this.programs = new Map();
    /** @type {Map<string, {array: WebGLVertexArrayObject, count: number}>} */
    this.meshes = new Map();
    this.anisotropic = gl.getExtension("EXT_texture_filter_anisotropic");
    /** @type {number} */
    this.maxAnisotropy = this.anisotropic
      ? gl.getParameter(this.anisotropic.MAX_TEXTURE_MAX_ANISOTROPY_EXT)
      : 1;
    gl.disable(GL.DITHER);
    gl.enable(GL.CULL_FACE);
    this.palette = this.readPalette();
  }

  /** The bands' colours as CSS, from the shader itself. */
  readPalette() {
    const { gl } = this;
    const bytes = new Uint8Array(16 * 4);
    [gl.canvas.width, gl.canvas.height] = [16, 1];
    gl.viewport(0, 0, 16, 1);
    this.use(this.link(legendShader(this.library)), {
      toClip: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1],
      origin: [0, 0, 0],
    });
    this.drawMesh("flat");
    gl.readPixels(0, 0, 16, 1, GL.RGBA, GL.UNSIGNED_BYTE, bytes);
    const values = Array.from(bytes, (byte) => Math.round(255 * encodeSrgb(byte / 255)));
    return Array.from({ length: 16 }, (_, i) => `rgb(${values.slice(4 * i, 4 * i + 3)})`);
  }

  /** @param {string} fragment */
  link(fragment) {
    const { gl } = this;
    const program = gl.createProgram();
    let log = "";
    for (const source of [VERTEX_SHADER, fragment]) {
      const shader = gl.createShader(source === fragment ? GL.FRAGMENT_SHADER : GL.VERTEX_SHADER);
      if (!shader) break;
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      log += gl.getShaderInfoLog(shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, GL.LINK_STATUS))
      throw new Error(`This GPU refused a shader: ${log} ${gl.getProgramInfoLog(program)}`);
    return program;
  }

  /**
   * @param {WebGLProgram} program
   * @param {Uniforms} values
   */
  use(program, values) {
    const { gl } = this;
    gl.useProgram(program);
    for (let i = 0; i < gl.getProgramParameter(program, GL.ACTIVE_UNIFORMS); i++) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(program, i));
      const [at, value] = [gl.getUniformLocation(program, name), values[name] ?? null];
      if (value === null) continue;
      if (!Array.isArray(value)) gl[type === GL.FLOAT ? "uniform1f" : "uniform1i"](at, +value);
      else if (type === GL.FLOAT_MAT4) gl.uniformMatrix4fv(at, false, value);
      else gl[type === GL.FLOAT_VEC3 ? "uniform3fv" : "uniform4fv"](at, value);
    }
  }

  /** @param {string} shape */
  drawMesh(shape) {
    const { gl } = this;
    let mesh = this.meshes.get(shape);
    if (!mesh) {
      const values = meshOf(shape);
      this.meshes.set(shape, (mesh = { array: gl.createVertexArray(), count: values.length / 5 }));
      gl.bindVertexArray(mesh.array);
      gl.bindBuffer(GL.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(GL.ARRAY_BUFFER, values, GL.STATIC_DRAW);
      [3, 2].forEach((count, index) => {
        gl.enableVertexAttribArray(index);
        gl.vertexAttribPointer(index, count, GL.FLOAT, false, 20, 12 * index);
      });
    }
    gl.bindVertexArray(mesh.array);
    gl.drawArrays(GL.TRIANGLES, 0, mesh.count);
  }

  /**
   * @param {WebGLTexture} texture
   * @param {Look} look
   */
  bind(texture, { shown: { target }, filter, wrap, anisotropy }) {
    const { gl, anisotropic } = this;
    gl.bindTexture(target, texture);
    gl.texParameteri(target, GL.TEXTURE_MIN_FILTER, Reflect.get(GL, filter));
    gl.texParameteri(target, GL.TEXTURE_MAG_FILTER, Reflect.get(GL, filter.split("_")[0]));
    gl.texParameteri(target, GL.TEXTURE_WRAP_S, Reflect.get(GL, wrap));
    gl.texParameteri(target, GL.TEXTURE_WRAP_T, Reflect.get(GL, wrap));
    gl.texParameteri(target, GL.TEXTURE_WRAP_R, GL.CLAMP_TO_EDGE);
    if (anisotropic) gl.texParameterf(target, anisotropic.TEXTURE_MAX_ANISOTROPY_EXT, anisotropy);
  }

  /**
   * Both ranges are of the canvas's columns.
   * @param {Scene} scene
   * @param {Look} look
   * @param {number[]} view where the whole picture lies
   * @param {number[]} visible the part of it to draw
   */
  draw(scene, look, view, visible) {
    const { gl } = this;
    const [{ height }, { shown }] = [gl.canvas, look];
    const [red, green, blue] = scene.background.map(encodeSrgb);
    gl.viewport(view[0], 0, view[1] - view[0], height);
    gl.enable(GL.SCISSOR_TEST);
    gl.scissor(visible[0], 0, visible[1] - visible[0], height);
    gl.clearColor(red, green, blue, 1);
    gl.clear(GL.COLOR_BUFFER_BIT);
    if (look.bands === "gpu") {
      gl.activeTexture(GL.TEXTURE1);
      this.bind(rulerOf(gl, shown), look);
    }
    gl.activeTexture(GL.TEXTURE0);
    this.bind(shown.texture, look);
    const program =
      this.programs.get(shown.target) ?? this.link(fragmentShader(shown.target, this.library));
    this.programs.set(shown.target, program);
    this.use(program, uniformsFor(scene, look, (view[1] - view[0]) / height));
    this.drawMesh(scene.shape);
  }
}
