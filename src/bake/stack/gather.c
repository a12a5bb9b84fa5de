#include "bake/stack/gather.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "texture/convert.h"
#include "texture/stack.h"

static bool has_alpha(const mt_picture *picture) {
    return mt_format_of(picture->image.format)->channels == (picture->grey ? 2 : 4) &&
           !picture->opaque;
}

static bool is_srgb(const mt_picture *picture) {
    return picture->transfer ? picture->transfer == MULTUM_TRANSFER_SRGB
                             : !mt_is_float(mt_format_of(picture->image.format)->sample);
}

mt_picture mt_common_header(const mt_entry *entries, int count) {
    mt_picture common = entries->header;
    mt_sample sample = MT_U8;
    int channels = 1;
    bool any_grey = false, any_alpha = false;
    for (const mt_entry *entry = entries; entry < entries + count; entry++) {
        const mt_picture *own = &entry->header;
        const mt_format *format = mt_format_of(own->image.format);
        sample = mt_wider_sample(sample, format->sample);
        channels = mt_max(channels, format->channels);
        any_grey |= own->grey, any_alpha |= has_alpha(own);
        common.grey &= own->grey, common.says_data &= own->says_data;
        common.bottom_up &= own->bottom_up, common.premultiplied |= own->premultiplied;
        common.says_normal &= own->says_normal;
        common.says_color |= own->says_color;
        common.is_signed &= own->is_signed;
        common.multiplied_as_stored |= own->multiplied_as_stored;
        common.alpha_is_data |= own->alpha_is_data;
        if (own->transfer != common.transfer)
            common.transfer = MULTUM_TRANSFER_AUTO;
    }
    if (any_grey && !common.grey && channels > 1)
        channels = 4;
    common.color_space = (mt_color_space){0};
    common.opaque = channels > 2 && !any_alpha;
    common.image = mt_tight_image(NULL, mt_plain_format(sample, channels), common.image.width,
                                  common.image.height);
    return common;
}

bool mt_curves_differ(const mt_entry *entries, int count) {
    for (int i = 0; i < count; i++)
        if (entries[i].header.color_space.name ||
            is_srgb(&entries[i].header) != is_srgb(&entries->header))
            return true;
    return false;
}

static multum_primaries primaries_of(const mt_picture *color) {
    return color->primaries == MULTUM_PRIMARIES_NONE ? MULTUM_PRIMARIES_BT709 : color->primaries;
}

bool mt_check_same_color(mt_call *call, const mt_entry *entries, int count,
                         const multum_bake_options *options) {
    const mt_entry *with_alpha = NULL;
    for (const mt_entry *entry = entries; entry < entries + count; entry++) {
        const mt_picture *own = &entry->header;
        call->subject = mt_entry_name(entry);
        if (primaries_of(own) != primaries_of(&entries->header))
            return MT_FAIL(call, UNSUPPORTED,
                           "has other colour primaries than %s; export them in one colour space",
                           mt_entry_name(entries));
        if (!has_alpha(own) || options->alpha)
            continue;
        if (with_alpha && own->premultiplied != with_alpha->header.premultiplied)
            return MT_FAIL(call, UNSUPPORTED,
                           "its alpha is %s, unlike that of %s; export them alike, or give --alpha",
                           own->premultiplied ? "premultiplied" : "straight",
                           mt_entry_name(with_alpha));
        with_alpha = entry;
    }
    call->subject = NULL;
    return true;
}

static bool changes_curve(const mt_gathering *job, const mt_entry *entry) {
    return is_srgb(&entry->header) != is_srgb(job->common);
}

static bool turns_over(const mt_gathering *job, const mt_entry *entry) {
    return job->flip != (entry->header.bottom_up != job->common->bottom_up);
}

static bool place(mt_call *call, const mt_gathering *job, int index, const mt_picture *picture) {
    const mt_entry *entry = &job->entries[index];
    const mt_format *own = mt_format_of(picture->image.format),
                    *common = mt_format_of(job->stack.format);
    const mt_image slot = mt_stacked(job->stack, index);
    mt_image from = turns_over(job, entry) ? mt_flipped(picture->image) : picture->image;
    const int alpha = own->channels == 2 ? 1 : MT_SWIZZLE_ONE;
    const mt_swizzle swizzle = !picture->grey      ? mt_native_swizzle(4)
                               : job->common->grey ? (mt_swizzle){{0, (uint8_t)alpha}}
                                                   : (mt_swizzle){{0, 0, 0, (uint8_t)alpha}};
    const bool curves = job->reading->managed && changes_curve(job, entry);
    if (own->sample == common->sample && !curves)
        return mt_rearrange(call, &from, &slot, swizzle);
    mt_image widened = from;
    widened.format = mt_plain_format(own->sample, common->channels);
    const bool widens = widened.format != from.format;
    if (widens &&
        !(mt_allocate_image(call, &widened) && mt_rearrange(call, &from, &widened, swizzle)))
        return false;
    const mt_recoding recoding = mt_plan_recoding(
        (mt_recoding_request){widened.format, slot.format, .from_srgb = curves && is_srgb(picture),
                              .to_srgb = curves && is_srgb(job->common)});
    mt_convert(call, &widened, &slot, &recoding);
    /* Alpha has no curve, even as a second channel. */
    if (curves && job->common->grey && common->channels == 2)
        mt_move_channel(call, (mt_channel){&widened, 1}, (mt_channel){&slot, 1}, 1, 0);
    if (widens)
        mt_release(call, widened.data);
    return mt_ok(call);
}

static void gather_one(mt_call *call, void *argument, int index) {
    mt_gathering *job = argument;
    const mt_entry *entry = &job->entries[index];
    const bool in_memory = entry->input->image.texels;
    mt_picture picture;
    if (!mt_read_entry(call, entry, job->reading, &picture))
        return;
    if (!job->stack.data) {
        job->stack = picture.image, job->is_borrowed = in_memory;
        return;
    }
    if (place(call, job, index, &picture) && !in_memory)
        mt_release(call, picture.image.data);
}

static void gather_if_managed(mt_call *call, void *argument, int index) {
    const mt_gathering *job = argument;
    if (job->entries[index].has_profile || changes_curve(job, &job->entries[index]))
        gather_one(call, argument, index);
}

static bool run(mt_call *call, mt_gathering *job, mt_task *each) {
    const mt_image *image = &job->entries->header.image;
    const uint64_t cost = job->entries->input->image.texels ? 1 : MT_DECODING_COST;
    const mt_tasks inputs = {"read", job->count,
                             cost * (uint64_t)image->width * (uint64_t)image->height,
                             2 * mt_image_bytes(&job->stack), .is_serial = true};
    mt_run_tasks(call, inputs, each, job);
    return mt_ok(call);
}

bool mt_gather(mt_call *call, mt_gathering *job) {
    const mt_entry *first = job->entries;
    job->stack = first->header.image;
    job->stack.format = job->common->image.format;
    /* A lone picture that needs no change is the stack itself. */
    const bool as_read = job->count == 1 && job->stack.format == first->header.image.format &&
                         !changes_curve(job, first) && !turns_over(job, first);
    return (as_read || mt_allocate_stack(call, &job->stack, job->count)) &&
           run(call, job, gather_one);
}

bool mt_gather_again(mt_call *call, mt_gathering *job) {
    return run(call, job, gather_if_managed);
}
