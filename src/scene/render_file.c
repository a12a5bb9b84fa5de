/* multum_render_file: loads a texture or a model as a scene, renders it, and writes each frame as a
 * PNG. */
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

typedef struct render_session {
    mt_call *call;
    const multum_render_job *job;
    multum_context context; /* for the calls made from this one */
    multum_scene scene;
} render_session;

/* With several frames, "out.png" becomes "out_0000.png", "out_0001.png" and so on. */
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
    render_session *session = user;
    char buffer[PATH_MAX];
    multum_context context = session->context;
    return mt_pass_on(
        session->call,
        multum_write_file(&context, picture, output_path(session->job, index, buffer), NULL),
        &context);
}

static bool render(render_session *session, multum_render_report *report) {
    const multum_render_job *job = session->job;
    multum_scene_options scene_options = job->scene;
    scene_options.ripmaps |=
        job->options.sampler == MULTUM_RENDER_RIPMAP || job->options.view == MULTUM_VIEW_SHEET;
    if (!mt_pass_on(
            session->call,
            multum_scene_load(&session->context, job->input, &scene_options, &session->scene),
            &session->context))
        return false;
    /* No frame may overwrite a file that the scene came from. */
    char buffer[PATH_MAX];
    for (uint32_t i = 0; i == 0 || (i < job->motion.frames && i < MULTUM_MAX_FRAMES); i++) {
        const char *path = output_path(job, i, buffer);
        if (!mt_check_distinct(session->call, job->input, path) ||
            !mt_check_not_scene_input(session->call, &session->scene, path))
            return false;
    }
    if (job->motion.frames > 1 || job->motion.taa) {
        multum_motion motion = job->motion;
        motion.frame = write_frame;
        motion.user = session;
        return mt_pass_on(session->call,
                          multum_render_motion(&session->context, &session->scene, &job->options,
                                               &motion, report),
                          &session->context);
    }
    multum_texture picture;
    const bool done = mt_pass_on(session->call,
                                 multum_render(&session->context, &session->scene, &job->options,
                                               &picture, report),
                                 &session->context) &&
                      write_frame(session, 0, &picture);
    multum_texture_free(&picture);
    return done;
}

multum_status multum_render_file(multum_context *context, const multum_render_job *job,
                                 multum_render_report *report) {
    mt_call call;
    if (mt_begin(&call, context) &&
        mt_require(&call, job && job->input && job->output, "an input and an output")) {
        render_session session = {.call = &call, .job = job, .context = *call.context};
        call.subject = job->output;
        if (mt_same_folded(mt_extension(job->output), ".png"))
            render(&session, report);
        else
            mt_record_error(&call, MULTUM_ERROR_ARGUMENT,
                            "a rendered picture is a PNG; end the name in .png");
        if (report && session.scene.warning)
            snprintf(report->warning, sizeof report->warning, "%s", session.scene.warning);
        multum_scene_free(&session.scene);
    }
    return mt_end(&call);
}
