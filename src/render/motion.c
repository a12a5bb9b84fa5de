/* multum_render_motion: a moving camera's frames, with or without TAA, and how much they flicker.
 */
#include "base/memory.h"
#include "render/compare.h"
#include "render/frame.h"
#include "render/taa.h"
#include "texture/convert.h"

#include <math.h>

enum { TAA_WARM_UP = 16 };

typedef struct film {
    mt_call *call;
    mt_frame frame;
    multum_texture pictures[2], references[2], shown; /* the pairs take turns as the latest */
    multum_texture fresh, resolved[2];                /* for TAA, in floats */
    mt_taa_frame history[2];
    uint32_t frames_seen;
} film;

static bool allocate(film *f, bool taa) {
    const uint32_t width = f->frame.options.width, height = f->frame.options.height;
    bool done =
        mt_allocate_picture(f->call, width, height, MULTUM_FORMAT_RGBA8, &f->shown) &&
        (!taa || mt_allocate_picture(f->call, width, height, MULTUM_FORMAT_RGBA32F, &f->fresh));
    for (int i = 0; done && i < 2; i++) {
        done =
            mt_allocate_picture(f->call, width, height, MULTUM_FORMAT_RGBA8, &f->pictures[i]) &&
            mt_allocate_picture(f->call, width, height, MULTUM_FORMAT_RGBA8, &f->references[i]) &&
            (!taa ||
             mt_allocate_picture(f->call, width, height, MULTUM_FORMAT_RGBA32F, &f->resolved[i]));
        if (done && taa) {
            f->history[i] =
                (mt_taa_frame){f->resolved[i].levels[0].data,
                               mt_allocate(f->call, (uint64_t)width * height * sizeof(float))};
            done = f->history[i].depth;
        }
    }
    return done;
}

static bool draw_with_taa(film *f, const multum_texture *picture, double *seconds) {
    const multum_render_options *o = &f->frame.options;
    const uint32_t turn = f->frames_seen % 2;
    mt_taa_frame *now = &f->history[turn];
    now->camera = mt_place_camera(f->frame.scene, &o->camera, o->width, o->height);
    mt_taa_jitter(f->frames_seen, f->frame.jitter);
    f->frame.depth = now->depth;
    const mt_taa_frame fresh = {f->fresh.levels[0].data, now->depth, now->camera};
    const mt_image from = mt_level_image(&f->resolved[turn], 0), to = mt_level_image(picture, 0);
    const mt_recoding encode =
        mt_plan_recoding((mt_recoding_request){from.format, to.format, .to_srgb = true});
    const mt_taa_frame *before = f->frames_seen ? &f->history[!turn] : &fresh;
    return mt_draw_frame(f->call, &f->frame, &f->fresh, seconds) &&
           mt_taa_resolve(f->call, from.width, from.height, &fresh, before, f->frames_seen++,
                          now->color) &&
           mt_convert(f->call, &from, &to, &encode);
}

static bool show(film *f, const multum_motion *motion, uint32_t index) {
    const multum_texture *picture = &f->pictures[index % 2];
    if (!motion->frame)
        return true;
    if (f->frame.options.view == MULTUM_VIEW_ERROR) {
        const mt_image from = mt_level_image(picture, 0), to = mt_level_image(&f->shown, 0);
        if (!mt_copy_image(f->call, &from, &to))
            return false;
        picture = &f->shown;
        mt_paint_error(picture, &f->references[index % 2]);
    }
    return motion->frame(motion->user, index, picture) || MT_FAIL(f->call, CANCELLED, "cancelled");
}

static bool shoot(film *f, const multum_motion *motion, multum_render_report *report) {
    multum_render_options *o = &f->frame.options;
    if (motion->frames > MULTUM_MAX_FRAMES || !isfinite(motion->speed) ||
        o->view == MULTUM_VIEW_SHEET)
        return MT_FAIL(f->call, ARGUMENT,
                       "a moving camera takes up to %d frames, and any view but the sheet",
                       MULTUM_MAX_FRAMES);
    if (!allocate(f, motion->taa))
        return false;
    const float start = o->camera.travel, speed = motion->speed != 0 ? motion->speed
                                                  : f->frame.scene->kind == MULTUM_SCENE_FLOOR
                                                      ? 0.01F
                                                      : 0.5F;
    const int frames = mt_max((int)motion->frames, 1);
    double error = 0, flicker = 0;
    for (int i = motion->taa ? -TAA_WARM_UP : 0; i < frames; i++) {
        const multum_texture *picture = &f->pictures[i & 1], *reference = &f->references[i & 1];
        double *seconds = i >= 0 ? &report->score.seconds : NULL;
        o->camera.travel = start + speed * (float)i;
        f->frame.report = i == 0 ? report : NULL;
        if (!(motion->taa ? draw_with_taa(f, picture, seconds)
                          : mt_draw_frame(f->call, &f->frame, picture, seconds)))
            return false;
        if (i < 0)
            continue;
        const mt_frame truth = mt_reference_frame(&f->frame);
        if (!mt_draw_frame(f->call, &truth, reference, NULL) || !show(f, motion, (uint32_t)i))
            return false;
        error += mt_mean_squared_error(picture, reference) / frames;
        if (i > 0)
            flicker += mt_mean_squared_flicker(f->pictures, f->references) / (frames - 1);
    }
    report->width = o->width, report->height = o->height;
    report->score.psnr = mt_psnr(error);
    report->flicker = sqrt(flicker);
    return true;
}

multum_status multum_render_motion(multum_context *context, const multum_scene *scene,
                                   const multum_render_options *options,
                                   const multum_motion *motion, multum_render_report *report) {
    mt_call call;
    film f = {.call = &call};
    multum_render_report result = {0};
    if (mt_begin(&call, context) && mt_require(&call, motion, "a motion") &&
        mt_plan_frame(&call, scene, options, &f.frame))
        shoot(&f, motion, &result);
    if (report)
        *report = result;
    return mt_end(&call);
}
