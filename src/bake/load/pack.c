/* Each source is decoded, in parallel, to a plane: an image of one channel at the result's size and
 * depth. The planes and the constants are then interleaved. */
#include "bake/load/pack.h"

#include "bake/analyse/survey.h"
#include "bake/analyse/wrap.h"
#include "bake/load/premultiplied.h"
#include "bake/options.h"
#include "base/memory.h"
#include "base/parse.h"
#include "base/scheduler.h"
#include "mip/pick.h"
#include "mip/resize.h"

#include <string.h>

typedef struct packing {
    const struct mt_texel_kernels *kernels;
    const mt_bake_request *request;
    mt_source *sources;
    int count;
    mt_image planes[4]; /* without data for a constant */
    mt_image result;
} packing;

/* The picture's channel that a pick's letter means, or -1 if it has none. No letter means red. */
static int channel_of(const mt_picture *picture, char letter) {
    static const char letters[] = "rgba";
    const int asked = letter ? (int)(strchr(letters, letter) - letters) : 0;
    const bool is_alpha = asked == 3;
    if (is_alpha && picture->opaque)
        return -1;
    const int index = picture->grey ? is_alpha : asked;
    return index < mt_format_of(picture->image.format)->channels ? index : -1;
}

static bool is_constant(const mt_source *source) {
    return !mt_input_is_given(source->input);
}

static bool check_pick(mt_call *call, const mt_source *source, multum_pick pick) {
    call->subject = is_constant(source) ? NULL : mt_source_name(source);
    if (is_constant(source))
        return (pick.constant >= 0 && pick.constant <= 1) ||
               MT_FAIL(call, ARGUMENT, "a constant channel is from 0 to 1, not %s",
                       mt_spell_real(pick.constant, (char[MT_ITEM_SIZE]){0}));
    if (!strchr("rgba", pick.channel))
        return MT_FAIL(call, ARGUMENT, "the channel to pack is r, g, b or a");
    if (channel_of(&source->header, pick.channel) < 0)
        return MT_FAIL(call, ARGUMENT, "has no channel %c; pick another, or give a constant",
                       pick.channel);
    return true;
}

/* A pack of constants alone has the size of the normal map that widens it. */
static bool take_size_of_normal_map(mt_call *call, const mt_bake_request *request, mt_image *size) {
    if (!mt_input_is_given(&request->options.normal))
        return MT_FAIL(call, ARGUMENT,
                       "constants alone have no size; give a file, or a normal map with --normal");
    mt_source map = {.input = &request->options.normal, .label = "the normal map"};
    if (!mt_read_header(call, request, &map))
        return false;
    call->subject = NULL;
    *size = map.header.image;
    return true;
}

bool mt_describe_pack(mt_call *call, mt_stack *stack) {
    const mt_bake_request *request = stack->request;
    const int count = (int)request->assembly.input_count;
    const multum_format asked = request->options.format;
    /* Constants and enlarged texels deserve the depth that was asked for. */
    mt_sample sample = asked ? mt_format_of(asked)->sample : MT_U8;
    mt_image size = {0};
    for (int c = 0; c < count; c++) {
        const mt_source *source = &stack->sources[c];
        const mt_image *own = &source->header.image;
        if (!check_pick(call, source, request->assembly.picks[c]))
            return false;
        if (is_constant(source))
            continue;
        stack->enlarged |= size.width && (own->width != size.width || own->height != size.height);
        size.width = mt_max(size.width, own->width);
        size.height = mt_max(size.height, own->height);
        sample = mt_wider_sample(sample, mt_format_of(own->format)->sample);
    }
    call->subject = NULL;
    if (!size.width && !take_size_of_normal_map(call, request, &size))
        return false;
    stack->picture = (mt_picture){
        .image = mt_tight_image(NULL, mt_plain_format(sample, count), size.width, size.height),
        .grey = count == 1,
        .opaque = count == 3};
    return true;
}

/* Without data. */
static mt_image plane_of(const mt_image *image) {
    return mt_tight_image(NULL, mt_plain_format(mt_format_of(image->format)->sample, 1),
                          image->width, image->height);
}

uint64_t mt_packing_memory(const mt_stack *stack) {
    const mt_image plane = plane_of(&stack->picture.image);
    uint64_t bytes = 0;
    for (size_t c = 0; c < stack->request->assembly.input_count; c++)
        if (!is_constant(&stack->sources[c]))
            bytes += mt_image_bytes(&plane);
    return bytes;
}

/* Brings one channel of a source to the size and depth of plane `index`. */
static bool resample_plane(mt_call *call, const packing *job, int index, const mt_image *own) {
    const multum_bake_options *options = &job->request->options;
    const mt_image *plane = &job->planes[index];
    const bool same_size = own->width == plane->width && own->height == plane->height;
    const mt_recoding recoding = mt_plan_recoding(
        (mt_recoding_request){.from = own->format, .to = plane->format, .guarded = !same_size});
    if (same_size)
        return mt_convert(call, own, plane, &recoding);
    mt_resizing resizing = {.from = *own,
                            .to = *plane,
                            .recoding = recoding,
                            .wrap_u = options->wrap_u,
                            .wrap_v = options->wrap_v};
    if (options->detect_wrap && !mt_detect_wrap(call, own, &resizing.wrap_u, &resizing.wrap_v))
        return false;
    unsigned findings = 0;
    return mt_enlarge(call, &resizing, mt_meaning_picks(options->channels[index]), &findings);
}

