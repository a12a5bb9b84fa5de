#include "mip/atlas/patch_sheet.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "base/vector.h"

/* Once halved. The width is off the cache's powers of two. */
enum { SHEET_WIDTH = 272, SHEET_HEIGHT = MT_WINDOW_SIDE / 2 };

/* Where a piece lies on the halved sheet. */
typedef struct slot {
    const mt_piece *piece;
    int x, y;
} slot;

typedef struct sheet {
    atomic_bool is_taken;
    mt_image texels, floats; /* patches lie on one of these; the first may have no data */
    mt_image stored, carried;
    mt_patch_scratch *scratch;
} sheet;

struct mt_patch_sheets {
    const mt_regions *regions;
    int count;
    sheet sheets[]; /* one for each worker */
};

typedef struct filling {
    mt_patch_sheets *sheets;
    const mt_halving *halving;
    bool lone; /* for regions that are down to one texel, which is their mean */
    mt_patching patching;
    slot *slots;
    size_t *ends; /* of the slots of each sheetful */
    atomic_uint findings;
} filling;

mt_chain mt_chain_from(const mt_chain *whole, int level, mt_image planes) {
    mt_chain before = *whole;
    before.count = level;
    planes.format = mt_planes_format(whole->recoding.load);
    return mt_continue_chain(&before, planes);
}

/* What lies between patches is filtered and dropped; stray denormals there would be slow. */
static bool allocate_cleared(mt_call *call, mt_image *image, int width, int height,
                             multum_format format) {
    *image = (mt_image){.width = width, .height = height, .format = format};
    return mt_allocate_image(call, image) && memset(image->data, 0, mt_image_bytes(image));
}

static bool allocate_sheet(mt_call *call, const mt_regions *regions, const mt_chain *chain,
                           sheet *s) {
    const mt_region_level *base = regions->levels, *next = base + 1;
    const int widest = mt_min(next->width, MT_PIECE_SIDE) + chain->filter->radius,
              tallest = mt_min(next->height, MT_PIECE_SIDE) + chain->filter->radius;
    const size_t length = next->piece_count * (size_t)widest;
    const int width = (int)mt_min_size(length, SHEET_WIDTH),
              height = (int)mt_min_size((length / SHEET_WIDTH + 1) * (size_t)tallest, SHEET_HEIGHT);
    const multum_format floats = mt_planes_format(chain->recoding.load);
    const bool starts_odd = mt_halves_unevenly(base->width) || mt_halves_unevenly(base->height),
               is_ever_odd = base->width & (base->width - 1) || base->height & (base->height - 1);
    *s = (sheet){.scratch = mt_allocate(call, sizeof *s->scratch)};
    return s->scratch &&
           memset(s->scratch, 0,
                  is_ever_odd ? sizeof *s->scratch : sizeof s->scratch->weights[0]) &&
           (starts_odd ||
            allocate_cleared(call, &s->texels, 2 * width, 2 * height, chain->source.format)) &&
           allocate_cleared(call, &s->floats, 2 * width, 2 * height, floats) &&
           allocate_cleared(call, &s->stored, width, height, chain->targets->format) &&
           allocate_cleared(call, &s->carried, width, height, floats);
}

mt_patch_sheets *mt_allocate_patch_sheets(mt_call *call, const mt_regions *regions,
                                          const mt_chain *chain) {
    const int count = mt_workers_for(call, regions->levels->texel_count);
    mt_patch_sheets *all = mt_allocate(call, sizeof *all + count * sizeof(sheet));
    if (!all)
        return NULL;
    all->regions = regions, all->count = count;
    for (int i = 0; i < count; i++)
        if (!allocate_sheet(call, regions, chain, &all->sheets[i]))
            return NULL;
    return all;
}

void mt_release_patch_sheets(mt_call *call, const mt_patch_sheets *all) {
    for (const sheet *s = all->sheets + all->count; s-- > all->sheets;) {
        const void *blocks[] = {s->carried.data, s->stored.data, s->floats.data, s->texels.data,
                                s->scratch};
        for (size_t i = 0; i < MT_COUNT(blocks); i++)
            mt_release(call, blocks[i]);
    }
    mt_release(call, all);
}

/* A patch's rows are too short and too far apart for the processor to see them coming. */
static void prefetch_under(mt_rows base, mt_box box) {
    for (int y = 2 * box.top; y < 2 * box.bottom; y++)
        for (size_t x = 2 * base.size * box.left / 64; x <= 2 * base.size * box.right / 64; x++)
            v_prefetch_span(base.data, y * base.pitch + 64 * (intptr_t)x, 64);
}

static unsigned lay_patches(const filling *job, const slot *first, const slot *end,
                            mt_rows sheet_rows, mt_patch_scratch *scratch) {
    const mt_halving *h = job->halving;
    const int margin = mt_patch_margin(&job->patching);
    const mt_patch_source source = {h->from, h->level == 1 ? &h->chain->recoding.load : NULL};
    unsigned findings = 0;
    for (const slot *s = first; s < end; s++) {
        if (source.load && s + 1 < end)
            prefetch_under(h->from.values, s[1].piece->box);
        findings |= mt_make_patch(&job->patching, &source, s->piece, scratch,
                                  mt_rows_from(sheet_rows, 2 * s->x - margin, 2 * s->y - margin),
                                  (float *)mt_piece_rows(h->to.weights, s->piece).data);
    }
    return findings;
}

