/* The built-in shader. For a queue of fragments it samples the base colour and applies the alpha
 * mode, lights the result if the material is lit, and tints it for the LOD and anisotropy views.
 *
 * Lit materials use glTF's model: a GGX lobe (Walter et al., 2007) with Smith's height-correlated
 * masking and Schlick's Fresnel term, over a Lambert base. The tangent frame comes from each quad's
 * derivatives, so a mesh needs no tangents and has no convention to get wrong. */
#include "render/shade_kernels.h"

#include "base/maths.h"
#include "sample/footprint.h"
#include "sample/sample_kernels.h"

typedef float plane[MULTUM_MAX_FRAGMENTS];

static const float SUN_IRRADIANCE = 2.6F;
static const float SKY_RADIANCE = 0.22F;   /* at the horizon; half as much again overhead */
static const float DIELECTRIC_F0 = 0.04F;  /* the reflectance of a non-metal seen head on */
static const float MIN_ROUGHNESS = 0.089F; /* a mirror would show the sun as a single point */

/* The first of the two varyings that address one of the material's maps. */
static int uv_of(const mt_shading *shading, const multum_map *map) {
    if (!shading->has_map_uvs || map == &shading->material.color_map)
        return MT_UV;
    return map == &shading->material.normal_map ? MT_NORMAL_UV : MT_ROUGHNESS_UV;
}

/* Cubes and volumes have no UVs, and are looked up by position. */
static multum_lookups lookups_for(const mt_shading *shading, const multum_map *map,
                                  const multum_fragments *fragments) {
    const float *const *position = &fragments->varyings[MT_POSITION];
    const float *const *uv = &fragments->varyings[uv_of(shading, map)];
    if (map->texture->kind != MT_FLAT)
        return (multum_lookups){.count = fragments->count,
                                .at = {position[0], position[1], position[2]},
                                .quads = true};
    return (multum_lookups){.count = fragments->count, .at = {uv[0], uv[1]}, .quads = true};
}

static void sample_map(const mt_shading *shading, const multum_map *map,
                       const multum_fragments *fragments, float *const rgba[4]) {
    const multum_lookups lookups = lookups_for(shading, map, fragments);
    MT_PER_ISA(mt_sample_kernels).sample(map->texture, &map->sampler, &lookups, rgba);
}

static int channels_of(const multum_map *map) {
    const multum_texture *shape = &map->texture->shape;
    return mt_holds_x_and_y(shape) ? 2 : mt_visible_channels(shape);
}

static void shade_base_color(const mt_shading *shading, const multum_fragments *fragments) {
    const multum_material *material = &shading->material;
    const multum_sampled *texture = material->color_map.texture;
    const bool opaque = material->opacity <= MULTUM_OPACITY_OPAQUE;
    const bool grey = texture && channels_of(&material->color_map) == 1;
    if (texture)
        sample_map(shading, &material->color_map, fragments, fragments->rgba);
    for (size_t at = 0; at < fragments->count; at += MT_LANES) {
        vfloat color[4];
        MT_UNROLL for (int c = 0; c < 4; c++) {
            color[c] = texture ? v_load(fragments->rgba[grey && c < 3 ? 0 : c] + at) : v_splat(1);
        }
        MT_UNROLL for (int c = 0; c < 4; c++) {
            if (c < 3 && texture && texture->shape.premultiplied && !opaque)
                color[c] /= v_max(color[3], v_splat(0x1p-20F));
            color[c] *= shading->has_vertex_colors
                            ? v_load(fragments->varyings[MT_COLOR + c] + at) * material->color[c]
                            : v_splat(material->color[c]);
        }
        if (material->opacity == MULTUM_OPACITY_TEST)
            v_store(fragments->covered + at,
                    v_keep(color[3] >= material->cutoff, v_load(fragments->covered + at)));
        color[3] = material->opacity == MULTUM_OPACITY_BLEND ? v_clamp(color[3], 0, 1) : v_splat(1);
        MT_UNROLL for (int c = 0; c < 4; c++) v_store(fragments->rgba[c] + at, color[c]);
    }
}

/* Replaces the surface's normal with the one that `bump`, a texel of a normal map, gives. `dx` and
 * `dy` are the derivatives of the position. */
