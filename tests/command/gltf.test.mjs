// A glTF's document and materials, as baking, atlases and rendering see them.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import * as m from "./models.mjs";
import { png } from "./projects.mjs";
import * as t from "./support.mjs";

const { bakeModel, floats, quarters, square, upright, mirrored } = m;
png("bumps.png", "normal");
png("grey.png", "grey");
const plain = (file, texel) => t.writePng(file, 32, 32, { texel: () => texel });
plain("smooth.png", [255, 40, 0, 255]);

const levelOf = (file, level) => t.levelImage(t.readKtx2(file), level).values;
const isSrgb = (file) => t.readKtx2(file).dataFormatDescriptor[0].transferFunction === 2;
const withMaterial = (make) => square((s) => (s.json.materials = [make(s)]));

test("any valid JSON is read", () => {
  const nest = `${"[".repeat(5000)}"]\\""${"]".repeat(5000)}`;
  for (const extras of [
    "18446744073709551615",
    "[1e999, -1E+999, 1e-999, -99999999999999999999]",
    '{"a\\u0000b": "c\\u0000d", "\\ud800": "\\udc00\\ud83d\\ude00\\\\ud800", "a": 1, "a": 2}',
    nest,
  ]) {
    const respell = (text) =>
      text
        .replace("{", `{"extras":\n${extras},`)
        .replace('"four.png"', '"\\u0066our.png"')
        .replace('"count":6', '"count":0.6e1')
        .replace('{"mesh":0}', '{"mesh":-0.0,"scale":[-100000000000000000000,1e20,1e20]}');
    const file = square().save("m.gltf", respell);
    assert.equal(bakeModel(file).status, 0);
    t.multum("render", file, "-o", "out.png", "--size", "8x8");
  }
  const scale = '"scale":[-100000000000000000000,1e20,1e20]},{"scale":[1e-20,1e-20,1e-20]';
  const model = square((s) => (s.json.scenes[0].nodes = [1]));
  const respell = (text) => text.replace('"mesh":0', `"mesh":0,${scale},"children":[0]`);
  assert.deepEqual(quarters(model.save("m.gltf", respell)), mirrored);
  const invalid = square().save("m.gltf", (text) => text.replace("{", '{"a":1e999,\n\n"b":01,'));
  m.assertNotDrawn(invalid, /line 3/);
});

test("a required extension that cannot be honoured is refused by name", () => {
  const requiring = (name) => square((s) => (s.json.extensionsRequired = [name]));
  const asAtlas = (name) =>
    t.attempt("bake", "four.png", "-o", "a.ktx2", "--atlas", requiring(name).save());
  for (const name of ["ACME_gears", "KHR_texture_basisu"]) {
    t.assertRefused(bakeModel(requiring(name)), 1, new RegExp(`m.gltf: .*extension ${name},`));
    m.assertNotDrawn(requiring(name), new RegExp(name));
  }
  t.assertRefused(asAtlas("ACME_gears"), 1, /ACME_gears/);
  assert.equal(asAtlas("KHR_texture_basisu").status, 0);
  assert.deepEqual(quarters(square((s) => (s.json.extensionsUsed = ["ACME_gears"]))), upright);
  m.assertNotDrawn(
    square((s) => (s.json.asset.minVersion = "2.1")),
    /needs glTF 2\.1/,
  );
});

test("an image is found by any spelling of its URI, or in a view", () => {
  const bytes = fs.readFileSync("four.png");
  for (const name of ["é #1.png", "50%25.png"]) fs.writeFileSync(name, bytes);
  for (const uri of [
    "%C3%A9%20%231.png",
    "é #1.png",
    "50%2525.png",
    "50%25.png",
    "./four.png?v=2",
    `file://${process.cwd()}/four.png`,
    `DATA:image/png;charset=x;base64,${encodeURIComponent(bytes.toString("base64"))}`,
    `data:image/png;base64,${bytes.toString("base64").replace(/.{30}/g, "$&\r\n ")}`,
    `data:image/png;base64,${bytes.toString("base64").replaceAll("=", "")}`,
    `data:image/png,${bytes.toString("hex").replace(/../g, "%$&")}`,
  ])
    assert.deepEqual(quarters(square((s) => (s.json.images[0].uri = uri))), upright, uri);
  const inView = square((s) => (s.json.images[0] = { bufferView: s.view(bytes), name: "tiles" }));
  t.multum("bake", "four.png", "-o", "swap.ktx2", "--swizzle", "bgra");
  for (const file of [inView.save("m.glb"), inView.save()]) {
    assert.deepEqual(quarters(file), upright);
    assert.deepEqual(quarters(file, "--swap", "tiles=swap.ktx2")[0], m.blue);
    assert.equal(bakeModel(file).status, 0);
    assert.deepEqual([...levelOf("out/m/0.ktx2", 0)], upright.flat());
  }
});

