#ifndef MT_IMPORT_MODEL_POLYGON_H
#define MT_IMPORT_MODEL_POLYGON_H

#include <stddef.h>
#include <stdint.h>

enum { MT_MAX_POLYGON_CORNERS = 4096 };

typedef struct mt_polygon {
    size_t count; /* at least 3 */
    const float *corners[MT_MAX_POLYGON_CORNERS];
    /* What mt_triangulate gives: count - 2 triangles that turn as the polygon does. */
    uint32_t triangles[MT_MAX_POLYGON_CORNERS][3];
    /* Its working memory. */
    double flat[MT_MAX_POLYGON_CORNERS][2];
    uint32_t next[MT_MAX_POLYGON_CORNERS];
} mt_polygon;

void mt_triangulate(mt_polygon *polygon);

#endif