MT_INLINE void apply_normal_map(const vfloat bump[3], bool rebuild_z, float scale,
                                const vfloat uv[2], const vfloat dx[3], const vfloat dy[3],
                                vfloat normal[3]) {
    const vfloat du[2] = {v_quad_ddx(uv[0]), v_quad_ddy(uv[0])};
    const vfloat dv[2] = {v_quad_ddx(uv[1]), v_quad_ddy(uv[1])};
    const vfloat sign = v_select(du[0] * dv[1] < du[1] * dv[0], v_splat(-1), v_splat(1));
    vfloat right[3], up[3];
    MT_UNROLL for (int i = 0; i < 3; i++) {
        right[i] = (dx[i] * dv[1] - dy[i] * dv[0]) * sign;
        up[i] = (dx[i] * du[1] - dy[i] * du[0]) * sign; /* v runs down the picture */
    }
    /* Gram-Schmidt makes both perpendicular to the normal. */
    const vfloat right_lean = v_dot3(right, normal);
    const vfloat up_lean = v_dot3(up, normal);
    MT_UNROLL for (int i = 0; i < 3; i++) {
        right[i] -= normal[i] * right_lean;
        up[i] -= normal[i] * up_lean;
    }
    v_normalize3(right);
    v_normalize3(up);
    const vfloat x = bump[0] * 2.0F - 1.0F;
    const vfloat y = bump[1] * 2.0F - 1.0F;
    const vfloat z =
        rebuild_z ? v_sqrt(v_max(1.0F - x * x - y * y, v_splat(0))) : bump[2] * 2.0F - 1.0F;
    MT_UNROLL for (int i = 0; i < 3; i++) {
        normal[i] = right[i] * (x * scale) + up[i] * (y * scale) + normal[i] * z;
    }
    v_normalize3(normal);
}

/* The common form of glTF's metallic-roughness and specular-glossiness materials. */
typedef struct reflectance {
    vfloat diffuse[3], f0[3], ambient[3], roughness;
} reflectance;

/* `texel` is the roughness map's, or 1. */
MT_INLINE reflectance reflectance_of(const multum_material *material, const vfloat color[3],
                                     const vfloat texel[4]) {
    reflectance terms;
    if (material->specular_glossiness) {
        MT_UNROLL for (int c = 0; c < 3; c++) terms.f0[c] = texel[c] * material->specular[c];
        const vfloat rest = 1.0F - v_max(terms.f0[0], v_max(terms.f0[1], terms.f0[2]));
        MT_UNROLL for (int c = 0; c < 3; c++) {
            terms.diffuse[c] = color[c] * rest;
            terms.ambient[c] = terms.diffuse[c] + terms.f0[c];
        }
        terms.roughness = 1.0F - texel[3] * (1 - material->roughness);
        return terms;
    }
    const vfloat metalness = texel[2] * material->metalness;
    MT_UNROLL for (int c = 0; c < 3; c++) {
        terms.f0[c] = DIELECTRIC_F0 + (color[c] - DIELECTRIC_F0) * metalness;
        terms.diffuse[c] = color[c] * (1.0F - metalness);
        terms.ambient[c] = color[c];
    }
    terms.roughness = texel[1] * material->roughness;
    return terms;
}

MT_INLINE void reflect_light(const mt_shading *shading, const vfloat normal[3],
                             const vfloat to_eye[3], const reflectance *terms, vfloat color[3]) {
    const vfloat sun[3] = {v_splat(shading->sun[0]), v_splat(shading->sun[1]),
                           v_splat(shading->sun[2])};
    vfloat half[3] = {to_eye[0] + sun[0], to_eye[1] + sun[1], to_eye[2] + sun[2]};
    v_normalize3(half);
    const vfloat n_dot_l = v_clamp(v_dot3(normal, sun), 0, 1);
    const vfloat n_dot_v = v_clamp(v_dot3(normal, to_eye), 0.001F, 1);
    const vfloat n_dot_h = v_clamp(v_dot3(normal, half), 0, 1);
    const vfloat roughness = v_clamp(terms->roughness, MIN_ROUGHNESS, 1);
    const vfloat alpha2 = roughness * roughness * (roughness * roughness);
    /* The distribution is alpha2 / (pi ggx^2), and the visibility is 0.5 / smith. */
    const vfloat ggx = n_dot_h * n_dot_h * (alpha2 - 1.0F) + 1.0F;
    const vfloat smith = n_dot_l * v_sqrt(n_dot_v * n_dot_v * (1.0F - alpha2) + alpha2) +
                         n_dot_v * v_sqrt(n_dot_l * n_dot_l * (1.0F - alpha2) + alpha2);
    const vfloat lobe = alpha2 * (0.5F / (float)MT_PI) / (ggx * ggx * smith);
    const vfloat grazing = 1.0F - v_clamp(v_dot3(to_eye, half), 0, 1);
    const vfloat schlick = grazing * grazing * (grazing * grazing) * grazing;
    const vfloat sky = SKY_RADIANCE + SKY_RADIANCE / 2 * normal[1];
    MT_UNROLL for (int c = 0; c < 3; c++) {
        const vfloat fresnel = terms->f0[c] + (1.0F - terms->f0[c]) * schlick;
        const vfloat diffuse = terms->diffuse[c] * (1.0F - fresnel) * (1 / (float)MT_PI);
        color[c] =
            (diffuse + fresnel * lobe) * (n_dot_l * SUN_IRRADIANCE) + terms->ambient[c] * sky;
    }
}

