/* The pieces are sorted by height and packed on shelves, sheet after sheet. Each sheetful is then
 * one task: lay its patches, halve it, and cut out its pieces. Positions and sides in this file
 * are those of the halved sheet. */
#include "mip/atlas/patch_sheet.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "base/vector.h"

/* The width is not a power of two, so that rows fall in different cache sets. */
enum { SHEET_WIDTH = 272, SHEET_HEIGHT = MT_WINDOW_SIDE / 2 };

typedef struct placement {
    const mt_piece *piece;
    int x, y;
} placement;

typedef struct sheet {
    atomic_bool is_taken;
    /* Patches are laid on one of these. The first is for level 0, if none of its sides is odd. */
    mt_image source_texels, source_floats;
    /* The result, both in the target's format and unrounded. */
    mt_image halved_texels, halved_floats;
    mt_patch_scratch *scratch;
} sheet;

struct mt_patch_sheets {
    const mt_regions *regions;
    int count;
    sheet list[];
};

typedef struct sheet_job {
    mt_patch_sheets *sheets;
    const mt_piece_request *request;
    /* Regions that are down to one texel are made separately, with a box filter and no margin, so
     * that the texel is their mean. */
    bool single_texels;
    mt_patch_plan plan;
    placement *placements;
    size_t *sheetful_ends; /* for each sheetful, the index just past its last placement */
    atomic_uint findings;
} sheet_job;

mt_chain mt_chain_from(const mt_chain *whole, int level, mt_image planes) {
    mt_chain before = *whole;
    before.count = level;
    planes.format = mt_planes_format(whole->recoding.load);
    return mt_continue_chain(&before, planes);
}

/* What lies between patches is filtered too, and stray denormals there would be slow. */
static bool allocate_cleared(mt_call *call, mt_image *image, int width, int height,
                             multum_format format) {
    *image = (mt_image){.width = width, .height = height, .format = format};
    if (!mt_allocate_image(call, image))
        return false;
    memset(image->data, 0, mt_image_bytes(image));
    return true;
}

static bool is_power_of_two(int side) {
    return (side & (side - 1)) == 0;
}

static bool allocate_sheet(mt_call *call, const mt_regions *regions, const mt_chain *chain,
                           sheet *result) {
    const mt_region_level *base = &regions->levels[0];
    const mt_region_level *level_1 = &regions->levels[1];
    /* A small atlas gets a smaller sheet, which still holds its largest piece. */
    const int widest = mt_min(level_1->width, MT_PIECE_SIDE) + chain->filter->radius;
    const int tallest = mt_min(level_1->height, MT_PIECE_SIDE) + chain->filter->radius;
    const size_t total_width = level_1->piece_count * (size_t)widest;
    const size_t shelves = total_width / SHEET_WIDTH + 1;
    const int width = (int)mt_min_size(total_width, SHEET_WIDTH);
    const int height = (int)mt_min_size(shelves * (size_t)tallest, SHEET_HEIGHT);

    *result = (sheet){.scratch = mt_allocate(call, sizeof *result->scratch)};
    if (!result->scratch)
        return false;
    if (is_power_of_two(base->width) && is_power_of_two(base->height))
        memset(result->scratch->core_areas, 0, sizeof result->scratch->core_areas);
    else
        memset(result->scratch, 0, sizeof *result->scratch);

    const bool starts_even = !mt_halves_unevenly(base->width) && !mt_halves_unevenly(base->height);
    if (starts_even && !allocate_cleared(call, &result->source_texels, 2 * width, 2 * height,
                                         chain->source.format))
        return false;
    const multum_format floats = mt_planes_format(chain->recoding.load);
    return allocate_cleared(call, &result->source_floats, 2 * width, 2 * height, floats) &&
           allocate_cleared(call, &result->halved_texels, width, height, chain->targets->format) &&
           allocate_cleared(call, &result->halved_floats, width, height, floats);
}

mt_patch_sheets *mt_allocate_patch_sheets(mt_call *call, const mt_regions *regions,
                                          const mt_chain *chain) {
    const int count = mt_workers_for(call, regions->levels[0].texel_count);
    mt_patch_sheets *sheets = mt_allocate(call, sizeof *sheets + count * sizeof(sheet));
    if (!sheets)
        return NULL;
    sheets->regions = regions;
    sheets->count = count;
    for (int i = 0; i < count; i++)
        if (!allocate_sheet(call, regions, chain, &sheets->list[i]))
            return NULL;
    return sheets;
}