test("a texture's WebP is used, with or without a fallback", () => {
  fs.mkdirSync("webp");
  t.tool("convert", "four.png", "-flop", "-define", "webp:lossless=true", "webp/four.webp");
  fs.copyFileSync("four.png", "webp/four.png");
  for (const source of [undefined, 0]) {
    const file = square((s) => {
      s.json.images.push({ uri: "four.webp" });
      s.json.textures[0] = { source, sampler: 0, extensions: { EXT_texture_webp: { source: 1 } } };
    }).save("webp/m.gltf");
    assert.deepEqual(quarters(file), mirrored);
    assert.equal(bakeModel(file).status, 0);
    assert.deepEqual(quarters(file, "--textures", "out"), mirrored);
  }
  const { status, textures } = bakeModel("webp");
  assert.deepEqual([status, textures.map((texture) => texture.output)], [0, ["four.ktx2"]]);
});

test("each slot is baked in its colour space, and keeps the channels that it reads", () => {
  // From the extensions' schemas: whether it is sRGB, and the last channel that is read.
  const slots = {
    anisotropy: { anisotropy: [false, 2] },
    clearcoat: { clearcoat: [false, 0], clearcoatRoughness: [false, 1] },
    diffuse_transmission: { diffuseTransmission: [false, 3], diffuseTransmissionColor: [true, 2] },
    iridescence: { iridescence: [false, 0], iridescenceThickness: [false, 1] },
    pbrSpecularGlossiness: { diffuse: [true, 2], specularGlossiness: [true, 3] },
    sheen: { sheenColor: [true, 2], sheenRoughness: [false, 3] },
    specular: { specular: [false, 3], specularColor: [true, 2] },
    transmission: { transmission: [false, 0] },
    volume: { thickness: [false, 1] },
  };
  const all = Object.values(slots).flatMap(Object.entries);
  t.tool("convert", "-size", "4x4", "xc:gray(90)", "-define", "png:color-type=0", "one.png");
  const model = withMaterial((s) => {
    const slot = (name) => [`${name}Texture`, s.texture(`${name}.png`)];
    const extension = ([name, its]) => [
      `KHR_materials_${name}`,
      Object.fromEntries(Object.keys(its).map(slot)),
    ];
    for (const [name] of all) fs.copyFileSync("one.png", `${name}.png`);
    return { extensions: Object.fromEntries(Object.entries(slots).map(extension)) };
  });
  assert.equal(bakeModel(model).textures.length, all.length);
  for (const [name, [srgb, channel]] of all) {
    assert.equal(isSrgb(`out/${name}.ktx2`), srgb, name);
    assert.equal(levelOf(`out/${name}.ktx2`, 2)[channel], channel === 3 ? 255 : 90, name);
  }
});

test("MASK tests alpha, so a grey image stays a picture", () => {
  const masked = withMaterial((s) => ({
    alphaMode: "MASK",
    pbrMetallicRoughness: { baseColorTexture: s.texture("grey.png") },
  }));
  const opaque = withMaterial((s) => ({
    pbrMetallicRoughness: { baseColorTexture: s.texture("grey.png") },
  }));
  t.assertSameImage(m.picture(masked, "--size", "12x12"), m.picture(opaque, "--size", "12x12"));
  bakeModel(opaque);
  const expected = levelOf("out/grey.ktx2", 3);
  bakeModel(masked);
  assert.ok(isSrgb("out/grey.ktx2"));
  assert.deepEqual(levelOf("out/grey.ktx2", 3), expected);
});

const bumpy = (normal, pbr, file = "bumps.png") =>
  withMaterial((s) => ({
    normalTexture: s.texture(file, normal),
    pbrMetallicRoughness: { metallicRoughnessTexture: s.texture("smooth.png"), ...pbr },
  }));

