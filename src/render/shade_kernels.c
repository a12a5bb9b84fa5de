/* Lit materials use glTF's model: a GGX lobe (Walter et al., 2007) with Smith's height-correlated
 * masking and Schlick's Fresnel term, over a Lambert base. The tangent frame comes from each quad's
 * derivatives, so a mesh needs no tangents and has no convention to get wrong. */
#include "render/shade_kernels.h"

#include "sample/footprint.h"
#include "sample/sample_kernels.h"

typedef float plane[MULTUM_MAX_FRAGMENTS];

static const float PI = 3.14159265F, SUN = 2.6F, SKY = 0.22F;

/* The first of the two varyings that address one of the material's maps. */
static int uv_of(const mt_shading *s, const multum_map *map) {
    if (!s->has_map_uvs || map == &s->material.color_map)
        return MT_UV;
    return map == &s->material.normal_map ? MT_NORMAL_UV : MT_ROUGHNESS_UV;
}

/* Cubes and volumes have no UVs, and are looked up by position. */
static multum_lookups lookups_for(const mt_shading *s, const multum_map *map,
                                  const multum_fragments *f) {
    const float *const *position = &f->varyings[MT_POSITION];
    const float *const *uv = &f->varyings[uv_of(s, map)];
    if (map->texture->kind != MT_FLAT)
        return (multum_lookups){f->count, {position[0], position[1], position[2]}, .quads = true};
    return (multum_lookups){f->count, {uv[0], uv[1]}, .quads = true};
}

static void sample_map(const mt_shading *s, const multum_map *map, const multum_fragments *f,
                       float *const rgba[4]) {
    const multum_lookups lookups = lookups_for(s, map, f);
    MT_PER_ISA(mt_sample_kernels).sample(map->texture, &map->sampler, &lookups, rgba);
}

static int channels_of(const multum_map *map) {
    const multum_texture *shape = &map->texture->shape;
    return mt_holds_x_and_y(shape) ? 2 : mt_visible_channels(shape);
}

static void paint_base(const mt_shading *s, const multum_fragments *f) {
    const multum_material *m = &s->material;
    const multum_sampled *texture = m->color_map.texture;
    const bool opaque = m->opacity <= MULTUM_OPACITY_OPAQUE,
               grey = texture && channels_of(&m->color_map) == 1;
    if (texture)
        sample_map(s, &m->color_map, f, f->rgba);
    for (size_t at = 0; at < f->count; at += MT_LANES) {
        vfloat color[4];
        MT_UNROLL for (int c = 0; c < 4; c++) color[c] =
            texture ? v_load(f->rgba[grey && c < 3 ? 0 : c] + at) : v_splat(1);
        MT_UNROLL for (int c = 0; c < 4; c++) {
            if (c < 3 && texture && texture->shape.premultiplied && !opaque)
                color[c] /= v_max(color[3], v_splat(0x1p-20F));
            color[c] *= s->has_vertex_colors ? v_load(f->varyings[MT_COLOR + c] + at) * m->color[c]
                                             : v_splat(m->color[c]);
        }
        if (m->opacity == MULTUM_OPACITY_TEST)
            v_store(f->covered + at, v_keep(color[3] >= m->cutoff, v_load(f->covered + at)));
        color[3] = m->opacity == MULTUM_OPACITY_BLEND ? v_clamp(color[3], 0, 1) : v_splat(1);
        MT_UNROLL for (int c = 0; c < 4; c++) v_store(f->rgba[c] + at, color[c]);
    }
}

