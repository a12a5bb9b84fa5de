/* A scanline sweep with union-find, as in run-based labelling of connected components.
 *
 * For each row of the image, every shape that reaches it draws its runs. The runs are then read
 * from left to right: those that overlap join their sets, and those of one set that overlap or
 * touch become one run. That run lengthens the box above it if their ends match, and otherwise
 * starts a box. So a rectangle comes out as one box, and no image of labels is needed. At the end
 * the sets are numbered in the order of their first boxes. */
#include "mip/atlas/merge.h"

#include "base/memory.h"

#include <string.h>

uint32_t *mt_make_sets(mt_call *call, size_t count) {
    uint32_t *sets = mt_allocate(call, count * sizeof *sets);
    for (size_t i = 0; sets && i < count; i++)
        sets[i] = (uint32_t)i;
    return sets;
}

/* Returns the id that names the set, and halves the path to it on the way. */
static uint32_t find_set(uint32_t *sets, uint32_t id) {
    while (sets[id] != id) {
        sets[id] = sets[sets[id]];
        id = sets[id];
    }
    return id;
}

void mt_join_sets(uint32_t *sets, uint32_t a, uint32_t b) {
    a = find_set(sets, a);
    b = find_set(sets, b);
    if (a > b)
        sets[a] = b;
    else
        sets[b] = a;
}

/* The current row's runs are filed under the column in which they start, which sorts them. */
typedef struct column {
    int right; /* the end of the longest run that starts here */
    uint32_t id;
    size_t last_box; /* 1 + the index of the latest box whose left edge is here, or 0 */
} column;

struct mt_merger {
    mt_call *call;
    uint32_t *sets;
    mt_bitmap starts; /* the columns in which a run of the current row starts */
    column *columns;
    mt_region_boxes *merged; /* each box's `region` is a shape's id until number_regions */
    size_t capacity;         /* of merged->boxes */
};

void mt_draw_run(mt_merger *merger, int left, int right, uint32_t id) {
    column *start = &merger->columns[left];
    if (mt_bits_at(&merger->starts, left, 0) & 1) {
        mt_join_sets(merger->sets, start->id, id);
        start->right = mt_max(start->right, right);
    } else {
        mt_set_bits(&merger->starts, left, 0, 1);
        start->right = right;
        start->id = id;
    }
}

static bool in_same_set(const mt_merger *merger, uint32_t a, uint32_t b) {
    return find_set(merger->sets, a) == find_set(merger->sets, b);
}

static bool grow_boxes(mt_merger *merger) {
    enum { FIRST_CAPACITY = 256 };
    mt_region_boxes *merged = merger->merged;
    merger->capacity = 2 * merger->capacity + FIRST_CAPACITY;
    mt_region_box *larger = mt_allocate(merger->call, merger->capacity * sizeof *larger);
    if (!larger)
        return false;
    if (merged->boxes)
        memcpy(larger, merged->boxes, merged->count * sizeof *larger);
    mt_release(merger->call, merged->boxes);
    merged->boxes = larger;
    return true;
}

/* Adds a finished run to the box just above it, or else starts a box with it. */
static bool emit_run(mt_merger *merger, int left, int right, int y, uint32_t id) {
    mt_region_boxes *merged = merger->merged;
    size_t *last_box = &merger->columns[left].last_box;
    mt_region_box *above = *last_box ? &merged->boxes[*last_box - 1] : NULL;
    if (above && above->box.bottom == y && above->box.right == right &&
        in_same_set(merger, above->region, id)) {
        above->box.bottom++;
        return true;
    }
    const bool is_full = !merged->boxes || merged->count == merger->capacity;
    if (is_full && !grow_boxes(merger))
        return false;
    merged->boxes[merged->count++] = (mt_region_box){.box = {left, y, right, y + 1}, .region = id};
    *last_box = merged->count;
    return true;
}

/* Merges and emits the runs that were drawn for row y, and clears them. */
static bool merge_row(mt_merger *merger, int y) {
    int left = 0; /* the run that is being extended */
    int right = 0;
    uint32_t id = 0;
    for (int word_x = 0; word_x < merger->starts.width; word_x += 64) {
        for (uint64_t *bits = mt_word_at(&merger->starts, word_x, 0); *bits; *bits &= *bits - 1) {
            const int x = word_x + __builtin_ctzll(*bits);
            const column *next = &merger->columns[x];
            const bool has_run = right > 0;
            if (x < right)
                mt_join_sets(merger->sets, id, next->id);
            if (has_run && x <= right && in_same_set(merger, id, next->id)) {
                right = mt_max(right, next->right);
                continue;
            }
            if (has_run && !emit_run(merger, left, right, y, id))
                return false;
            left = x;
            right = next->right;
            id = next->id;
        }
    }
    return right == 0 || emit_run(merger, left, right, y, id);
}