static void cut_out_pieces(const filling *job, const slot *first, const slot *end,
                           const sheet *from) {
    const mt_halving *h = job->halving;
    const mt_rows carried = mt_rows_of(&from->carried), stored = mt_rows_of(&from->stored),
                  target = mt_rows_of(&h->chain->targets[h->level - 1]), values = h->to.values;
    const mt_bitmap *shared = &job->sheets->regions->levels[h->level].shared;
    for (const slot *s = first; s < end; s++) {
        mt_copy_rows(mt_rows_from(carried, s->x, s->y), mt_piece_rows(values, s->piece),
                     mt_box_width(s->piece->box), mt_box_height(s->piece->box));
        mt_write_piece(s->piece, mt_rows_from(stored, s->x, s->y), shared, target);
    }
}

/* Between a sheet's border and its pieces. Between two pieces there is a patch's margin. */
static int edge_of(const filling *job) {
    return (mt_patch_margin(&job->patching) + 1) / 2;
}

static void halve_sheet(mt_call *call, void *argument, int index) {
    filling *job = argument;
    const mt_halving *h = job->halving;
    const slot *first = job->slots + (index ? job->ends[index - 1] : 0),
               *end = job->slots + job->ends[index];
    sheet *own = job->sheets->sheets;
    for (int i = 1; atomic_exchange(&own->is_taken, true); i++)
        own = &job->sheets->sheets[i % job->sheets->count];
    mt_image stored = own->stored;
    stored.width = stored.height = 0;
    for (const slot *s = first; s < end; s++) {
        stored.width = mt_max(stored.width, s->x + mt_box_width(s->piece->box) + edge_of(job));
        stored.height = mt_max(stored.height, s->y + mt_box_height(s->piece->box) + edge_of(job));
    }
    const bool loads = h->level == 1 && own->texels.data;
    mt_chain chain = loads ? *h->chain : mt_chain_from(h->chain, h->level - 1, own->floats);
    if (loads)
        chain.source = own->texels;
    if (job->lone)
        chain.filter = mt_filter_of(MULTUM_FILTER_BOX, false);
    chain.wrap_u = chain.wrap_v = MULTUM_WRAP_CLAMP;
    chain.count = 1, chain.targets = &stored, chain.carry = own->carried;
    chain.carry.width = stored.width, chain.source.width = 2 * stored.width;
    chain.carry.height = stored.height, chain.source.height = 2 * stored.height;
    unsigned findings = 0;
    job->findings |= lay_patches(job, first, end, mt_rows_of(&chain.source), own->scratch);
    if (mt_make_chain(call, &chain, &findings))
        cut_out_pieces(job, first, end, own);
    job->findings |= loads ? findings : 0;
    own->is_taken = false;
}

/* Lays the slots on shelves. Returns how many sheets they fill. */
static int pack(const filling *job, size_t count) {
    const mt_image *room = &job->sheets->sheets->stored;
    const int gap = mt_patch_margin(&job->patching), edge = edge_of(job);
    int x = room->width, y = 0, bottom = room->height, sheets = 0;
    for (size_t i = 0; i < count; i++) {
        slot *s = &job->slots[i];
        const int width = mt_box_width(s->piece->box), height = mt_box_height(s->piece->box);
        if (x + width + edge > room->width) {
            x = edge, y = bottom + gap;
            if (y + height + edge > room->height)
                y = edge, sheets++;
            bottom = y + height;
        }
        s->x = x, s->y = y;
        x += width + gap;
        job->ends[sheets - 1] = i + 1;
    }
    return sheets;
}

static bool takes(const filling *job, const mt_piece *piece) {
    const mt_regions *regions = job->sheets->regions;
    const mt_box bounds = regions->levels[job->halving->level].regions[piece->region].bounds;
    return regions->opaque[piece->region] == job->halving->opaque &&
           (mt_box_area(bounds) == 1) == job->lone && !mt_box_is_empty(piece->box);
}

/* Tallest first, so that shelves waste little. Returns how many there are. */
static size_t sort_pieces(const filling *job) {
    const mt_halving *h = job->halving;
    const mt_piece *pieces = job->sheets->regions->levels[h->level].pieces;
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
            job->slots[next[mt_box_height(p->box)]++].piece = p;
    return count;
}

bool mt_halve_pieces(mt_call *call, mt_patch_sheets *sheets, const mt_halving *h,
                     unsigned *findings) {
    const size_t most = h->end_piece - h->first_piece;
    filling job = {sheets,
                   h,
                   false,
                   *h->patching,
                   mt_allocate(call, most * sizeof *job.slots),
                   mt_allocate(call, most * sizeof *job.ends)};
    for (int lone = 0; lone < 2 && mt_ok(call); lone++) {
        job.lone = lone, job.patching.border.reach = lone ? 1 : h->patching->border.reach;
        const int count = pack(&job, sort_pieces(&job));
        /* Never more work than there are sheets for. */
        const size_t texels =
            mt_min_size(4UL * SHEET_WIDTH * SHEET_HEIGHT,
                        sheets->regions->levels->texel_count / (size_t)mt_max(count, 1));
        if (count)
            mt_run_tasks(call, (mt_tasks){"filter", count, texels, MT_MIB, .is_serial = true},
                         halve_sheet, &job);
    }
    mt_release(call, job.ends);
    mt_release(call, job.slots);
    *findings |= job.findings;
    return mt_ok(call);
}
