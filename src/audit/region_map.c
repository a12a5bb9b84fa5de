#include "audit/region_map.h"

#include "bake/atlas_sources.h"
#include "base/memory.h"

#include <stdlib.h>

static int from_left(const void *left, const void *right) {
    return ((const mt_region_span *)left)->left - ((const mt_region_span *)right)->left;
}

static bool cut_into_spans(mt_call *call, const mt_region_boxes *boxes, mt_region_map *map) {
    const int height = map->sides[1];
    const mt_region_box *end = boxes->boxes + boxes->count;
    const size_t size = ((size_t)height + 1) * sizeof *map->row_starts;
    size_t *starts = mt_allocate(call, size);
    map->row_starts = starts;
    if (!starts)
        return false;
    memset(starts, 0, size);
    for (const mt_region_box *region_box = boxes->boxes; region_box < end; region_box++)
        for (int y = region_box->box.top; y < region_box->box.bottom; y++)
            starts[y]++;
    for (int y = 0; y < height; y++)
        starts[y + 1] += starts[y];
    map->spans = mt_allocate(call, starts[height] * sizeof *map->spans);
    if (!map->spans)
        return false;
    /* Each row fills from its end, which leaves its start. */
    for (const mt_region_box *region_box = boxes->boxes; region_box < end; region_box++)
        for (int y = region_box->box.top; y < region_box->box.bottom; y++)
            map->spans[--starts[y]] = (mt_region_span){.left = region_box->box.left,
                                                       .right = region_box->box.right,
                                                       .region = region_box->region + 1};
    for (int y = 0; y < height; y++)
        qsort(map->spans + starts[y], starts[y + 1] - starts[y], sizeof *map->spans, from_left);
    return true;
}

const mt_region_map *mt_map_regions(mt_call *call, const mt_base *base) {
    const int width = base->image.width;
    const int height = base->image.height;
    mt_region_map *map = mt_allocate(call, sizeof *map);
    mt_region_boxes boxes;
    mt_bitmap border;
    mt_regions regions;
    if (!map || !mt_find_region_boxes(call, base, &boxes, &border) ||
        !mt_make_regions(call, &boxes, width, height, &regions))
        return NULL;
    *map = (mt_region_map){.sides = {width, height}, .last_apart = regions.last_apart};
    mt_release_regions(call, &regions);
    return cut_into_spans(call, &boxes, map) ? map : NULL;
}

uint32_t mt_region_at(const mt_region_map *map, float u, float v) {
    const int x = mt_clamp((int)(u * (float)map->sides[0]), 0, map->sides[0] - 1);
    const int y = mt_clamp((int)(v * (float)map->sides[1]), 0, map->sides[1] - 1);
    const mt_region_span *span = map->spans + map->row_starts[y];
    size_t count = map->row_starts[y + 1] - map->row_starts[y];
    /* A binary search without a branch, which scattered points would send the wrong way half the
     * time. */
    for (; count > 1; count -= count / 2)
        span += span[count / 2].left <= x ? count / 2 : 0;
    return count && span->left <= x && x < span->right ? span->region : 0;
}

uint32_t mt_walk_to_border(const mt_region_map *map, int axis, int direction, float at[2]) {
    enum { MAX_STEPS = 1024 };
    const float step = (float)direction / (float)map->sides[axis];
    const uint32_t here = mt_region_at(map, at[0], at[1]);
    for (int i = 0; i < MAX_STEPS && at[axis] + step > 0 && at[axis] + step < 1; i++) {
        at[axis] += step;
        const uint32_t next = mt_region_at(map, at[0], at[1]);
        if (next != here) {
            at[axis] -= here ? step : 0;
            return here ? here : next;
        }
    }
    return 0;
}