/* `bump` is the map's texel, and the other arguments are the surface's. */
MT_INLINE void bend_normal(const vfloat bump[3], bool rebuild_z, float scale, const vfloat uv[2],
                           const vfloat dx[3], const vfloat dy[3], vfloat n[3]) {
    const vfloat du[2] = {v_quad_ddx(uv[0]), v_quad_ddy(uv[0])},
                 dv[2] = {v_quad_ddx(uv[1]), v_quad_ddy(uv[1])};
    const vfloat sign = v_select(du[0] * dv[1] < du[1] * dv[0], v_splat(-1), v_splat(1));
    vfloat right[3], up[3];
    MT_UNROLL for (int i = 0; i < 3; i++) {
        right[i] = (dx[i] * dv[1] - dy[i] * dv[0]) * sign;
        up[i] = (dx[i] * du[1] - dy[i] * du[0]) * sign; /* v runs down the picture */
    }
    const vfloat right_lean = v_dot3(right, n), up_lean = v_dot3(up, n);
    MT_UNROLL for (int i = 0; i < 3; i++) right[i] -= n[i] * right_lean, up[i] -= n[i] * up_lean;
    v_normalize3(right);
    v_normalize3(up);
    const vfloat x = bump[0] * 2.0F - 1.0F, y = bump[1] * 2.0F - 1.0F;
    const vfloat z =
        rebuild_z ? v_sqrt(v_max(1.0F - x * x - y * y, v_splat(0))) : bump[2] * 2.0F - 1.0F;
    MT_UNROLL for (int i = 0; i < 3; i++) {
        n[i] = right[i] * (x * scale) + up[i] * (y * scale) + n[i] * z;
    }
    v_normalize3(n);
}

/* What both of glTF's ways to describe a material come to. */
typedef struct reflectance {
    vfloat diffuse[3], f0[3], ambient[3], roughness;
} reflectance;

/* `texel` is the roughness map's, or 1. */
MT_INLINE reflectance reflectance_of(const multum_material *m, const vfloat color[3],
                                     const vfloat texel[4]) {
    reflectance r;
    if (m->specular_glossiness) {
        MT_UNROLL for (int c = 0; c < 3; c++) r.f0[c] = texel[c] * m->specular[c];
        const vfloat rest = 1.0F - v_max(r.f0[0], v_max(r.f0[1], r.f0[2]));
        MT_UNROLL for (int c = 0; c < 3; c++) {
            r.diffuse[c] = color[c] * rest;
            r.ambient[c] = r.diffuse[c] + r.f0[c];
        }
        r.roughness = 1.0F - texel[3] * (1 - m->roughness);
        return r;
    }
    const vfloat metalness = texel[2] * m->metalness;
    MT_UNROLL for (int c = 0; c < 3; c++) {
        r.f0[c] = 0.04F + (color[c] - 0.04F) * metalness;
        r.diffuse[c] = color[c] * (1.0F - metalness);
        r.ambient[c] = color[c];
    }
    r.roughness = texel[1] * m->roughness;
    return r;
}

MT_INLINE void reflect_light(const mt_shading *s, const vfloat n[3], const vfloat to_eye[3],
                             const reflectance *r, vfloat color[3]) {
    const vfloat sun[3] = {v_splat(s->sun[0]), v_splat(s->sun[1]), v_splat(s->sun[2])};
    vfloat half[3] = {to_eye[0] + sun[0], to_eye[1] + sun[1], to_eye[2] + sun[2]};
    v_normalize3(half);
    const vfloat nl = v_clamp(v_dot3(n, sun), 0, 1), nv = v_clamp(v_dot3(n, to_eye), 0.001F, 1),
                 nh = v_clamp(v_dot3(n, half), 0, 1);
    const vfloat smooth = v_clamp(r->roughness, 0.089F, 1),
                 alpha2 = smooth * smooth * (smooth * smooth),
                 spread = nh * nh * (alpha2 - 1.0F) + 1.0F;
    const vfloat masking = nl * v_sqrt(nv * nv * (1.0F - alpha2) + alpha2) +
                           nv * v_sqrt(nl * nl * (1.0F - alpha2) + alpha2);
    const vfloat lobe = alpha2 * (0.5F / PI) / (spread * spread * masking);
    const vfloat grazing = 1.0F - v_clamp(v_dot3(to_eye, half), 0, 1),
                 schlick = grazing * grazing * (grazing * grazing) * grazing;
    MT_UNROLL for (int c = 0; c < 3; c++) {
        const vfloat fresnel = r->f0[c] + (1.0F - r->f0[c]) * schlick;
        const vfloat diffuse = r->diffuse[c] * (1.0F - fresnel) * (1 / PI);
        color[c] = (diffuse + fresnel * lobe) * (nl * SUN) + r->ambient[c] * (SKY + SKY / 2 * n[1]);
    }
}

