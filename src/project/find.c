#include "project/find.h"

#include "base/list.h"
#include "file/input.h"
#include "file/model/model.h"
#include "file/path.h"
#include "file/sheet.h"
#include "file/write.h"
#include "project/materials.h"
#include "project/models.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

bool multum_is_project(const char *path) {
    return path && (mt_is_folder(path) || mt_is_model(path));
}

static const char *as_folder(mt_call *call, const char *path) {
    return path ? mt_text(call, "%s%s", path, path[1] ? "/" : "") : NULL;
}

bool mt_place_project(mt_call *call, const multum_project *project, mt_project_plan *plan) {
    const char *first = NULL;
    size_t shared = 0;
    for (size_t i = 0; i < project->input_count; i++) {
        if (!mt_require(call, project->inputs[i], "a path for each input"))
            return false;
        const char *path = mt_absolute_path(call, NULL, call->subject = project->inputs[i]);
        if (!path ||
            (access(path, F_OK) != 0 &&
             !mt_fail_system(call, errno, "open it", "check the path")) ||
            (mt_is_folder(path) && !(path = as_folder(call, path))))
            return false;
        if (!first)
            first = path, shared = (size_t)(mt_file_name(path) - path);
        while (strncmp(first, path, shared) != 0 || first[shared - 1] != '/')
            shared--;
    }
    call->subject = project->output;
    const multum_container named = mt_container_for(project->output);
    if (named && !mt_is_folder(project->output))
        return MT_FAIL(call, ARGUMENT, "a folder or a model is baked into a folder; name one");
    plan->root = mt_text(call, "%.*s", (int)shared, first);
    plan->output = as_folder(call, mt_absolute_path(call, NULL, project->output));
    return mt_ok(call);
}

/* Sorts a folder's files into images and models. What an earlier run wrote is not a source. */
static bool list_folder(mt_call *call, mt_project_plan *plan, const char *folder, mt_paths *images,
                        mt_paths *models) {
    mt_paths files, outputs = {0};
    const bool in_place = mt_is_same_file(folder, plan->output);
    if (!mt_list_tree(call, folder, in_place ? NULL : plan->output, &files, &plan->dependencies))
        return false;
    for (size_t i = 0; i < files.count; i++)
        if (strcmp(mt_file_name(files.items[i]), MULTUM_MANIFEST) == 0 &&
            !mt_add_path(call, &outputs, files.items[i]))
            return false;
    for (size_t i = 0; i < files.count && mt_ok(call); i++) {
        const char *path = files.items[i];
        bool baked = in_place;
        for (size_t k = 0; k < outputs.count; k++)
            baked |= strncmp(path, outputs.items[k],
                             strlen(outputs.items[k]) - strlen(MULTUM_MANIFEST)) == 0;
        mt_job *skipped = NULL;
        if (mt_is_model(path))
            mt_add_path(call, models, path);
        else if (mt_is_image_name(path) ||
                 (!baked && mt_has_extension(path, ".dds .ktx .ktx2 .astc ")))
            mt_add_path(call, images, path);
        else if (mt_has_extension(path, ".gif .avif .heic .jxl .svg .basis .fbx ") &&
                 (skipped = mt_add_job(call, plan, path)))
            skipped->reason = "this kind of file is not read";
    }
    return mt_ok(call);
}

static const char *find_sheet(mt_call *call, const char *image) {
    const char *path = mt_text(call, "%.*s.json", (int)(mt_extension(image) - image), image);
    return path && mt_is_sheet_of(path, image) ? path : NULL;
}

static bool add_image_jobs(mt_call *call, mt_project_plan *plan, const mt_paths *images) {
    /* What a model says of an image takes the place of what its name does. */
    const size_t taken = plan->count;
    mt_paths used = {0};
    for (size_t i = 0; i < taken; i++)
        mt_add_path(call, &used, plan->jobs[i].source);
    mt_sort_paths(&used);
    mt_normal_maps normals;
    if (!mt_list_normal_maps(call, images, &normals))
        return false;
    for (size_t i = 0; i < images->count && mt_ok(call); i++) {
        const char *path = images->items[i];
        mt_job *job = mt_has_path(&used, path) ? NULL : mt_add_job(call, plan, path);
        if (!job)
            continue;
        const char *normal = job->settings.values[MT_SET_NORMAL] =
            mt_find_normal_map(call, &normals, path);
        const char *sheet = job->settings.values[MT_SET_ATLAS] = find_sheet(call, path);
        job->settings.values[MT_SET_CHECK_NORMAL] = normal ? "" : NULL;
        job->material = mt_material_of(call, path);
        if (normal || sheet)
            job->origin = mt_text(call, "named like %s", mt_file_name(normal ? normal : sheet));
    }
    return mt_ok(call);
}

bool mt_find_jobs(mt_call *call, const multum_project *project, mt_project_plan *plan) {
    mt_paths images = {0}, models = {0};
    for (size_t i = 0; i < project->input_count; i++) {
        const char *path = mt_absolute_path(call, NULL, project->inputs[i]);
        if (!path ||
            !(mt_is_folder(path) ? list_folder(call, plan, path, &images, &models)
                                 : mt_add_path(call, mt_is_model(path) ? &models : &images, path)))
            return false;
    }
    for (size_t i = 0; i < models.count; i++)
        if (!mt_add_model_jobs(call, plan, models.items[i], &images))
            return false;
    mt_sort_paths(&images);
    return add_image_jobs(call, plan, &images);
}
