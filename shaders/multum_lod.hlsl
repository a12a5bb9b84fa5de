// Which mip level a pixel reads, as a colour. For pixel shaders of Shader Model 4 and later.
//
//     float lod = multumLod(uv, float2(width, height), 16.0);
//     color.rgb = lerp(color.rgb, multumLodColor(lod, lastLevel), 0.5);
//
// This is the formula of Multum's sampler. A GPU may approximate it, above all under anisotropy.
#ifndef MULTUM_LOD_HLSL
#define MULTUM_LOD_HLSL

// From the derivatives in texels of level 0. A maxAnisotropy of 1 is trilinear filtering.
float multumLodFromGradients(float3 gx, float3 gy, float maxAnisotropy) {
    float a = dot(gx, gx), b = dot(gx, gy), c = dot(gy, gy);
    if (maxAnisotropy <= 1.0)
        return 0.5 * log2(max(max(a, c), 1e-20));
    float longAxis = sqrt(max(0.5 * (a + c + length(float2(a - c, 2.0 * b))), 1e-20));
    // From the area: the other root loses its digits when the ellipse is thin.
    float shortAxis = length(cross(gx, gy)) / longAxis;
    return log2(max(shortAxis, longAxis / maxAnisotropy));
}

// Add the sampler's bias to the result.
float multumLod(float2 uv, float2 size, float maxAnisotropy) {
    return multumLodFromGradients(float3(ddx(uv) * size, 0.0), float3(ddy(uv) * size, 0.0),
                                  maxAnisotropy);
}

float multumLodVolume(float3 uvw, float3 size, float maxAnisotropy) {
    return multumLodFromGradients(ddx(uvw) * size, ddy(uvw) * size, maxAnisotropy);
}

float multumLodCube(float3 direction, float side, float maxAnisotropy) {
    float3 m = abs(direction), dx = ddx(direction), dy = ddy(direction);
    float3 axis =
        m.z >= max(m.x, m.y) ? float3(0, 0, 1) : m.y >= m.x ? float3(0, 1, 0) : float3(1, 0, 0);
    float major = dot(direction, axis), scale = 0.5 * side / major;
    return multumLodFromGradients((dx - direction * dot(dx, axis) / major) * scale,
                                  (dy - direction * dot(dy, axis) / major) * scale, maxAnisotropy);
}

// In linear light: red for level 0, then orange, yellow, green, cyan, blue, violet, magenta, and
// ever lighter greys.
float3 multumLodColor(float lod, float lastLevel) {
    const float3 palette[16] = {
        float3(0.9, 0.02, 0.02), float3(0.95, 0.25, 0.01), float3(0.9, 0.85, 0.02),
        float3(0.05, 0.7, 0.05), float3(0.02, 0.7, 0.8), float3(0.02, 0.1, 0.95),
        float3(0.3, 0.02, 0.8), float3(0.9, 0.03, 0.55), float3(0.1, 0.1, 0.1),
        float3(0.2, 0.2, 0.2), float3(0.3, 0.3, 0.3), float3(0.45, 0.45, 0.45),
        float3(0.6, 0.6, 0.6), float3(0.75, 0.75, 0.75), float3(0.9, 0.9, 0.9),
        float3(1.0, 1.0, 1.0)};
    return palette[int(clamp(lod, 0.0, min(lastLevel, 15.0)))];
}

#endif
