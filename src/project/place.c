/* The root is the folder that the output folder mirrors. It is the first of these that exists:
 *
 *  1. The root under which the output's manifest has these inputs already, so that an output folder
 *     keeps its layout. If the output is a folder within another project's output, and stands there
 *     for the folder of these inputs, that project is the whole.
 *  2. The folder of the nearest multum.ini above the inputs; but `art/ui` baked into `out/ui` is
 *     not meant to give `out/ui/ui`.
 *  3. The folder that holds all the inputs.
 *
 * Folders above are sought along the paths as they were typed, and then as their links resolve. */
#include "project/place.h"

#include "base/list.h"
#include "base/path.h"
#include "container/write.h"
#include "project/ini.h"

static bool read_inputs(mt_call *call, const multum_project *project, mt_paths *inputs) {
    for (size_t i = 0; i < project->input_count; i++) {
        const char *typed = project->inputs[i];
        if (!mt_require(call, typed, "a path for each input"))
            return false;
        if (!mt_check_exists(call, typed))
            return false;
        const char *path = mt_absolute_path(call, NULL, typed);
        if (!mt_add_path(call, inputs, mt_is_folder(typed) ? mt_as_folder(call, path) : path))
            return false;
    }
    mt_sort_paths(inputs);
    return true;
}

static const char *common_folder(mt_call *call, const mt_paths *inputs) {
    const char *first = inputs->items[0];
    size_t length = (size_t)(mt_file_name(first) - first);
    for (size_t i = 1; i < inputs->count; i++)
        while (strncmp(first, inputs->items[i], length) != 0)
            length = mt_parent_length(first, length);
    return mt_text(call, "%.*s", (int)length, first);
}

static const char *recorded_root(const mt_manifest *manifest, const mt_paths *inputs,
                                 const char *common) {
    const mt_root *root = mt_root_covering(manifest, inputs);
    if (root)
        return root->path;
    for (size_t i = 0; i < manifest->root_count; i++)
        if (strcmp(manifest->roots[i].path, common) == 0)
            return common;
    return NULL;
}

static bool find_ini_above(mt_call *call, const char *start, mt_project_plan *plan) {
    for (size_t length = strlen(start); length; length = mt_parent_length(start, length)) {
        const char *folder = mt_text(call, "%.*s", (int)length, start);
        plan->ini = folder ? mt_find_ini(call, folder) : NULL;
        if (plan->ini)
            plan->glob_root = folder;
        if (plan->ini || !mt_ok(call))
            break;
    }
    return mt_ok(call);
}

/* The deepest folder, from `common` up to the multum.ini's, whose own path the output's ends in. */
static const char *root_under_ini(mt_call *call, const mt_project_plan *plan, const char *common) {
    const size_t top = strlen(plan->glob_root), output_length = strlen(plan->output);
    for (size_t length = strlen(common); length > top; length = mt_parent_length(common, length)) {
        const size_t tail = length - top + 1; /* with the '/' before it */
        if (tail <= output_length &&
            strncmp(plan->output + output_length - tail, common + top - 1, tail) == 0)
            return mt_text(call, "%.*s", (int)length, common);
    }
    return plan->glob_root;
}

/* A journal beside a damaged manifest shows that a project wrote it, so it may be written anew. */
static bool check_manifest(mt_call *call, const multum_project *project,
                           const mt_manifest *manifest) {
    if (!manifest->status)
        return true;
    const char *journal = mt_text(call, "%s" MT_JOURNAL_NAME, manifest->folder);
    call->subject = mt_text(call, "%s" MULTUM_MANIFEST, manifest->folder);
    if (manifest->status == MULTUM_ERROR_UNSUPPORTED)
        return MT_FAIL(
            call, UNSUPPORTED,
            "is not a manifest of version 1; use the Multum that wrote it, or remove it");
    return project->overwrite || (journal && mt_file_exists(journal)) ||
           MT_FAIL(call, IO,
                   "conflict: it cannot be read as a manifest; restore it, remove it, or add "
                   "--overwrite");
}

/* As when `art` was baked into `out`, and `art/ui` is now baked into `out/ui`. Gives the root of
 * that whole project, or NULL. */
