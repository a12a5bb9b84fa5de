// OBJ and MTL files, as exporters write them.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import * as m from "./models.mjs";

const { red, green, blue, white, sky, upright, mirrored } = m;
const vertices = "v -1 1 0\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nvt 0 1\nvt 0 0\nvt 1 0\nvt 1 1\n";
const face = "f 1/1 2/2 3/3 4/4\n";

function drawn(text) {
  fs.writeFileSync("m.obj", text);
  return m.quarters("m.obj", "--shading", "unlit", "--sampler", "nearest");
}

test("a map's options take as many numbers as they are given", () => {
  fs.copyFileSync("four.png", "1 four colours.png");
  for (const [line, expected] of [
    ["map_Kd -s 1 1 four.png", upright],
    ["map_Kd -s 1 -o 0 -t 0 0 four.png", upright],
    ["MAP_KD\t-blendu on -mm 0 1 -texres 512 -imfchan r -bm 1 four.png # a comment", upright],
    ['map_Kd -s 1 1 "1 four colours.png"', upright],
    ["map_Kd -s 1 1 1 1 four colours.png", upright],
    ["map_Kd -s -1 four.png", mirrored],
    ["map_Kd -o 0 .5 four.png", [blue, white, red, green]],
    ["map_Kd -s 1 5e-1 four.png", [blue, white, blue, white]],
    ["map_Kd -clamp on -o 0.5 0 four.png", [green, green, white, white]],
  ]) {
    fs.writeFileSync("a.mtl", `newmtl m\n${line}\n`);
    assert.deepEqual(drawn(`mtllib a.mtl\n${vertices}usemtl m\n${face}`), expected, line);
    const { status, textures } = m.bakeModel("m.obj");
    assert.deepEqual([status, textures.length], [0, 1], line);
  }
});

test("d is opacity and Tr its opposite, but for exporters that write Tr 1 for opaque", () => {
  const corner = (lines) => {
    fs.writeFileSync("a.mtl", `newmtl m\nmap_Kd four.png\n${lines}\n`);
    return drawn(`mtllib a.mtl\n${vertices}vn -1.#IND00 nan 0\nusemtl m\n${face}`)[0];
  };
  assert.deepEqual([corner("Tr 1.0"), corner("d 1\nTr 0.5"), corner("d 0")], [red, red, sky]);
  assert.deepEqual(corner("Tr 0.75"), corner("d 0.25"));
  assert.notDeepEqual(corner("d 0.25"), red);
});

test("materials come from every library, and the first of a name counts", () => {
  fs.mkdirSync("more");
  fs.copyFileSync("four.png", "more/own.png");
  fs.writeFileSync("a.mtl", "newmtl other\nKd 1 0 0\n");
  fs.writeFileSync("more/b c.mtl", "  newmtl old paint\r\tmap_Kd own.png\r");
  fs.writeFileSync("late.mtl", "newmtl old paint\nKd 0 1 0\n");
  const body = `${vertices}usemtl old paint\n${face}`;
  for (const text of [
    `mtllib a.mtl\nmtllib more/b c.mtl\nmtllib late.mtl\n${body}`,
    `mtllib a.mtl more/b c.mtl late.mtl\n${body}`,
    `mtllib "a.mtl" "more\\b c.mtl"\n${body}`,
    `mtllib gone.mtl\n${body}mtllib more/b c.mtl`,
  ]) {
    assert.deepEqual(drawn(text), upright, text);
    assert.equal(m.bakeModel("m.obj").textures[0].source, "more/own.png");
  }
  fs.writeFileSync("m.obj", `mtllib a.mtl gone.mtl\n${body}`);
  m.assertNotDrawn("m.obj", /material file gone\.mtl is missing/);
});

test("faces may be concave, count backwards and run over several lines", () => {
  fs.writeFileSync("a.mtl", "newmtl m\nmap_Kd four.png\n");
  const start = `mtllib a.mtl\nusemtl m\n${vertices}vn 0 0 1\n`;
  assert.deepEqual(drawn(`${start}f -4/-4/-1 -3/-3/1 \\\r\n -2/-2/1 -1/-1/1 # quad\n`), upright);
  // An L, listed from a corner whose fan would cover the notch.
  const notch = "v 1 0 0\nv 0 0 0\nv 0 1 0\nvt 1 .5\nvt .5 .5\nvt .5 1\n";
  assert.deepEqual(drawn(`${start}${notch}f 5/5 6/6 7/7 1/1 2/2 3/3\n`), [red, sky, blue, white]);
  for (const [line, cause] of [
    ["f 1 2 5", /line 12: a face names a vertex/],
    ["f 1 2 -5", /line 12: a face names a vertex/],
    ["f 1/1 2/2 3/99999999999999999999", /line 12: a face names a vertex/],
    ["v 1 x 2", /line 12: it has too few numbers/],
    [`f ${"1 2 3 ".repeat(2000)}`, /over 4096 corners/],
  ]) {
    fs.writeFileSync("m.obj", `${start}${line}\n`);
    m.assertNotDrawn("m.obj", cause);
  }
});