/* Samples the channels that the material reads. `planes` gets each one's plane, or NULL. */
static void sample_roughness(const mt_shading *s, const multum_fragments *f, plane memory[4],
                             float *planes[4]) {
    const multum_material *m = &s->material;
    const size_t last = (f->count - 1) / MT_LANES * MT_LANES;
    const bool is_grey = channels_of(&m->roughness_map) == 1;
    for (int c = 0; c < 4; c++) {
        const bool is_read = is_grey ? c == 0 : m->specular_glossiness || c == 1 || c == 2;
        planes[c] = is_read ? memory[c] : NULL;
        v_store(memory[c] + last, v_splat(0)); /* the lanes past the count */
    }
    sample_map(s, &m->roughness_map, f, planes);
    if (is_grey) {
        planes[1] = planes[0];
        planes[2] = m->specular_glossiness ? planes[0] : NULL;
    }
}

static void light(const mt_shading *s, const multum_fragments *f) {
    const multum_material *m = &s->material;
    _Alignas(64) plane bump[3];
    _Alignas(64) plane surface_memory[4];
    float *surface[4] = {NULL};
    const bool bumpy = m->normal_map.texture;
    const bool rebuild_z = bumpy && channels_of(&m->normal_map) == 2;
    const float *const *uv = &f->varyings[uv_of(s, &m->normal_map)];
    const size_t last = (f->count - 1) / MT_LANES * MT_LANES;
    for (int i = 0; i < 3; i++) /* the lanes past the count */
        v_store(bump[i] + last, v_splat(0));
    if (bumpy)
        sample_map(s, &m->normal_map, f, (float *[]){bump[0], bump[1], bump[2], NULL});
    if (bumpy && mt_is_snorm(m->normal_map.texture->shape.format))
        for (int i = 0; i < 3; i++) /* to the range of an unsigned map */
            for (size_t at = 0; at < f->count; at += MT_LANES)
                v_store(bump[i] + at, v_load(bump[i] + at) * 0.5F + 0.5F);
    if (m->roughness_map.texture)
        sample_roughness(s, f, surface_memory, surface);
    for (size_t at = 0; at < f->count; at += MT_LANES) {
        vfloat n[3], to_eye[3], dx[3], dy[3], color[3];
        MT_UNROLL for (int i = 0; i < 3; i++) {
            const vfloat position = v_load(f->varyings[MT_POSITION + i] + at);
            n[i] = v_load(f->varyings[MT_NORMAL + i] + at), color[i] = v_load(f->rgba[i] + at);
            to_eye[i] = s->eye[i] - position, dx[i] = v_quad_ddx(position),
            dy[i] = v_quad_ddy(position);
        }
        v_normalize3(n);
        v_normalize3(to_eye);
        const vfloat side =
            f->front ? v_select((vint)v_load(f->front + at), v_splat(1), v_splat(-1)) : v_splat(1);
        if (bumpy)
            bend_normal(
                (vfloat[]){v_load(bump[0] + at), v_load(bump[1] + at), v_load(bump[2] + at)},
                rebuild_z, m->normal_scale != 0 ? m->normal_scale : 1,
                (vfloat[]){v_load(uv[0] + at), v_load(uv[1] + at)}, dx, dy, n);
        MT_UNROLL for (int i = 0; i < 3; i++) n[i] = v_clamp(n[i] * side, -1, 1);
        vfloat texel[4];
        MT_UNROLL for (int c = 0; c < 4; c++) {
            texel[c] = surface[c] ? v_load(surface[c] + at) : v_splat(1);
        }
        const reflectance r = reflectance_of(m, color, texel);
        reflect_light(s, n, to_eye, &r, color);
        MT_UNROLL for (int c = 0; c < 3; c++) v_store(f->rgba[c] + at, color[c]);
    }
}

