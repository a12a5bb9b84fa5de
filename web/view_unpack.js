// The page's data, as src/viewer/ writes it.

/**
 * @typedef {object} Level
 * @property {number} width
 * @property {number} height
 * @property {number} depth
 * @property {string[]} texels RGBA before the swizzle: each layer, each face, each slice
 * @property {string[]} blocks as in the file; empty if it has none
 */

/**
 * @typedef {object} TextureData
 * @property {string} name
 * @property {string} format
 * @property {"color" | "normal" | "data"} content
 * @property {"test" | "blend" | ""} alphaByName
 * @property {string} swizzle
 * @property {number} channels
 * @property {number} width
 * @property {number} height
 * @property {number} depth
 * @property {number} layers
 * @property {number} faces
 * @property {number} bytes in a GPU's memory
 * @property {number} firstLevel the number in the file of `levels[0]`
 * @property {boolean} halves the texels are half floats, and linear; otherwise bytes
 * @property {boolean} srgb
 * @property {boolean} isLight lookups give linear light, not numbers to show as they are
 * @property {boolean} premultiplied
 * @property {boolean} bottomUp
 * @property {boolean} onlyXY
 * @property {boolean} wideGamut
 * @property {Level[]} levels
 */

/** @param {string} base64 */
async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * The reverse of mt_pack_texels.
 * @param {string[]} pieces
 * @param {number} texelSize
 */
async function unpack(pieces, texelSize) {
  const parts = await Promise.all(pieces.map(inflate));
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  const sample = texelSize / 4;
  let start = 0;
  for (const part of parts) {
    const end = start + part.length;
    if (!texelSize) bytes.set(part, start);
    for (let plane = 0, from = 0; plane < texelSize; plane++) {
      const isRelative = plane >= sample && plane < 3 * sample;
      for (let to = start + plane, value = 0; to < end; to += texelSize) {
        value = (value + part[from++]) & 255;
        bytes[to] = value + (isRelative ? bytes[to - sample] : 0);
      }
    }
    start = end;
  }
  return bytes;
}

/**
 * How alpha is probably meant, by the name and by a level of at most about a million texels.
 * @param {TextureData} stored
 * @returns {Promise<"opaque" | "test" | "blend">}
 */
async function guessAlpha(stored) {
  const channel = "rgba".indexOf(swizzleOf(stored)[3]);
  if (stored.content !== "color" || channel < 0 || channel >= stored.channels) return "opaque";
  const level = stored.levels.find((l) => l.texels.length <= 8) ?? stored.levels[0];
  const bytes = await unpack(level.texels, stored.halves ? 8 : 4);
  const values = stored.halves ? new Uint16Array(bytes.buffer) : bytes;
  const [low, high] = stored.halves ? [0x2c00, 0x3b80] : [16, 240]; // 1/16 and 15/16
  let [clear, solid] = [0, 0];
  for (let i = channel; i < values.length; i += 4) {
    clear += Number(values[i] < low);
    solid += Number(values[i] >= high);
  }
  const count = values.length / 4;
  if (solid === count || clear === count) return "opaque";
  if (stored.premultiplied) return "blend";
  return stored.alphaByName || (clear + solid > 0.9 * count && clear ? "test" : "blend");
}

/**
 * Four of "rgba01". A lone channel is shown as grey.
 * @param {TextureData} stored
 */
function swizzleOf(stored) {
  return stored.swizzle.toLowerCase() || (stored.channels === 1 ? "rrr1" : "rgba");
}
