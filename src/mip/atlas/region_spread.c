#include "mip/atlas/region_spread.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/atlas/window.h"

#include <string.h>

/* Room for a piece, a texel around it and one more to make its corner even, in whole vectors. */
enum { SIDE = 64, PIECES_PER_ITEM = 16 };
_Static_assert(MT_PIECE_SIDE + 3 <= SIDE, "a piece must fit its scratch");

typedef struct scratch {
    uint8_t texels[SIDE * SIDE * 16], parents[SIDE * SIDE * 4];
} scratch;

typedef struct spreading {
    mt_call *call;
    const bool *opaque;
    const mt_region_level *regions, *parent_regions; /* the second is NULL if they are mixed */
    const mt_dilation *level;
    const mt_image *means;
    scratch *scratch;
    int phase;
} spreading;

static mt_image read_box(const mt_region_level *regions, const mt_piece *piece, mt_box box,
                         const mt_image *from, uint8_t *memory) {
    const int width = (int)mt_round_up((size_t)mt_box_width(box), MT_MAX_LANES);
    const mt_image image = mt_tight_image(memory, from->format, width, mt_box_height(box));
    mt_region_window window;
    mt_open_window(regions, piece->region, box, (mt_wraps){0}, &window);
    mt_read_window(&window, mt_rows_of(from), (mt_border){1}, mt_rows_of(&image));
    return image;
}

static void spread_piece(const spreading *job, const mt_piece *piece, scratch *memory) {
    const mt_box own = piece->box,
                 box = {(own.left - 1) & ~1, (own.top - 1) & ~1, own.right + 1, own.bottom + 1},
                 above = {box.left / 2, box.top / 2, (own.right + 1) / 2, (own.bottom + 1) / 2};
    const mt_dilation *whole = job->level;
    mt_dilation level = *whole;
    level.wrap_u = level.wrap_v = MULTUM_WRAP_CLAMP;
    level.image = read_box(job->regions, piece, box, &whole->image, memory->texels);
    if (whole->parent.data && job->parent_regions)
        level.parent = read_box(job->parent_regions, piece, above, &whole->parent, memory->parents);
    else if (whole->parent.data)
        level.parent =
            mt_tight_image(mt_texel(job->means, (int)piece->region, 0), job->means->format, 1, 1);
    for (int y = own.top; y < own.bottom; y++)
        MT_KERNELS(mt_dilate_kernels, job->call->cpu)->dilate_row(&level, y - box.top);
    mt_write_piece(piece,
                   mt_rows_from(mt_rows_of(&level.image), own.left - box.left, own.top - box.top),
                   &(mt_bitmap){0}, mt_rows_of(&whole->image));
}

/* A piece reads its neighbours' edges, so those wait for another phase. */
static void spread_pieces(void *argument, int item, int worker) {
    const spreading *job = argument;
    const size_t first = (size_t)item * PIECES_PER_ITEM;
    size_t work = 0;
    for (size_t i = first; i < mt_min_size(first + PIECES_PER_ITEM, job->regions->piece_count);
         i++) {
        const mt_piece *piece = &job->regions->pieces[i];
        if (mt_box_is_empty(piece->box) || job->opaque[piece->region])
            continue;
        const mt_box cell = mt_pieces_under(&job->regions->regions[piece->region], piece->box);
        if (job->phase < 0 || job->phase == cell.left % 2 + cell.top % 2 * 2) {
            spread_piece(job, piece, &job->scratch[worker]);
            work += mt_box_area(piece->box);
        }
    }
    mt_advance(job->call, work);
}

bool mt_spread_in_regions(mt_call *call, const mt_regions *regions, int index,
                          const mt_dilation *level, const mt_image *means) {
    const mt_region_level *own = &regions->levels[index];
    const int workers = mt_workers_for(call, own->texel_count),
              items = (int)((own->piece_count + PIECES_PER_ITEM - 1) / PIECES_PER_ITEM);
    spreading job = {call,
                     regions->opaque,
                     own,
                     index < regions->last_apart ? own + 1 : NULL,
                     level,
                     means,
                     mt_allocate(call, (size_t)workers * sizeof(scratch))};
    if (!job.scratch)
        return false;
    memset(job.scratch, 0, (size_t)workers * sizeof(scratch));
    if (workers == 1)
        job.phase = -1, mt_parallel_for(call, 1, items, spread_pieces, &job);
    else
        for (; job.phase < 4; job.phase++)
            mt_parallel_for(call, workers, items, spread_pieces, &job);
    mt_release(call, job.scratch);
    return mt_ok(call);
}
