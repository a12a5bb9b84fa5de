/* Affine transforms of space, in doubles, since a scene may lie far from its origin. */
#ifndef MT_IMPORT_MODEL_AFFINE_H
#define MT_IMPORT_MODEL_AFFINE_H

#include <stdbool.h>

typedef struct mt_affine {
    double rows[3][4];
} mt_affine;

#define MT_IDENTITY_AFFINE ((mt_affine){.rows = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

/* Of a 4x4 matrix that is stored in columns. */
mt_affine mt_affine_from_columns(const double columns[16]);

/* Scales, then rotates by a quaternion (x, y, z, w), then translates. */
mt_affine mt_affine_from_parts(const double translation[3], const double rotation[4],
                               const double scale[3]);

/* Applies `inner` first. */
mt_affine mt_compose(const mt_affine *outer, const mt_affine *inner);

/* Negative for a transform that mirrors. */
double mt_determinant(const mt_affine *m);

void mt_transform_point(const mt_affine *m, const float point[3], double result[3]);

/* Keeps it perpendicular to the surface, on the same side. Its length is not kept. */
void mt_transform_normal(const mt_affine *m, const float normal[3], double result[3]);

/* Rounds a scene's points to floats, as seen from `origin`. Starts zeroed. */
typedef struct mt_scene_frame {
    double origin[3];
    double low[3], high[3]; /* of the finite points so far */
    bool has_points;
} mt_scene_frame;

void mt_round_point(mt_scene_frame *frame, const double point[3], float rounded[3]);

/* If the points lie so far away, for their extent, that floats lose their shape, moves the origin
 * to their centre and returns true. They must then be rounded again. */
bool mt_recentre(mt_scene_frame *frame);

#endif
