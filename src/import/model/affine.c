#include "import/model/affine.h"

#include <math.h>

mt_affine mt_affine_from_columns(const double columns[16]) {
    mt_affine m;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            m.rows[row][column] = columns[4 * column + row];
    return m;
}

mt_affine mt_affine_from_parts(const double translation[3], const double rotation[4],
                               const double scale[3]) {
    const double x = rotation[0];
    const double y = rotation[1];
    const double z = rotation[2];
    const double w = rotation[3];
    /* A quantised quaternion is not quite of unit length. */
    const double squared_length = x * x + y * y + z * z + w * w;
    const double s = squared_length > 0 ? 2 / squared_length : 0;
    mt_affine m = {.rows = {
                       {1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)},
                       {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)},
                       {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)},
                   }};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            m.rows[row][column] *= scale[column];
        m.rows[row][3] = translation[row];
    }
    return m;
}

mt_affine mt_compose(const mt_affine *outer, const mt_affine *inner) {
    mt_affine m;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            m.rows[row][column] = column == 3 ? outer->rows[row][3] : 0;
            for (int k = 0; k < 3; k++)
                m.rows[row][column] += outer->rows[row][k] * inner->rows[k][column];
        }
    }
    return m;
}

static double cofactor(const mt_affine *m, int row, int column) {
    const double *a = m->rows[(row + 1) % 3];
    const double *b = m->rows[(row + 2) % 3];
    return a[(column + 1) % 3] * b[(column + 2) % 3] - a[(column + 2) % 3] * b[(column + 1) % 3];
}

double mt_determinant(const mt_affine *m) {
    return m->rows[0][0] * cofactor(m, 0, 0) + m->rows[0][1] * cofactor(m, 0, 1) +
           m->rows[0][2] * cofactor(m, 0, 2);
}

void mt_transform_point(const mt_affine *m, const float point[3], double result[3]) {
    const double p[3] = {point[0], point[1], point[2]};
    for (int i = 0; i < 3; i++) {
        const double *row = m->rows[i];
        result[i] = row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3];
    }
}

/* The cofactors are the inverse transpose times the determinant, and exist where that does not. */
void mt_transform_normal(const mt_affine *m, const float normal[3], double result[3]) {
    const double sign = mt_determinant(m) < 0 ? -1 : 1;
    for (int i = 0; i < 3; i++)
        result[i] = sign * (cofactor(m, i, 0) * normal[0] + cofactor(m, i, 1) * normal[1] +
                            cofactor(m, i, 2) * normal[2]);
}

void mt_round_point(mt_scene_frame *frame, const double point[3], float rounded[3]) {
    for (int i = 0; i < 3; i++)
        rounded[i] = (float)(point[i] - frame->origin[i]);
    if (!isfinite(point[0] + point[1] + point[2]))
        return;
    for (int i = 0; i < 3; i++) {
        if (!frame->has_points || point[i] < frame->low[i])
            frame->low[i] = point[i];
        if (!frame->has_points || point[i] > frame->high[i])
            frame->high[i] = point[i];
    }
    frame->has_points = true;
}

bool mt_recentre(mt_scene_frame *frame) {
    /* Shading takes differences of positions one pixel apart. At this many extents from the origin,
     * a float's step is up to 0.4% of a pixel, in a picture 1,000 pixels wide. */
    enum { MOST_EXTENTS = 32 };
    double centre[3];
    double extent = 0;
    double distance = 0;
    for (int i = 0; i < 3; i++) {
        centre[i] = frame->low[i] / 2 + frame->high[i] / 2;
        extent = fmax(extent, frame->high[i] - frame->low[i]);
        distance = fmax(distance, fabs(centre[i]));
    }
    if (distance <= MOST_EXTENTS * extent)
        return false;
    for (int i = 0; i < 3; i++)
        frame->origin[i] = centre[i];
    return true;
}
