#include "mip/atlas/patch_sheet.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/vector.h"

#include <string.h>

/* Once halved. The width is off the cache's powers of two. */
enum { SHEET_WIDTH = 272, SHEET_ROWS = MT_WINDOW_SIDE / 2, ROWS_PER_WORKER = 2 * SHEET_ROWS };

/* Patches may be small, so workers take a few at a time. */
enum { SLOTS_PER_ITEM = 4 };

/* Where a piece lies on the halved sheet. */
typedef struct slot {
    const mt_piece *piece;
    int x, y;
} slot;

struct mt_patch_sheet {
    mt_call *call;
    const mt_regions *regions;
    int workers;
    mt_image texels, floats; /* patches lie on one of these; the first may have no data */
    mt_image stored, carried;
    mt_patch_scratch *scratch;
};

typedef struct filling {
    const mt_patch_sheet *sheet;
    const mt_halving *halving;
    bool lone; /* for regions that are down to one texel, which is their mean */
    mt_patching patching;
    mt_chain chain;
    slot *slots; /* on the sheet in hand */
    int slot_count;
    atomic_uint findings;
} filling;

mt_chain mt_chain_from(const mt_chain *whole, int level, mt_image planes) {
    mt_chain before = *whole;
    before.count = level;
    planes.format = mt_planes_format(whole->recoding.load);
    return mt_continue_chain(&before, planes);
}

bool mt_make_chain_quietly(mt_call *call, const mt_chain *chain, unsigned *findings) {
    const multum_context *context = call->context;
    const char *stage = call->stage;
    const size_t total = call->work_total, done = call->work_done;
    multum_context quiet = *context;
    quiet.progress = (multum_progress){0};
    call->context = &quiet;
    const bool made = mt_make_chain(call, chain, findings);
    call->context = context, call->stage = stage;
    call->work_total = total, call->work_done = done;
    return made;
}

/* What lies between patches is filtered and dropped; stray denormals there would be slow. */
static bool allocate_cleared(mt_call *call, mt_image *image, int width, int height,
                             multum_format format) {
    *image = (mt_image){.width = width, .height = height, .format = format};
    return mt_allocate_image(call, image) && memset(image->data, 0, mt_image_bytes(image));
}

mt_patch_sheet *mt_allocate_patch_sheet(mt_call *call, const mt_regions *regions,
                                        const mt_chain *chain) {
    const mt_region_level *base = regions->levels, *next = base + 1;
    const int gap = chain->filter->radius - 1,
              widest = mt_min(next->width, MT_PIECE_SIDE) + gap + 1,
              tallest = mt_min(next->height, MT_PIECE_SIDE) + gap + 1;
    const size_t length = next->piece_count * (size_t)widest;
    const int workers = mt_workers_for(call, base->texel_count),
              width = (int)mt_min_size(length, SHEET_WIDTH),
              height = (int)mt_min_size((length / SHEET_WIDTH + 1) * (size_t)tallest,
                                        workers > 1 ? workers * ROWS_PER_WORKER : SHEET_ROWS);
    const multum_format floats = mt_planes_format(chain->recoding.load);
    mt_patch_sheet *sheet = mt_allocate(call, sizeof *sheet);
    if (!sheet)
        return NULL;
    *sheet = (mt_patch_sheet){call, regions, workers,
                              .scratch = mt_allocate(call, workers * sizeof *sheet->scratch)};
    const bool has_cells = mt_halves_unevenly(base->width) || mt_halves_unevenly(base->height);
    if (!sheet->scratch ||
        (!has_cells &&
         !allocate_cleared(call, &sheet->texels, 2 * width, 2 * height, chain->source.format)) ||
        !allocate_cleared(call, &sheet->floats, 2 * width, 2 * height, floats) ||
        !allocate_cleared(call, &sheet->stored, width, height, chain->targets->format) ||
        !allocate_cleared(call, &sheet->carried, width, height, floats))
        return NULL;
    const bool ever_has_cells =
        (base->width & (base->width - 1)) || (base->height & (base->height - 1));
    for (int i = 0; i < workers; i++)
        memset(&sheet->scratch[i], 0,
               ever_has_cells ? sizeof *sheet->scratch : sizeof sheet->scratch->weights[0]);
    return sheet;
}

