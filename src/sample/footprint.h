/* A lookup's footprint: the area of the texture that its pixel covers, found from the derivatives
 * of its coordinates. From it come the level of detail (LOD) and, for anisotropic filtering, the
 * number of probes along its major axis. Each lane holds one lookup. */
#ifndef MT_SAMPLE_FOOTPRINT_H
#define MT_SAMPLE_FOOTPRINT_H

#include "base/vector_maths.h"
#include "sample/sampled.h"

enum { MT_MAX_PROBES = 16, MT_MAX_EWA_RATIO = 64 };

/* Gradients are held within this many texels, so that their fourth powers are finite. */
#define MT_MAX_GRADIENT 0x1p24F

/* Keeps a divisor above 0, and changes no length that matters. */
#define MT_TINY_LENGTH 0x1p-60F

/* A vector of multum_lookups. */
typedef struct mt_request {
    vfloat at[4], ddx[3], ddy[3], lod;
} mt_request;

/* The face of a cube that a direction points at. */
typedef struct mt_cube_face {
    vint is_z, is_y; /* masks of the major axis, which is otherwise x */
    vint negative;   /* a sign bit, from a comparison, because a NaN's own varies by processor */
} mt_cube_face;

MT_INLINE mt_cube_face mt_choose_face(const vfloat direction[3]) {
    const vfloat x = v_abs(direction[0]);
    const vfloat y = v_abs(direction[1]);
    const vfloat z = v_abs(direction[2]);
    const vint is_z = (z >= x) & (z >= y);
    const vint is_y = ~is_z & (y >= x);
    const vfloat major = v_select(is_z, direction[2], v_select(is_y, direction[1], direction[0]));
    return (mt_cube_face){.is_z = is_z, .is_y = is_y, .negative = (major < 0) & INT32_MIN};
}

/* Turns a direction, or a derivative of one, into the face's axes: s, t and the major axis. */
MT_INLINE void mt_to_face(mt_cube_face face, const vfloat v[3], vfloat local[3]) {
    const vfloat x = (vfloat)((vint)v[0] ^ face.negative);
    const vfloat y = (vfloat)((vint)v[1] ^ face.negative);
    const vfloat z = (vfloat)((vint)v[2] ^ face.negative);
    local[0] = v_select(face.is_z, x, v_select(face.is_y, v[0], -z));
    local[1] = v_select(face.is_y, z, -v[1]);
    local[2] = v_select(face.is_z, z, v_select(face.is_y, y, x));
}

/* In the order +x, -x, +y, -y, +z, -z. */
MT_INLINE vint mt_face_number(mt_cube_face face) {
    return (face.is_z & 4) + (face.is_y & 2) + (vint)((vuint)face.negative >> 31);
}

/* The step through the texture for one pixel along the screen's x and y, in texels of level 0. */
typedef struct mt_gradients {
    vfloat x[3], y[3];
} mt_gradients;

MT_INLINE void mt_scale_gradient(const multum_sampled *texture, mt_shape_kind kind,
                                 const vfloat at[3], const vfloat derivative[3], bool bounded,
                                 vfloat texels[3]) {
    texels[0] = derivative[0];
    texels[1] = derivative[1];
    if (kind == MT_CUBE) {
        /* A face's coordinate is s / major, so this is the quotient rule. */
        const mt_cube_face face = mt_choose_face(at);
        vfloat point[3];
        vfloat step[3];
        mt_to_face(face, at, point);
        mt_to_face(face, derivative, step);
        for (int i = 0; i < 2; i++)
            texels[i] = (step[i] - point[i] / point[2] * step[2]) * 0.5F / point[2];
    }
    texels[0] *= (float)texture->shape.width;
    texels[1] *= (float)texture->shape.height;
    texels[2] = kind == MT_VOLUME ? derivative[2] * (float)texture->shape.depth : v_splat(0);
    MT_UNROLL for (int i = 0; i < 3; i++) {
        if (bounded && (i < 2 || kind == MT_VOLUME))
            texels[i] = v_clamp(texels[i], -MT_MAX_GRADIENT, MT_MAX_GRADIENT);
    }
}

/* mt_ellipse_of needs them `bounded` by MT_MAX_GRADIENT. A NaN then counts as huge. */
MT_INLINE mt_gradients mt_gradients_of(const multum_sampled *texture, mt_shape_kind kind,
                                       const mt_request *request, bool bounded) {
    mt_gradients gradients;
    mt_scale_gradient(texture, kind, request->at, request->ddx, bounded, gradients.x);
    mt_scale_gradient(texture, kind, request->at, request->ddy, bounded, gradients.y);
    return gradients;
}

/* The ellipse in the texture to which a circle on the screen maps. */
typedef struct mt_ellipse {
    vfloat long_axis, short_axis; /* in texels per pixel */
    vfloat screen[2];             /* the unit step on the screen that maps to the long axis */
} mt_ellipse;

