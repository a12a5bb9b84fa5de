// The viewer's own GLSL. The functions called multum... come from shaders/.

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 corner;
layout(location = 1) in vec2 cornerUv;
uniform mat4 toClip;
uniform vec3 origin;
uniform vec4 mapping;
uniform bool affine;
out vec3 position, weightedUv;

void main() {
    position = corner + origin;
    gl_Position = vec4(position, 1.0) * toClip;
    // WebGL has no noperspective. Weighting by w undoes the division that interpolation does.
    weightedUv = vec3(cornerUv * mapping.xy + mapping.zw, 1.0) * (affine ? gl_Position.w : 1.0);
}`;

const SHOWS = ["rgb", "normal", "r", "g", "b", "a"];
const ALPHAS = ["opaque", "test", "blend"];
const BANDS = ["off", "formula", "gpu"];

/**
 * @param {number} target
 * @param {string} library
 */
const fragmentShader = (target, library) => `#version 300 es
precision highp float;
${library}
const float PI = 3.14159265;
const int RGB = 0, NORMAL = 1, RED = 2, TEST = 1, BLEND = 2, BY_FORMULA = 1;
uniform mat4 swizzle;
uniform vec4 swizzleOffset;
uniform vec3 size, eye, sun, background, flatNormal;
uniform float bias, anisotropy, fixedLevel, firstLevel, lastLevel, slice, cutoff, roughness, gain;
uniform int show, alpha, bands;
uniform bool onSphere, bottomUp, isLight, premultiplied, onlyXY, toksvig, mipmapped;
in vec3 position, weightedUv;
out vec4 pixel;

vec2 stored(vec2 uv) { return bottomUp ? vec2(uv.x, 1.0 - uv.y) : uv; }

#if ${Number(target === GL.TEXTURE_CUBE_MAP)}
uniform highp samplerCube image, ruler;
#define COORDINATES vec3
// Off the sphere, a cube is unrolled as a panorama.
vec3 locate(vec2 uv) {
    vec2 angles = vec2(2.0 * uv.x - 1.0, uv.y) * PI;
    vec2 around = vec2(sin(angles.x), cos(angles.x)) * sin(angles.y);
    return onSphere ? position : vec3(around.x, cos(angles.y), around.y);
}
float formulaLod(vec3 at) { return multumLodCube(at, size.x, anisotropy); }
#elif ${Number(target === GL.TEXTURE_3D)}
uniform highp sampler3D image, ruler;
#define COORDINATES vec3
vec3 locate(vec2 uv) { return vec3(stored(uv), slice); }
float formulaLod(vec3 at) { return multumLodVolume(at, size, anisotropy); }
#else
uniform highp sampler2D image, ruler;
#define COORDINATES vec2
vec2 locate(vec2 uv) { return stored(uv); }
float formulaLod(vec2 at) { return multumLod(at, size.xy, anisotropy); }
#endif

#define LOOK_UP(t, at) (fixedLevel < 0.0 ? texture(t, at, bias) : textureLod(t, at, fixedLevel))

vec3 toLinear(vec3 c) {
    c = max(c, 0.0);
    return mix(c / 12.92, pow((c + 0.055) / 1.055, vec3(2.4)), greaterThan(c, vec3(0.04045)));
}

vec3 toSrgb(vec3 c) {
    c = clamp(c, 0.0, 1.0);
    return mix(c * 12.92, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, greaterThan(c, vec3(0.0031308)));
}

// Tangents come from the derivatives, with green up the picture.
vec3 bend(vec3 n, vec3 bump, vec2 uv) {
    vec3 dx = dFdx(position), dy = dFdy(position);
    vec2 tx = dFdx(uv), ty = dFdy(uv);
    float handedness = tx.x * ty.y < ty.x * tx.y ? -1.0 : 1.0;
    vec3 right = (dx * ty.y - dy * tx.y) * handedness, up = (dx * ty.x - dy * tx.x) * handedness;
    return normalize(normalize(right - n * dot(n, right)) * bump.x +
                     normalize(up - n * dot(n, up)) * bump.y + n * bump.z);
}

// A dark dielectric, on which the highlight stands out, lit as \`multum render\` lights it.
vec3 light(vec3 n, float perceptual) {
    const float ALBEDO = 0.2, SUN = 2.6, SKY = 0.22;
    vec3 toEye = normalize(eye - position), halfway = normalize(toEye + sun);
    float nl = max(dot(n, sun), 0.0), nv = max(dot(n, toEye), 0.001);
    float nh = clamp(dot(n, halfway), 0.0, 1.0), a2 = pow(perceptual, 4.0);
    float spread = nh * nh * (a2 - 1.0) + 1.0;
    float masking = nl * sqrt(nv * nv * (1.0 - a2) + a2) + nv * sqrt(nl * nl * (1.0 - a2) + a2);
    float fresnel = 0.04 + 0.96 * pow(1.0 - clamp(dot(toEye, halfway), 0.0, 1.0), 5.0);
    float reflected = ALBEDO * (1.0 - fresnel) + fresnel * a2 * 0.5 / (spread * spread * masking);
    return vec3(reflected / PI * nl * SUN + ALBEDO * SKY * (1.0 + 0.5 * n.y));
}

vec3 shade(vec4 texel, vec2 uv) {
    if (show == NORMAL) {
        vec3 bump = onlyXY ? multumNormalFromXY(texel.rg) : multumNormalFromXYZ(texel.rgb);
        return gain * light(bend(onSphere ? normalize(position) : flatNormal, bump, uv),
                            toksvig ? multumToksvigRoughness(roughness, texel.a) : roughness);
    }
    vec3 color = gain * (show == RGB ? texel.rgb : vec3(texel[show - RED]));
    if (show == RGB && premultiplied && alpha != 0)
        color /= max(texel.a, 1e-6);
    color = isLight && show != RED + 3 ? color : toLinear(color);
    if (show != RGB || alpha == 0)
        return color;
    float opacity = alpha == TEST ? step(cutoff, texel.a) : clamp(texel.a, 0.0, 1.0);
    return mix(background, color, opacity);
}

void main() {
    vec2 uv = weightedUv.xy / weightedUv.z;
    COORDINATES at = locate(uv);
    vec3 color = shade(swizzle * LOOK_UP(image, at) + swizzleOffset, uv);
    if (bands != 0) {
        float lod = bands != BY_FORMULA ? (LOOK_UP(ruler, at).r * 255.0 + 0.01) / ${RULER_STEPS}.0
                    : fixedLevel >= 0.0 ? fixedLevel
                    : mipmapped         ? formulaLod(at) + bias
                                        : 0.0;
        color = mix(min(color, 1.0), multumLodColor(max(lod, 0.0) + firstLevel, lastLevel), 0.5);
    }
    pixel = vec4(toSrgb(color), 1.0);
}`;

/**
 * A row of pixels, each in the colour of its level.
 * @param {string} library
 */
const legendShader = (library) => `#version 300 es
precision highp float;
${library}
out vec4 pixel;
void main() { pixel = vec4(multumLodColor(gl_FragCoord.x, 15.0), 1.0); }`;
