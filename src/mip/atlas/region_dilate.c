/* Each piece is copied through a window, with a border of one texel, and so is the part of the
 * parent level over it. The ordinary kernel runs on those copies, and the piece is written back. */
#include "mip/atlas/region_dilate.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/atlas/window.h"

enum { COPY_SIDE = 64, PIECES_PER_ITEM = 16 };
_Static_assert(MT_PIECE_SIDE + 3 <= COPY_SIDE,
               "a copy must hold a piece, its border, and a texel that makes its corner even");

/* A piece reads the edges of the pieces around it, so with several workers they are done in four
 * phases, by the parities of their column and row. */
enum { PHASE_COUNT = 4, ALL_PHASES = -1 };

typedef struct dilate_scratch {
    uint8_t texels[sizeof(float[4]) * COPY_SIDE * COPY_SIDE];
    uint8_t parents[sizeof(float[4]) * COPY_SIDE * COPY_SIDE / 4];
} dilate_scratch;

typedef struct dilate_job {
    mt_call *call;
    const bool *opaque;
    const mt_region_level *shapes;
    const mt_region_level *parent_shapes; /* NULL if the regions are not apart on that level */
    const mt_dilation *dilation;
    const mt_image *region_means;
    dilate_scratch *scratch; /* for each worker */
    int phase;
} dilate_job;

/* Copies a box of `from`, as a region sees it, to an image in `memory` with whole vectors a row. */
static mt_image copy_window(const mt_region_level *shapes, uint32_t region, mt_box box,
                            const mt_image *from, uint8_t *memory) {
    const int width = (int)mt_round_up((size_t)mt_box_width(box), MT_MAX_LANES);
    const mt_image copy = mt_tight_image(memory, from->format, width, mt_box_height(box));
    mt_region_window window;
    mt_open_window(shapes, region, box, (mt_wraps){0}, &window);
    mt_read_window(&window, mt_rows_of(from), (mt_padding){.reach = 1}, mt_rows_of(&copy));
    return copy;
}

static void dilate_piece(const dilate_job *job, const mt_piece *piece, dilate_scratch *scratch) {
    const mt_dilation *whole = job->dilation;
    const mt_box own = piece->box;
    /* The corner is even, so that texel (x, y) of the copy has its parent at (x / 2, y / 2). */
    const mt_box box = {(own.left - 1) & ~1, (own.top - 1) & ~1, own.right + 1, own.bottom + 1};
    const mt_box parents = {box.left / 2, box.top / 2, box.right / 2, box.bottom / 2};
    mt_dilation copy = *whole;
    copy.wrap_u = MULTUM_WRAP_CLAMP;
    copy.wrap_v = MULTUM_WRAP_CLAMP;
    copy.image = copy_window(job->shapes, piece->region, box, &whole->image, scratch->texels);
    if (whole->parent.data && job->parent_shapes)
        copy.parent = copy_window(job->parent_shapes, piece->region, parents, &whole->parent,
                                  scratch->parents);
    else if (whole->parent.data)
        copy.parent = mt_tight_image(mt_texel(job->region_means, (int)piece->region, 0),
                                     job->region_means->format, 1, 1);
    for (int y = own.top; y < own.bottom; y++)
        MT_KERNELS(mt_dilate_kernels, job->call->cpu)->dilate_row(&copy, y - box.top);
    const mt_rows dilated =
        mt_rows_from(mt_rows_of(&copy.image), own.left - box.left, own.top - box.top);
    mt_write_piece(piece, dilated, &(mt_bitmap){0}, mt_rows_of(&whole->image));
}

static int phase_of(const mt_region_level *shapes, const mt_piece *piece) {
    const mt_box square = mt_pieces_under(&shapes->regions[piece->region], piece->box);
    return square.left % 2 + square.top % 2 * 2;
}

static void dilate_pieces(void *argument, int item, int worker) {
    const dilate_job *job = argument;
    const size_t first = (size_t)item * PIECES_PER_ITEM;
    const size_t end = mt_min_size(first + PIECES_PER_ITEM, job->shapes->piece_count);
    size_t work = 0;
    for (size_t i = first; i < end; i++) {
        const mt_piece *piece = &job->shapes->pieces[i];
        if (mt_box_is_empty(piece->box) || job->opaque[piece->region])
            continue;
        if (job->phase == ALL_PHASES || job->phase == phase_of(job->shapes, piece)) {
            dilate_piece(job, piece, &job->scratch[worker]);
            work += mt_box_area(piece->box);
        }
    }
    mt_advance(job->call, work);
}

bool mt_dilate_in_regions(mt_call *call, const mt_regions *regions, int level,
                          const mt_dilation *dilation, const mt_image *region_means) {
    const mt_region_level *shapes = &regions->levels[level];
    const int workers = mt_workers_for(call, shapes->texel_count);
    const int items = (int)((shapes->piece_count + PIECES_PER_ITEM - 1) / PIECES_PER_ITEM);
    dilate_job job = {.call = call,
                      .opaque = regions->opaque,
                      .shapes = shapes,
                      .parent_shapes = level < regions->last_apart ? shapes + 1 : NULL,
                      .dilation = dilation,
                      .region_means = region_means,
                      .scratch = mt_allocate_zeroed(call, (size_t)workers * sizeof *job.scratch),
                      .phase = ALL_PHASES};
    if (!job.scratch)
        return false;
    if (workers == 1)
        mt_parallel_for(call, 1, items, dilate_pieces, &job);
    else
        for (job.phase = 0; job.phase < PHASE_COUNT; job.phase++)
            mt_parallel_for(call, workers, items, dilate_pieces, &job);
    mt_release(call, job.scratch);
    return mt_ok(call);
}
