// Tangent-space normals from a filtered texel of a normal map. GLSL 3.30, ES 3.00 and later.

// Two channels: pass texel.rg for BC5 and rg8, and texel.ra for ASTC. If your loader applies the
// file's swizzle, ASTC is in texel.rg too.
vec3 multumNormalFromXY(vec2 stored) {
    vec2 xy = stored * 2.0 - 1.0;
    // Rounding can leave x and y outside the unit circle.
    return normalize(vec3(xy, sqrt(max(1.0 - dot(xy, xy), 0.0))));
}

// Three channels. Filtering shortens the stored vector.
vec3 multumNormalFromXYZ(vec3 stored) {
    vec3 xyz = stored * 2.0 - 1.0;
    return dot(xyz, xyz) > 1e-8 ? normalize(xyz) : vec3(0.0, 0.0, 1.0);
}