/* The squared axes are the eigenvalues of the gradients' Gram matrix, [a b; b c]. */
MT_INLINE mt_ellipse mt_ellipse_of(const mt_gradients *gradients) {
    const vfloat a = v_dot3(gradients->x, gradients->x);
    const vfloat b = v_dot3(gradients->x, gradients->y);
    const vfloat c = v_dot3(gradients->y, gradients->y);
    const vfloat root = v_sqrt((a - c) * (a - c) + 4.0F * b * b);
    mt_ellipse ellipse = {.long_axis = v_sqrt((a + c + root) * 0.5F)};
    /* The short axis comes from the area, as a + c - root loses its digits in a thin ellipse. */
    vfloat normal[3];
    v_cross3(gradients->x, gradients->y, normal);
    const vfloat area = v_sqrt(v_dot3(normal, normal));
    ellipse.short_axis =
        v_min(area / v_max(ellipse.long_axis, v_splat(MT_TINY_LENGTH)), ellipse.long_axis);
    /* The eigenvector, in whichever form has no cancellation. A circle gets the x axis. */
    const vfloat larger = v_abs(a - c) + root + MT_TINY_LENGTH;
    const vfloat smaller = 2.0F * b;
    const vfloat scale = 1.0F / v_sqrt(larger * larger + smaller * smaller);
    ellipse.screen[0] = v_select(a >= c, larger, smaller) * scale;
    ellipse.screen[1] = v_select(a >= c, smaller, larger) * scale;
    return ellipse;
}

/* The unit vector along the long axis in the texture, or (1, 0) if the ellipse is a point. */
MT_INLINE void mt_long_direction(const mt_gradients *gradients, const mt_ellipse *ellipse,
                                 vfloat direction[2]) {
    const vint has_length = ellipse->long_axis > 0x1p-30F;
    for (int i = 0; i < 2; i++) {
        const vfloat axis =
            gradients->x[i] * ellipse->screen[0] + gradients->y[i] * ellipse->screen[1];
        direction[i] = v_select(has_length, axis / ellipse->long_axis, v_splat(i ? 0 : 1));
    }
}

/* Applies the sampler's bias and clamps, and makes the result finite. */
MT_INLINE vfloat mt_clamp_lod(const multum_sampler *sampler, vfloat lod) {
    const float limit = 64;
    lod = v_max(lod + sampler->lod_bias, v_splat(sampler->min_lod));
    if (sampler->max_lod > 0)
        lod = v_min(lod, v_splat(sampler->max_lod));
    return v_clamp(lod, -limit, limit);
}

/* The logarithm of the longer gradient. */
MT_INLINE vfloat mt_isotropic_lod(const mt_gradients *gradients, mt_shape_kind kind) {
    const vfloat *x = gradients->x;
    const vfloat *y = gradients->y;
    vfloat x_squared = x[0] * x[0] + x[1] * x[1];
    vfloat y_squared = y[0] * y[0] + y[1] * y[1];
    if (kind == MT_VOLUME) {
        x_squared += x[2] * x[2];
        y_squared += y[2] * y[2];
    }
    /* Compared as integers, a NaN is the larger. */
    const vfloat longer = (vfloat)v_max_uint((vuint)x_squared, (vuint)y_squared);
    return 0.5F * v_log2(v_min(longer, v_splat(MT_MAX_GRADIENT * MT_MAX_GRADIENT)));
}

/* The sampler's max_anisotropy, within a method's limit. */
MT_INLINE float mt_max_anisotropy(const multum_sampler *sampler, uint32_t limit) {
    const uint32_t asked = sampler->max_anisotropy;
    return (float)(asked && asked < limit ? asked : limit);
}

typedef struct mt_probes {
    vfloat count, lod;
} mt_probes;

/* The LOD is that of the short axis, unless more than `most` probes would then be needed. */
MT_INLINE mt_probes mt_probes_of(const mt_ellipse *ellipse, float most) {
    const float tolerance = 0x1p-10F; /* so that rounding cannot add a probe to an exact ratio */
    const vfloat needed = ellipse->long_axis / v_max(ellipse->short_axis, v_splat(1)) - tolerance;
    return (mt_probes){.count = v_clamp(-v_floor(-needed), 1, most),
                       .lod = v_log2(v_max(ellipse->short_axis, ellipse->long_axis * (1 / most)))};
}

/* A ripmap's LOD along u or v: the logarithm of the footprint's extent on that axis. */
MT_INLINE vfloat mt_ripmap_lod(const mt_gradients *gradients, int axis) {
    return 0.5F * v_log2(gradients->x[axis] * gradients->x[axis] +
                         gradients->y[axis] * gradients->y[axis]);
}

/* The sampler's method, or the isotropic one if that cannot be used. */
MT_INLINE multum_method mt_method_for(const multum_sampled *texture, const multum_sampler *sampler,
                                      bool has_derivatives) {
    if (!has_derivatives || (sampler->method == MULTUM_METHOD_RIPMAP && !texture->ripmap.texels) ||
        (unsigned)sampler->method > MULTUM_METHOD_RIPMAP)
        return MULTUM_METHOD_ISOTROPIC;
    return sampler->method;
}

#endif
