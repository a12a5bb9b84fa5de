/* The cascade: a mip chain driver for rules that are not linear filters. A level is rows of planes
 * of floats, whose meaning is up to the rule. The rule gives three callbacks: one loads a row of
 * the source, one makes a row from a window of rows on the level before, and one stores a row,
 * seeing also the rows above and below it. */
#ifndef MT_MIP_HIGHLIGHT_CASCADE_H
#define MT_MIP_HIGHLIGHT_CASCADE_H

#include "texture/texel_kernels.h"
#include "texture/texture.h"

/* The padding of each plane, in floats. The one texel before the row and the three after it are
 * wrapped copies. The rest of the padding may be read and, after the row, overwritten. */
enum { MT_CASCADE_LEFT = 2 * MT_MAX_LANES, MT_CASCADE_RIGHT = 4 * MT_MAX_LANES };

/* Output i of an axis reads from texel 2i - 1 on: four texels, or five if the side is odd. */
enum { MT_WINDOW_TAPS = 5 };

/* A request to load a row of the cascade's `loaded_level` into `out`. */
typedef struct mt_loading {
    int row;
    bool is_own; /* no other thread stores this row */
    mt_planes scratch, out;
} mt_loading;

/* A request to make a row in `out`, from `rows` of the level before. */
typedef struct mt_window {
    const float *rows[MT_WINDOW_TAPS];
    size_t stride;     /* from one of their planes to the next */
    int width, height; /* of the level that is read */
    int level, row;    /* that are made */
    size_t count;      /* of texels to make */
    mt_planes out;
} mt_window;

/* A request to store the row `middle`, of `count` texels. */
typedef struct mt_finished_row {
    const float *above, *middle, *below;
    size_t stride, count;
    int level, row;
} mt_finished_row;

typedef struct mt_cascade mt_cascade;

/* The callbacks run on any thread, and may be asked for a row more than once, except `store`. Their
 * `scratch` is four planes as wide as level 0. */
struct mt_cascade {
    const char *stage; /* for reporting progress */
    int width, height; /* of level 0 */
    int count;         /* levels to make after level 0 */
    multum_wrap wrap_u, wrap_v;
    int planes;
    int loaded_level; /* 0, or 1 if `load` halves */
    void (*load)(mt_cascade *, const mt_loading *);
    void (*halve)(mt_cascade *, const mt_window *);
    void (*store)(mt_cascade *, const mt_finished_row *, mt_planes scratch);
    void *rule;           /* the callbacks' own data */
    atomic_bool given_up; /* a callback may end the work early, without an error */
};

bool mt_run_cascade(mt_call *call, mt_cascade *cascade);

#endif
