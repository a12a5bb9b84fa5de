/* Shapes that may overlap, drawn row by row into the parts of regions that do not. */
#ifndef MT_MIP_ATLAS_MERGE_H
#define MT_MIP_ATLAS_MERGE_H

#include "mip/atlas/regions.h"

/* The most rows that all the shapes of an atlas may have together. */
enum { MT_MAX_SHAPE_ROWS = 1 << 27 };

/* Sets of groups. Each entry starts as its own index. */
uint32_t *mt_make_groups(mt_call *call, size_t count);
void mt_join_groups(uint32_t *groups, uint32_t a, uint32_t b);

typedef struct mt_shape {
    int top, bottom; /* within the image */
    uint32_t group;
    int turn; /* the drawer's own */
} mt_shape;

typedef struct mt_merger mt_merger;

typedef struct mt_drawing {
    const mt_shape *shapes;
    size_t shape_count;
    uint32_t *groups;
    size_t group_count;
    int width, height;
    /* Calls mt_draw_run for what the shape has in row y. */
    void (*draw_row)(void *user, const mt_shape *shape, int y, mt_merger *merger);
    void *user;
} mt_drawing;

void mt_draw_run(mt_merger *merger, int left, int right, uint32_t group);

/* Groups that share a texel are joined, and each set that has a texel becomes a region. */
bool mt_merge_shapes(mt_call *call, const mt_drawing *drawing, mt_region_boxes *parts);

/* The same for boxes inside the image, none of them empty. */
bool mt_merge_boxes(mt_call *call, const mt_box *boxes, size_t count, int width, int height,
                    mt_region_boxes *parts);

#endif
