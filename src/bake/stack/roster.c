#include "bake/stack/roster.h"

#include "bake/stack/order.h"
#include "base/memory.h"

#include <stdlib.h>

static int side_on(int side, int level) {
    return (int)mt_level_side((uint32_t)side, (uint32_t)level);
}

static bool fits_level(const mt_entry *entry, const mt_entry *base, int level) {
    return entry->header.image.width == side_on(base->header.image.width, level) &&
           entry->header.image.height == side_on(base->header.image.height, level);
}

/* Shares `count` inputs among the levels. A volume's slices halve. */
static bool count_levels(mt_call *call, int count, bool is_volume, mt_roster *roster) {
    const int levels = roster->level_count;
    for (int images = count / levels; roster->starts[levels] < count; images++)
        for (int i = 0; i < levels; i++)
            roster->starts[i + 1] =
                roster->starts[i] + side_on(mt_max(images, 1), is_volume ? i : 0);
    return roster->starts[levels] == count ||
           MT_FAIL(call, ARGUMENT, "%d inputs do not make %d levels%s", count, levels,
                   is_volume ? ", each with half the slices of the one before"
                             : " of every image; give them all, or change --given-levels");
}

/* Blames the first input that is wrong, if they come image by image or else level by level. */
static bool blame_size(mt_call *call, const mt_roster *roster, bool is_volume) {
    const mt_entry *entries = roster->entries;
    const int levels = roster->level_count;
    const bool by_level =
        is_volume || (roster->starts[1] > 1 && fits_level(&entries[1], entries, 0));
    int i = 0, level = 0;
    while (i + 1 < roster->starts[levels] && fits_level(&entries[i], entries, level))
        i++, level = by_level             ? level + (i == roster->starts[level + 1])
                     : level + 1 < levels ? level + 1
                                          : 0;
    const mt_image *wrong = &entries[i].header.image, *base = &entries[0].header.image;
    call->subject = mt_entry_name(&entries[i]);
    if (level)
        return MT_FAIL(call, ARGUMENT, "is %dx%d, but level %d of %s must be %dx%d; resize it",
                       wrong->width, wrong->height, level, mt_entry_name(entries),
                       side_on(base->width, level), side_on(base->height, level));
    return MT_FAIL(call, ARGUMENT, "is %dx%d, but must be %dx%d like %s; resize it", wrong->width,
                   wrong->height, base->width, base->height, mt_entry_name(entries));
}

static bool sort_into_levels(mt_call *call, bool is_volume, mt_roster *roster) {
    const int levels = roster->level_count, count = roster->starts[levels];
    const mt_entry *entries = roster->entries, *base = entries;
    for (const mt_entry *entry = entries; entry < entries + count; entry++)
        if (entry->header.image.width + entry->header.image.height >
            base->header.image.width + base->header.image.height)
            base = entry;
    const uint32_t most =
        mt_full_level_count((uint32_t)base->header.image.width, (uint32_t)base->header.image.height,
                            is_volume ? (uint32_t)roster->starts[1] : 1);
    call->subject = mt_entry_name(base);
    if ((uint32_t)levels > most)
        return MT_FAIL(call, ARGUMENT,
                       "is %dx%d, which has %u levels, not %d; lower --given-levels",
                       base->header.image.width, base->header.image.height, most, levels);
    mt_entry *sorted = mt_allocate(call, (size_t)count * sizeof *sorted);
    int filled[MULTUM_MAX_LEVELS] = {0};
    if (!sorted)
        return false;
    for (int i = 0; i < count; i++) {
        int level = 0;
        while (level < levels && (!fits_level(&entries[i], base, level) ||
                                  filled[level] == mt_inputs_on_level(roster, level)))
            level++;
        if (level == levels)
            return blame_size(call, roster, is_volume);
        sorted[roster->starts[level] + filled[level]++] = entries[i];
    }
    mt_release(call, entries);
    roster->entries = sorted;
    return true;
}

/* A quarter of the panorama's width. For Direct3D it is rounded, so that the face that is written
 * has sides that are multiples of 4, whatever --max-size leaves out. */
static int default_face_size(int panorama_width, const multum_bake_options *options) {
    const int side = mt_max(panorama_width / 4, 1);
    if (options->target != MULTUM_TARGET_DESKTOP)
        return side;
    const uint32_t limit = options->max_size ? options->max_size : UINT32_MAX;
    int left_out = 0;
    while ((uint32_t)side >> left_out > limit)
        left_out++;
    if ((side >> left_out) % 4 == 0 || limit < 4)
        return side;
    const size_t raised = mt_round_up((size_t)(side >> left_out), 4);
    return (int)(raised > limit ? raised - 4 : raised) << left_out;
}

static bool find_cubes(mt_call *call, const multum_assembly *assembly,
                       const multum_bake_options *options, mt_roster *roster) {
    const int width = roster->width, height = roster->height, images = roster->starts[1];
    roster->faces = 6;
    roster->has_panoramas = width > height && abs(width - 2 * height) <= 2;
    if (roster->has_panoramas) {
        roster->width = roster->height =
            assembly->face_size ? (int)assembly->face_size : default_face_size(width, options);
        return roster->width >> (roster->level_count - 1) ||
               MT_FAIL(call, ARGUMENT,
                       "faces of %dx%d have fewer than %d levels; raise --face-size", roster->width,
                       roster->width, roster->level_count);
    }
    if (width != height)
        return MT_FAIL(call, ARGUMENT,
                       "is %dx%d; a cube takes six square faces, or an equirectangular panorama "
                       "twice as wide as high",
                       width, height);
    if (images % 6)
        return MT_FAIL(call, ARGUMENT, "is square, so it is a face; a cube has 6, not %d", images);
    if (assembly->face_size && assembly->face_size != (uint32_t)width)
        return MT_FAIL(call, ARGUMENT,
                       "is a face already, and --face-size is for a panorama; use --max-size");
    roster->layers = images / 6;
    for (int i = 0; i < roster->level_count && !assembly->keep_order; i++)
        if (!mt_order_faces(call, roster->entries + roster->starts[i], images, &roster->reordered))
            return false;
    return true;
}

bool mt_make_roster(mt_call *call, const multum_assembly *assembly, const mt_picture *decoded,
                    const multum_bake_options *options, mt_roster *roster) {
    const int count = (int)assembly->input_count;
    const bool is_volume = assembly->arrangement == MULTUM_ARRANGE_VOLUME,
               is_cube = assembly->arrangement == MULTUM_ARRANGE_CUBE;
    *roster = (mt_roster){.level_count = mt_max((int)assembly->given_levels, 1), .faces = 1};
    if (!count_levels(call, count, is_volume, roster))
        return false;
    roster->entries = mt_list_entries(call, assembly->inputs, decoded, count, options);
    if (!roster->entries ||
        (!assembly->keep_order &&
         !mt_order_numbers(call, roster->entries, count, &roster->reordered)) ||
        !sort_into_levels(call, is_volume, roster))
        return false;
    roster->width = roster->entries->header.image.width;
    roster->height = roster->entries->header.image.height;
    roster->depth = is_volume ? roster->starts[1] : 1;
    roster->layers = is_volume ? 1 : roster->starts[1];
    call->subject = mt_entry_name(roster->entries);
    if (is_cube && !find_cubes(call, assembly, options, roster))
        return false;
    call->subject = NULL;
    return roster->layers == 1 || assembly->array ||
           MT_FAIL(call, ARGUMENT, "the inputs make %d %s; add --array to keep them as layers",
                   roster->layers, is_cube ? "cubes" : "images");
}
