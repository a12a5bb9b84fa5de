// Shapes and cameras. The floor and the sphere are laid out as `multum render` lays them out.

/**
 * @typedef {object} Scene
 * @property {string} shape
 * @property {number} yaw degrees
 * @property {number} pitch degrees, downwards
 * @property {number} height over the floor
 * @property {number} reach of the floor
 * @property {number} distance from the sphere's centre
 * @property {number} depth how many times further the quad's far edge is than its near one
 * @property {number[]} place x and z on the floor
 * @property {number} tiling
 * @property {number} level of the flat view
 * @property {number} exposure in stops
 * @property {number[]} background
 */

/**
 * @typedef {object} Camera
 * @property {number[]} toClip a 4x4 matrix by rows
 * @property {number[]} eye
 * @property {number[]} sun
 */

const DEGREE = Math.PI / 180;
const VIEW_EXTENT = Math.tan(25 * DEGREE);
const FLOOR_CELLS = 40;
const EVEN_CELLS = 10;
const SPHERE_ROWS = 48;

/**
 * Cells are even near the camera, where affine interpolation shows their diagonals, then double.
 * @param {number} index
 */
function floorLine(index) {
  const steps = Math.abs(index - FLOOR_CELLS / 2);
  const distance = steps <= EVEN_CELLS ? steps : EVEN_CELLS * 2 ** (steps - EVEN_CELLS);
  return index < FLOOR_CELLS / 2 ? -distance : distance;
}

/**
 * Triangles, with x, y, z, u and v for each corner.
 * @param {number} columns
 * @param {number} rows
 * @param {(column: number, row: number) => number[]} vertexAt
 */
function gridOf(columns, rows, vertexAt) {
  const corners = [0, 2, 1, 1, 2, 3];
  const values = [];
  for (let row = 0; row < rows; row++)
    for (let column = 0; column < columns; column++)
      for (const corner of corners)
        values.push(...vertexAt(column + (corner & 1), row + (corner >> 1)));
  return new Float32Array(values);
}

/** @param {string} shape */
function meshOf(shape) {
  if (shape === "floor")
    return gridOf(FLOOR_CELLS, FLOOR_CELLS, (column, row) => {
      const [x, z] = [floorLine(column), floorLine(row)];
      return [x, 0, z, x, z];
    });
  if (shape === "sphere")
    return gridOf(2 * SPHERE_ROWS, SPHERE_ROWS, (column, row) => {
      const [turn, drop] = [column, row].map((steps) => (Math.PI * steps) / SPHERE_ROWS);
      const [x, z] = [-Math.sin(drop) * Math.sin(turn), -Math.sin(drop) * Math.cos(turn)];
      return [x, Math.cos(drop), z, column / SPHERE_ROWS, row / SPHERE_ROWS];
    });
  return gridOf(1, 1, (u, v) => [2 * u - 1, 1 - 2 * v, 0, u, v]);
}

/**
 * Where the mesh lies, and the scale and offset of its UVs. The floor follows the camera by whole
 * cells, and its first repeat lies just in front of the start.
 * @param {Scene} scene
 * @param {number} aspect of the picture
 */
function placeMesh({ shape, tiling, place }, aspect) {
  const origin = [0, 0, 0];
  if (shape === "sphere") return { origin, mapping: [2 * tiling, 2 * tiling * aspect, 0, 0] };
  if (shape !== "floor") return { origin, mapping: [tiling, tiling, 0, 0] };
  const [x, z] = place.map(Math.round);
  const [u, v] = [tiling / 2, (tiling * aspect) / 2];
  return { origin: [x, 0, z], mapping: [u, v, 0.5 + x * u, 1 + (z + 1.5) * v] };
}

/**
 * @param {number} yaw
 * @param {number} elevation
 */
function directionOf(yaw, elevation) {
  const [turn, lift] = [yaw * DEGREE, elevation * DEGREE];
  return [-Math.sin(turn) * Math.cos(lift), Math.sin(lift), -Math.cos(turn) * Math.cos(lift)];
}

/**
 * @param {Scene} scene
 * @param {number} viewAspect
 * @returns {Camera}
 */
function roamingCamera({ shape, yaw, pitch, height, reach, distance, place }, viewAspect) {
  const onFloor = shape === "floor";
  const heading = onFloor ? yaw : yaw + 30;
  const forward = directionOf(heading, -pitch);
  const eye = onFloor ? [place[0], height, place[1]] : forward.map((x) => -x * distance);
  const [near, far] = onFloor ? [height / 20, reach] : [(distance - 1) / 2, distance + 1];
  /** @type {(axis: number[], scale: number, shift?: number) => number[]} */
  const row = (axis, scale, shift = 0) => [
    ...axis.map((x) => x * scale),
    shift - scale * axis.reduce((sum, x, i) => sum + x * eye[i], 0),
  ];
  const extent = onFloor ? VIEW_EXTENT : VIEW_EXTENT / Math.min(viewAspect, 1);
  const toClip = [
    ...row(directionOf(heading - 90, 0), 1 / (extent * viewAspect)),
    ...row(directionOf(heading, 90 - pitch), 1 / extent),
    ...row(forward, (far + near) / (far - near), (-2 * far * near) / (far - near)),
    ...row(forward, 1),
  ];
  return { toClip, eye, sun: onFloor ? directionOf(yaw - 12, 22) : directionOf(170, 40) };
}

/**
 * The quad keeps its near and far edges on the screen while its depth changes.
 * @param {Scene} scene
 * @param {number} viewAspect
 * @param {number} aspect of the picture
 * @returns {Camera}
 */
function facingCamera({ shape, depth }, viewAspect, aspect) {
  const [x, y] = [Math.min(aspect / viewAspect, 1), Math.min(viewAspect / aspect, 1)];
  const far = shape === "quad" ? depth : 1;
  const [mean, slope] = [(far + 1) / 2, (far - 1) / 2];
  const rows = [
    [x, 0, 0, 0],
    [0, y * mean, 0, y * slope],
    [0, 0, 0, 0],
    [0, slope, 0, mean],
  ];
  return { toClip: rows.flat(), eye: [0, 0, 3], sun: directionOf(160, 20) };
}

/** @param {string} shape */
const isRoamed = (shape) => shape === "floor" || shape === "sphere";
