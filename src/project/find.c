/* Turns a project's folders and files into jobs. One walk sorts the files into models, images and
 * GPU texture files, of which the last are sources unless some project's manifest claims them.
 * Models go first, since a material says what its images are for. Each image that is left gets a
 * job, with the normal map and the sprite sheet that are named like it. */
#include "project/find.h"

#include "base/list.h"
#include "base/path.h"
#include "import/model/model.h"
#include "import/sheet.h"
#include "project/ini.h"
#include "project/materials.h"
#include "project/models.h"

bool multum_is_project(const char *path) {
    return path && (mt_is_folder(path) || mt_is_model(path));
}

typedef struct findings {
    mt_paths images, models;
    mt_paths textures;       /* KTX2, DDS and the like, which may be sources or outputs */
    mt_paths output_folders; /* of this project or of any other */
} findings;

static bool has_file(mt_call *call, const char *folder, const char *name) {
    const char *path = mt_text(call, "%s%s", folder, name);
    return path && mt_file_exists(path);
}

static bool sort_folder(mt_call *call, mt_project_plan *plan, const char *path, findings *found) {
    const char *folder = mt_as_folder(call, path);
    if (!folder)
        return false;
    /* A build system need not run a part again for a new file outside it. */
    if (mt_covers(&plan->inputs, folder))
        mt_add_path(call, &plan->dependencies, mt_absolute_path(call, NULL, folder));
    const bool is_own = mt_is_same_file(folder, plan->output);
    const bool has_manifest = has_file(call, folder, MULTUM_MANIFEST);
    if (is_own || has_manifest || has_file(call, folder, MT_JOURNAL_NAME))
        mt_add_path(call, &found->output_folders, folder);
    if (has_manifest && !is_own)
        mt_add_claims_in(call, folder, plan->root, &plan->owners);
    return mt_advance(call, 0);
}

static bool sort_file(mt_call *call, mt_project_plan *plan, const char *path, findings *found) {
    if (mt_is_model(path))
        return mt_add_path(call, &found->models, path);
    if (mt_is_image_name(path))
        return mt_add_path(call, &found->images, path);
    if (mt_has_extension(path, ".dds .ktx .ktx2 .astc "))
        return mt_add_path(call, &found->textures, path);
    if (mt_has_extension(path, ".gif .avif .heic .jxl .svg .basis .fbx "))
        return mt_add_note(call, plan, path, "this kind of file is not read");
    const bool is_like_ini = mt_same_folded(mt_file_name(path), MT_INI_NAME) ||
                             mt_same_folded(mt_file_name(path), MT_INI_NAME ".txt");
    if (is_like_ini && !(plan->ini && mt_is_same_file(path, plan->ini)))
        return mt_add_note(call, plan, path,
                           "its settings are not used; a project reads one " MT_INI_NAME
                           ", in its root or above it");
    return mt_file_exists(path) || mt_add_note(call, plan, path, "this link leads nowhere");
}

static bool list_folder(mt_call *call, mt_project_plan *plan, const char *folder, findings *found) {
    mt_tree tree;
    if (!mt_list_tree(call, folder, &tree))
        return false;
    for (size_t i = 0; i < tree.folders.count; i++)
        if (!sort_folder(call, plan, tree.folders.items[i], found))
            return false;
    for (size_t i = 0; i < tree.files.count; i++)
        if (!sort_file(call, plan, tree.files.items[i], found))
            return false;
    for (size_t i = 0; i < tree.closed.count; i++) {
        mt_job *failed = mt_add_job(call, plan, mt_as_folder(call, tree.closed.items[i]));
        if (!failed)
            return false;
        failed->status = MULTUM_ERROR_IO;
        failed->reason =
            mt_text(call, "%s: cannot list it; check that it may be read", tree.closed.items[i]);
    }
    return mt_ok(call);
}

