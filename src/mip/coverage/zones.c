/* Each region of an atlas has zones of its own, so that one sprite's gain cannot make up for
 * another's loss, nor a gutter's for either. A texel that several cover goes to the first. */
#include "mip/coverage/zones.h"

#include "base/memory.h"
#include "mip/atlas/regions.h"

/* A smaller region has too few texels to keep its own area, and shares zones with the others. */
enum { LEAST_REGION_TEXELS = 16 };

typedef struct zoning {
    mt_zones *zones;
    const mt_region_level *regions; /* NULL if every texel counts */
    mt_bitmap taken;
    size_t words; /* of the masks so far */
} zoning;

static int tiles_along(int side, int most) {
    return side <= most ? 1 : mt_ceil_div(side, most - 2 * MT_COVERAGE_OVERLAP);
}

/* Takes the texels of `region`, or of any if that is negative, that no zone has yet. */
static void take_texels(zoning *job, int region, mt_zone *zone) {
    const mt_box box = zone->box;
    const mt_bitmap *mask = &zone->mask;
    mt_clear_bitmap(mask);
    if (region >= 0)
        mt_mark_region(job->regions, (uint32_t)region, box, mask);
    zone->texels = 0;
    for (int y = 0; y < mask->height; y++) {
        for (int x = 0; x < mask->width; x += 64) {
            uint64_t *word = mt_word_at(mask, x, y);
            if (region < 0)
                *word = mt_bits_at(&job->regions->covered, box.left + x, box.top + y) &
                        mt_low_bits(mt_min(mask->width - x, 64));
            *word &= ~mt_bits_at(&job->taken, box.left + x, box.top + y);
            mt_set_bits(&job->taken, box.left + x, box.top + y, *word);
            zone->texels += __builtin_popcountll(*word);
        }
    }
}

/* Until the zones have memory, this only counts what they may need. */
static void cut_view(zoning *job, int region, mt_box view, mt_box finer_view) {
    mt_zones *zones = job->zones;
    const int width = mt_box_width(view), height = mt_box_height(view);
    const int across = tiles_along(width, MT_COVERAGE_WIDTH),
              down = tiles_along(height, MT_COVERAGE_HEIGHT);
    for (int i = 0; i < across * down; i++) {
        const int column = i % across, row = i / across;
        const mt_box box = {width * column / across, height * row / down,
                            width * (column + 1) / across, height * (row + 1) / down};
        mt_zone zone = {mt_box_moved(box, view.left, view.top), view, finer_view,
                        .texels = (int)mt_box_area(box)};
        if (job->regions) {
            zone.mask = mt_bitmap_shape(mt_box_width(box), mt_box_height(box));
            if (zones->list)
                zone.mask.words = zones->words + job->words, take_texels(job, region, &zone);
            if (zones->list && (!zone.texels || (size_t)zone.texels == mt_box_area(box)))
                zone.mask = (mt_bitmap){0};
            job->words += mt_bitmap_words(&zone.mask);
        }
        if (zones->list)
            zones->list[zones->count] = zone;
        zones->count += zone.texels > 0;
    }
}

static void cut_level(zoning *job, const mt_pyramid *pyramid, int level) {
    job->zones->count = 0, job->words = 0;
    for (uint32_t i = 0; job->regions && i < pyramid->regions->count; i++) {
        const mt_box bounds = job->regions->regions[i].bounds;
        if (mt_box_area(bounds) >= LEAST_REGION_TEXELS)
            cut_view(job, (int)i, bounds, job->regions[-1].regions[i].bounds);
    }
    const mt_image *image = &pyramid->levels[level], *finer = image - 1;
    cut_view(job, -1, (mt_box){0, 0, image->width, image->height},
             (mt_box){0, 0, finer->width, finer->height});
}

bool mt_find_zones(mt_call *call, const mt_pyramid *pyramid, int level, mt_zones *zones) {
    const mt_regions *regions = pyramid->regions;
    zoning job = {zones, regions && level < regions->level_count ? &regions->levels[level] : NULL};
    *zones = (mt_zones){0};
    cut_level(&job, pyramid, level);
    zones->list = mt_allocate(call, (size_t)zones->count * sizeof *zones->list);
    if (job.regions) {
        zones->words = mt_allocate(call, job.words * sizeof *zones->words);
        mt_allocate_bitmap(call, job.regions->width, job.regions->height, &job.taken);
    }
    if (!mt_ok(call))
        return false;
    cut_level(&job, pyramid, level);
    mt_release(call, job.taken.words);
    return true;
}

void mt_release_zones(mt_call *call, const mt_zones *zones) {
    mt_release(call, zones->words);
    mt_release(call, zones->list);
}
