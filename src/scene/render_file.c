/* multum_render_file: from a texture or a model to PNG files. */
#include "base/ascii.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/path.h"
#include "multum/file.h"
#include "multum/render.h"
#include "scene/scene.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

typedef struct session {
    mt_call *call;
    const multum_render_job *job;
    multum_context context; /* for the calls made from this one */
    multum_scene scene;
} session;

static const char *output_path(const multum_render_job *job, uint32_t index,
                               char buffer[PATH_MAX]) {
    if (job->motion.frames < 2)
        return job->output;
    const char *extension = mt_extension(job->output);
    snprintf(buffer, PATH_MAX, "%.*s_%04u%s", (int)(extension - job->output), job->output, index,
             extension);
    return buffer;
}

static bool write_frame(void *user, uint32_t index, const multum_texture *picture) {
    session *s = user;
    char buffer[PATH_MAX];
    multum_context context = s->context;
    return mt_pass_on(
        s->call, multum_write_file(&context, picture, output_path(s->job, index, buffer), NULL),
        &context);
}

static bool render(session *s, multum_render_report *report) {
    const multum_render_job *job = s->job;
    multum_scene_options scene_options = job->scene;
    scene_options.ripmaps |=
        job->options.sampler == MULTUM_RENDER_RIPMAP || job->options.view == MULTUM_VIEW_SHEET;
    if (!mt_pass_on(s->call, multum_scene_load(&s->context, job->input, &scene_options, &s->scene),
                    &s->context))
        return false;
    char buffer[PATH_MAX];
    for (uint32_t i = 0; i == 0 || (i < job->motion.frames && i < MULTUM_MAX_FRAMES); i++) {
        const char *path = output_path(job, i, buffer);
        if (!mt_check_distinct(s->call, job->input, path) ||
            !mt_check_not_scene_input(s->call, &s->scene, path))
            return false;
    }
    if (job->motion.frames > 1 || job->motion.taa) {
        multum_motion motion = job->motion;
        motion.frame = write_frame, motion.user = s;
        return mt_pass_on(
            s->call, multum_render_motion(&s->context, &s->scene, &job->options, &motion, report),
            &s->context);
    }
    multum_texture picture;
    const bool done =
        mt_pass_on(s->call, multum_render(&s->context, &s->scene, &job->options, &picture, report),
                   &s->context) &&
        write_frame(s, 0, &picture);
    multum_texture_free(&picture);
    return done;
}

multum_status multum_render_file(multum_context *context, const multum_render_job *job,
                                 multum_render_report *report) {
    mt_call call;
    if (mt_begin(&call, context) &&
        mt_require(&call, job && job->input && job->output, "an input and an output")) {
        session s = {&call, job, *call.context};
        call.subject = job->output;
        if (mt_same_folded(mt_extension(job->output), ".png"))
            render(&s, report);
        else
            mt_record_error(&call, MULTUM_ERROR_ARGUMENT,
                            "a rendered picture is a PNG; end the name in .png");
        if (report && s.scene.warning)
            snprintf(report->warning, sizeof report->warning, "%s", s.scene.warning);
        multum_scene_free(&s.scene);
    }
    return mt_end(&call);
}