/* What some project wrote is no source. */
static bool sort_textures(mt_call *call, mt_project_plan *plan, findings *found,
                          mt_paths *doubtful) {
    mt_sort_claims(&plan->owners);
    mt_sort_paths(&found->output_folders);
    for (size_t i = 0; i < found->textures.count && mt_advance(call, 0); i++) {
        const char *path = found->textures.items[i];
        if (!mt_is_claimed(&plan->owners, path))
            mt_add_path(call, mt_covers(&found->output_folders, path) ? doubtful : &found->images,
                        path);
    }
    return mt_ok(call);
}

/* The images of a model that was asked for are baked wherever they lie. */
static bool add_model_jobs(mt_call *call, mt_project_plan *plan, const char *model,
                           mt_paths *images) {
    const size_t first_job = plan->count, first_image = images->count;
    if (!mt_advance(call, 0) || !mt_add_model_jobs(call, plan, model, images))
        return false;
    if (!mt_covers(&plan->inputs, model))
        return true;
    for (size_t i = first_job; i < plan->count; i++)
        mt_add_path(call, &plan->part, plan->jobs[i].source);
    for (size_t i = first_image; i < images->count; i++)
        mt_add_path(call, &plan->part, images->items[i]);
    return mt_ok(call);
}

static const char *find_sheet(mt_call *call, const char *image) {
    const char *path = mt_text(call, "%.*s.json", (int)(mt_extension(image) - image), image);
    mt_sheet_images named;
    return path && mt_list_sheet_images(call, path, &named) && mt_match_sheet(&named, image) ? path
                                                                                             : NULL;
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
    for (size_t i = 0; i < images->count && mt_advance(call, 0); i++) {
        const char *path = images->items[i];
        mt_job *job = mt_has_path(&used, path) ? NULL : mt_add_job(call, plan, path);
        if (!job)
            continue;
        const char *normal = mt_find_normal_map(call, &normals, path);
        const char *sheet = find_sheet(call, path);
        if (normal) {
            MT_GIVE(&job->settings, normal.source.path, normal);
            MT_GIVE(&job->settings, check_normal, true);
        }
        if (sheet)
            MT_GIVE(&job->settings, atlas.file.path, sheet);
        job->material = mt_material_of(call, path);
        if (normal || sheet)
            job->origin = mt_text(call, "named like %s", mt_file_name(normal ? normal : sheet));
    }
    return mt_ok(call);
}

bool mt_find_jobs(mt_call *call, mt_config *config, mt_project_plan *plan, mt_paths *doubtful) {
    findings found = {0};
    for (size_t i = 0; i < plan->whole.count; i++)
        if (mt_is_folder(plan->whole.items[i]) &&
            !list_folder(call, plan, plan->whole.items[i], &found))
            return false;
    /* A file that is named outright is a source, whatever a folder's walk would make of it. */
    const mt_paths *const named[] = {&plan->whole, &plan->inputs};
    for (size_t k = 0; k < 2; k++) {
        for (size_t i = 0; i < named[k]->count; i++) {
            const char *path = named[k]->items[i];
            if (*mt_file_name(path))
                mt_add_path(call, mt_is_model(path) ? &found.models : &found.images, path);
            if (named[k] == &plan->inputs)
                mt_add_path(call, &plan->part, path);
        }
    }
    mt_sort_paths(&found.models);
    for (size_t i = 0; i < found.models.count && mt_ok(call); i++) {
        const char *model = found.models.items[i];
        /* A model that is skipped has no say in its images either. */
        if (mt_config_skips(config, mt_from_folder(plan->glob_root, model)))
            mt_add_job(call, plan, model);
        else
            add_model_jobs(call, plan, model, &found.images);
    }
    mt_sort_paths(&plan->part);
    mt_sort_embedded_images(&plan->embedded);
    if (!sort_textures(call, plan, &found, doubtful))
        return false;
    mt_sort_paths(&found.images);
    return add_image_jobs(call, plan, &found.images);
}
