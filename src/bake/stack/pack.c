#include "bake/stack/pack.h"

#include "bake/analyse/tiling.h"
#include "bake/plan.h"
#include "base/memory.h"
#include "base/parse.h"
#include "base/scheduler.h"
#include "mip/resize.h"

#include <string.h>

typedef struct packing {
    const struct mt_texel_kernels *texels;
    const multum_assembly *assembly;
    const multum_bake_options *options;
    const mt_entry *entries;
    mt_reading *reading;
    int count;
    mt_image planes[4]; /* of one channel, at the result's size and depth; no data for a constant */
    mt_image result;
} packing;

static bool same_input(const multum_input *a, const multum_input *b) {
    return !a->image.texels && !b->image.texels && !a->source.data && !b->source.data &&
           a->source.path && b->source.path && strcmp(a->source.path, b->source.path) == 0;
}

/* The picture's channel that a pick means, or -1. */
static int channel_of(const mt_picture *picture, char letter) {
    const int channels = mt_format_of(picture->image.format)->channels;
    const int asked = letter == 'a' ? 3 : letter == 'b' ? 2 : letter == 'g';
    const int index = picture->grey ? asked / 3 : asked;
    return index < channels && !(asked == 3 && picture->opaque) ? index : -1;
}

static bool check_pick(mt_call *call, const mt_entry *entry, multum_pick pick) {
    call->subject = NULL;
    if (!mt_input_is_given(entry->input))
        return (pick.constant >= 0 && pick.constant <= 1) ||
               MT_FAIL(call, ARGUMENT, "a constant channel is from 0 to 1, not %s",
                       mt_spell_real(pick.constant, (char[MT_ITEM_SIZE]){0}));
    call->subject = mt_entry_name(entry);
    if (!strchr("rgba", pick.channel))
        return MT_FAIL(call, ARGUMENT, "the channel to pack is r, g, b or a");
    return channel_of(&entry->header, pick.channel) >= 0 ||
           MT_FAIL(call, ARGUMENT, "has no channel %c; pick another, or give a constant",
                   pick.channel);
}

static bool fill_plane(mt_call *call, const packing *job, int index, const mt_picture *picture) {
    const mt_image *plane = &job->planes[index];
    const char letter = job->assembly->picks[index].channel;
    if (!letter && !picture->grey && mt_format_of(picture->image.format)->channels > 1 &&
        !mt_survey_picture(call, picture, false).is_grey)
        return MT_FAIL(call, ARGUMENT, "its channels differ; add :r, :g, :b or :a to its name");
    const mt_image from = picture->bottom_up ? mt_flipped(picture->image) : picture->image;
    const mt_swizzle swizzle = {{(uint8_t)channel_of(picture, letter)}};
    mt_image own = from;
    own.format = mt_plain_format(mt_format_of(from.format)->sample, 1);
    const bool same_size = own.width == plane->width && own.height == plane->height;
    if (same_size && own.format == plane->format)
        return mt_rearrange(call, &from, plane, swizzle);
    if (!mt_allocate_image(call, &own) || !mt_rearrange(call, &from, &own, swizzle))
        return false;
    const multum_bake_options *options = job->options;
    const multum_meaning meaning = options->channels[index];
    mt_resizing resizing = {
        own, *plane,
        mt_plan_recoding((mt_recoding_request){own.format, plane->format, .guarded = !same_size}),
        options->wrap_u, options->wrap_v};
    unsigned findings = 0;
    if (options->detect_wrap && !same_size)
        mt_detect_tiling(call, &own, false, &resizing.wrap_u, &resizing.wrap_v);
    if (same_size)
        mt_convert(call, &own, plane, &resizing.recoding);
    else
        mt_enlarge(call, &resizing,
                   meaning == MULTUM_MEANING_NEAREST || meaning == MULTUM_MEANING_MIN ||
                       meaning == MULTUM_MEANING_MAX,
                   &findings);
    mt_release(call, own.data);
    return mt_ok(call);
}

/* A file that gives several channels is decoded once, for the first of them. */
static void read_channels(mt_call *call, void *argument, int index) {
    const packing *job = argument;
    const multum_input *inputs = job->assembly->inputs;
    for (int i = 0; i < index; i++)
        if (same_input(&inputs[i], &inputs[index]))
            return;
    mt_picture picture;
    if (!job->planes[index].data ||
        !mt_read_entry(call, &job->entries[index], job->reading, &picture))
        return;
    for (int i = index; i < job->count; i++)
        if ((i == index || same_input(&inputs[i], &inputs[index])) &&
            !fill_plane(call, job, i, &picture))
            return;
    if (!inputs[index].image.texels)
        mt_release(call, picture.image.data);
}

