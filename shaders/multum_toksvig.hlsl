// Widens a highlight by the bumps that a mip level has lost (Toksvig, "Mipmapping Normal Maps").
// Shader Model 4 and later.
//
//     float4 texel = normalMap.Sample(trilinear, uv); // baked with --store-length
//     roughness = multumToksvigRoughness(roughness, texel.a);
//
// meanLength is the length of the mean of the unit normals. It cannot be measured from the stored
// normal, which has been normalised, nor from one whose z was rebuilt.
#ifndef MULTUM_TOKSVIG_HLSL
#define MULTUM_TOKSVIG_HLSL

// For GGX's alpha.
float multumToksvigAlpha(float alpha, float meanLength) {
    float r = clamp(meanLength, 1e-4, 1.0);
    return sqrt(min(alpha * alpha + 2.0 * (1.0 - r) / r, 1.0));
}

// For perceptual roughness, as in glTF, whose square is alpha.
float multumToksvigRoughness(float roughness, float meanLength) {
    return sqrt(multumToksvigAlpha(roughness * roughness, meanLength));
}

#endif
