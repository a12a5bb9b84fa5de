// Writes glTF models for the tests, and looks at what is drawn of them.
import fs from "node:fs";
import * as t from "./support.mjs";

export const red = [255, 0, 0, 255];
export const green = [0, 255, 0, 255];
export const blue = [0, 0, 255, 255];
export const white = [255, 255, 255, 255];
export const sky = [153, 173, 196, 255];
export const upright = [red, green, blue, white];
export const mirrored = [green, red, white, blue];
t.writePng("four.png", 2, 2, { texel: (x, y) => upright[2 * y + x] });

export const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
export const dataUri = (bytes) =>
  `data:application/octet-stream;base64,${bytes.toString("base64")}`;

const componentTypes = {
  Int8Array: 5120,
  Uint8Array: 5121,
  Int16Array: 5122,
  Uint16Array: 5123,
  Uint32Array: 5125,
  Float32Array: 5126,
};

export class Model {
  bytes = Buffer.alloc(0);
  json = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: {}, material: 0 }] }],
    materials: [
      {
        pbrMetallicRoughness: { baseColorTexture: { index: 0 } },
        extensions: { KHR_materials_unlit: {} },
      },
    ],
    textures: [{ source: 0, sampler: 0 }],
    samplers: [{ magFilter: 9728 }],
    images: [{ uri: "four.png" }],
    accessors: [],
    bufferViews: [],
    buffers: [{}],
  };

  get primitive() {
    return this.json.meshes[0].primitives[0];
  }

  get material() {
    return this.json.materials[0];
  }

  /** Appends to buffer 0, and returns the range. */
  range(array) {
    const range = { buffer: 0, byteOffset: this.bytes.length, byteLength: array.byteLength };
    this.bytes = Buffer.concat([this.bytes, bytesOf(array), Buffer.alloc(-array.byteLength & 3)]);
    return range;
  }

  view(array, more) {
    return this.json.bufferViews.push({ ...this.range(array), ...more }) - 1;
  }

  /** With a `stride`, each element is followed by bytes that must not be read. */
  accessor(array, type, { stride, ...more } = {}) {
    const size = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 }[type] * array.BYTES_PER_ELEMENT;
    const count = array.byteLength / size;
    const spaced = Buffer.alloc(count * (stride ?? size), 0x55);
    for (let i = 0; i < count; i++)
      bytesOf(array).copy(spaced, i * (stride ?? size), i * size, (i + 1) * size);
    const bufferView = this.view(spaced, { byteStride: stride });
    const componentType = componentTypes[array.constructor.name];
    return this.json.accessors.push({ bufferView, componentType, count, type, ...more }) - 1;
  }

  /** A slot's value for a new texture of this file or URI. */
  texture(uri, more) {
    const source = this.json.images.push({ uri }) - 1;
    return { index: this.json.textures.push({ source }) - 1, ...more };
  }

  /** As a GLB if the name says so. `respell` may change the JSON's text. */
  save(file = "m.gltf", respell = (text) => text) {
    const isBinary = file.endsWith(".glb");
    const buffer = {
      byteLength: this.bytes.length,
      uri: isBinary ? undefined : dataUri(this.bytes),
    };
    const buffers = [{ ...buffer, ...this.json.buffers[0] }, ...this.json.buffers.slice(1)];
    const text = Buffer.from(respell(JSON.stringify({ ...this.json, buffers })));
    const words = (...values) => bytesOf(Uint32Array.from(values));
    const json = Buffer.concat([text, Buffer.alloc(-text.length & 3, " ")]);
    const header = words(0x46546c67, 2, 28 + json.length + this.bytes.length);
    const chunks = [words(json.length, 0x4e4f534a), json, words(this.bytes.length, 0x4e4942)];
    fs.writeFileSync(file, isBinary ? Buffer.concat([header, ...chunks, this.bytes]) : text);
    return file;
  }
}

// A square that faces +z: top left, bottom left, top right, bottom right.
export const corners = [-1, 1, 0, -1, -1, 0, 1, 1, 0, 1, -1, 0];
export const uvs = [0, 0, 0, 1, 1, 0, 1, 1];
export const mirroredUvs = [1, 0, 1, 1, 0, 0, 0, 1];
export const floats = (values) => Float32Array.from(values);

/** That square, showing four.png upright and unlit. `change` gets the model. */
export function square(change = () => {}) {
  const model = new Model();
  model.primitive.attributes = {
    POSITION: model.accessor(floats(corners), "VEC3"),
    TEXCOORD_0: model.accessor(floats(uvs), "VEC2"),
  };
  model.primitive.indices = model.accessor(Uint16Array.of(0, 1, 2, 2, 1, 3), "SCALAR");
  change(model);
  return model;
}

const fromTheFront = ["--size", "40x40", "--yaw", -30, "--pitch", 0];

/** Of a model or a file. */
export function picture(model, ...options) {
  t.multum("render", model.save?.() ?? model, "-o", "out.png", ...fromTheFront, ...options);
  return t.readPng("out.png");
}

/** The colours of its top left, top right, bottom left and bottom right. */
export function quarters(model, ...options) {
  const { values } = picture(model, ...options);
  const at = (x, y) => [...values.subarray(4 * (40 * y + x), 4 * (40 * y + x) + 4)];
  return [at(14, 14), at(26, 14), at(14, 26), at(26, 26)];
}

export function assertNotDrawn(model, cause) {
  const file = model.save?.() ?? model;
  t.assertRefused(t.attempt("render", file, "-o", "out.png", "--size", "8x8"), 1, cause);
}

/** Bakes a model as a project into a fresh "out", and adds the manifest to the result. */
export function bakeModel(model, ...options) {
  fs.rmSync("out", { recursive: true, force: true });
  const result = t.attempt("bake", model.save?.() ?? model, "-o", "out", ...options);
  const path = "out/multum-manifest.json";
  return { ...result, ...(fs.existsSync(path) && JSON.parse(fs.readFileSync(path))) };
}
