/* One worker's points in a texture, and what the subject's mip chains hold at them. */
#ifndef MT_AUDIT_WORKSPACE_H
#define MT_AUDIT_WORKSPACE_H

#include "audit/subject.h"

#include <math.h>

typedef struct mt_points {
    int count;
    float u[MT_POINTS], v[MT_POINTS];
} mt_points;

typedef struct mt_workspace {
    const mt_subject *subject;
    multum_wrap wrap[2];
    mt_points points;
    float ddx[2][MT_POINTS],
        ddy[2][MT_POINTS]; /* derivatives of u and v, where points are pixels */
    mt_values baked;       /* what the baked texture gives at the points */
    mt_values reference;   /* what it should give, going by the source */
    mt_values other;       /* a third set, such as what a fault would give */
    /* Scratch for drawing. */
    mt_points moved;
    mt_values values, normals, towards;
} mt_workspace;

/* One for each of `count` workers. The call owns them. */
mt_workspace *mt_make_workspaces(const mt_subject *subject, int count);

/* Looks the points up in a chain, and applies its reading. `level` counts from the source's size.
 * Lookups of pixels ignore it, and take their LOD from the workspace's derivatives. */
void mt_fetch(const mt_workspace *work, const mt_audited_chain *chain, const mt_points *points,
              float level, mt_lookup_kind kind, mt_values *values);

/* Fills `baked` from a baked level, and `reference` from the source's level of the same size. */
void mt_fetch_both(mt_workspace *work, int level, mt_lookup_kind kind);

/* Encodes linear light as sRGB, after tone mapping if it is HDR. Data stays as it is. */
void mt_to_display(const mt_workspace *work, mt_values *values);

/* Appends the centre of texel (x, y) of a baked level to the points. */
void mt_add_texel(mt_workspace *work, int level, int x, int y);

/* Drops the points in an atlas's gutters, which are never drawn and which a bake rewrites. Points
 * are kept in runs of `run`, if each one's whole texel on a baked level lies inside one region.
 * With MT_POINTS_ONLY for the level, only the point itself must. */
enum { MT_POINTS_ONLY = -1 };
void mt_drop_gutter_points(mt_workspace *work, int level, int run);

/* Independent sequences of random numbers. Where a use needs several, it takes those that follow.
 */
enum {
    MT_RANDOM_READING = 0, /* x and y */
    MT_RANDOM_PIXEL_ANGLE = 2,
    MT_RANDOM_JITTER = 5, /* u and v */
    MT_RANDOM_PATCH = 7,
    MT_RANDOM_BORDER = 8,    /* u and v */
    MT_RANDOM_LIGHT = 10,    /* two for each axis */
    MT_RANDOM_PIXEL_U = 100, /* one for each attempt */
    MT_RANDOM_PIXEL_V = 200
};

/* A sequence's number at `index`, from 0 to 1. It is a hash, so threads and order do not matter. */
static inline float mt_audit_random(int index, int sequence) {
    uint32_t bits = (uint32_t)index * 0x9E3779B9U + (uint32_t)sequence * 0x632BE5ABU + 1;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 15) * 0x2C1B3C6DU;
    return (float)(bits >> 8) * 0x1p-24F;
}

#endif