/* Returns a copy of the shapes in the order of their first rows, by a counting sort. */
static mt_shape *sort_shapes(mt_call *call, const mt_shape_list *list) {
    mt_shape *sorted = mt_allocate(call, list->shape_count * sizeof *sorted);
    size_t *next = mt_allocate_zeroed(call, ((size_t)list->height + 1) * sizeof *next);
    if (!sorted || !next)
        return NULL;
    for (size_t i = 0; i < list->shape_count; i++)
        next[list->shapes[i].top + 1]++;
    for (int y = 0; y < list->height; y++)
        next[y + 1] += next[y];
    for (size_t i = 0; i < list->shape_count; i++)
        sorted[next[list->shapes[i].top]++] = list->shapes[i];
    mt_release(call, next);
    return sorted;
}

/* Replaces the shape id in each box with the index of its region. */
static bool number_regions(mt_call *call, const mt_shape_list *list, mt_region_boxes *merged) {
    /* For each set, 1 + its region's index, or 0 until it is met. */
    uint32_t *numbers = mt_allocate_zeroed(call, list->id_count * sizeof *numbers);
    if (!numbers)
        return false;
    for (size_t i = 0; i < merged->count; i++) {
        uint32_t *number = &numbers[find_set(list->sets, merged->boxes[i].region)];
        if (!*number)
            *number = ++merged->region_count;
        merged->boxes[i].region = *number - 1;
    }
    mt_release(call, numbers);
    if (merged->region_count > MT_MAX_REGIONS)
        return MT_FAIL(call, LIMIT, "the atlas has %u regions, over the limit of %d; split it",
                       merged->region_count, MT_MAX_REGIONS);
    return true;
}

bool mt_merge_shapes(mt_call *call, const mt_shape_list *list, mt_region_boxes *merged) {
    *merged = (mt_region_boxes){0};
    mt_merger merger = {.call = call, .sets = list->sets, .merged = merged};
    merger.columns = mt_allocate_zeroed(call, (size_t)list->width * sizeof *merger.columns);
    mt_shape *shapes = sort_shapes(call, list);
    if (!shapes || !merger.columns || !mt_allocate_bitmap(call, list->width, 1, &merger.starts) ||
        !mt_start_stage(call, "regions", (size_t)list->height))
        return false;
    /* The active shapes, those that reach row y, are kept at the front of the sorted array. */
    size_t active = 0;
    size_t started = 0;
    for (int y = 0; y < list->height; y++) {
        while (started < list->shape_count && shapes[started].top == y)
            shapes[active++] = shapes[started++];
        for (size_t i = 0; i < active;) {
            list->draw_row(list->user, &shapes[i], y, &merger);
            if (shapes[i].bottom > y + 1)
                i++;
            else
                shapes[i] = shapes[--active];
        }
        if (!merge_row(&merger, y) || !mt_advance(call, 1))
            return false;
    }
    mt_release(call, merger.starts.words);
    mt_release(call, shapes);
    mt_release(call, merger.columns);
    return number_regions(call, list, merged);
}

static void draw_box_row(void *boxes, const mt_shape *shape, int y, mt_merger *merger) {
    (void)y;
    const mt_box *box = (const mt_box *)boxes + shape->id;
    mt_draw_run(merger, box->left, box->right, shape->id);
}

bool mt_merge_boxes(mt_call *call, const mt_box *boxes, size_t count, int width, int height,
                    mt_region_boxes *merged) {
    mt_shape *shapes = mt_allocate(call, count * sizeof *shapes);
    uint32_t *sets = mt_make_sets(call, count);
    if (!shapes || !sets)
        return false;
    uint64_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        shapes[i] = (mt_shape){.top = boxes[i].top, .bottom = boxes[i].bottom, .id = (uint32_t)i};
        rows += (uint64_t)mt_box_height(boxes[i]);
    }
    if (rows > MT_MAX_SHAPE_ROWS)
        return MT_FAIL(call, LIMIT,
                       "the rectangles' heights add up to over %d texels; leave out the duplicates",
                       MT_MAX_SHAPE_ROWS);
    const mt_shape_list list = {.shapes = shapes,
                                .shape_count = count,
                                .sets = sets,
                                .id_count = count,
                                .width = width,
                                .height = height,
                                .draw_row = draw_box_row,
                                .user = (void *)boxes};
    const bool done = mt_merge_shapes(call, &list, merged);
    mt_release(call, sets);
    mt_release(call, shapes);
    return done;
}