/* The sampler leaves the lanes past the count unwritten, and the loops here read them. */
static void clear_last_vector(plane values, size_t count) {
    v_store(values + (count - 1) / MT_LANES * MT_LANES, v_splat(0));
}

/* The result is from 0 to 1, as in an unsigned map. */
static void sample_normals(const mt_shading *shading, const multum_fragments *fragments,
                           plane bump[3]) {
    const multum_map *map = &shading->material.normal_map;
    for (int i = 0; i < 3; i++)
        clear_last_vector(bump[i], fragments->count);
    sample_map(shading, map, fragments, (float *[]){bump[0], bump[1], bump[2], NULL});
    if (!mt_is_snorm(map->texture->shape.format))
        return;
    for (int i = 0; i < 3; i++)
        for (size_t at = 0; at < fragments->count; at += MT_LANES)
            v_store(bump[i] + at, v_load(bump[i] + at) * 0.5F + 0.5F);
}

/* Samples the channels that the material reads. `planes` gets each one's plane, or NULL. */
static void sample_roughness(const mt_shading *shading, const multum_fragments *fragments,
                             plane memory[4], float *planes[4]) {
    const multum_material *material = &shading->material;
    const bool is_grey = channels_of(&material->roughness_map) == 1;
    for (int c = 0; c < 4; c++) {
        const bool is_read = is_grey ? c == 0 : material->specular_glossiness || c == 1 || c == 2;
        planes[c] = is_read ? memory[c] : NULL;
        clear_last_vector(memory[c], fragments->count);
    }
    sample_map(shading, &material->roughness_map, fragments, planes);
    if (is_grey) {
        planes[1] = planes[0];
        planes[2] = material->specular_glossiness ? planes[0] : NULL;
    }
}

static void light(const mt_shading *shading, const multum_fragments *fragments) {
    const multum_material *material = &shading->material;
    _Alignas(64) plane bump[3];
    _Alignas(64) plane surface_memory[4];
    float *surface[4] = {NULL};
    const bool bumpy = material->normal_map.texture;
    const bool rebuild_z = bumpy && channels_of(&material->normal_map) == 2;
    const float *const *uv = &fragments->varyings[uv_of(shading, &material->normal_map)];
    if (bumpy)
        sample_normals(shading, fragments, bump);
    if (material->roughness_map.texture)
        sample_roughness(shading, fragments, surface_memory, surface);
    for (size_t at = 0; at < fragments->count; at += MT_LANES) {
        vfloat normal[3], to_eye[3], dx[3], dy[3], color[3];
        MT_UNROLL for (int i = 0; i < 3; i++) {
            const vfloat position = v_load(fragments->varyings[MT_POSITION + i] + at);
            normal[i] = v_load(fragments->varyings[MT_NORMAL + i] + at);
            color[i] = v_load(fragments->rgba[i] + at);
            to_eye[i] = shading->eye[i] - position;
            dx[i] = v_quad_ddx(position);
            dy[i] = v_quad_ddy(position);
        }
        v_normalize3(normal);
        v_normalize3(to_eye);
        const vfloat side = fragments->front ? v_select((vint)v_load(fragments->front + at),
                                                        v_splat(1), v_splat(-1))
                                             : v_splat(1);
        if (bumpy)
            apply_normal_map(
                (vfloat[]){v_load(bump[0] + at), v_load(bump[1] + at), v_load(bump[2] + at)},
                rebuild_z, material->normal_scale != 0 ? material->normal_scale : 1,
                (vfloat[]){v_load(uv[0] + at), v_load(uv[1] + at)}, dx, dy, normal);
        MT_UNROLL for (int i = 0; i < 3; i++) normal[i] = v_clamp(normal[i] * side, -1, 1);
        vfloat texel[4];
        MT_UNROLL for (int c = 0; c < 4; c++) {
            texel[c] = surface[c] ? v_load(surface[c] + at) : v_splat(1);
        }
        const reflectance terms = reflectance_of(material, color, texel);
        reflect_light(shading, normal, to_eye, &terms, color);
        MT_UNROLL for (int c = 0; c < 3; c++) v_store(fragments->rgba[c] + at, color[c]);
    }
}