void mt_release_patch_sheets(mt_call *call, const mt_patch_sheets *sheets) {
    for (int i = sheets->count; i-- > 0;) {
        mt_release(call, sheets->list[i].halved_floats.data);
        mt_release(call, sheets->list[i].halved_texels.data);
        mt_release(call, sheets->list[i].source_floats.data);
        mt_release(call, sheets->list[i].source_texels.data);
        mt_release(call, sheets->list[i].scratch);
    }
    mt_release(call, sheets);
}

/* Prefetches the texels of level 0 under a box of level 1. Their rows are too short and too far
 * apart for the processor to predict. */
static void prefetch_under(mt_rows base, mt_box box) {
    const size_t first_line = 2 * base.size * box.left / MT_CACHE_LINE;
    const size_t last_line = 2 * base.size * box.right / MT_CACHE_LINE;
    for (int y = 2 * box.top; y < 2 * box.bottom; y++)
        for (size_t line = first_line; line <= last_line; line++)
            v_prefetch_span(base.data, y * base.pitch + MT_CACHE_LINE * (intptr_t)line,
                            MT_CACHE_LINE);
}

/* Returns the MT_SAW_ bits that making the patches met. */
static unsigned lay_patches(const sheet_job *job, const placement *first, const placement *end,
                            mt_rows to, mt_patch_scratch *scratch) {
    const mt_piece_request *request = job->request;
    const int margin = mt_patch_margin(&job->plan);
    const mt_patch_source source = {.texels = request->from,
                                    .load = request->level == 1 ? &request->chain->recoding.load
                                                                : NULL};
    unsigned findings = 0;
    for (const placement *place = first; place < end; place++) {
        if (source.load && place + 1 < end)
            prefetch_under(request->from.values, place[1].piece->box);
        const mt_rows patch = mt_rows_from(to, 2 * place->x - margin, 2 * place->y - margin);
        float *areas = (float *)mt_piece_rows(request->to.areas, place->piece).data;
        findings |= mt_make_patch(&job->plan, &source, place->piece, scratch, patch, areas);
    }
    return findings;
}

static void cut_out_pieces(const sheet_job *job, const placement *first, const placement *end,
                           const sheet *from) {
    const mt_piece_request *request = job->request;
    const mt_rows floats = mt_rows_of(&from->halved_floats);
    const mt_rows texels = mt_rows_of(&from->halved_texels);
    const mt_rows target = mt_rows_of(&request->chain->targets[request->level - 1]);
    const mt_bitmap *shared = &job->sheets->regions->levels[request->level].shared;
    for (const placement *place = first; place < end; place++) {
        const mt_piece *piece = place->piece;
        mt_copy_rows(mt_rows_from(floats, place->x, place->y),
                     mt_piece_rows(request->to.values, piece), mt_box_width(piece->box),
                     mt_box_height(piece->box));
        mt_write_piece(piece, mt_rows_from(texels, place->x, place->y), shared, target);
    }
}

/* The room between the sheet's edge and a piece: one margin, halved and rounded up. */
static int edge_gap(const sheet_job *job) {
    return (mt_patch_margin(&job->plan) + 1) / 2;
}

/* A task does not know which worker runs it, so it takes any sheet that is free. */
static sheet *take_sheet(mt_patch_sheets *sheets) {
    int i = 0;
    while (atomic_exchange(&sheets->list[i].is_taken, true))
        i = (i + 1) % sheets->count;
    return &sheets->list[i];
}

static void downsample_sheetful(mt_call *call, void *argument, int index) {
    sheet_job *job = argument;
    const mt_piece_request *request = job->request;
    const placement *first = job->placements + (index ? job->sheetful_ends[index - 1] : 0);
    const placement *end = job->placements + job->sheetful_ends[index];
    int width = 0; /* of the part of the sheet that is used */
    int height = 0;
    for (const placement *place = first; place < end; place++) {
        width = mt_max(width, place->x + mt_box_width(place->piece->box) + edge_gap(job));
        height = mt_max(height, place->y + mt_box_height(place->piece->box) + edge_gap(job));
    }

    sheet *own = take_sheet(job->sheets);
    const bool from_texels = request->level == 1 && own->source_texels.data;
    mt_chain chain = *request->chain;
    if (from_texels)
        chain.source = own->source_texels;
    else
        chain = mt_chain_from(request->chain, request->level - 1, own->source_floats);
    if (job->single_texels)
        chain.filter = mt_filter_of(MULTUM_FILTER_BOX, false);
    const mt_image target = mt_crop(own->halved_texels, 0, 0, width, height);
    chain.source = mt_crop(chain.source, 0, 0, 2 * width, 2 * height);
    chain.carry = mt_crop(own->halved_floats, 0, 0, width, height);
    chain.targets = &target;
    chain.count = 1;
    chain.wrap_u = MULTUM_WRAP_CLAMP;
    chain.wrap_v = MULTUM_WRAP_CLAMP;

    job->findings |= lay_patches(job, first, end, mt_rows_of(&chain.source), own->scratch);
    unsigned findings = 0;
    if (mt_make_chain(call, &chain, &findings))
        cut_out_pieces(job, first, end, own);
    if (from_texels)
        job->findings |= findings;
    own->is_taken = false;
}