/* Level 0, or a ratio of 1, is red; each doubling moves on to orange, yellow, green, cyan, blue,
 * violet and magenta, then to ever lighter greys. */
static const float palette[3][16] = {{0.9F, 0.95F, 0.9F, 0.05F, 0.02F, 0.02F, 0.3F, 0.9F, 0.1F,
                                      0.2F, 0.3F, 0.45F, 0.6F, 0.75F, 0.9F, 1},
                                     {0.02F, 0.25F, 0.85F, 0.7F, 0.7F, 0.1F, 0.02F, 0.03F, 0.1F,
                                      0.2F, 0.3F, 0.45F, 0.6F, 0.75F, 0.9F, 1},
                                     {0.02F, 0.01F, 0.02F, 0.05F, 0.8F, 0.95F, 0.8F, 0.55F, 0.1F,
                                      0.2F, 0.3F, 0.45F, 0.6F, 0.75F, 0.9F, 1}};

static void tint(const mt_shading *s, const multum_map *map, const multum_fragments *f) {
    _Alignas(64) plane values = {0};
    const bool by_level = s->view == MULTUM_VIEW_LOD;
    const multum_lookups lookups = lookups_for(s, map, f);
    float *fields[MT_FOOTPRINT_FIELDS] = {0};
    fields[by_level ? MT_LOD : MT_RATIO] = values;
    MT_PER_ISA(mt_sample_kernels).query(map->texture, &map->sampler, &lookups, fields);
    const float last = by_level ? (float)(map->texture->shape.level_count - 1) : 15;
    for (size_t at = 0; at < f->count; at += MT_LANES) {
        const vint band = v_round(v_floor(
            v_clamp(by_level ? v_load(values + at) : v_log2(v_load(values + at)), 0, last)));
        MT_UNROLL for (int c = 0; c < 3; c++) {
            v_store(f->rgba[c] + at, v_load(f->rgba[c] + at) * (1 - s->strength) +
                                         v_lookup16(palette[c], band) * s->strength);
        }
    }
}

static void probe(const mt_shading *s, const multum_map *map, const multum_fragments *f) {
    mt_probed_pixel *p = s->probe;
    for (size_t i = 0; i < f->count; i++) {
        if (f->x[i] != p->x || f->y[i] != p->y || !f->covered[i] || f->depth[i] >= p->depth)
            continue;
        p->depth = f->depth[i];
        p->report->probe_hit = map->texture;
        if (!map->texture)
            continue;
        const multum_lookups all = lookups_for(s, map, f);
        multum_lookup one = {.has_derivatives = true};
        for (int c = 0; c < 3 && all.at[c]; c++) {
            const float *v = all.at[c];
            one.at[c] = v[i], one.ddx[c] = v[i | 1] - v[i & ~(size_t)1],
            one.ddy[c] = v[i | 2] - v[i & ~(size_t)2];
        }
        p->report->probe = multum_query(map->texture, &map->sampler, &one);
        p->report->probe_uv[0] = one.at[0], p->report->probe_uv[1] = one.at[1];
    }
}

static void shade(void *user, const multum_fragments *f) {
    const mt_shading *s = user;
    const multum_material *m = &s->material;
    const multum_map *shown = m->color_map.texture    ? &m->color_map
                              : m->normal_map.texture ? &m->normal_map
                                                      : &m->roughness_map;
    paint_base(s, f);
    if (m->lit)
        light(s, f);
    if (shown->texture && (s->view == MULTUM_VIEW_LOD || s->view == MULTUM_VIEW_ANISOTROPY))
        tint(s, shown, f);
    if (s->probe)
        probe(s, shown, f);
}

const struct mt_shade_kernels MT_PER_ISA(mt_shade_kernels) = {shade};