test("the normals' scale and the roughness's factor count in widening", () => {
  const widened = (...args) => {
    assert.equal(bakeModel(bumpy(...args)).status, 0);
    return levelOf("out/smooth.ktx2", 3)[1];
  };
  const whole = widened();
  assert.equal(widened({ scale: 0 }), 40);
  assert.ok(40 < widened({ scale: 0.3 }) && widened({ scale: 0.3 }) < whole);
  assert.equal(widened({ scale: -1 }), whole);
  assert.equal(widened({}, { roughnessFactor: 0 }), 40);
  assert.equal(widened({ texCoord: 1 }), 40);
  const extensions = { KHR_texture_transform: { texCoord: 0, scale: [1, 1] } };
  assert.equal(widened({ texCoord: 1, extensions }), whole);

  // What is drawn is the texel times the factor, so 40 x 0.5 must end as a plain 20 does.
  const halved = widened({ scale: 0.3 }, { roughnessFactor: 0.5 });
  plain("half.png", [255, 20, 0, 255]);
  const how = ["--role", "orm", "--normal", "bumps.png", "--normal-scale", 0.3, "--wrap", "repeat"];
  t.multum("bake", "half.png", "-o", "half.ktx2", ...how);
  assert.ok(Math.abs(halved / 2 - levelOf("half.ktx2", 3)[1]) <= 1);
  assert.doesNotMatch(t.attempt("audit", "m.gltf", "out").stdout, /glossy/);

  const baked = fs.readFileSync("out/smooth.ktx2");
  const { stdout } = bakeModel("m.gltf", "--print-jobs");
  t.tool("sh", "-c", `PATH="${t.build}:$PATH"; ${stdout}`);
  assert.deepEqual(fs.readFileSync("out/smooth.ktx2"), baked);
});

test("clearcoat roughness is widened by the coat's own normals alone", () => {
  const coated = (key) => {
    const model = withMaterial((s) => {
      const packed = s.texture("smooth.png");
      const coat = { clearcoatTexture: packed, clearcoatRoughnessTexture: packed };
      coat.clearcoatRoughnessFactor = 1;
      const material = { extensions: { KHR_materials_clearcoat: coat } };
      (key === "normalTexture" ? material : coat)[key] = s.texture("bumps.png");
      return material;
    });
    bakeModel(model);
    return [...levelOf("out/smooth.ktx2", 3).subarray(0, 3)];
  };
  assert.deepEqual(coated("normalTexture"), [255, 40, 0]);
  const [amount, roughness] = coated("clearcoatNormalTexture");
  assert.ok(amount === 255 && roughness > 60);
});

test("the same scale and factors count in a picture", () => {
  const leaning = (x) => [x, 0, 1].map((v) => Math.round(127.5 + (127.5 * v) / Math.hypot(x, 1)));
  plain("steep.png", [...leaning(-0.8), 255]);
  plain("gentle.png", [...leaning(-0.4), 255]);
  plain("half.png", [255, 120, 100, 255]);
  plain("full.png", [255, 240, 200, 255]);
  const lit = (make) => m.picture(withMaterial(make));
  const bent = (file, scale) => lit((s) => ({ normalTexture: s.texture(file, { scale }) }));
  t.assertSameImage(bent("steep.png", 0.5), bent("gentle.png"), 2);
  t.assertSameImage(
    bent("steep.png", 0),
    lit(() => ({})),
  );
  assert.notDeepEqual(bent("steep.png"), bent("gentle.png"));
  const rough = (file, factor) =>
    lit((s) => {
      const factors = { roughnessFactor: factor, metallicFactor: factor };
      return { pbrMetallicRoughness: { metallicRoughnessTexture: s.texture(file), ...factors } };
    });
  t.assertSameImage(rough("full.png", 0.5), rough("half.png"), 1);

  // A metal is a black diffuse colour under its own as the specular one.
  plain("gold.png", [255, 188, 0, 102]);
  const glossy = lit((s) => {
    const own = { diffuseFactor: [0, 0, 0, 1], specularGlossinessTexture: s.texture("gold.png") };
    return { extensions: { KHR_materials_pbrSpecularGlossiness: own } };
  });
  const metal = { baseColorFactor: [1, 0.5029, 0, 1], roughnessFactor: 0.6 };
  t.assertSameImage(
    glossy,
    lit(() => ({ pbrMetallicRoughness: metal })),
    1,
  );
});