/* Gives each of the sorted placements a position, and returns the number of sheetfuls. */
static int pack_shelves(const sheet_job *job, size_t count) {
    const mt_image *room = &job->sheets->list[0].halved_texels;
    const int gap = mt_patch_margin(&job->plan); /* two margins, halved */
    const int edge = edge_gap(job);
    /* Starting as if a sheet were full makes the first piece open a new one. */
    int x = room->width;
    int shelf_top = 0;
    int shelf_bottom = room->height;
    int sheetfuls = 0;
    for (size_t i = 0; i < count; i++) {
        placement *place = &job->placements[i];
        const int width = mt_box_width(place->piece->box);
        const int height = mt_box_height(place->piece->box);
        if (x + width + edge > room->width) {
            x = edge;
            shelf_top = shelf_bottom + gap;
            if (shelf_top + height + edge > room->height) {
                shelf_top = edge;
                sheetfuls++;
            }
            shelf_bottom = shelf_top + height;
        }
        place->x = x;
        place->y = shelf_top;
        x += width + gap;
        job->sheetful_ends[sheetfuls - 1] = i + 1;
    }
    return sheetfuls;
}

static bool is_wanted(const sheet_job *job, const mt_piece *piece) {
    const mt_regions *regions = job->sheets->regions;
    const mt_box bounds = regions->levels[job->request->level].regions[piece->region].bounds;
    return regions->opaque[piece->region] == job->request->opaque &&
           (mt_box_area(bounds) == 1) == job->single_texels && !mt_box_is_empty(piece->box);
}

/* Lists the wanted pieces in the placements, tallest first, by a counting sort. Returns their
 * number. */
static size_t sort_pieces(const sheet_job *job) {
    const mt_piece_request *request = job->request;
    const mt_piece *pieces = job->sheets->regions->levels[request->level].pieces;
    size_t next[MT_PIECE_SIDE + 1] = {0}; /* by height: first a count, and then an index */
    for (size_t i = request->first_piece; i < request->end_piece; i++)
        if (is_wanted(job, &pieces[i]))
            next[mt_box_height(pieces[i].box)]++;
    size_t count = 0;
    for (int height = MT_PIECE_SIDE; height > 0; height--) {
        count += next[height];
        next[height] = count - next[height];
    }
    if (count == 0)
        return 0;
    for (size_t i = request->first_piece; i < request->end_piece; i++)
        if (is_wanted(job, &pieces[i]))
            job->placements[next[mt_box_height(pieces[i].box)]++].piece = &pieces[i];
    return count;
}

static bool downsample_wanted(mt_call *call, sheet_job *job) {
    const int sheetfuls = pack_shelves(job, sort_pieces(job));
    if (sheetfuls == 0)
        return true;
    /* The sheets were counted from level 0's texels. Claiming more work than that would bring more
     * workers than there are sheets. */
    const size_t all_texels = job->sheets->regions->levels[0].texel_count;
    const mt_tasks tasks = {
        .stage = "filter",
        .count = sheetfuls,
        .texels = mt_min_size(4UL * SHEET_WIDTH * SHEET_HEIGHT, all_texels / (size_t)sheetfuls),
        .bytes = MT_MIB,
        .is_serial = true};
    return mt_run_tasks(call, tasks, downsample_sheetful, job);
}

bool mt_downsample_pieces(mt_call *call, mt_patch_sheets *sheets, const mt_piece_request *request,
                          unsigned *findings) {
    const size_t most = request->end_piece - request->first_piece;
    sheet_job job = {.sheets = sheets, .request = request, .plan = *request->plan};
    job.placements = mt_allocate(call, most * sizeof *job.placements);
    job.sheetful_ends = mt_allocate(call, most * sizeof *job.sheetful_ends);
    if (!mt_ok(call) || !downsample_wanted(call, &job))
        return false;
    job.single_texels = true;
    job.plan.padding.reach = 1;
    if (!downsample_wanted(call, &job))
        return false;
    mt_release(call, job.sheetful_ends);
    mt_release(call, job.placements);
    *findings |= job.findings;
    return true;
}
