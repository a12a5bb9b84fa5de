/* Rectangles of texels. A box includes its left and top edges, but not its right and bottom. */
#ifndef MT_MIP_BOX_H
#define MT_MIP_BOX_H

#include "texture/stack.h"

typedef struct mt_box {
    int left, top, right, bottom;
} mt_box;

static inline int mt_box_width(mt_box box) {
    return box.right - box.left;
}

static inline int mt_box_height(mt_box box) {
    return box.bottom - box.top;
}

static inline size_t mt_box_area(mt_box box) {
    return (size_t)mt_box_width(box) * (size_t)mt_box_height(box);
}

static inline bool mt_box_is_empty(mt_box box) {
    return box.right <= box.left || box.bottom <= box.top;
}

/* The intersection, which may be empty. */
static inline mt_box mt_box_overlap(mt_box a, mt_box b) {
    return (mt_box){mt_max(a.left, b.left), mt_max(a.top, b.top), mt_min(a.right, b.right),
                    mt_min(a.bottom, b.bottom)};
}

/* The smallest box that holds both. `a` may be empty. */
static inline mt_box mt_box_around(mt_box a, mt_box b) {
    if (mt_box_is_empty(a))
        return b;
    return (mt_box){mt_min(a.left, b.left), mt_min(a.top, b.top), mt_max(a.right, b.right),
                    mt_max(a.bottom, b.bottom)};
}

static inline mt_box mt_box_moved(mt_box box, int x, int y) {
    return (mt_box){box.left + x, box.top + y, box.right + x, box.bottom + y};
}

static inline mt_box mt_box_grown(mt_box box, int by) {
    return (mt_box){box.left - by, box.top - by, box.right + by, box.bottom + by};
}

static inline mt_image mt_crop_to(mt_image image, mt_box box) {
    return mt_crop(image, box.left, box.top, mt_box_width(box), mt_box_height(box));
}

#endif
