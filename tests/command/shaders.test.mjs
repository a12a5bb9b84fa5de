// Compiles shaders/ with glslang. tests/test_mesa_shaders.c runs the GLSL.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import * as t from "./support.mjs";

const folder = path.join(t.root, "shaders");
const read = (name) => fs.readFileSync(path.join(folder, name), "utf8");
const named = (extension) => fs.readdirSync(folder).filter((name) => name.endsWith(extension));

function compile(stage, source, ...options) {
  fs.writeFileSync("shader.txt", source);
  const args = ["-S", stage, ...options, "shader.txt"];
  const { status, stdout, error } = spawnSync("glslangValidator", args, { encoding: "utf8" });
  assert.equal(status, 0, error ?? stdout);
  assert.doesNotMatch(stdout, /warning/i);
}

const compileHlsl = (stage, entry, source) =>
  compile(stage, source, "-D", "-V", "-e", entry, "-I.", `-I${folder}`, "-o", "shader.spv");

const EVERY_CALL = `multumLodColor(multumLod(p.xy, p.yz, p.w) + multumLodVolume(p.xyz, p.yzw, p.x) +
  multumLodCube(p.xyz, p.w, p.x), 9.0) + multumNormalFromXY(p.xy) + multumNormalFromXYZ(p.xyz) +
  multumToksvigRoughness(p.x, p.y)`;

test("the GLSL compiles for OpenGL, OpenGL ES and Vulkan", () => {
  const source = (version, input = "") => `#version ${version}\nprecision highp float;
    ${named(".glsl").map(read).join("")}
    ${input} in vec4 p; layout(location = 0) out vec4 color;
    void main() { color = vec4(${EVERY_CALL}, 1.0); }`;
  compile("frag", source("300 es"));
  compile("frag", source("330 core"));
  compile("frag", source("450", "layout(location = 0)"), "-V", "-o", "shader.spv");
  assert.throws(() => compile("frag", source("300 es").replace("dFdx", "ddx")), /ddx/);
});

test("the HLSL compiles, included twice", () => {
  const includes = named(".hlsl").map((name) => `#include "${name}"\n`);
  const main = `float4 main(float4 p : TEXCOORD0) : SV_Target { return float4(${EVERY_CALL}, 1); }`;
  compileHlsl("frag", "main", includes.join("").repeat(2) + main);
});

test("the HLSL is the GLSL, word for word", () => {
  const code = (text) => text.replace(/\/\/.*|^#.*/gm, "").replace(/\s/g, "");
  assert.equal(named(".glsl").length, named(".hlsl").length);
  for (const name of named(".glsl")) {
    const translated = code(read(name))
      .replace(/vec3\[16\]\((.*?)\);/, "{$1};")
      .replace(/vec3\(([\d.]+)\)/g, "vec3($1,$1,$1)")
      .replace(/vec(\d)/g, "float$1")
      .replace(/dFd([xy])/g, "dd$1");
    assert.equal(code(read(name.replace(".glsl", ".hlsl"))), translated, name);
  }
});

// Unity's headers come only with Unity. These stand in for the few names that the shader uses.
const STAND_INS = `
#define TEXTURE2D(name) Texture2D name
#define SAMPLER(name) SamplerState name
#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };
#define TRANSFORM_TEX(uv, name) ((uv) * name##_ST.xy + name##_ST.zw)
#define SAMPLE_TEXTURE2D_BIAS(name, state, uv, bias) name.SampleBias(state, uv, bias)
float4x4 objectToClip;
float4 TransformObjectToHClip(float3 position) { return mul(objectToClip, float4(position, 1)); }
`;

test("the URP shader's program compiles against stand-ins, and declares its properties", () => {
  const [shaderLab, program] = read("MultumLod.shader").split(/HLSLPROGRAM|ENDHLSL/);
  const [, header] = /#include "(Packages\/.*)"/.exec(program);
  fs.mkdirSync(path.dirname(header), { recursive: true });
  fs.writeFileSync(header, STAND_INS);
  const entryOf = (stage) => new RegExp(`#pragma ${stage} (\\w+)`).exec(program)[1];
  for (const [stage, entry] of Object.entries({ vert: "vertex", frag: "fragment" })) {
    assert.match(program, new RegExp(` ${entryOf(entry)}\\(`));
    compileHlsl(stage, entryOf(entry), program);
  }
  const properties = shaderLab.match(/_\w+(?=\(")/g);
  assert.equal(properties.length, 5);
  for (const name of properties) assert.match(program, new RegExp(`float ${name};|\\(${name}\\);`));
});
