/* A chain driver for rules that are not linear filters. A level is rows of planes whose meaning is
 * the rule's own: it makes each row from a window on the level before, and stores each from that
 * row and its two neighbours. */
#ifndef MT_MIP_HIGHLIGHT_CASCADE_H
#define MT_MIP_HIGHLIGHT_CASCADE_H

#include "texture/texel_kernels.h"
#include "texture/texture.h"

/* Around each plane, the first texel before it and the first three after it are wrapped copies. The
 * rest of the padding may be read and, after the row, overwritten. */
enum { MT_CASCADE_LEFT = 2 * MT_MAX_LANES, MT_CASCADE_RIGHT = 4 * MT_MAX_LANES };

/* Output i of an axis reads from texel 2i - 1 on: four texels, or five if the side is odd. */
enum { MT_WINDOW_TAPS = 5 };

typedef struct mt_loading {
    int row;
    bool is_own; /* no other thread stores this row */
    mt_planes scratch, out;
} mt_loading;

typedef struct mt_window {
    const float *rows[MT_WINDOW_TAPS];
    size_t stride;
    int width, height; /* of the level that is read */
    int level, row;    /* that are made */
    size_t count;
    mt_planes out;
} mt_window;

typedef struct mt_finished_row {
    const float *above, *middle, *below;
    size_t stride, count;
    int level, row;
} mt_finished_row;

typedef struct mt_cascade mt_cascade;

/* The callbacks run on any thread, and may be asked for a row more than once, except `store`. Their
 * `scratch` is four planes as wide as level 0. */
struct mt_cascade {
    const char *stage;
    int width, height, count; /* levels to make after level 0 */
    multum_wrap wrap_u, wrap_v;
    int planes;
    int loaded_level; /* 0, or 1 if `load` halves */
    void (*load)(mt_cascade *, const mt_loading *);
    void (*halve)(mt_cascade *, const mt_window *);
    void (*store)(mt_cascade *, const mt_finished_row *, mt_planes scratch);
    void *rule;
    atomic_bool given_up; /* a callback may end the work early, without an error */
};

bool mt_run_cascade(mt_call *call, mt_cascade *cascade);

#endif
