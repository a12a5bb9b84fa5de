// From a texture's data to a texture on the GPU.

// Through `window`, so that a browser without it gets as far as saying so.
const GL = window.WebGL2RenderingContext;

/**
 * @typedef {object} Upload
 * @property {WebGLTexture} texture
 * @property {WebGLTexture | null} ruler the same shape, holding each level's number; made on demand
 * @property {number} target
 * @property {Level[]} levels those that this GPU can hold
 * @property {number} firstLevel
 */

/**
 * The extension that has each BCn format, and the format's linear and sRGB numbers.
 * @type {Record<string, [string, number, number?]>}
 */
const BC_FORMATS = {
  bc1: ["WEBGL_compressed_texture_s3tc", 0x83f0, 0x8c4c],
  bc1a: ["WEBGL_compressed_texture_s3tc", 0x83f1, 0x8c4d],
  bc2: ["WEBGL_compressed_texture_s3tc", 0x83f2, 0x8c4e],
  bc3: ["WEBGL_compressed_texture_s3tc", 0x83f3, 0x8c4f],
  bc4: ["EXT_texture_compression_rgtc", 0x8dbb],
  "bc4-snorm": ["EXT_texture_compression_rgtc", 0x8dbc],
  bc5: ["EXT_texture_compression_rgtc", 0x8dbd],
  "bc5-snorm": ["EXT_texture_compression_rgtc", 0x8dbe],
  bc6h: ["EXT_texture_compression_bptc", 0x8e8f],
  "bc6h-signed": ["EXT_texture_compression_bptc", 0x8e8e],
  bc7: ["EXT_texture_compression_bptc", 0x8e8c, 0x8e8d],
};

/**
 * @param {WebGL2RenderingContext} gl
 * @param {TextureData} stored
 */
function layoutOn(gl, stored) {
  const [target, limit] =
    stored.faces > 1
      ? [GL.TEXTURE_CUBE_MAP, GL.MAX_CUBE_MAP_TEXTURE_SIZE]
      : stored.depth > 1
        ? [GL.TEXTURE_3D, GL.MAX_3D_TEXTURE_SIZE]
        : [GL.TEXTURE_2D, GL.MAX_TEXTURE_SIZE];
  const most = gl.getParameter(limit);
  const levels = stored.levels.filter((l) => Math.max(l.width, l.height, l.depth) <= most);
  if (!levels.length) throw new Error(`${stored.name}: this GPU takes sides of up to ${most}.`);
  return { target, levels, firstLevel: stored.firstLevel + stored.levels.length - levels.length };
}

/**
 * The GPU's number for the texture's blocks, if it can decode them.
 * @param {WebGL2RenderingContext} gl
 * @param {TextureData} stored
 * @param {boolean} srgb
 * @returns {number | undefined}
 */
function blockFormatOn(gl, stored, srgb) {
  const [top] = layoutOn(gl, stored).levels;
  if (!top.blocks.length) return undefined;
  const [family, block, profile = "ldr"] = stored.format.split("-");
  if (family === "astc") {
    const astc = gl.getExtension("WEBGL_compressed_texture_astc");
    const name = `COMPRESSED_${srgb ? "SRGB8_ALPHA8" : "RGBA"}_ASTC_${block}_KHR`;
    return astc?.getSupportedProfiles().includes(profile) ? Reflect.get(astc, name) : undefined;
  }
  const [extension, linear, curved] = BC_FORMATS[stored.format];
  const needed = srgb && extension.endsWith("s3tc") ? `${extension}_srgb` : extension;
  // WebGL takes BCn only where the largest level is whole blocks.
  if (top.width % 4 || top.height % 4 || !gl.getExtension(needed)) return undefined;
  return srgb ? curved : linear;
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {{target: number, levels: Level[]}} layout
 * @param {{internal: number, channels?: number, type?: number}} format blocks have only the first
 * @param {(level: number, face: number) => ArrayBufferView} imageAt
 */
function createTexture(gl, { target, levels }, { internal, channels, type }, imageAt) {
  const texture = gl.createTexture();
  gl.bindTexture(target, texture);
  gl.pixelStorei(GL.UNPACK_ALIGNMENT, 1);
  gl.texParameteri(target, GL.TEXTURE_MAX_LEVEL, levels.length - 1);
  const isCube = target === GL.TEXTURE_CUBE_MAP;
  levels.forEach(({ width, height, depth }, level) => {
    for (let face = 0; face < (isCube ? 6 : 1); face++) {
      const to = isCube ? GL.TEXTURE_CUBE_MAP_POSITIVE_X + face : target;
      const image = imageAt(level, face);
      if (!channels || !type) gl.compressedTexImage2D(to, level, internal, width, height, 0, image);
      else if (target === GL.TEXTURE_3D)
        gl.texImage3D(to, level, internal, width, height, depth, 0, channels, type, image);
      else gl.texImage2D(to, level, internal, width, height, 0, channels, type, image);
    }
  });
  const error = gl.getError();
  if (error) {
    gl.deleteTexture(texture);
    throw new Error(`This GPU refused the texture (WebGL error ${error}). Try a lower --max-size.`);
  }
  return texture;
}

/**
 * Uploads one layer, so that arrays of any length and arrays of cubes need no more of WebGL.
 * @param {WebGL2RenderingContext} gl
 * @param {TextureData} stored
 * @param {{layer: number, srgb: boolean, blockFormat?: number}} choices
 * @returns {Promise<Upload>}
 */
async function upload(gl, stored, { layer, srgb, blockFormat }) {
  const layout = layoutOn(gl, stored);
  const { halves, layers, faces } = stored;
  const contents = await Promise.all(
    layout.levels.map((l) =>
      blockFormat ? unpack(l.blocks, 0) : unpack(l.texels, halves ? 8 : 4),
    ),
  );
  const format = blockFormat
    ? { internal: blockFormat }
    : halves
      ? { internal: GL.RGBA16F, channels: GL.RGBA, type: GL.HALF_FLOAT }
      : { internal: srgb ? GL.SRGB8_ALPHA8 : GL.RGBA8, channels: GL.RGBA, type: GL.UNSIGNED_BYTE };
  const texture = createTexture(gl, layout, format, (level, face) => {
    const { buffer, length } = contents[level];
    const size = length / layers / faces;
    const start = (layer * faces + face) * size;
    return format.type === GL.HALF_FLOAT
      ? new Uint16Array(buffer, start, size / 2)
      : new Uint8Array(buffer, start, size);
  });
  return { ...layout, texture, ruler: null };
}

/** A ruler holds this many steps of 8 bits per level. */
const RULER_STEPS = 16;

/**
 * A lookup in it gives the LOD that the GPU chose.
 * @param {WebGL2RenderingContext} gl
 * @param {Upload} shown
 */
function rulerOf(gl, shown) {
  const format = { internal: GL.R8, channels: GL.RED, type: GL.UNSIGNED_BYTE };
  return (shown.ruler ??= createTexture(gl, shown, format, (level) => {
    const { width, height, depth } = shown.levels[level];
    return new Uint8Array(width * height * depth).fill(level * RULER_STEPS);
  }));
}
