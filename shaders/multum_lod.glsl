// Which mip level a pixel reads, as a colour. For fragment shaders of GLSL 3.30, ES 3.00 and later.
//
//     float lod = multumLod(uv, vec2(textureSize(albedo, 0)), 16.0);
//     color.rgb = mix(color.rgb, multumLodColor(lod, lastLevel), 0.5);
//
// This is the formula of Multum's sampler. A GPU may approximate it, above all under anisotropy.

// From the derivatives in texels of level 0. A maxAnisotropy of 1 is trilinear filtering.
float multumLodFromGradients(vec3 gx, vec3 gy, float maxAnisotropy) {
    float a = dot(gx, gx), b = dot(gx, gy), c = dot(gy, gy);
    if (maxAnisotropy <= 1.0)
        return 0.5 * log2(max(max(a, c), 1e-20));
    float longAxis = sqrt(max(0.5 * (a + c + length(vec2(a - c, 2.0 * b))), 1e-20));
    // From the area: the other root loses its digits when the ellipse is thin.
    float shortAxis = length(cross(gx, gy)) / longAxis;
    return log2(max(shortAxis, longAxis / maxAnisotropy));
}

// Add the sampler's bias to the result.
float multumLod(vec2 uv, vec2 size, float maxAnisotropy) {
    return multumLodFromGradients(vec3(dFdx(uv) * size, 0.0), vec3(dFdy(uv) * size, 0.0),
                                  maxAnisotropy);
}

float multumLodVolume(vec3 uvw, vec3 size, float maxAnisotropy) {
    return multumLodFromGradients(dFdx(uvw) * size, dFdy(uvw) * size, maxAnisotropy);
}

float multumLodCube(vec3 direction, float side, float maxAnisotropy) {
    vec3 m = abs(direction), dx = dFdx(direction), dy = dFdy(direction);
    vec3 axis = m.z >= max(m.x, m.y) ? vec3(0, 0, 1) : m.y >= m.x ? vec3(0, 1, 0) : vec3(1, 0, 0);
    float major = dot(direction, axis), scale = 0.5 * side / major;
    return multumLodFromGradients((dx - direction * dot(dx, axis) / major) * scale,
                                  (dy - direction * dot(dy, axis) / major) * scale, maxAnisotropy);
}

// In linear light: red for level 0, then orange, yellow, green, cyan, blue, violet, magenta, and
// ever lighter greys.
vec3 multumLodColor(float lod, float lastLevel) {
    const vec3 palette[16] = vec3[16](
        vec3(0.9, 0.02, 0.02), vec3(0.95, 0.25, 0.01), vec3(0.9, 0.85, 0.02), vec3(0.05, 0.7, 0.05),
        vec3(0.02, 0.7, 0.8), vec3(0.02, 0.1, 0.95), vec3(0.3, 0.02, 0.8), vec3(0.9, 0.03, 0.55),
        vec3(0.1), vec3(0.2), vec3(0.3), vec3(0.45), vec3(0.6), vec3(0.75), vec3(0.9), vec3(1.0));
    return palette[int(clamp(lod, 0.0, min(lastLevel, 15.0)))];
}
