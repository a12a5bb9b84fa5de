// Tangent-space normals from a filtered texel of a normal map. Shader Model 4 and later.
#ifndef MULTUM_NORMAL_HLSL
#define MULTUM_NORMAL_HLSL

// Two channels: pass texel.rg for BC5 and rg8, and texel.ra for ASTC. If your loader applies the
// file's swizzle, ASTC is in texel.rg too.
float3 multumNormalFromXY(float2 stored) {
    float2 xy = stored * 2.0 - 1.0;
    // Rounding can leave x and y outside the unit circle.
    return normalize(float3(xy, sqrt(max(1.0 - dot(xy, xy), 0.0))));
}

// Three channels. Filtering shortens the stored vector.
float3 multumNormalFromXYZ(float3 stored) {
    float3 xyz = stored * 2.0 - 1.0;
    return dot(xyz, xyz) > 1e-8 ? normalize(xyz) : float3(0.0, 0.0, 1.0);
}

#endif