static void interleave_band(void *argument, int first_row, int end_row) {
    enum { SPAN = 256, STRIDE = SPAN + MT_MAX_LANES };
    const packing *job = argument;
    const mt_image *result = &job->result;
    const mt_coding load = mt_raw_coding(job->planes[0].format),
                    store = mt_raw_coding(result->format);
    _Alignas(64) float planes[4][STRIDE];
    for (int c = 0; c < 4; c++)
        for (int x = 0; x < STRIDE; x++)
            planes[c][x] = mt_sample_one(store.sample) *
                           (c < job->count ? job->assembly->picks[c].constant : 1);
    for (int y = first_row; y < end_row; y++) {
        for (int x = 0; x < result->width; x += SPAN) {
            const size_t count = (size_t)mt_min(SPAN, result->width - x);
            for (int c = 0; c < job->count; c++)
                if (job->planes[c].data)
                    job->texels->load(&load, mt_texel(&job->planes[c], x, y), count,
                                      job->planes[c].pitch, (mt_planes){planes[c], STRIDE});
            job->texels->store(&store,
                               (const float *[]){planes[0], planes[1], planes[2], planes[3]}, count,
                               result->pitch, mt_texel(result, x, y));
        }
    }
}

static bool plan_result(mt_call *call, packing *job, bool *enlarged) {
    const multum_bake_options *options = job->options;
    mt_image *result = &job->result;
    /* Constants and enlarged texels deserve the depth that was asked for. */
    mt_sample sample = options->format ? mt_format_of(options->format)->sample : MT_U8;
    for (int i = 0; i < job->count; i++) {
        const mt_image *own = &job->entries[i].header.image;
        if (!check_pick(call, &job->entries[i], job->assembly->picks[i]))
            return false;
        if (!own->width)
            continue;
        *enlarged |=
            result->width && (own->width != result->width || own->height != result->height);
        result->width = mt_max(result->width, own->width);
        result->height = mt_max(result->height, own->height);
        sample = mt_wider_sample(sample, mt_format_of(own->format)->sample);
    }
    call->subject = NULL;
    if (!result->width) {
        if (!mt_input_is_given(&options->normal))
            return MT_FAIL(
                call, ARGUMENT,
                "constants alone have no size; give a file, or a normal map with --normal");
        const mt_entry *normal = mt_list_entries(
            call, &options->normal, NULL, 1,
            &(multum_bake_options){.role = MULTUM_ROLE_DATA,
                                   .ignore_orientation = options->ignore_orientation});
        if (!normal)
            return false;
        *result = normal->header.image;
    }
    result->format = mt_plain_format(sample, job->count);
    return true;
}

bool mt_pack(mt_call *call, const multum_assembly *assembly, const multum_bake_options *options,
             mt_reading *reading, mt_picture *packed, bool *enlarged) {
    const int count = (int)assembly->input_count;
    const multum_bake_options as_numbers = {.role = MULTUM_ROLE_DATA,
                                            .format = options->format,
                                            .ignore_orientation = options->ignore_orientation};
    packing job = {MT_KERNELS(mt_texel_kernels, call->cpu),
                   assembly,
                   options,
                   mt_list_entries(call, assembly->inputs, NULL, count, &as_numbers),
                   reading,
                   .count = count};
    mt_image *result = &job.result;
    if (!job.entries || !plan_result(call, &job, enlarged))
        return false;
    const mt_sample sample = mt_format_of(result->format)->sample;
    const uint64_t texels = (uint64_t)result->width * (uint64_t)result->height;
    if (!mt_check_room(call, mt_image_bytes(result) / 3 * 4))
        return false;
    for (int c = 0; c < count; c++) {
        job.planes[c] =
            (mt_image){NULL, 0, result->width, result->height, mt_plain_format(sample, 1)};
        if (job.entries[c].header.image.width && !mt_allocate_image(call, &job.planes[c]))
            return false;
    }
    const mt_tasks inputs = {"read", count, MT_DECODING_COST * texels,
                             5 * mt_image_bytes(&job.planes[0]), .is_serial = true};
    if (!mt_run_tasks(call, inputs, read_channels, &job) || !mt_allocate_image(call, result) ||
        !mt_for_bands(call, result->width, result->height, interleave_band, &job))
        return false;
    for (int c = 0; c < count; c++)
        mt_release(call, job.planes[c].data);
    *packed = (mt_picture){.image = *result, .grey = count == 1, .opaque = count == 3};
    return true;
}
