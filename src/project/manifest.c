#include "project/manifest.h"

#include "base/list.h"
#include "file/gltf.h"
#include "file/json.h"
#include "project/depfile.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

static json_t *describe(const mt_project_plan *plan, const mt_job *job, const mt_record *record) {
    const char *source = mt_from_root(plan, job->source), *mark = mt_embedded_mark(source);
    const char *normal = job->settings.values[MT_SET_NORMAL],
               *atlas = job->settings.values[MT_SET_ATLAS];
    if (job->status)
        return json_pack("{so so}", "source", mt_json_text(source), "error",
                         mt_json_text(job->reason));
    json_t *settings = json_object();
    for (int i = 0; i < MT_SETTING_COUNT; i++)
        if (job->settings.values[i] && i != MT_SET_NORMAL && i != MT_SET_ATLAS)
            json_object_set_new(settings, mt_setting_forms[i].name,
                                mt_setting_forms[i].has_value
                                    ? mt_json_text(job->settings.values[i])
                                    : json_true());
    const double cutoff = job->options.cutoff > 0 ? job->options.cutoff : 0.5;
    return json_pack("{so so* so ss ss s[ss] so* so* so* so}", "source", mt_json_text(source),
                     "image", mark ? json_integer(strtoll(mark + 1, NULL, 10)) : NULL, "output",
                     mt_json_text(job->name), "role", mt_role_names[record->role], "format",
                     multum_format_name((multum_format)record->format), "wrap",
                     mt_wrap_names[record->wrap_u], mt_wrap_names[record->wrap_v], "cutoff",
                     record->role == MULTUM_ROLE_CUTOUT ? json_real(cutoff) : NULL, "normal",
                     record->widened && normal ? mt_json_text(mt_from_root(plan, normal)) : NULL,
                     "atlas", atlas ? mt_json_text(mt_from_root(plan, atlas)) : NULL, "settings",
                     settings);
}

static bool write_depfile(mt_call *call, const multum_project *project, mt_project_plan *plan) {
    mt_paths files = {0};
    for (size_t i = 0; i < plan->dependencies.count; i++)
        if (access(plan->dependencies.items[i], F_OK) == 0 &&
            !mt_is_same_file(plan->dependencies.items[i], plan->output))
            mt_add_path(call, &files, plan->dependencies.items[i]);
    for (const mt_job *job = plan->jobs; job < plan->jobs + plan->count; job++) {
        const char *own[] = {job->source, job->settings.values[MT_SET_NORMAL],
                             job->settings.values[MT_SET_ATLAS]};
        for (int i = 0; i < 3 && (job->status || !job->reason); i++)
            mt_add_path(call, &files, own[i]);
        if (!job->reason && job->settings.values[MT_SET_ATLAS])
            mt_add_buffers_of(call, job->settings.values[MT_SET_ATLAS], &files);
    }
    /* The target is spelt as the build file has it. */
    const char *folder = project->output,
               *target = mt_text(call, "%s%s" MULTUM_MANIFEST, folder,
                                 folder[strlen(folder) - 1] == '/' ? "" : "/");
    return mt_ok(call) &&
           mt_write_depfile(call, project->depfile, target, files.items, files.count);
}

bool mt_write_manifest(mt_call *call, const multum_project *project, mt_project_plan *plan,
                       const mt_record *records) {
    const char *path = mt_text(call, "%s" MULTUM_MANIFEST, plan->output);
    mt_output output;
    if (!path || (project->depfile && !write_depfile(call, project, plan)) ||
        !mt_open_output(call, path, &output))
        return false;
    json_t *textures = json_array(), *failures = json_array();
    bool whole = true;
    for (size_t i = 0; i < plan->count; i++)
        if (plan->jobs[i].status || !plan->jobs[i].reason)
            whole &= json_array_append_new(plan->jobs[i].status ? failures : textures,
                                           describe(plan, &plan->jobs[i], &records[i])) == 0;
    const bool failed = json_array_size(failures);
    json_t *manifest =
        json_pack("{si so so}", "version", 1, "textures", textures, "failures", failures);
    if (mt_write_json(&output, whole ? manifest : NULL, JSON_INDENT(1) | JSON_REAL_PRECISION(6)))
        mt_write(&output, "\n", 1);
    json_decref(manifest);
    /* Make goes by the time alone, and would not run a failed bake again. */
    if (mt_close_output(&output) && failed)
        utime(path, &(struct utimbuf){1, 1});
    return mt_ok(call);
}
