/* Lit materials use glTF's model: a GGX lobe (Walter et al., 2007) with Smith's height-correlated
 * masking and Schlick's Fresnel term, over a Lambert base. The tangent frame comes from each quad's
 * derivatives, so a mesh needs no tangents and has no convention to get wrong. */
#include "render/shade_kernels.h"

#include "sample/footprint.h"
#include "sample/sample_kernels.h"

typedef float plane[MULTUM_MAX_FRAGMENTS];

static const float PI = 3.14159265F, SUN = 2.6F, SKY = 0.22F;

/* Cubes and volumes have no UVs, and are looked up by position. */
static multum_lookups lookups_for(const multum_map *map, const multum_fragments *f) {
    const float *const *position = &f->varyings[MT_POSITION];
    if (map->texture->kind != MT_FLAT)
        return (multum_lookups){f->count, {position[0], position[1], position[2]}, .quads = true};
    return (multum_lookups){f->count, {f->varyings[MT_UV], f->varyings[MT_UV + 1]}, .quads = true};
}

static void sample_map(const multum_map *map, const multum_fragments *f, float *const rgba[4]) {
    const multum_lookups lookups = lookups_for(map, f);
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
        sample_map(&m->color_map, f, f->rgba);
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
MT_INLINE void bend_normal(const vfloat bump[3], bool rebuild_z, const vfloat uv[2],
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
    MT_UNROLL for (int i = 0; i < 3; i++) n[i] = right[i] * x + up[i] * y + n[i] * z;
    v_normalize3(n);
}

MT_INLINE void reflect_light(const mt_shading *s, const vfloat n[3], const vfloat to_eye[3],
                             vfloat roughness, vfloat metalness, vfloat color[3]) {
    const vfloat sun[3] = {v_splat(s->sun[0]), v_splat(s->sun[1]), v_splat(s->sun[2])};
    vfloat half[3] = {to_eye[0] + sun[0], to_eye[1] + sun[1], to_eye[2] + sun[2]};
    v_normalize3(half);
    const vfloat nl = v_clamp(v_dot3(n, sun), 0, 1), nv = v_clamp(v_dot3(n, to_eye), 0.001F, 1),
                 nh = v_clamp(v_dot3(n, half), 0, 1);
    const vfloat smooth = v_clamp(roughness, 0.089F, 1),
                 alpha2 = smooth * smooth * (smooth * smooth),
                 spread = nh * nh * (alpha2 - 1.0F) + 1.0F;
    const vfloat masking = nl * v_sqrt(nv * nv * (1.0F - alpha2) + alpha2) +
                           nv * v_sqrt(nl * nl * (1.0F - alpha2) + alpha2);
    const vfloat lobe = alpha2 * (0.5F / PI) / (spread * spread * masking);
    const vfloat grazing = 1.0F - v_clamp(v_dot3(to_eye, half), 0, 1),
                 schlick = grazing * grazing * (grazing * grazing) * grazing;
    MT_UNROLL for (int c = 0; c < 3; c++) {
        const vfloat f0 = 0.04F + (color[c] - 0.04F) * metalness,
                     fresnel = f0 + (1.0F - f0) * schlick;
        const vfloat diffuse = color[c] * (1.0F - metalness) * (1.0F - fresnel) * (1 / PI);
        color[c] = (diffuse + fresnel * lobe) * (nl * SUN) + color[c] * (SKY + SKY / 2 * n[1]);
    }
}

static void light(const mt_shading *s, const multum_fragments *f) {
    const multum_material *m = &s->material;
    _Alignas(64) plane bump[3], surface[2];
    const bool bumpy = m->normal_map.texture, mapped = m->roughness_map.texture,
               packed = mapped && channels_of(&m->roughness_map) > 1;
    const bool rebuild_z = bumpy && channels_of(&m->normal_map) == 2;
    const size_t last = (f->count - 1) / MT_LANES * MT_LANES;
    for (int i = 0; i < 5; i++) /* the lanes past the count */
        v_store((i < 3 ? bump[i] : surface[i - 3]) + last, v_splat(0));
    if (bumpy)
        sample_map(&m->normal_map, f, (float *[]){bump[0], bump[1], bump[2], NULL});
    if (mapped)
        sample_map(&m->roughness_map, f,
                   packed ? (float *[]){NULL, surface[0], surface[1], NULL}
                          : (float *[]){surface[0], NULL, NULL, NULL});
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
                rebuild_z,
                (vfloat[]){v_load(f->varyings[MT_UV] + at), v_load(f->varyings[MT_UV + 1] + at)},
                dx, dy, n);
        MT_UNROLL for (int i = 0; i < 3; i++) n[i] = v_clamp(n[i] * side, -1, 1);
        reflect_light(
            s, n, to_eye, mapped ? v_load(surface[0] + at) * m->roughness : v_splat(m->roughness),
            packed ? v_load(surface[1] + at) * m->metalness : v_splat(m->metalness), color);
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
    const multum_lookups lookups = lookups_for(map, f);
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
        const multum_lookups all = lookups_for(map, f);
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
