/* Each conversion loads a span of a row into planes that stay in the first-level cache, and stores
 * it in the other format. A swizzle only chooses which planes the store reads, among them one of
 * zeros and one of ones. Bands of rows run in parallel. */
#include "texture/convert.h"

#include "base/scheduler.h"

#include <string.h>

bool mt_parse_swizzle(const char text[5], mt_swizzle *swizzle) {
    static const char letters[] = "rgba01RGBA";
    *swizzle = mt_native_swizzle(4);
    if (!text[0])
        return true;
    for (int c = 0; c < 4; c++) {
        const char *found = text[c] ? strchr(letters, text[c]) : NULL;
        if (!found)
            return false;
        swizzle->from[c] = (uint8_t)((found - letters) % 6);
    }
    return !text[4];
}

bool mt_texture_swizzle(mt_call *call, const multum_texture *texture, mt_swizzle *swizzle) {
    if (!mt_parse_swizzle(texture->swizzle, swizzle))
        return MT_FAIL(call, ARGUMENT, "the texture's swizzle is not four of r g b a 0 1");
    return true;
}

mt_swizzle mt_native_swizzle(int channels) {
    mt_swizzle swizzle = {{MT_SWIZZLE_ZERO, MT_SWIZZLE_ZERO, MT_SWIZZLE_ZERO, MT_SWIZZLE_ONE}};
    for (int c = 0; c < 4 && c < channels; c++)
        swizzle.from[c] = (uint8_t)c;
    return swizzle;
}

mt_swizzle mt_compose_swizzles(mt_swizzle first, mt_swizzle second) {
    for (int c = 0; c < 4; c++)
        if (second.from[c] < 4)
            second.from[c] = first.from[second.from[c]];
    return second;
}

bool mt_swizzle_keeps(mt_swizzle swizzle, int channels) {
    return memcmp(swizzle.from, mt_native_swizzle(4).from, (size_t)channels) == 0;
}

typedef struct conversion {
    const struct mt_texel_kernels *kernels;
    const mt_image *from, *to;
    mt_recoding recoding;
    mt_swizzle swizzle;
} conversion;

enum { SPAN = 256, STRIDE = SPAN + MT_MAX_LANES };

static void convert_band(void *argument, int first_row, int end_row) {
    const conversion *job = argument;
    const mt_format *from = mt_format_of(job->from->format);
    const mt_format *to = mt_format_of(job->to->format);
    _Alignas(64) float planes[MT_SWIZZLE_ONE + 1][STRIDE] = {{0}};
    _Alignas(64) uint8_t unpacked[SPAN * 16];
    for (int x = 0; x < STRIDE; x++)
        planes[MT_SWIZZLE_ONE][x] = mt_sample_one(from->sample);
    const float *chosen[4];
    for (int c = 0; c < 4; c++)
        chosen[c] = planes[job->swizzle.from[c]];

    for (int y = first_row; y < end_row; y++) {
        for (size_t x = 0; x < (size_t)job->from->width; x += SPAN) {
            const size_t count = mt_min_size(SPAN, (size_t)job->from->width - x);
            const uint8_t *texels = mt_row(job->from, y) + x * from->block_size;
            if (from->family == MT_FAMILY_PACKED) {
                job->kernels->unpack(job->from->format, texels, count, unpacked);
                texels = unpacked;
            }
            job->kernels->load(&job->recoding.load, texels, count,
                               (ptrdiff_t)SPAN * from->block_size, (mt_planes){planes[0], STRIDE});
            job->kernels->store(&job->recoding.store, chosen, count,
                                (ptrdiff_t)SPAN * to->block_size,
                                mt_row(job->to, y) + x * to->block_size);
        }
    }
}

static void copy_band(void *argument, int first_row, int end_row) {
    const conversion *job = argument;
    const size_t size = multum_image_size(job->to->format, (uint32_t)job->to->width, 1);
    if (job->from->pitch == (ptrdiff_t)size && job->to->pitch == (ptrdiff_t)size) {
        memcpy(mt_row(job->to, first_row), mt_row(job->from, first_row),
               size * (size_t)(end_row - first_row));
        return;
    }
    for (int y = first_row; y < end_row; y++)
        memcpy(mt_row(job->to, y), mt_row(job->from, y), size);
}

bool mt_convert(mt_call *call, const mt_image *from, const mt_image *to,
                const mt_recoding *recoding) {
    conversion job = {.kernels = MT_KERNELS(mt_texel_kernels, call->cpu),
                      .from = from,
                      .to = to,
                      .recoding = *recoding,
                      .swizzle = mt_native_swizzle(recoding->load.channels)};
    return mt_for_bands(call, from->width, from->height, convert_band, &job);
}