static bool fill_plane(mt_call *call, const packing *job, int index, const mt_picture *picture) {
    const mt_image *plane = &job->planes[index];
    const char letter = job->request->assembly.picks[index].channel;
    if (!letter && !picture->grey && mt_format_of(picture->image.format)->channels > 1 &&
        !mt_survey_picture(call, picture, false).is_grey)
        return MT_FAIL(call, ARGUMENT, "its channels differ; add :r, :g, :b or :a to its name");
    const mt_image from = picture->bottom_up ? mt_flipped(picture->image) : picture->image;
    const mt_swizzle swizzle = {{(uint8_t)channel_of(picture, letter)}};
    mt_image own = plane_of(&from);
    if (own.width == plane->width && own.height == plane->height && own.format == plane->format)
        return mt_rearrange(call, &from, plane, swizzle);
    if (!mt_allocate_image(call, &own) || !mt_rearrange(call, &from, &own, swizzle) ||
        !resample_plane(call, job, index, &own))
        return false;
    mt_release(call, own.data);
    return true;
}

static bool are_one_file(const mt_source *first, const mt_source *second) {
    const multum_input *a = first->input;
    const multum_input *b = second->input;
    return !a->image.texels && !b->image.texels && !a->source.data && !b->source.data &&
           a->source.path && b->source.path && strcmp(a->source.path, b->source.path) == 0;
}

/* A file that gives several channels is decoded once, for the first of them. */
static void read_channels(mt_call *call, void *argument, int index) {
    const packing *job = argument;
    mt_source *source = &job->sources[index];
    for (int c = 0; c < index; c++)
        if (are_one_file(&job->sources[c], source))
            return;
    mt_picture picture;
    if (is_constant(source) || !mt_read_source(call, job->request, source, &picture))
        return;
    if (picture.multiplied_as_stored && !job->request->options.alpha &&
        !mt_divide_by_alpha(call, &picture.image))
        return;
    for (int c = index; c < job->count; c++)
        if ((c == index || are_one_file(&job->sources[c], source)) &&
            !fill_plane(call, job, c, &picture))
            return;
    if (mt_owns_picture(source))
        mt_release(call, picture.image.data);
}

static void interleave_band(void *argument, int first_row, int end_row) {
    enum { SPAN = 256, STRIDE = SPAN + MT_MAX_LANES };
    const packing *job = argument;
    const mt_image *result = &job->result;
    const mt_coding load = mt_raw_coding(job->planes[0].format);
    const mt_coding store = mt_raw_coding(result->format);
    /* A span of each channel. Those of constants are never loaded over. */
    _Alignas(64) float spans[4][STRIDE];
    const float *channels[4] = {spans[0], spans[1], spans[2], spans[3]};
    for (int c = 0; c < 4; c++) {
        const float constant = c < job->count ? job->request->assembly.picks[c].constant : 1;
        for (int x = 0; x < STRIDE; x++)
            spans[c][x] = mt_sample_one(store.sample) * constant;
    }
    for (int y = first_row; y < end_row; y++) {
        for (int x = 0; x < result->width; x += SPAN) {
            const size_t count = (size_t)mt_min(SPAN, result->width - x);
            for (int c = 0; c < job->count; c++)
                if (job->planes[c].data)
                    job->kernels->load(&load, mt_texel(&job->planes[c], x, y), count,
                                       job->planes[c].pitch, (mt_planes){spans[c], STRIDE});
            job->kernels->store(&store, channels, count, result->pitch, mt_texel(result, x, y));
        }
    }
}

bool mt_pack(mt_call *call, mt_stack *stack) {
    const int count = (int)stack->request->assembly.input_count;
    packing job = {.kernels = MT_KERNELS(mt_texel_kernels, call->cpu),
                   .request = stack->request,
                   .sources = stack->sources,
                   .count = count,
                   .result = stack->picture.image};
    mt_image *result = &job.result;
    for (int c = 0; c < count; c++) {
        job.planes[c] = plane_of(result);
        if (!is_constant(&job.sources[c]) && !mt_allocate_image(call, &job.planes[c]))
            return false;
    }
    const uint64_t texels = (uint64_t)result->width * (uint64_t)result->height;
    const mt_tasks inputs = {.stage = "read",
                             .count = count,
                             .texels = MT_DECODING_COST * texels,
                             .bytes = 5 * mt_image_bytes(&job.planes[0]),
                             .is_serial = true};
    if (!mt_run_tasks(call, inputs, read_channels, &job) || !mt_allocate_image(call, result) ||
        !mt_for_bands(call, result->width, result->height, interleave_band, &job))
        return false;
    for (int c = 0; c < count; c++)
        mt_release(call, job.planes[c].data);
    stack->levels[0] = (mt_stack_level){*result, result->data};
    return true;
}
