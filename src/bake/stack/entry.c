#include "bake/stack/entry.h"

#include "bake/base.h"
#include "base/memory.h"
#include "base/scheduler.h"
#include "import/read.h"

#include <stdio.h>

typedef struct listing {
    mt_entry *entries;
    const multum_bake_options *options;
} listing;

static bool read_input(const mt_entry *entry, mt_decoding *decoding) {
    const multum_input *input = entry->input;
    decoding->call->subject = mt_entry_name(entry);
    decoding->keeps_sign = entry->keeps_sign;
    if (entry->decoded)
        decoding->picture = *entry->decoded;
    else if (input->image.texels)
        mt_view_image(decoding->call, &input->image, &decoding->picture);
    else
        mt_read_picture(decoding, &input->source);
    decoding->call->subject = mt_entry_name(entry);
    return mt_ok(decoding->call);
}

/* Whether converting its colour space leaves a picture's format and curve as its header has them.
 */
static bool converts_like_a_profile(const mt_picture *picture) {
    return picture->space_is_profile && picture->transfer != MULTUM_TRANSFER_LINEAR;
}

static void read_header(mt_call *call, void *argument, int index) {
    const listing *list = argument;
    mt_entry *entry = &list->entries[index];
    mt_decoding decoding = {.call = call, .admit = mt_stop_at_header};
    if (!mt_input_is_given(entry->input) || !read_input(entry, &decoding))
        return;
    mt_picture *header = &entry->header;
    *header = decoding.picture;
    const mt_image stored = header->image;
    const bool sideways = mt_lies_sideways(header) && !list->options->ignore_orientation;
    header->image = mt_tight_image(NULL, stored.format, sideways ? stored.height : stored.width,
                                   sideways ? stored.width : stored.height);
    entry->has_profile = header->profile || header->color_space.name;
    /* A conversion that changes the format or the curve is settled now, as in a bake of the file
     * alone. Any other waits for the role, as an ICC profile does. */
    mt_plan alone;
    if (header->color_space.name && !converts_like_a_profile(header) &&
        mt_make_plan(call, header, entry->input->source.path, NULL, list->options, &alone)) {
        entry->converts = mt_plan_converts(&alone, header);
        if (entry->converts)
            mt_apply_color_space(call, header);
    }
    header->profile = NULL;
    header->orientation = 0;
    header->cmyk = false;
}

mt_entry *mt_list_entries(mt_call *call, const multum_input *inputs, const mt_picture *decoded,
                          int count, const multum_bake_options *options) {
    listing list = {.entries = mt_allocate(call, (size_t)count * sizeof(mt_entry)),
                    .options = options};
    if (!list.entries)
        return NULL;
    for (int i = 0; i < count; i++) {
        list.entries[i] = (mt_entry){.input = &inputs[i],
                                     .decoded = decoded ? &decoded[i] : NULL,
                                     .index = i,
                                     .keeps_sign = mt_keeps_sign(options)};
        snprintf(list.entries[i].label, sizeof list.entries[i].label, "input %d", i);
    }
    return mt_run_tasks(call, (mt_tasks){.stage = "read", .count = count}, read_header, &list)
               ? list.entries
               : NULL;
}

static bool convert_color_space(mt_call *call, const mt_entry *entry, mt_picture *picture) {
    const void *stored = picture->image.data;
    if (!mt_apply_color_space(call, picture))
        return false;
    if (!entry->input->image.texels)
        mt_release(call, stored);
    return true;
}

/* For a conversion that was not settled with the header, now that the role turns out to be colour.
 */
static bool convert_late(mt_call *call, const mt_entry *entry, mt_picture *picture) {
    if (converts_like_a_profile(picture))
        return convert_color_space(call, entry, picture);
    return MT_FAIL(call, ARGUMENT,
                   "has a name or a depth like data, but holds colour that is tagged %s; give "
                   "--role color or --role data",
                   picture->color_space.name);
}

bool mt_read_entry(mt_call *call, const mt_entry *entry, mt_reading *reading, mt_picture *picture) {
    mt_decoding decoding = {.call = call, .admit = mt_admit_if_room};
    bool differs;
    if (!read_input(entry, &decoding))
        return false;
    *picture = decoding.picture;
    if (entry->converts && !convert_color_space(call, entry, picture))
        return false;
    const bool turns = picture->orientation > 1 && !reading->ignore_orientation;
    /* Each profile is treated as in a bake of its file alone. */
    mt_plan alone = {.profile_use = MT_IGNORE_PROFILE};
    if ((reading->managed && (picture->profile || picture->color_space.name) &&
         !mt_make_plan(call, picture, entry->input->source.path, NULL, reading->managed, &alone)) ||
        !mt_convert_to_rgb(call, picture, alone.profile_use, &differs) ||
        (turns && !mt_turn_upright(call, picture)))
        return false;
    if (differs)
        *(alone.profile_use == MT_APPLY_PROFILE ? &reading->profile_converted
                                                : &reading->profile_set_aside) = true;
    if (mt_plan_converts(&alone, picture) && !convert_late(call, entry, picture))
        return false;
    reading->notes |= picture->notes;
    if (picture->color_space.name && alone.profile_use == MT_NOTICE_PROFILE)
        reading->gamma_ignored = true;
    if (turns)
        reading->turned_upright = true;
    /* A PNG may give its orientation after its texels. */
    const mt_image *read = &picture->image, *listed = &entry->header.image;
    return (read->width == listed->width && read->height == listed->height &&
            read->format == listed->format) ||
           MT_FAIL(call, UNSUPPORTED,
                   "is %dx%d upright, but its header says %dx%d; export it again, or use "
                   "--ignore-orientation",
                   read->width, read->height, listed->width, listed->height);
}

mt_sample mt_wider_sample(mt_sample a, mt_sample b) {
    const mt_sample low = a < b ? a : b, high = a < b ? b : a;
    return low == MT_U16 && high == MT_F16 ? MT_F32 : high;
}
