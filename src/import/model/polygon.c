/* Triangulation by ear clipping. The polygon is projected along the largest component of its Newell
 * normal. A convex one becomes a fan. Of any other, a corner that turns the polygon's way and holds
 * no other corner is cut off, again and again. One that crosses itself may run out of such ears,
 * and its rest becomes a fan too. */
#include "import/model/polygon.h"

#include <math.h>
#include <stdbool.h>

/* Afterwards the polygon turns anticlockwise. */
static void project(mt_polygon *p) {
    double normal[3] = {0, 0, 0};
    for (size_t i = 0; i < p->count; i++) {
        const float *a = p->corners[i];
        const float *b = p->corners[(i + 1) % p->count];
        for (int k = 0; k < 3; k++)
            normal[k] += ((double)a[(k + 1) % 3] - b[(k + 1) % 3]) *
                         ((double)a[(k + 2) % 3] + b[(k + 2) % 3]);
    }
    int axis = 0;
    for (int k = 1; k < 3; k++)
        if (fabs(normal[k]) > fabs(normal[axis]))
            axis = k;
    for (size_t i = 0; i < p->count; i++) {
        p->flat[i][0] = p->corners[i][(axis + 1) % 3];
        p->flat[i][1] = p->corners[i][(axis + 2) % 3] * copysign(1, normal[axis]);
    }
}

/* Positive if a, b and c turn anticlockwise. */
static double turn(const mt_polygon *p, uint32_t a, uint32_t b, uint32_t c) {
    return (p->flat[b][0] - p->flat[a][0]) * (p->flat[c][1] - p->flat[a][1]) -
           (p->flat[b][1] - p->flat[a][1]) * (p->flat[c][0] - p->flat[a][0]);
}

static bool is_convex(const mt_polygon *p) {
    for (uint32_t i = 0; i < p->count; i++)
        if (turn(p, i, p->next[i], p->next[p->next[i]]) < 0)
            return false;
    return true;
}

static bool coincide(const mt_polygon *p, uint32_t a, uint32_t b) {
    return p->flat[a][0] == p->flat[b][0] && p->flat[a][1] == p->flat[b][1];
}

/* Of the corner after `a`. A polygon with a hole passes through some corners twice. */
static bool is_ear(const mt_polygon *p, uint32_t a) {
    const uint32_t b = p->next[a];
    const uint32_t c = p->next[b];
    if (turn(p, a, b, c) <= 0)
        return false;
    for (uint32_t i = p->next[c]; i != a; i = p->next[i])
        if (turn(p, a, b, i) >= 0 && turn(p, b, c, i) >= 0 && turn(p, c, a, i) >= 0 &&
            !coincide(p, i, a) && !coincide(p, i, b) && !coincide(p, i, c))
            return false;
    return true;
}

void mt_triangulate(mt_polygon *p) {
    /* A polygon that does not cross itself needs far fewer tries than this. */
    size_t tries = 32 * p->count;
    for (uint32_t i = 0; i < p->count; i++)
        p->next[i] = (uint32_t)((i + 1) % p->count);
    if (p->count > 3)
        project(p);
    if (p->count == 3 || is_convex(p))
        tries = 0;
    uint32_t at = 0;
    for (size_t made = 0; made + 2 < p->count; made++) {
        while (tries && made + 3 < p->count && !is_ear(p, at)) {
            at = p->next[at];
            tries--;
        }
        p->triangles[made][0] = at;
        p->triangles[made][1] = p->next[at];
        p->triangles[made][2] = p->next[p->next[at]];
        p->next[at] = p->triangles[made][2];
    }
}
