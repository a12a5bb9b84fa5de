/* Cuts a level into zones that fit a tile.
 *
 * Each region of an atlas has zones of its own, so that one sprite's gain cannot make up for
 * another's loss, nor a gutter's for either. A texel that several regions cover goes to the first.
 * A last grid over the whole level takes what is left, which in a plain image is everything.
 *
 * The level is cut twice: once to count the zones and their masks, and once to fill them in. */
#include "mip/coverage/zones.h"

#include "base/memory.h"
#include "mip/atlas/regions.h"

/* A smaller region has too few texels to keep its own area, and shares zones with the others. */
enum { MIN_REGION_TEXELS = 16 };

enum { ANY_REGION = -1, WORD_BITS = 64 };

typedef struct zone_builder {
    mt_zones *zones;                /* its list is NULL while counting */
    const mt_region_level *regions; /* NULL in a plain image */
    mt_bitmap claimed;              /* the level's texels that are in a zone already */
    size_t mask_words;              /* used so far */
} zone_builder;

static int zones_along(int side, int tile_side) {
    return side <= tile_side ? 1 : mt_ceil_div(side, tile_side - 2 * MT_COVERAGE_OVERLAP);
}

/* Sets a zone's mask and count to the texels of `region` in its box that are still unclaimed. */
static void claim_texels(zone_builder *builder, int region, mt_zone *zone) {
    const mt_box box = zone->box;
    const mt_bitmap *mask = &zone->mask;
    mt_clear_bitmap(mask);
    if (region != ANY_REGION)
        mt_mark_region(builder->regions, (uint32_t)region, box, mask);
    zone->texels = 0;
    for (int y = 0; y < mask->height; y++) {
        for (int x = 0; x < mask->width; x += WORD_BITS) {
            uint64_t *word = mt_word_at(mask, x, y);
            if (region == ANY_REGION)
                *word = mt_bits_at(&builder->regions->covered, box.left + x, box.top + y) &
                        mt_low_bits(mt_min(mask->width - x, WORD_BITS));
            *word &= ~mt_bits_at(&builder->claimed, box.left + x, box.top + y);
            mt_set_bits(&builder->claimed, box.left + x, box.top + y, *word);
            zone->texels += __builtin_popcountll(*word);
        }
    }
}

static void add_zone(zone_builder *builder, int region, mt_zone zone) {
    mt_zones *zones = builder->zones;
    if (builder->regions)
        zone.mask = mt_bitmap_shape(mt_box_width(zone.box), mt_box_height(zone.box));
    if (builder->regions && zones->list) {
        zone.mask.words = zones->mask_words + builder->mask_words;
        claim_texels(builder, region, &zone);
        if (!zone.texels)
            return;
        if ((size_t)zone.texels == mt_box_area(zone.box))
            zone.mask = (mt_bitmap){0};
    }
    builder->mask_words += mt_bitmap_words(&zone.mask);
    if (zones->list)
        zones->list[zones->count] = zone;
    zones->count++;
}

/* Cuts `bounds` into a grid of zones of nearly equal size. */
static void add_grid(zone_builder *builder, int region, mt_box bounds, mt_box finer_bounds) {
    const int width = mt_box_width(bounds);
    const int height = mt_box_height(bounds);
    const int columns = zones_along(width, MT_COVERAGE_TILE_WIDTH);
    const int rows = zones_along(height, MT_COVERAGE_TILE_HEIGHT);
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            const mt_box box = {
                .left = bounds.left + width * column / columns,
                .top = bounds.top + height * row / rows,
                .right = bounds.left + width * (column + 1) / columns,
                .bottom = bounds.top + height * (row + 1) / rows,
            };
            const mt_zone zone = {
                .box = box,
                .readable = bounds,
                .finer_readable = finer_bounds,
                .texels = (int)mt_box_area(box),
            };
            add_zone(builder, region, zone);
        }
    }
}

static mt_box whole_image(const mt_image *image) {
    return (mt_box){.right = image->width, .bottom = image->height};
}

static void cut_level(zone_builder *builder, const mt_pyramid *pyramid, int level) {
    builder->zones->count = 0;
    builder->mask_words = 0;
    const mt_regions *atlas = builder->regions ? pyramid->regions : NULL;
    for (uint32_t region = 0; atlas && region < atlas->count; region++) {
        const mt_box bounds = atlas->levels[level].regions[region].bounds;
        const mt_box finer_bounds = atlas->levels[level - 1].regions[region].bounds;
        if (mt_box_area(bounds) >= MIN_REGION_TEXELS)
            add_grid(builder, (int)region, bounds, finer_bounds);
    }
    add_grid(builder, ANY_REGION, whole_image(&pyramid->levels[level]),
             whole_image(&pyramid->levels[level - 1]));
}

bool mt_find_zones(mt_call *call, const mt_pyramid *pyramid, int level, mt_zones *zones) {
    *zones = (mt_zones){0};
    zone_builder builder = {.zones = zones};
    /* On its last levels an atlas's regions have merged, and it is cut like a plain image. */
    if (pyramid->regions && level < pyramid->regions->level_count)
        builder.regions = &pyramid->regions->levels[level];
    cut_level(&builder, pyramid, level);
    zones->list = mt_allocate(call, (size_t)zones->count * sizeof *zones->list);
    if (builder.regions) {
        zones->mask_words = mt_allocate(call, builder.mask_words * sizeof *zones->mask_words);
        mt_allocate_bitmap(call, builder.regions->width, builder.regions->height, &builder.claimed);
    }
    if (!mt_ok(call))
        return false;
    cut_level(&builder, pyramid, level);
    mt_release(call, builder.claimed.words);
    return true;
}

void mt_release_zones(mt_call *call, const mt_zones *zones) {
    mt_release(call, zones->mask_words);
    mt_release(call, zones->list);
}