void mt_release_patch_sheet(mt_call *call, const mt_patch_sheet *sheet) {
    const void *blocks[] = {sheet->carried.data, sheet->stored.data, sheet->floats.data,
                            sheet->texels.data,  sheet->scratch,     sheet};
    for (size_t i = 0; i < MT_COUNT(blocks); i++)
        mt_release(call, blocks[i]);
}

static const slot *slot_of(const filling *job, int item) {
    return job->slots + mt_min(item * SLOTS_PER_ITEM, job->slot_count);
}

/* A patch's rows are too short and too far apart for the processor to see them coming. */
static void prefetch_under(mt_rows base, mt_box box) {
    for (int y = 2 * box.top; y < 2 * box.bottom; y++)
        for (size_t x = 2 * box.left * base.size / 64; x <= 2 * box.right * base.size / 64; x++)
            v_prefetch_span(base.data, y * base.pitch + 64 * (intptr_t)x, 64);
}

static void lay_patches(void *argument, int item, int worker) {
    filling *job = argument;
    const mt_halving *h = job->halving;
    const mt_rows sheet = mt_rows_of(&job->chain.source);
    const int margin = mt_patch_margin(&job->patching);
    const mt_patch_source source = {h->from, h->level == 1 ? &h->chain->recoding.load : NULL};
    unsigned findings = 0;
    for (const slot *s = slot_of(job, item); s < slot_of(job, item + 1); s++) {
        if (source.load && s + 1 < job->slots + job->slot_count)
            prefetch_under(h->from.values, s[1].piece->box);
        findings |= mt_make_patch(&job->patching, &source, s->piece, &job->sheet->scratch[worker],
                                  mt_rows_from(sheet, 2 * s->x - margin, 2 * s->y - margin),
                                  (float *)mt_piece_rows(h->to.weights, s->piece).data);
    }
    if (findings & ~job->findings)
        job->findings |= findings;
}

static void cut_out_pieces(void *argument, int item, int worker) {
    (void)worker;
    const filling *job = argument;
    const mt_halving *h = job->halving;
    const mt_rows carried = mt_rows_of(&job->sheet->carried),
                  stored = mt_rows_of(&job->sheet->stored),
                  target = mt_rows_of(&h->chain->targets[h->level - 1]);
    for (const slot *s = slot_of(job, item); s < slot_of(job, item + 1); s++) {
        mt_copy_rows(mt_rows_from(carried, s->x, s->y), mt_piece_rows(h->to.values, s->piece),
                     mt_box_width(s->piece->box), mt_box_height(s->piece->box));
        mt_write_piece(s->piece, mt_rows_from(stored, s->x, s->y),
                       &job->sheet->regions->levels[h->level].shared, target);
    }
}

static bool halve_sheet(filling *job, int edge) {
    mt_call *call = job->sheet->call;
    mt_image stored = job->sheet->stored;
    size_t work = 0;
    stored.width = stored.height = 0;
    for (const slot *s = job->slots; s < job->slots + job->slot_count; s++) {
        stored.width = mt_max(stored.width, s->x + mt_box_width(s->piece->box) + edge);
        stored.height = mt_max(stored.height, s->y + mt_box_height(s->piece->box) + edge);
        work += mt_box_area(s->piece->box);
    }
    mt_chain chain = job->chain;
    chain.targets = &stored, chain.carry = job->sheet->carried;
    chain.carry.width = stored.width, chain.source.width = 2 * stored.width;
    chain.carry.height = stored.height, chain.source.height = 2 * stored.height;
    const int items = mt_ceil_div(job->slot_count, SLOTS_PER_ITEM),
              workers = mt_min(job->sheet->workers,
                               mt_workers_for(call, 8ULL * stored.width * stored.height));
    unsigned findings;
    if (!mt_parallel_for(call, workers, items, lay_patches, job) ||
        !mt_make_chain_quietly(call, &chain, &findings))
        return false;
    if (chain.source.data == job->sheet->texels.data)
        job->findings |= findings;
    return mt_parallel_for(call, workers, items, cut_out_pieces, job) && mt_advance(call, work);
}