test("each map is drawn with its own UV set and transform", () => {
  t.writePng("sides.png", 2, 1, { texel: (x) => [x ? 200 : 60, 128, 230, 255] });
  t.writePng("other sides.png", 2, 1, { texel: (x) => [x ? 60 : 200, 128, 230, 255] });
  t.writePng("patchy.png", 2, 1, { texel: (x) => [0, x ? 200 : 90, x ? 0 : 255, 255] });
  t.writePng("other patchy.png", 2, 1, { texel: (x) => [0, x ? 90 : 200, x ? 255 : 0, 255] });
  const drawn = (prefix, how) =>
    m.picture(
      square((s) => {
        const shifted = m.uvs.map((v, i) => (i % 2 ? v : v + 0.5));
        s.primitive.attributes.TEXCOORD_1 = s.accessor(floats(shifted), "VEC2");
        s.material.normalTexture = s.texture(`${prefix}sides.png`, how);
        s.material.pbrMetallicRoughness.metallicRoughnessTexture = s.texture(
          `${prefix}patchy.png`,
          how,
        );
      }),
      "--shading",
      "ggx",
    );
  const expected = drawn("other ");
  assert.notDeepEqual(drawn(""), expected);
  const transform = (value) => ({ extensions: { KHR_texture_transform: value } });
  for (const how of [{ texCoord: 1 }, transform({ offset: [0.5, 0] }), transform({ texCoord: 1 })])
    t.assertSameImage(drawn("", how), expected, 1);
});