static const char *find_outer_root(mt_call *call, const char *common, mt_project_plan *plan) {
    const char *found = NULL;
    for (size_t length = mt_parent_length(plan->output, strlen(plan->output)); length && !found;
         length = mt_parent_length(plan->output, length)) {
        const char *folder = mt_text(call, "%.*s", (int)length, plan->output);
        mt_manifest outer = {0};
        const mt_root *root = folder && mt_open_manifest_if_sound(call, folder, common, &outer)
                                  ? mt_root_covering(&outer, &plan->inputs)
                                  : NULL;
        const char *mirrored =
            root ? mt_text(call, "%s%s", root->path, plan->output + length) : NULL;
        if (mirrored && strncmp(common, mirrored, strlen(mirrored)) == 0 &&
            (!plan->root || strcmp(plan->root, mirrored) == 0)) {
            plan->root = mirrored;
            found = root->path;
            mt_merge_inputs(call, &root->inputs, &plan->whole);
        }
        mt_close_manifest(&outer);
    }
    return found;
}

/* Leaves the plan's root NULL if neither a manifest nor a multum.ini gives one. */
static bool find_root(mt_call *call, const multum_project *project, const char *common,
                      mt_project_plan *plan) {
    plan->near = common;
    mt_close_manifest(&plan->manifest);
    if (!mt_open_manifest_if_sound(call, plan->output, common, &plan->manifest) ||
        !check_manifest(call, project, &plan->manifest))
        return false;
    plan->root = recorded_root(&plan->manifest, &plan->inputs, common);
    const char *outer_root = find_outer_root(call, common, plan);
    plan->glob_root = outer_root ? outer_root : plan->root ? plan->root : common;
    if (!mt_ok(call) || (!project->config && !find_ini_above(call, plan->glob_root, plan)))
        return false;
    if (!plan->root && plan->ini)
        plan->root = root_under_ini(call, plan, common);
    return mt_ok(call);
}

/* An input may be a link to a part of a project that lies elsewhere. */
static bool find_root_behind_links(mt_call *call, const multum_project *project, const char *common,
                                   mt_project_plan *plan) {
    const char *real = mt_real_folder(call, common);
    if (!real || strcmp(real, common) == 0)
        return mt_ok(call);
    const mt_paths typed = plan->inputs;
    plan->inputs = (mt_paths){0};
    for (size_t i = 0; i < typed.count; i++)
        if (!mt_add_path(call, &plan->inputs,
                         mt_text(call, "%s%s", real, typed.items[i] + strlen(common))))
            return false;
    if (!find_root(call, project, real, plan))
        return false;
    if (plan->root)
        return true;
    plan->inputs = typed;
    return find_root(call, project, common, plan);
}

bool mt_merge_inputs(mt_call *call, const mt_paths *more, mt_paths *inputs) {
    mt_paths all = *inputs;
    for (size_t i = 0; i < more->count; i++)
        if (!mt_add_path(call, &all, more->items[i]))
            return false;
    mt_sort_paths(&all);
    /* Sorted, a folder comes just before what it holds. */
    *inputs = (mt_paths){0};
    for (size_t i = 0; i < all.count; i++)
        if (!mt_covers(inputs, all.items[i]) && mt_source_exists(all.items[i]) &&
            !mt_add_path(call, inputs, all.items[i]))
            return false;
    return true;
}

/* A multum.ini that was found makes all of its folder the project. */
static bool list_whole(mt_call *call, mt_project_plan *plan) {
    const mt_manifest *manifest = &plan->manifest;
    if (plan->ini && !mt_add_path(call, &plan->whole, plan->glob_root))
        return false;
    for (size_t i = 0; i < manifest->root_count; i++)
        if (strcmp(manifest->roots[i].path, plan->root) == 0 &&
            !mt_merge_inputs(call, &manifest->roots[i].inputs, &plan->whole))
            return false;
    return mt_merge_inputs(call, &plan->inputs, &plan->whole);
}

bool mt_place_project(mt_call *call, const multum_project *project, mt_project_plan *plan) {
    if (!read_inputs(call, project, &plan->inputs))
        return false;
    call->subject = project->output;
    if (mt_container_for(project->output) && !mt_is_folder(project->output))
        return MT_FAIL(call, ARGUMENT, "a folder or a model is baked into a folder; name one");
    plan->output = mt_as_folder(call, mt_absolute_path(call, NULL, project->output));
    const char *common = common_folder(call, &plan->inputs);
    if (!mt_ok(call) || !find_root(call, project, common, plan) ||
        (!plan->root && !find_root_behind_links(call, project, common, plan)))
        return false;
    if (!plan->root)
        plan->root = common;
    if (!list_whole(call, plan))
        return false;
    if (project->config)
        plan->ini = mt_absolute_path(call, NULL, project->config);
    return mt_ok(call);
}
