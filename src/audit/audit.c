/* Measures one baked texture against its source image. docs/audit.md defines each figure.
 *
 * 1. subject.c loads the source as a bake would, and box-filters it into a reference mip chain.
 * 2. reading.c finds how the texture is really stored (row order, sRGB, channel order), since
 *    files often do not say, or say it wrongly.
 * 3. Each mip level is measured on a fixed sample of points, so that the time hardly depends on
 *    the texture's size: drawn.c, texels.c and borders.c. Each gives a figure and its limit.
 * 4. findings.c puts each figure that is over its limit into words.
 *
 * A "step" in these files is one 8-bit level: 1/255 of white, in sRGB for colour. */
#include "audit/audit.h"

#include "audit/findings.h"
#include "audit/pictures.h"
#include "audit/reading.h"
#include "base/scheduler.h"
#include "codec/decode.h"

bool mt_check_audit_options(mt_call *call, const multum_audit_options *options) {
    const multum_bake_options meaning = mt_meaning_only(&options->meant);
    return mt_check_bake_options(call, &meaning);
}

const char *mt_unfit_for_audit(const multum_texture *shape, const multum_audit_options *options) {
    if (shape->depth > 1)
        return "is a 3D texture, whose levels mix slices that one image does not show; audit 2D "
               "textures";
    if (!mt_is_single_2d(shape) && !options->has_layer)
        return "is an array or a cube; say which of its images the source is with --layer N";
    return NULL;
}

/* Makes `image` a 2D view of the layer or face that the source shows. */
static bool pick_image(mt_call *call, const mt_audit_request *request, multum_texture *image) {
    const multum_texture *baked = request->baked;
    const char *unfit = mt_unfit_for_audit(baked, request->options);
    const uint32_t layer = request->options->has_layer ? request->options->layer : 0;
    call->subject = request->baked_path;
    if (unfit)
        return MT_FAIL(call, UNSUPPORTED, "%s", unfit);
    if (layer >= mt_image_count(baked, 0))
        return MT_FAIL(call, ARGUMENT, "has no image %u; --layer counts from 0 to %u", layer,
                       mt_image_count(baked, 0) - 1);
    *image = mt_shape_of(baked);
    image->layers = 1;
    image->faces = 1;
    for (uint32_t i = 0; i < baked->level_count; i++)
        image->levels[i].data = mt_slice_image(baked, mt_nth_slice(baked, i, layer)).data;
    return mt_check_decodable(call, baked->format) && mt_layout(call, image);
}

typedef struct measuring_job {
    mt_workspace *workspaces;
    mt_level_audit levels[MULTUM_MAX_LEVELS];
    mt_border_points borders;
} measuring_job;

static void measure_level(void *argument, int level, int worker) {
    measuring_job *job = argument;
    mt_level_audit *audit = &job->levels[level];
    audit->work = &job->workspaces[worker];
    const mt_subject *subject = audit->work->subject;
    const bool is_filtered = level + subject->baked.first_level > 0;
    audit->like_gamma = false;
    for (int f = 0; f < MULTUM_FIGURE_COUNT; f++)
        mt_set_figure(audit, (multum_figure)f, NAN, false, 0);
    mt_measure_drawn(audit);
    mt_measure_texels(audit);
    if (subject->has_opacity)
        mt_measure_halo(audit);
    if (subject->tested_channel >= 0)
        mt_measure_coverage(audit);
    if (is_filtered && subject->regions)
        mt_measure_bleed(audit, &job->borders);
    else if (is_filtered && !subject->is_face)
        mt_measure_seams(audit);
    mt_advance(subject->call, 1);
}

/* A round of measuring also finds which blocks of the large, sparsely decoded levels it needs.
 * Those levels are then measured again, as is the next one, whose lookups may reach into them. */
static bool measure_levels(const mt_subject *subject, int workers, measuring_job *job) {
    int count = subject->baked.count;
    do {
        if (!mt_start_stage(subject->call, "measure", (size_t)count) ||
            !mt_parallel_for(subject->call, workers, count, measure_level, job))
            return false;
        count = mt_min(mt_sparse_level_count(&subject->baked) + 1, count);
    } while (mt_supply_missed_blocks(subject->call, &subject->baked));
    return mt_ok(subject->call);
}

