/* From coordinates and their derivatives to a level and probes, one lookup per lane. */
#ifndef MT_SAMPLE_FOOTPRINT_H
#define MT_SAMPLE_FOOTPRINT_H

#include "base/vector_maths.h"
#include "sample/sampled.h"

enum { MT_MAX_PROBES = 16, MT_MAX_EWA_RATIO = 64 };

typedef struct mt_request {
    vfloat at[4], ddx[3], ddy[3], lod;
} mt_request;

/* A direction, or a derivative of one, in the axes of the face that each lane points at. */
typedef struct mt_cube_face {
    vint is_z, is_y, negative; /* `negative` is a sign bit; never a NaN's, which may vary */
} mt_cube_face;

MT_INLINE mt_cube_face mt_choose_face(const vfloat direction[3]) {
    const vfloat x = v_abs(direction[0]), y = v_abs(direction[1]), z = v_abs(direction[2]);
    const vint is_z = (z >= x) & (z >= y), is_y = ~is_z & (y >= x);
    const vfloat major = v_select(is_z, direction[2], v_select(is_y, direction[1], direction[0]));
    return (mt_cube_face){is_z, is_y, (major < 0) & INT32_MIN};
}

MT_INLINE void mt_to_face(mt_cube_face face, const vfloat v[3], vfloat local[3]) {
    const vfloat x = (vfloat)((vint)v[0] ^ face.negative), y = (vfloat)((vint)v[1] ^ face.negative),
                 z = (vfloat)((vint)v[2] ^ face.negative);
    local[0] = v_select(face.is_z, x, v_select(face.is_y, v[0], -z));
    local[1] = v_select(face.is_y, z, -v[1]);
    local[2] = v_select(face.is_z, z, v_select(face.is_y, y, x));
}

MT_INLINE vint mt_face_number(mt_cube_face face) {
    return (face.is_z & 4) + (face.is_y & 2) + (vint)((vuint)face.negative >> 31);
}

/* The derivatives in texels of level 0. */
typedef struct mt_gradients {
    vfloat x[3], y[3];
} mt_gradients;

MT_INLINE void mt_scale_gradient(const multum_sampled *texture, mt_shape_kind kind,
                                 const vfloat at[3], const vfloat derivative[3], bool bounded,
                                 vfloat texels[3]) {
    texels[0] = derivative[0], texels[1] = derivative[1];
    if (kind == MT_CUBE) {
        const mt_cube_face face = mt_choose_face(at);
        vfloat p[3], d[3];
        mt_to_face(face, at, p);
        mt_to_face(face, derivative, d);
        for (int i = 0; i < 2; i++)
            texels[i] = (d[i] - p[i] / p[2] * d[2]) * 0.5F / p[2];
    }
    texels[0] *= (float)texture->shape.width, texels[1] *= (float)texture->shape.height;
    texels[2] = kind == MT_VOLUME ? derivative[2] * (float)texture->shape.depth : v_splat(0);
    MT_UNROLL for (int i = 0; i < 3; i++) if (bounded && (i < 2 || kind == MT_VOLUME)) texels[i] =
        v_clamp(texels[i], -0x1p24F, 0x1p24F);
}

/* An ellipse needs them `bounded`, so that their fourth powers are finite. NaN then counts as huge.
 */
MT_INLINE mt_gradients mt_gradients_of(const multum_sampled *texture, mt_shape_kind kind,
                                       const mt_request *request, bool bounded) {
    mt_gradients g;
    mt_scale_gradient(texture, kind, request->at, request->ddx, bounded, g.x);
    mt_scale_gradient(texture, kind, request->at, request->ddy, bounded, g.y);
    return g;
}

/* The pixel's circle in the texture. */
typedef struct mt_ellipse {
    vfloat long_axis, short_axis;
    vfloat screen[2]; /* the step of one pixel that maps to the long axis */
} mt_ellipse;

