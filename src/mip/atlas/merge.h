/* Turns shapes that may overlap, such as sprite frames or UV triangles, into regions that do not.
 * Shapes that have a texel in common end up in one region. */
#ifndef MT_MIP_ATLAS_MERGE_H
#define MT_MIP_ATLAS_MERGE_H

#include "mip/atlas/regions.h"

/* The limit on the sum of all the shapes' heights, which bounds the time taken. */
enum { MT_MAX_SHAPE_ROWS = 1 << 27 };

/* A disjoint-set forest (union-find) over shape ids: each entry is the id of its parent. Every id
 * starts in a set of its own. */
uint32_t *mt_make_sets(mt_call *call, size_t count);
void mt_join_sets(uint32_t *sets, uint32_t a, uint32_t b);

typedef struct mt_shape {
    int top, bottom; /* its rows, which lie within the image */
    uint32_t id;     /* its entry in the sets; several shapes may have the same */
    int period;      /* for draw_row alone: which repeat of the texture these rows came from */
} mt_shape;

typedef struct mt_merger mt_merger;

typedef struct mt_shape_list {
    const mt_shape *shapes;
    size_t shape_count;
    uint32_t *sets; /* the caller may already have joined some */
    size_t id_count;
    int width, height; /* of the image */
    /* Must call mt_draw_run for each run of texels that the shape has in row y. */
    void (*draw_row)(void *user, const mt_shape *shape, int y, mt_merger *merger);
    void *user;
} mt_shape_list;

void mt_draw_run(mt_merger *merger, int left, int right, uint32_t id);

/* Joins the sets of shapes that overlap. Each set that has a texel becomes a region. */
bool mt_merge_shapes(mt_call *call, const mt_shape_list *list, mt_region_boxes *merged);

/* mt_merge_shapes for rectangles, which must lie inside the image and not be empty. */
bool mt_merge_boxes(mt_call *call, const mt_box *boxes, size_t count, int width, int height,
                    mt_region_boxes *merged);

#endif
