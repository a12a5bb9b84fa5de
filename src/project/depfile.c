#include "project/depfile.h"

#include "base/folder.h"
#include "base/list.h"
#include "base/output.h"
#include "import/model/gltf.h"
#include "import/model/model.h"
#include "multum/project.h"

#include <string.h>

/* Stands for a name that cannot be written. No such file exists, so the target is always stale. */
#define ALWAYS "multum-always-stale"

/* Make would take these for a recipe, a variable, a pattern or an archive, and has no escape that
 * Ninja reads too. Ninja up to 1.11 ends a name at the rest. */
static bool can_be_written(const char *name) {
    for (const char *c = name; *c; c++)
        if ((unsigned char)*c < ' ' || strchr(";=%*?[]|\\\"'<>&^`\x7F", *c))
            return false;
    return *name && *name != '~' && !strchr("): ", name[strlen(name) - 1]);
}

static bool put(mt_output *output, const char *text) {
    return mt_write(output, text, strlen(text));
}

static bool put_name(mt_output *output, const char *before, const char *name, const char *after) {
    bool done = put(output, before);
    for (name = can_be_written(name) ? name : ALWAYS; done && *name;) {
        const size_t plain = strcspn(name, " #:$");
        done = mt_write(output, name, plain) &&
               (!name[plain] ||
                mt_write(output, (char[]){name[plain] == '$' ? '$' : '\\', name[plain]}, 2));
        name += plain + (name[plain] != 0);
    }
    return done && put(output, after);
}

static bool write_rule(mt_call *call, const char *path, const char *target,
                       const char *const *dependencies, size_t count) {
    mt_paths files = {0};
    for (size_t i = 0; i < count; i++) {
        const char *name = dependencies[i];
        if (!name)
            continue;
        const char *mark = mt_embedded_mark(name);
        const char *file = mark ? mt_text(call, "%.*s", (int)(mark - name), name) : name;
        if (!mt_check_distinct(call, name, path) || !mt_add_path(call, &files, file))
            return false;
    }
    mt_sort_paths(&files);
    call->subject = target;
    if (!can_be_written(target))
        return MT_FAIL(call, ARGUMENT,
                       "Make and Ninja cannot both read this name; choose an output without quotes "
                       "or any of ;=%%*?[]|\\<>&^");
    mt_output output;
    if (!mt_check_distinct(call, target, path) || !mt_open_output(call, path, &output))
        return false;
    bool done = put_name(&output, "", target, ":");
    for (size_t i = 0; done && i < files.count; i++)
        done = put_name(&output, " \\\n  ", files.items[i], "");
    /* An empty rule for each keeps Make going when one is deleted. */
    for (size_t i = 0; done && i < files.count; i++)
        done = put_name(&output, "\n", files.items[i], ":");
    put(&output, "\n");
    return mt_close_output(&output);
}

bool mt_write_project_depfile(mt_call *call, const multum_project *project,
                              const mt_project_plan *plan) {
    mt_paths files = {0};
    mt_paths atlases = {0};
    for (size_t i = 0; i < plan->dependencies.count; i++) {
        const char *path = plan->dependencies.items[i];
        if (mt_file_exists(path) && !mt_is_same_file(path, plan->output))
            mt_add_path(call, &files, path);
    }
    for (const mt_job *job = plan->jobs; job < plan->jobs + plan->count; job++) {
        const char *atlas = job->settings.options.atlas.file.path;
        if (job->reason && !job->status)
            continue;
        mt_add_path(call, &files, job->source);
        mt_add_path(call, &files, job->settings.options.normal.source.path);
        mt_add_path(call, &files, atlas);
        if (!job->reason)
            mt_add_path(call, &atlases, atlas);
    }
    mt_sort_paths(&atlases);
    for (size_t i = 0; i < atlases.count; i++)
        mt_add_model_parts(call, atlases.items[i], &files);
    /* The target is spelt as the build file has it. */
    const char *folder = mt_as_folder(call, project->output);
    const char *target = folder ? mt_text(call, "%s" MULTUM_MANIFEST, folder) : NULL;
    return mt_ok(call) && write_rule(call, project->depfile, target, files.items, files.count);
}

multum_status multum_write_depfile(multum_context *context, const char *path, const char *target,
                                   const char *const *dependencies, size_t count) {
    mt_call call;
    if (mt_begin(&call, context) && mt_require(&call, path && target && (dependencies || !count),
                                               "a path, a target and its dependencies"))
        write_rule(&call, path, target, dependencies, count);
    return mt_end(&call);
}