MT_INLINE mt_ellipse mt_ellipse_of(const mt_gradients *g) {
    const vfloat a = v_dot3(g->x, g->x), b = v_dot3(g->x, g->y), c = v_dot3(g->y, g->y);
    const vfloat spread = v_sqrt((a - c) * (a - c) + 4.0F * b * b);
    mt_ellipse e = {.long_axis = v_sqrt((a + c + spread) * 0.5F)};
    /* From the area: the other root loses its digits when the ellipse is thin. */
    vfloat normal[3];
    v_cross3(g->x, g->y, normal);
    e.short_axis =
        v_min(v_sqrt(v_dot3(normal, normal)) / v_max(e.long_axis, v_splat(0x1p-60F)), e.long_axis);
    /* The eigenvector, in whichever form has no cancellation. A circle gets the x axis. */
    const vfloat larger = v_abs(a - c) + spread + 0x1p-60F, smaller = 2.0F * b;
    const vfloat scale = 1.0F / v_sqrt(larger * larger + smaller * smaller);
    e.screen[0] = v_select(a >= c, larger, smaller) * scale;
    e.screen[1] = v_select(a >= c, smaller, larger) * scale;
    return e;
}

/* The long axis in the texture, of length 1. */
MT_INLINE void mt_long_direction(const mt_gradients *g, const mt_ellipse *e, vfloat direction[2]) {
    const vint has_length = e->long_axis > 0x1p-30F;
    for (int i = 0; i < 2; i++)
        direction[i] =
            v_select(has_length, (g->x[i] * e->screen[0] + g->y[i] * e->screen[1]) / e->long_axis,
                     v_splat(i ? 0 : 1));
}

MT_INLINE vfloat mt_clamp_lod(const multum_sampler *sampler, vfloat lod) {
    const float most = 64;
    lod = v_max(lod + sampler->lod_bias, v_splat(sampler->min_lod));
    return v_clamp(sampler->max_lod > 0 ? v_min(lod, v_splat(sampler->max_lod)) : lod, -most, most);
}

MT_INLINE vfloat mt_isotropic_lod(const mt_gradients *g, mt_shape_kind kind) {
    vfloat x = g->x[0] * g->x[0] + g->x[1] * g->x[1], y = g->y[0] * g->y[0] + g->y[1] * g->y[1];
    if (kind == MT_VOLUME)
        x += g->x[2] * g->x[2], y += g->y[2] * g->y[2];
    /* As integers, NaN is the largest. */
    return 0.5F * v_log2(v_min((vfloat)v_max_uint((vuint)x, (vuint)y), v_splat(0x1p48F)));
}

MT_INLINE float mt_most_probes(const multum_sampler *sampler, uint32_t limit) {
    return (float)(sampler->max_anisotropy && sampler->max_anisotropy < limit
                       ? sampler->max_anisotropy
                       : limit);
}

typedef struct mt_probes {
    vfloat count, lod;
} mt_probes;

MT_INLINE mt_probes mt_probes_of(const mt_ellipse *e, float most) {
    /* A hair under, so that rounding cannot add a probe to an exact ratio. */
    const vfloat needed = e->long_axis / v_max(e->short_axis, v_splat(1)) - 0x1p-10F;
    return (mt_probes){v_clamp(-v_floor(-needed), 1, most),
                       v_log2(v_max(e->short_axis, e->long_axis * (1 / most)))};
}

/* The ripmap's LODs along u and v. */
MT_INLINE vfloat mt_ripmap_lod(const mt_gradients *g, int axis) {
    return 0.5F * v_log2(g->x[axis] * g->x[axis] + g->y[axis] * g->y[axis]);
}

/* The method that a sampler comes to on a texture. */
MT_INLINE multum_method mt_method_for(const multum_sampled *texture, const multum_sampler *sampler,
                                      bool has_derivatives) {
    if (!has_derivatives || (sampler->method == MULTUM_METHOD_RIPMAP && !texture->ripmap.texels) ||
        (unsigned)sampler->method > MULTUM_METHOD_RIPMAP)
        return MULTUM_METHOD_ISOTROPIC;
    return sampler->method;
}

#endif
