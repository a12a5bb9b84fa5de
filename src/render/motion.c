/* multum_render_motion: a moving camera's frames, with or without TAA, and how much they flicker.
 */
#include "base/memory.h"
#include "render/compare.h"
#include "render/frame.h"
#include "render/taa.h"
#include "texture/convert.h"

#include <math.h>

/* The frames that are drawn before the first, to give TAA a history. */
enum { TAA_WARM_UP = 16 };

/* Each pair is indexed by the frame's parity, and holds that frame and the one before. */
typedef struct animation {
    mt_call *call;
    mt_frame frame;
    multum_texture pictures[2], references[2];
    multum_texture error_view;
    /* For TAA, in floats: the jittered frame, and the results. */
    multum_texture current, resolved[2];
    mt_taa_frame history[2];
    uint32_t frames_resolved;
} animation;

static bool allocate_picture(const animation *job, multum_format format, multum_texture *picture) {
    return mt_allocate_picture(job->call, job->frame.options.width, job->frame.options.height,
                               format, picture);
}

static bool allocate_pictures(animation *job) {
    for (int i = 0; i < 2; i++)
        if (!allocate_picture(job, MULTUM_FORMAT_RGBA8, &job->pictures[i]) ||
            !allocate_picture(job, MULTUM_FORMAT_RGBA8, &job->references[i]))
            return false;
    return allocate_picture(job, MULTUM_FORMAT_RGBA8, &job->error_view);
}

static bool allocate_taa(animation *job) {
    const uint64_t pixels = (uint64_t)job->frame.options.width * job->frame.options.height;
    for (int i = 0; i < 2; i++) {
        if (!allocate_picture(job, MULTUM_FORMAT_RGBA32F, &job->resolved[i]))
            return false;
        job->history[i].color = job->resolved[i].levels[0].data;
        job->history[i].depth = mt_allocate(job->call, pixels * sizeof(float));
        if (!job->history[i].depth)
            return false;
    }
    return allocate_picture(job, MULTUM_FORMAT_RGBA32F, &job->current);
}

static bool draw_with_taa(animation *job, const multum_texture *picture, double *seconds) {
    const multum_render_options *options = &job->frame.options;
    const uint32_t index = job->frames_resolved++;
    mt_taa_frame *result = &job->history[index % 2];
    result->camera =
        mt_place_camera(job->frame.scene, &options->camera, options->width, options->height);
    mt_taa_jitter(index, job->frame.jitter);
    job->frame.depth = result->depth;
    const mt_taa_frame current = {
        .color = job->current.levels[0].data, .depth = result->depth, .camera = result->camera};
    const mt_taa_frame *previous = index ? &job->history[(index - 1) % 2] : &current;
    const mt_image from = mt_level_image(&job->resolved[index % 2], 0);
    const mt_image to = mt_level_image(picture, 0);
    const mt_recoding to_srgb = mt_plan_recoding(
        (mt_recoding_request){.from = from.format, .to = to.format, .to_srgb = true});
    return mt_draw_frame(job->call, &job->frame, &job->current, seconds) &&
           mt_taa_resolve(job->call, from.width, from.height, &current, previous, index,
                          result->color) &&
           mt_convert(job->call, &from, &to, &to_srgb);
}

/* Hands a finished frame to the caller's callback, if there is one. */
static bool deliver_frame(animation *job, const multum_motion *motion, uint32_t index) {
    const multum_texture *picture = &job->pictures[index % 2];
    if (!motion->frame)
        return true;
    if (job->frame.options.view == MULTUM_VIEW_ERROR) {
        const mt_image from = mt_level_image(picture, 0);
        const mt_image to = mt_level_image(&job->error_view, 0);
        if (!mt_copy_image(job->call, &from, &to))
            return false;
        picture = &job->error_view;
        mt_paint_error(picture, &job->references[index % 2]);
    }
    if (!motion->frame(motion->user, index, picture))
        return MT_FAIL(job->call, CANCELLED, "cancelled");
    return true;
}

/* The camera's travel per frame: units along the floor, or degrees around a model. */
static float speed_of(const multum_motion *motion, const multum_scene *scene) {
    if (motion->speed != 0)
        return motion->speed;
    return scene->kind == MULTUM_SCENE_FLOOR ? 0.01F : 0.5F;
}

static bool animate(animation *job, const multum_motion *motion, multum_render_report *report) {
    multum_render_options *options = &job->frame.options;
    if (motion->frames > MULTUM_MAX_FRAMES || !isfinite(motion->speed) ||
        options->view == MULTUM_VIEW_SHEET)
        return MT_FAIL(job->call, ARGUMENT,
                       "a moving camera takes up to %d frames, and any view but the sheet",
                       MULTUM_MAX_FRAMES);
    if (!allocate_pictures(job) || (motion->taa && !allocate_taa(job)))
        return false;
    const float start = options->camera.travel;
    const float speed = speed_of(motion, job->frame.scene);
    const int frames = mt_max((int)motion->frames, 1);
    double error = 0;
    double flicker = 0;
    for (int i = motion->taa ? -TAA_WARM_UP : 0; i < frames; i++) {
        const multum_texture *picture = &job->pictures[i & 1];
        const multum_texture *reference = &job->references[i & 1];
        double *seconds = i >= 0 ? &report->score.seconds : NULL;
        options->camera.travel = start + speed * (float)i;
        job->frame.report = i == 0 ? report : NULL;
        const bool drawn = motion->taa ? draw_with_taa(job, picture, seconds)
                                       : mt_draw_frame(job->call, &job->frame, picture, seconds);
        if (!drawn)
            return false;
        if (i < 0)
            continue;
        const mt_frame truth = mt_reference_frame(&job->frame);
        if (!mt_draw_frame(job->call, &truth, reference, NULL) ||
            !deliver_frame(job, motion, (uint32_t)i))
            return false;
        error += mt_mean_squared_error(picture, reference) / frames;
        if (i > 0)
            flicker += mt_mean_squared_flicker(job->pictures, job->references) / (frames - 1);
    }
    report->width = options->width;
    report->height = options->height;
    report->score.psnr = mt_psnr(error);
    report->flicker = sqrt(flicker);
    return true;
}

multum_status multum_render_motion(multum_context *context, const multum_scene *scene,
                                   const multum_render_options *options,
                                   const multum_motion *motion, multum_render_report *report) {
    mt_call call;
    animation job = {.call = &call};
    multum_render_report result = {0};
    if (mt_begin(&call, context) && mt_require(&call, motion, "a motion") &&
        mt_plan_frame(&call, scene, options, &job.frame))
        animate(&job, motion, &result);
    if (report)
        *report = result;
    return mt_end(&call);
}