/* The figures of the whole texture. Its PSNR is that of the mean squared error from LOD 0 to 5. */
static void summarise(multum_audit_report *report) {
    enum { SUMMARISED_LEVELS = 5 };
    const int count = mt_min((int)report->texture.level_count, SUMMARISED_LEVELS);
    double error = 0;
    for (int i = 0; i < count; i++)
        error += pow(10, -0.1 * report->levels[i].figures[MULTUM_FIGURE_DRAWN]) / count;
    report->drawn = (float)(-10 * log10(error));
    report->coverage_drift = NAN;
    for (uint32_t i = 0; i < report->texture.level_count; i++)
        report->bytes += report->texture.levels[i].size;
    for (uint32_t i = 0; i < report->texture.level_count; i++)
        if (!isnan(report->levels[i].limits[MULTUM_FIGURE_COVERAGE]))
            report->coverage_drift = fmaxf(
                report->coverage_drift, fabsf(report->levels[i].figures[MULTUM_FIGURE_COVERAGE]));
}

static bool examine(mt_subject *subject, const mt_audit_request *request, mt_audited *result) {
    mt_call *call = subject->call;
    multum_audit_report *report = &result->report;
    const int count = (int)subject->shape.level_count;
    const int workers = mt_min(
        mt_workers_for(call, 16 * (uint64_t)subject->shape.width * subject->shape.height), count);
    measuring_job job = {.workspaces = mt_make_workspaces(subject, workers)};
    if (!job.workspaces)
        return false;
    const bool premultiplied = request->options->meant.premultiply;
    float mismatch;
    do {
        mismatch = mt_detect_reading(subject, job.workspaces, premultiplied);
    } while (mt_supply_missed_blocks(call, &subject->baked));
    const bool shows_source = mismatch < 1;
    subject->wrong_tag = subject->baked.reading.curve && request->states_transfer;
    *report = (multum_audit_report){
        .role = subject->base.plan->options.role,
        .wrap_u = subject->wrap[0],
        .wrap_v = subject->wrap[1],
        .texture = mt_shape_of(request->baked),
        .coverage = subject->tested_channel >= 0 ? mt_source_coverage(job.workspaces) : NAN,
    };
    for (int i = 0; i < count; i++)
        job.levels[i] = (mt_level_audit){.level = i,
                                         .width = (int)subject->shape.levels[i].width,
                                         .height = (int)subject->shape.levels[i].height,
                                         .out = &report->levels[i],
                                         .coverage = report->coverage};
    if (subject->regions)
        mt_find_border_points(subject->regions, &job.borders);
    if (!measure_levels(subject, workers, &job))
        return false;
    summarise(report);
    mt_find_faults(subject, mismatch, job.levels, report);
    if (shows_source)
        mt_add_notes(subject, report);
    /* Another picture shows nothing of how the texture is stored, so the file is believed. */
    result->reading =
        shows_source ? subject->baked.reading : mt_stated_reading(subject, premultiplied);
    result->is_smaller = subject->baked.first_level > 0;
    result->is_stretched = subject->stretched;
    result->widens = subject->roughness_channel >= 0;
    memcpy(result->channels, subject->base.plan->options.channels, sizeof result->channels);
    return !request->wants_pictures || mt_draw_pictures(job.workspaces, workers, &result->pictures);
}

bool mt_audit(mt_call *call, const mt_audit_request *request, mt_audited *result) {
    multum_texture image;
    mt_subject subject;
    *result = (mt_audited){0};
    if (!pick_image(call, request, &image))
        return false;
    call->subject = NULL;
    multum_audit_options options = *request->options;
    const bool is_face = request->baked->faces > 1;
    options.meant.detect_wrap &= !is_face;
    if (!mt_open_subject(call, request->source, &image, request->states_transfer, &options,
                         &subject))
        return false;
    subject.is_face = is_face;
    return examine(&subject, request, result);
}

multum_status multum_audit_texture(multum_context *context, const multum_input *source,
                                   const multum_texture *baked, const multum_audit_options *options,
                                   multum_audit_report *report) {
    static const multum_audit_options defaults;
    const mt_audit_request request = {.source = source,
                                      .baked = baked,
                                      .states_transfer = true,
                                      .options = options ? options : &defaults};
    mt_call call;
    mt_audited result;
    if (mt_begin(&call, context) && mt_require(&call, report, "a report to fill") &&
        mt_require(&call, source && mt_input_is_given(source), "a source") &&
        mt_check_texture(&call, baked) && mt_check_audit_options(&call, request.options) &&
        mt_audit(&call, &request, &result))
        *report = result.report;
    return mt_end(&call);
}