/* Level 0, or a ratio of 1, is red; each doubling moves on to orange, yellow, green, cyan, blue,
 * violet and magenta, then to ever lighter greys. */
enum { PALETTE_SIZE = 16 };
/* clang-format off */
static const float palette[3][PALETTE_SIZE] = {
    /* red  orange yellow green  cyan   blue  violet magenta */
    {0.9F,  0.95F, 0.9F,  0.05F, 0.02F, 0.02F, 0.3F,  0.9F,
     0.1F, 0.2F, 0.3F, 0.45F, 0.6F, 0.75F, 0.9F, 1},
    {0.02F, 0.25F, 0.85F, 0.7F,  0.7F,  0.1F,  0.02F, 0.03F,
     0.1F, 0.2F, 0.3F, 0.45F, 0.6F, 0.75F, 0.9F, 1},
    {0.02F, 0.01F, 0.02F, 0.05F, 0.8F,  0.95F, 0.8F,  0.55F,
     0.1F, 0.2F, 0.3F, 0.45F, 0.6F, 0.75F, 0.9F, 1}};
/* clang-format on */

static void tint(const mt_shading *shading, const multum_map *map,
                 const multum_fragments *fragments) {
    _Alignas(64) plane values = {0};
    const bool by_level = shading->view == MULTUM_VIEW_LOD;
    const multum_lookups lookups = lookups_for(shading, map, fragments);
    float *fields[MT_FOOTPRINT_FIELDS] = {0};
    fields[by_level ? MT_LOD : MT_RATIO] = values;
    MT_PER_ISA(mt_sample_kernels).query(map->texture, &map->sampler, &lookups, fields);
    const float last = by_level ? (float)(map->texture->shape.level_count - 1) : PALETTE_SIZE - 1;
    for (size_t at = 0; at < fragments->count; at += MT_LANES) {
        const vfloat octaves = by_level ? v_load(values + at) : v_log2(v_load(values + at));
        const vint band = v_round(v_floor(v_clamp(octaves, 0, last)));
        MT_UNROLL for (int c = 0; c < 3; c++) {
            v_store(fragments->rgba[c] + at,
                    v_load(fragments->rgba[c] + at) * (1 - shading->strength) +
                        v_lookup16(palette[c], band) * shading->strength);
        }
    }
}

/* Reports the footprint at the probed pixel, if it is among the fragments and is the nearest yet.
 */
static void probe(const mt_shading *shading, const multum_map *map,
                  const multum_fragments *fragments) {
    mt_probed_pixel *probed = shading->probe;
    for (size_t i = 0; i < fragments->count; i++) {
        if (fragments->x[i] != probed->x || fragments->y[i] != probed->y ||
            !fragments->covered[i] || fragments->depth[i] >= probed->depth)
            continue;
        probed->depth = fragments->depth[i];
        probed->report->probe_hit = map->texture;
        if (!map->texture)
            continue;
        const multum_lookups all = lookups_for(shading, map, fragments);
        multum_lookup one = {.has_derivatives = true};
        for (int c = 0; c < 3 && all.at[c]; c++) {
            const float *v = all.at[c];
            one.at[c] = v[i];
            /* In a quad, bit 0 of the index is x and bit 1 is y. */
            one.ddx[c] = v[i | 1] - v[i & ~(size_t)1];
            one.ddy[c] = v[i | 2] - v[i & ~(size_t)2];
        }
        probed->report->probe = multum_query(map->texture, &map->sampler, &one);
        probed->report->probe_uv[0] = one.at[0];
        probed->report->probe_uv[1] = one.at[1];
    }
}

/* The map whose footprints the views and the probe show: the first that the material has. */
static const multum_map *map_to_show(const multum_material *material) {
    if (material->color_map.texture)
        return &material->color_map;
    return material->normal_map.texture ? &material->normal_map : &material->roughness_map;
}

static void shade(void *user, const multum_fragments *fragments) {
    const mt_shading *shading = user;
    const multum_material *material = &shading->material;
    const multum_map *shown = map_to_show(material);
    shade_base_color(shading, fragments);
    if (material->lit)
        light(shading, fragments);
    if (shown->texture &&
        (shading->view == MULTUM_VIEW_LOD || shading->view == MULTUM_VIEW_ANISOTROPY))
        tint(shading, shown, fragments);
    if (shading->probe)
        probe(shading, shown, fragments);
}

const struct mt_shade_kernels MT_PER_ISA(mt_shade_kernels) = {.shade = shade};
