/* Triangulation by ear clipping. The polygon is projected along the largest component of its Newell
 * normal. A convex one becomes a fan. Of any other, a corner that turns the polygon's way and holds
 * no other corner is cut off, again and again. One that crosses itself may run out of such ears,
 * and its rest becomes a fan too. */
#include "import/model/polygon.h"

#include <math.h>
#include <stdbool.h>

/* Afterwards the polygon turns anticlockwise. */
static void project(mt_polygon *polygon) {
    double normal[3] = {0, 0, 0};
    for (size_t i = 0; i < polygon->count; i++) {
        const float *a = polygon->corners[i];
        const float *b = polygon->corners[(i + 1) % polygon->count];
        for (int k = 0; k < 3; k++)
            normal[k] += ((double)a[(k + 1) % 3] - b[(k + 1) % 3]) *
                         ((double)a[(k + 2) % 3] + b[(k + 2) % 3]);
    }
    int axis = 0;
    for (int k = 1; k < 3; k++)
        if (fabs(normal[k]) > fabs(normal[axis]))
            axis = k;
    for (size_t i = 0; i < polygon->count; i++) {
        polygon->flat[i][0] = polygon->corners[i][(axis + 1) % 3];
        polygon->flat[i][1] = polygon->corners[i][(axis + 2) % 3] * copysign(1, normal[axis]);
    }
}

/* Positive if a, b and c turn anticlockwise. */
static double turn(const mt_polygon *polygon, uint32_t a, uint32_t b, uint32_t c) {
    return (polygon->flat[b][0] - polygon->flat[a][0]) *
               (polygon->flat[c][1] - polygon->flat[a][1]) -
           (polygon->flat[b][1] - polygon->flat[a][1]) *
               (polygon->flat[c][0] - polygon->flat[a][0]);
}

static bool is_convex(const mt_polygon *polygon) {
    for (uint32_t i = 0; i < polygon->count; i++)
        if (turn(polygon, i, polygon->next[i], polygon->next[polygon->next[i]]) < 0)
            return false;
    return true;
}

static bool coincide(const mt_polygon *polygon, uint32_t a, uint32_t b) {
    return polygon->flat[a][0] == polygon->flat[b][0] && polygon->flat[a][1] == polygon->flat[b][1];
}

/* Of the corner after `a`. A polygon with a hole passes through some corners twice. */
static bool is_ear(const mt_polygon *polygon, uint32_t a) {
    const uint32_t b = polygon->next[a];
    const uint32_t c = polygon->next[b];
    if (turn(polygon, a, b, c) <= 0)
        return false;
    for (uint32_t i = polygon->next[c]; i != a; i = polygon->next[i])
        if (turn(polygon, a, b, i) >= 0 && turn(polygon, b, c, i) >= 0 &&
            turn(polygon, c, a, i) >= 0 && !coincide(polygon, i, a) && !coincide(polygon, i, b) &&
            !coincide(polygon, i, c))
            return false;
    return true;
}

void mt_triangulate(mt_polygon *polygon) {
    /* A polygon that does not cross itself needs far fewer tries than this. */
    size_t tries = 32 * polygon->count;
    for (uint32_t i = 0; i < polygon->count; i++)
        polygon->next[i] = (uint32_t)((i + 1) % polygon->count);
    if (polygon->count > 3)
        project(polygon);
    if (polygon->count == 3 || is_convex(polygon))
        tries = 0;
    uint32_t at = 0;
    for (size_t made = 0; made + 2 < polygon->count; made++) {
        while (tries && made + 3 < polygon->count && !is_ear(polygon, at)) {
            at = polygon->next[at];
            tries--;
        }
        polygon->triangles[made][0] = at;
        polygon->triangles[made][1] = polygon->next[at];
        polygon->triangles[made][2] = polygon->next[polygon->next[at]];
        polygon->next[at] = polygon->triangles[made][2];
    }
}
