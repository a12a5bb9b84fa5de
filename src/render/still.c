/* multum_render: one picture, its error, or a contact sheet that compares all the samplers. */
#include "render/compare.h"
#include "render/frame.h"
#include "render/label.h"
#include "render/raster.h"
#include "texture/convert.h"

#include <math.h>
#include <stdio.h>

static bool draw_picture(mt_call *call, const mt_frame *frame, multum_texture *picture,
                         double *seconds) {
    return mt_allocate_picture(call, frame->options.width, frame->options.height,
                               MULTUM_FORMAT_RGBA8, picture) &&
           mt_draw_frame(call, frame, picture, seconds);
}

static bool draw_still(mt_call *call, const mt_frame *frame, multum_texture *picture,
                       multum_render_report *report) {
    const multum_render_options *options = &frame->options;
    if (!draw_picture(call, frame, picture, &report->score.seconds))
        return false;
    if (!options->measure && options->view != MULTUM_VIEW_ERROR)
        return true;
    const mt_frame truth = mt_reference_frame(frame);
    multum_texture reference;
    if (!draw_picture(call, &truth, &reference, NULL))
        return false;
    report->score.psnr = mt_psnr(mt_mean_squared_error(picture, &reference));
    if (options->view == MULTUM_VIEW_ERROR)
        mt_paint_error(picture, &reference);
    return true;
}

enum { SHEET_COLUMNS = 4, SHEET_ROWS = 2, LABEL_SIZE = 80 };

static bool add_panel(mt_call *call, const multum_texture *sheet, int index,
                      const multum_texture *picture, const char *label) {
    const mt_image from = mt_level_image(picture, 0);
    mt_image panel = mt_level_image(sheet, 0);
    panel.data =
        mt_row(&panel, index / SHEET_COLUMNS * from.height) + index % SHEET_COLUMNS * from.pitch;
    panel.width = from.width;
    panel.height = from.height;
    if (!mt_copy_image(call, &from, &panel))
        return false;
    mt_label(&panel, label);
    return true;
}

/* Labels are made from integers, because printf would give a real number the locale's comma. */
static void spell_label(multum_render_sampler sampler, multum_render_score score,
                        char label[LABEL_SIZE]) {
    const char *name = multum_render_sampler_name(sampler);
    const long decibel_tenths = lround(10 * score.psnr);
    const long millisecond_tenths = lround(10000 * score.seconds);
    if (sampler == MULTUM_RENDER_REFERENCE)
        snprintf(label, LABEL_SIZE, "%s  %ld ms", name, lround(1000 * score.seconds));
    else
        snprintf(label, LABEL_SIZE, "%s  %ld.%ld dB  %ld.%ld ms", name, decibel_tenths / 10,
                 decibel_tenths % 10, millisecond_tenths / 10, millisecond_tenths % 10);
}

/* A panel per sampler, and a last one with the levels that trilinear filtering reads. */
static bool draw_sheet(mt_call *call, mt_frame frame, multum_texture *sheet,
                       multum_render_report *report) {
    multum_render_options *options = &frame.options;
    const mt_frame truth = mt_reference_frame(&frame);
    multum_texture reference, picture;
    if (!mt_allocate_picture(call, SHEET_COLUMNS * options->width, SHEET_ROWS * options->height,
                             MULTUM_FORMAT_RGBA8, sheet) ||
        !mt_allocate_picture(call, options->width, options->height, MULTUM_FORMAT_RGBA8,
                             &picture) ||
        !draw_picture(call, &truth, &reference, &report->sheet[MULTUM_RENDER_REFERENCE].seconds))
        return false;
    for (options->sampler = MULTUM_RENDER_NEAREST; options->sampler <= MULTUM_RENDER_REFERENCE;
         options->sampler++) {
        multum_render_score *score = &report->sheet[options->sampler];
        const bool is_reference = options->sampler == MULTUM_RENDER_REFERENCE;
        if (!is_reference) {
            if (!mt_draw_frame(call, &frame, &picture, &score->seconds))
                return false;
            score->psnr = mt_psnr(mt_mean_squared_error(&picture, &reference));
        }
        char label[LABEL_SIZE];
        spell_label(options->sampler, *score, label);
        report->score.seconds += score->seconds;
        if (!add_panel(call, sheet, (int)options->sampler - MULTUM_RENDER_NEAREST,
                       is_reference ? &reference : &picture, label))
            return false;
    }
    options->sampler = MULTUM_RENDER_TRILINEAR;
    options->view = MULTUM_VIEW_LOD;
    return mt_draw_frame(call, &frame, &picture, NULL) &&
           add_panel(call, sheet, SHEET_COLUMNS * SHEET_ROWS - 1, &picture, "levels of trilinear");
}

multum_status multum_render(multum_context *context, const multum_scene *scene,
                            const multum_render_options *options, multum_texture *picture,
                            multum_render_report *report) {
    mt_call call;
    mt_frame frame;
    multum_texture result;
    multum_render_report unwanted;
    bool done = mt_begin(&call, context) && mt_require(&call, picture, "a texture to fill") &&
                mt_plan_frame(&call, scene, options, &frame);
    if (done) {
        frame.report = report ? report : &unwanted;
        *frame.report = (multum_render_report){0};
        done = frame.options.view == MULTUM_VIEW_SHEET
                   ? draw_sheet(&call, frame, &result, frame.report)
                   : draw_still(&call, &frame, &result, frame.report);
    }
    if (done) {
        frame.report->width = result.width;
        frame.report->height = result.height;
    }
    return mt_end_with_texture(&call, done ? &result : NULL, picture);
}
