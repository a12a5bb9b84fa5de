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
    return mt_is_single_2d(shape) || options->has_layer
               ? NULL
               : "is an array or a cube; say which of its images the source is with --layer N";
}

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
    image->layers = image->faces = 1;
    for (uint32_t i = 0; i < baked->level_count; i++)
        image->levels[i].data = mt_slice_image(baked, mt_nth_slice(baked, i, layer)).data;
    return mt_check_decodable(call, baked->format) && mt_layout(call, image);
}

typedef struct measuring_job {
    mt_probe *probes;
    mt_measuring levels[MULTUM_MAX_LEVELS];
    mt_rims rims;
} measuring_job;

static void measure_level(void *argument, int level, int worker) {
    measuring_job *job = argument;
    mt_measuring *m = &job->levels[level];
    m->probe = &job->probes[worker];
    const mt_subject *s = m->probe->subject;
    const bool filtered = level + s->baked.first > 0;
    m->like_gamma = false;
    for (int f = 0; f < MULTUM_FIGURE_COUNT; f++)
        mt_set_figure(m, (multum_figure)f, NAN, false, 0);
    mt_measure_drawn(m);
    mt_measure_texels(m);
    if (s->weighted)
        mt_measure_halo(m);
    if (s->tested >= 0)
        mt_measure_coverage(m);
    if (filtered && s->regions)
        mt_measure_bleed(m, &job->rims);
    else if (filtered && !s->is_face)
        mt_measure_seams(m);
    mt_advance(s->call, 1);
}

/* The first round also finds which blocks of the large levels are wanted. A level's lookups may
 * reach the level before it. */
static bool measure_levels(const mt_subject *s, int workers, measuring_job *job) {
    int count = s->baked.count;
    do {
        if (!mt_start_stage(s->call, "measure", (size_t)count) ||
            !mt_parallel_for(s->call, workers, count, measure_level, job))
            return false;
        count = mt_min(mt_sparse_level_count(&s->baked) + 1, count);
    } while (mt_supply_missed_blocks(s->call, &s->baked));
    return mt_ok(s->call);
}

static void sum_up(multum_audit_report *report) {
    const int count = mt_min((int)report->texture.level_count, 5);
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

static bool examine(mt_subject *s, const mt_audit_request *request, mt_audited *result) {
    mt_call *call = s->call;
    multum_audit_report *report = &result->report;
    const int count = (int)s->shape.level_count,
              workers = mt_min(
                  mt_workers_for(call, 16 * (uint64_t)s->shape.width * s->shape.height), count);
    measuring_job job = {mt_make_probes(s, workers)};
    if (!job.probes)
        return false;
    const bool premultiplied = request->options->meant.premultiply;
    float strangeness;
    do
        strangeness = mt_settle_reading(s, job.probes, premultiplied);
    while (mt_supply_missed_blocks(call, &s->baked));
    s->wrong_tag = s->baked.reading.curve && request->states_curve;
    *report = (multum_audit_report){
        s->base.plan.options.role, s->wrap[0], s->wrap[1], mt_shape_of(request->baked),
        .coverage = s->tested >= 0 ? mt_source_coverage(job.probes) : NAN};
    for (int i = 0; i < count; i++)
        job.levels[i] = (mt_measuring){.level = i,
                                       .width = (int)s->shape.levels[i].width,
                                       .height = (int)s->shape.levels[i].height,
                                       .out = &report->levels[i],
                                       .coverage = report->coverage};
    if (s->regions)
        mt_find_rims(s->regions, &job.rims);
    if (!measure_levels(s, workers, &job))
        return false;
    sum_up(report);
    mt_find_faults(s, strangeness, job.levels, report);
    if (strangeness < 1)
        mt_take_notes(s, report);
    /* Another picture shows nothing of how the texture is stored, so the file is believed. */
    result->reading = strangeness < 1 ? s->baked.reading : mt_stated_reading(s, premultiplied);
    result->is_smaller = s->baked.first > 0, result->is_stretched = s->stretched;
    result->widens = s->rough >= 0;
    memcpy(result->channels, s->base.plan.options.channels, sizeof result->channels);
    return !request->wants_pictures || mt_draw_pictures(job.probes, workers, &result->pictures);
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
    if (!mt_open_subject(call, request->source, &image, request->states_curve, &options, &subject))
        return false;
    subject.is_face = is_face;
    return examine(&subject, request, result);
}

multum_status multum_audit_texture(multum_context *context, const multum_input *source,
                                   const multum_texture *baked, const multum_audit_options *options,
                                   multum_audit_report *report) {
    static const multum_audit_options defaults;
    const mt_audit_request request = {source, baked, .states_curve = true,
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