test("a bad map fails alone", () => {
  fs.writeFileSync("cut.png", fs.readFileSync("bumps.png").subarray(0, 90));
  const badIndex = bumpy({ index: 9 });
  const badView = bumpy();
  badView.json.images[1] = { bufferView: 9 };
  for (const [model, cause] of [
    [bumpy({}, {}, "grey.png"), /grey\.png: is grey/],
    [bumpy({}, {}, "gone.png"), /gone\.png: cannot open/],
    [bumpy({}, {}, "cut.png"), /cut\.png: /],
    [bumpy({}, {}, "data:image/png;base64,@@"), /m\.gltf#1: its base64 data is damaged/],
    [bumpy({}, {}, "data:image/png;base64,QQ==QQ=="), /its base64 data is damaged/],
    [bumpy({}, {}, "https://example.invalid/a.png"), /a\.png is not a file/],
    [badIndex, /materials\[0\], normalTexture: index is 9, but there are 3 textures/],
    [badView, /images\[1\]: bufferView is 9/],
  ]) {
    const { status, stderr, textures, failures } = bakeModel(model);
    assert.deepEqual([status, textures.length, failures.length], [1, 1, 1], stderr);
    assert.match(stderr, cause);
    assert.equal(levelOf("out/smooth.ktx2", 3)[1], 40);
  }
  m.assertNotDrawn(badIndex, /normalTexture: index is 9/);
  assert.deepEqual(quarters(square((s) => (s.material.occlusionTexture = { index: 9 }))), upright);
  const flat = m.picture(bumpy({ scale: 0 }));
  const grey = bumpy({}, {}, "grey.png").save();
  t.assertSameImage(m.picture(grey), flat);
  const { stderr } = t.multum("render", grey, "-o", "out.png", "--size", "8x8");
  assert.match(stderr, /grey\.png: warning: it is grey/);
  const alone = (...options) =>
    t.attempt("bake", "smooth.png", "-o", "a.ktx2", "--role", "orm", "--normal", ...options);
  t.assertRefused(alone("cut.png"), 1, /cut\.png/);
  t.assertRefused(alone("cut.png", "--optional-normal"), 0, /warning: it was not widened/);
});

function withVariant(model, material) {
  const mappings = [{ material: model.json.materials.push(material) - 1, variants: [1] }];
  model.primitive.extensions = { KHR_materials_variants: { mappings } };
  model.json.extensions = { KHR_materials_variants: { variants: [{ name: "a" }, { name: "b" }] } };
  return model;
}

test("a variant is drawn by its name", () => {
  const model = square();
  const material = structuredClone(model.material);
  material.pbrMetallicRoughness.baseColorTexture.extensions = {
    KHR_texture_transform: { scale: [-1, 1] },
  };
  withVariant(model, material);
  assert.deepEqual(quarters(model, "--variant", "a"), upright);
  assert.deepEqual(quarters(model, "--variant", "b"), mirrored);
  const wrong = t.attempt("render", "m.gltf", "-o", "out.png", "--variant", "c");
  t.assertRefused(wrong, 2, /no variant 'c'; give one of 'a', 'b'/);
});

test("an atlas keeps every place at which a slot or a variant shows its image", () => {
  const source = t.writePng("sheet.png", 32, 8, { texel: (x, y) => [8 * x, 30 * y, 0, 255] });
  const keptColumns = (input, model) => {
    t.multum("bake", input, "-o", "a.ktx2", "--role", "data", "--atlas", model);
    const baked = levelOf("a.ktx2", 0);
    const isKept = (x) => baked[4 * (32 * 4 + x)] === source.values[4 * (32 * 4 + x)];
    return [2, 10, 18, 26].filter(isKept);
  };
  const model = square((s) => {
    const strip = (left) => m.uvs.map((v, i) => (i % 2 ? v : left + v / 8));
    const shorts = Uint16Array.from(strip(0.25), (v) => v * 65535);
    s.primitive.attributes.TEXCOORD_0 = s.accessor(floats(strip(0)), "VEC2");
    s.primitive.attributes.TEXCOORD_1 = s.accessor(shorts, "VEC2", { normalized: true });
    s.json.images[0].uri = "sheet.png";
  });
  assert.deepEqual(keptColumns("sheet.png", model.save()), [2]);
  model.material.extensions.KHR_materials_volume = { thicknessTexture: { index: 0, texCoord: 1 } };
  assert.deepEqual(keptColumns("sheet.png", model.save()), [2, 10]);
  const extensions = { KHR_texture_transform: { texCoord: 1, offset: [0.5, 0] } };
  withVariant(model, { emissiveTexture: { index: 0, extensions } });
  assert.deepEqual(keptColumns("sheet.png", model.save()), [2, 10, 26]);
  model.json.images[0] = { bufferView: model.view(fs.readFileSync("sheet.png")) };
  assert.deepEqual(keptColumns("m.glb#0", model.save("m.glb")), [2, 10, 26]);
});

/** The processor time of a command, which a busy machine hardly changes. */
function secondsOf(...args) {
  const script = 'TIMEFORMAT="%U %S"; { time "$@" >/dev/null 2>&1; } 2>&1 || true';
  const times = t.tool("bash", "-c", script, "bash", t.command, ...args).toString();
  return times.split(" ").reduce((sum, part) => sum + parseFloat(part), 0);
}

test("time is linear in embedded images", () => {
  t.writePng("tiny.png", 4, 4);
  const bytes = fs.readFileSync("tiny.png");
  const timesFor = (count) => {
    const model = square((s) => {
      const primitive = s.primitive;
      Object.assign(s.json, { images: [], textures: [], materials: [] });
      s.json.meshes[0].primitives = Array.from({ length: count }, (_, material) => {
        const baseColorTexture = s.texture(m.dataUri(bytes));
        if (material % 2) s.json.images[material] = { bufferView: s.view(bytes) };
        s.json.materials.push({ pbrMetallicRoughness: { baseColorTexture } });
        return { ...primitive, material };
      });
    }).save();
    const [out, islands] = [`many${count}`, `islands${count}`];
    const render = ["render", model, "-o", `${out}.png`, "--size", "8x8"];
    const times = {
      bake: secondsOf("bake", model, "-o", out),
      atlas: secondsOf("bake", model, "-o", islands, "--atlas", model, "--depfile", "m.d"),
      render: secondsOf(...render),
      textures: secondsOf(...render, "--textures", out),
      audit: secondsOf("audit", model, islands),
    };
    for (const folder of [out, islands]) assert.equal(fs.readdirSync(`${folder}/m`).length, count);
    assert.ok(fs.existsSync(`${out}.png`));
    return times;
  };
  const [few, many] = [timesFor(60), timesFor(600)];
  for (const step in few) assert.ok(many[step] < 20 * few[step] + 0.2, `${step}: ${many[step]} s`);
});
