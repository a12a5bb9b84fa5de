#include "mip/atlas/merge.h"

#include "base/memory.h"

#include <string.h>

uint32_t *mt_make_groups(mt_call *call, size_t count) {
    uint32_t *groups = mt_allocate(call, count * sizeof *groups);
    for (size_t i = 0; groups && i < count; i++)
        groups[i] = (uint32_t)i;
    return groups;
}

static uint32_t root_of(uint32_t *groups, uint32_t group) {
    while (groups[group] != group)
        group = groups[group] = groups[groups[group]];
    return group;
}

void mt_join_groups(uint32_t *groups, uint32_t a, uint32_t b) {
    a = root_of(groups, a), b = root_of(groups, b);
    groups[a > b ? a : b] = a > b ? b : a;
}

/* The longest run that starts in a column. Keeping them there sorts them for free. */
typedef struct column {
    int right;
    uint32_t group;
    size_t last_part; /* 1 + the index of the latest that starts here */
} column;

struct mt_merger {
    mt_call *call;
    uint32_t *groups;
    mt_bitmap starts; /* one row */
    column *columns;
    mt_region_boxes *parts;
    size_t room;
};

void mt_draw_run(mt_merger *merger, int left, int right, uint32_t group) {
    column *c = &merger->columns[left];
    if (mt_bits_at(&merger->starts, left, 0) & 1) {
        mt_join_groups(merger->groups, c->group, group);
        c->right = mt_max(c->right, right);
    } else {
        mt_set_bits(&merger->starts, left, 0, 1);
        c->right = right, c->group = group;
    }
}

static bool add_run(mt_merger *m, int left, int right, int y, uint32_t group) {
    mt_region_boxes *parts = m->parts;
    size_t *last = &m->columns[left].last_part;
    mt_region_box *above = *last ? &parts->boxes[*last - 1] : NULL;
    if (above && above->box.bottom == y && above->box.right == right &&
        root_of(m->groups, above->region) == root_of(m->groups, group)) {
        above->box.bottom++;
        return true;
    }
    if (!parts->boxes || parts->count == m->room) {
        m->room = 2 * m->room + 256;
        mt_region_box *larger = mt_allocate(m->call, m->room * sizeof *larger);
        if (!larger)
            return false;
        if (parts->boxes)
            memcpy(larger, parts->boxes, parts->count * sizeof *larger);
        mt_release(m->call, parts->boxes);
        parts->boxes = larger;
    }
    parts->boxes[parts->count++] = (mt_region_box){{left, y, right, y + 1}, group};
    *last = parts->count;
    return true;
}

static bool merge_row(mt_merger *m, int y) {
    int left = 0, right = 0;
    uint32_t group = 0;
    for (int first = 0; first < m->starts.width; first += 64) {
        for (uint64_t *bits = mt_word_at(&m->starts, first, 0); *bits; *bits &= *bits - 1) {
            const int x = first + __builtin_ctzll(*bits);
            const column *next = &m->columns[x];
            if (x < right)
                mt_join_groups(m->groups, group, next->group);
            if (right && x <= right &&
                root_of(m->groups, group) == root_of(m->groups, next->group)) {
                right = mt_max(right, next->right);
                continue;
            }
            if (right && !add_run(m, left, right, y, group))
                return false;
            left = x, right = next->right, group = next->group;
        }
    }
    return !right || add_run(m, left, right, y, group);
}

/* The shapes in the order of their first rows. */
static mt_shape *sort_shapes(mt_call *call, const mt_drawing *d) {
    mt_shape *sorted = mt_allocate(call, d->shape_count * sizeof *sorted);
    size_t *next = mt_allocate(call, ((size_t)d->height + 1) * sizeof *next);
    if (!sorted || !next)
        return NULL;
    memset(next, 0, ((size_t)d->height + 1) * sizeof *next);
    for (size_t i = 0; i < d->shape_count; i++)
        next[d->shapes[i].top + 1]++;
    for (int y = 0; y < d->height; y++)
        next[y + 1] += next[y];
    for (size_t i = 0; i < d->shape_count; i++)
        sorted[next[d->shapes[i].top]++] = d->shapes[i];
    mt_release(call, next);
    return sorted;
}

static bool number_regions(mt_call *call, const mt_drawing *d, mt_region_boxes *parts) {
    uint32_t *numbers = mt_allocate(call, d->group_count * sizeof *numbers);
    if (!numbers)
        return false;
    memset(numbers, 0, d->group_count * sizeof *numbers);
    for (mt_region_box *part = parts->boxes; part < parts->boxes + parts->count; part++) {
        uint32_t *number = &numbers[root_of(d->groups, part->region)];
        if (!*number)
            *number = ++parts->region_count;
        part->region = *number - 1;
    }
    mt_release(call, numbers);
    return parts->region_count <= MT_MAX_REGIONS ||
           MT_FAIL(call, LIMIT, "the atlas has %u regions, over the limit of %d; split it",
                   parts->region_count, MT_MAX_REGIONS);
}

bool mt_merge_shapes(mt_call *call, const mt_drawing *d, mt_region_boxes *parts) {
    *parts = (mt_region_boxes){0};
    mt_merger m = {call, d->groups, .parts = parts,
                   .columns = mt_allocate(call, (size_t)d->width * sizeof *m.columns)};
    mt_shape *shapes = sort_shapes(call, d);
    if (!shapes || !m.columns || !mt_allocate_bitmap(call, d->width, 1, &m.starts) ||
        !mt_start_stage(call, "regions", (size_t)d->height))
        return false;
    memset(m.columns, 0, (size_t)d->width * sizeof *m.columns);
    /* The shapes that reach row y are moved to the front. */
    size_t active = 0, started = 0;
    for (int y = 0; y < d->height; y++) {
        while (started < d->shape_count && shapes[started].top == y)
            shapes[active++] = shapes[started++];
        for (size_t i = 0; i < active;) {
            d->draw_row(d->user, &shapes[i], y, &m);
            if (shapes[i].bottom > y + 1)
                i++;
            else
                shapes[i] = shapes[--active];
        }
        if (!merge_row(&m, y) || !mt_advance(call, 1))
            return false;
    }
    mt_release(call, m.starts.words);
    mt_release(call, shapes);
    mt_release(call, m.columns);
    return number_regions(call, d, parts);
}

static void draw_box_row(void *boxes, const mt_shape *shape, int y, mt_merger *merger) {
    (void)y;
    const mt_box *box = (const mt_box *)boxes + shape->group;
    mt_draw_run(merger, box->left, box->right, shape->group);
}

bool mt_merge_boxes(mt_call *call, const mt_box *boxes, size_t count, int width, int height,
                    mt_region_boxes *parts) {
    mt_shape *shapes = mt_allocate(call, count * sizeof *shapes);
    const mt_drawing drawing = {shapes,       count,        mt_make_groups(call, count),
                                count,        width,        height,
                                draw_box_row, (void *)boxes};
    if (!shapes || !drawing.groups)
        return false;
    uint64_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        shapes[i] = (mt_shape){boxes[i].top, boxes[i].bottom, (uint32_t)i};
        rows += (uint64_t)mt_box_height(boxes[i]);
    }
    if (rows > MT_MAX_SHAPE_ROWS)
        return MT_FAIL(call, LIMIT,
                       "the rectangles' heights add up to over %d texels; leave out the duplicates",
                       MT_MAX_SHAPE_ROWS);
    const bool done = mt_merge_shapes(call, &drawing, parts);
    mt_release(call, drawing.groups);
    mt_release(call, shapes);
    return done;
}