/* Lays the slots on shelves, and halves each sheet that is full. */
static bool halve_sheets(filling *job, slot *slots, size_t count) {
    const mt_image *sheet = &job->sheet->stored;
    const int gap = mt_patch_margin(&job->patching), edge = (gap + 1) / 2;
    int x = sheet->width, y = 0, bottom = edge - gap;
    job->slots = slots;
    for (slot *s = slots; s < slots + count; s++) {
        const int width = mt_box_width(s->piece->box), height = mt_box_height(s->piece->box);
        if (x + width + edge > sheet->width) {
            if (bottom + gap + height + edge > sheet->height) {
                if (!halve_sheet(job, edge))
                    return false;
                job->slots = s, job->slot_count = 0, bottom = edge - gap;
            }
            x = edge, y = bottom + gap, bottom = y + height;
        }
        s->x = x, s->y = y;
        x += width + gap;
        job->slot_count++;
    }
    return !count || halve_sheet(job, edge);
}

static bool takes(const filling *job, const mt_piece *piece) {
    const mt_regions *regions = job->sheet->regions;
    const mt_box bounds = regions->levels[job->halving->level].regions[piece->region].bounds;
    return regions->opaque[piece->region] == job->halving->opaque &&
           (mt_box_area(bounds) == 1) == job->lone && !mt_box_is_empty(piece->box);
}

/* Tallest first, so that shelves waste little. Returns how many there are. */
static size_t sort_pieces(const filling *job, slot *slots) {
    const mt_halving *h = job->halving;
    const mt_piece *pieces = job->sheet->regions->levels[h->level].pieces;
    size_t next[MT_PIECE_SIDE + 1] = {0}, count = 0;
    for (const mt_piece *p = pieces + h->first_piece; p < pieces + h->end_piece; p++)
        if (takes(job, p))
            next[mt_box_height(p->box)]++;
    for (int height = MT_PIECE_SIDE; height > 0; height--) {
        count += next[height];
        next[height] = count - next[height];
    }
    for (const mt_piece *p = pieces + h->first_piece; count && p < pieces + h->end_piece; p++)
        if (takes(job, p))
            slots[next[mt_box_height(p->box)]++].piece = p;
    return count;
}

bool mt_halve_pieces(mt_patch_sheet *sheet, const mt_halving *h, unsigned *findings) {
    slot *slots = mt_allocate(sheet->call, (h->end_piece - h->first_piece) * sizeof *slots);
    for (int lone = 0; lone < 2 && mt_ok(sheet->call); lone++) {
        filling job = {sheet, h, lone, *h->patching,
                       mt_chain_from(h->chain, h->level - 1, sheet->floats)};
        if (h->level == 1 && sheet->texels.data)
            job.chain = *h->chain, job.chain.source = sheet->texels;
        job.chain.count = 1;
        job.chain.wrap_u = job.chain.wrap_v = MULTUM_WRAP_CLAMP;
        if (lone)
            job.chain.filter = mt_filter_of(MULTUM_FILTER_BOX, false);
        job.patching.border.reach = job.chain.filter->radius;
        halve_sheets(&job, slots, sort_pieces(&job, slots));
        *findings |= job.findings;
    }
    mt_release(sheet->call, slots);
    return mt_ok(sheet->call);
}