bool mt_read_floats(mt_call *call, const mt_image *from, float (*texels)[4]) {
    const mt_image to = mt_tight_image(texels, MULTUM_FORMAT_RGBA32F, from->width, from->height);
    const mt_recoding recoding = mt_plan_recoding((mt_recoding_request){
        .from = mt_decoded_format(from->format), .to = to.format, .guarded = true});
    return mt_convert(call, from, &to, &recoding);
}

bool mt_rearrange(mt_call *call, const mt_image *from, const mt_image *to, mt_swizzle swizzle) {
    const mt_recoding raw = {.load = mt_raw_coding(mt_decoded_format(from->format)),
                             .store = mt_raw_coding(to->format)};
    conversion job = {.kernels = MT_KERNELS(mt_texel_kernels, call->cpu),
                      .from = from,
                      .to = to,
                      .recoding = raw,
                      .swizzle =
                          mt_compose_swizzles(mt_native_swizzle(raw.load.channels), swizzle)};
    const bool same = from->format == to->format && mt_swizzle_keeps(swizzle, raw.store.channels);
    return mt_for_bands(call, from->width, from->height, same ? copy_band : convert_band, &job);
}

typedef struct channel_move {
    const struct mt_texel_kernels *kernels;
    mt_channel from, to;
    float scale, offset;
} channel_move;

static void move_band(void *argument, int first_row, int end_row) {
    const channel_move *job = argument;
    const mt_image *from = job->from.image;
    const mt_image *to = job->to.image;
    const mt_coding load = mt_raw_coding((from ? from : to)->format);
    const mt_coding store = mt_raw_coding(to->format);
    const float one = mt_sample_one(store.sample);
    const float offset = job->offset * one;
    const float scale = job->scale * one / mt_sample_one(load.sample);
    _Alignas(64) float source[4][STRIDE] = {{0}};
    _Alignas(64) float target[4][STRIDE] = {{0}};
    const float *const planes[4] = {target[0], target[1], target[2], target[3]};
    const float *given = source[job->from.index];
    float *moved = target[job->to.index];
    for (int y = first_row; y < end_row; y++) {
        for (int x = 0; x < to->width; x += SPAN) {
            const size_t count = (size_t)mt_min(SPAN, to->width - x);
            if (from)
                job->kernels->load(&load, mt_texel(from, x, y), count, from->pitch,
                                   (mt_planes){source[0], STRIDE});
            if (store.channels > 1)
                job->kernels->load(&store, mt_texel(to, x, y), count, to->pitch,
                                   (mt_planes){target[0], STRIDE});
            for (size_t i = 0; i < count; i++)
                moved[i] = given[i] * scale + offset;
            job->kernels->store(&store, planes, count, to->pitch, mt_texel(to, x, y));
        }
    }
}

bool mt_move_channel(mt_call *call, mt_channel from, mt_channel to, float scale, float offset) {
    channel_move job = {.kernels = MT_KERNELS(mt_texel_kernels, call->cpu),
                        .from = from,
                        .to = to,
                        .scale = scale,
                        .offset = offset};
    return mt_for_bands(call, to.image->width, to.image->height, move_band, &job);
}

bool mt_remove_sign(mt_call *call, const mt_image *image, int channels) {
    for (int c = 0; c < channels; c++) {
        const mt_channel channel = {.image = image, .index = c};
        if (!mt_move_channel(call, channel, channel, 0.5F, 0.5F))
            return false;
    }
    return true;
}

typedef struct float_survey {
    const struct mt_texel_kernels *kernels;
    const mt_image *image;
    const mt_coding *coding;
    bool fix;
    _Atomic uint64_t not_finite, out_of_range;
} float_survey;

static void survey_band(void *argument, int first_row, int end_row) {
    float_survey *job = argument;
    mt_float_counts counts = {0};
    const size_t samples = (size_t)job->image->width * (size_t)job->coding->channels;
    for (int y = first_row; y < end_row; y++)
        job->kernels->check_floats(job->coding, mt_row(job->image, y), samples, job->fix, &counts);
    job->not_finite += counts.not_finite;
    job->out_of_range += counts.out_of_range;
}

bool mt_survey_floats(mt_call *call, const mt_image *image, const mt_coding *coding, bool fix,
                      mt_float_counts *counts) {
    float_survey job = {.kernels = MT_KERNELS(mt_texel_kernels, call->cpu),
                        .image = image,
                        .coding = coding,
                        .fix = fix};
    const bool done = mt_for_bands(call, image->width, image->height, survey_band, &job);
    counts->not_finite += job.not_finite;
    counts->out_of_range += job.out_of_range;
    return done;
}
