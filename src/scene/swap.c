#include "scene/swap.h"

#include "base/list.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/path.h"
#include "import/model/gltf.h"
#include "scene/listing.h"

typedef struct source_chooser {
    mt_model *model;
    const multum_scene_options *options;
    mt_listing listing;
    bool *swap_is_used;
    bool any_baked;
} source_chooser;

/* An embedded image is called *N, MODEL#N or by its own name. */
static bool has_name(const mt_model_image *image, const char *name) {
    const char *file = mt_file_name(image->path);
    const size_t stem = (size_t)(mt_extension(file) - file);
    if (strcmp(file, name) == 0)
        return true;
    if (!image->is_embedded)
        return strlen(name) == stem && strncmp(file, name, stem) == 0;
    return (name[0] == '*' && strcmp(name + 1, mt_embedded_mark(file) + 1) == 0) ||
           (image->name && strcmp(image->name, name) == 0);
}

static const char *find_swap(const source_chooser *chooser, const mt_texture_use *use) {
    const mt_model_image *images = chooser->model->images;
    for (size_t i = 0; i < chooser->options->swap_count; i++) {
        const multum_swap *swap = &chooser->options->swaps[i];
        if (has_name(&images[use->image], swap->name) ||
            has_name(&images[use->fallback], swap->name)) {
            chooser->swap_is_used[i] = true;
            return swap->path;
        }
    }
    return NULL;
}

/* What the manifest lacks may be NAME.ktx2, or MODEL/N.ktx2 for an embedded image, unless that is
 * listed for another source. */
static const char *find_baked(source_chooser *chooser, const mt_model_material *material, int map) {
    mt_call *call = chooser->model->call;
    const char *listed = mt_find_listed(&chooser->listing, chooser->model, material, map);
    if (listed)
        return mt_text(call, "%s/%s", chooser->listing.folder, listed);
    const char *file = mt_file_name(chooser->model->images[material->drawn[map]->image].path);
    const char *mark = mt_embedded_mark(file);
    const char *name = mt_text(call, "%.*s%s%s.ktx2", (int)(mt_extension(file) - file), file,
                               mark ? "/" : "", mark ? mark + 1 : "");
    if (!name || mt_has_path(&chooser->listing.outputs, name))
        return NULL;
    const char *path = mt_text(call, "%s/%s", chooser->listing.folder, name);
    return path && mt_identify_file(path, &(mt_file_id){0}) ? path : NULL;
}

static multum_source choose_source(source_chooser *chooser, const mt_model_material *material,
                                   int map) {
    const char *replacement = find_swap(chooser, material->drawn[map]);
    if (!replacement && chooser->listing.folder) {
        replacement = find_baked(chooser, material, map);
        chooser->any_baked |= replacement != NULL;
    }
    if (replacement)
        return (multum_source){.path = replacement};
    const multum_source *own = mt_load_model_image(chooser->model, material->drawn[map]->image);
    return own ? *own : (multum_source){0};
}

static bool check_all_used(const source_chooser *chooser) {
    mt_call *call = chooser->model->call;
    call->subject = chooser->model->path;
    for (size_t i = 0; i < chooser->options->swap_count; i++)
        if (!chooser->swap_is_used[i])
            return MT_FAIL(call, ARGUMENT,
                           "it draws no image called '%s'; give an image's file name, or *N for "
                           "image N if that is embedded",
                           chooser->options->swaps[i].name);
    if (chooser->options->texture_folder && !chooser->any_baked)
        return MT_FAIL(call, IO,
                       "%s has no NAME.ktx2 for any of its images, and no manifest that lists one; "
                       "bake them there first",
                       chooser->options->texture_folder);
    return true;
}

mt_map_sources *mt_choose_sources(mt_model *model, const multum_scene_options *options) {
    mt_call *call = model->call;
    source_chooser chooser = {.model = model, .options = options};
    mt_map_sources *sources = mt_allocate_zeroed(call, model->material_count * sizeof *sources);
    chooser.swap_is_used = mt_allocate_zeroed(call, options->swap_count);
    if (mt_ok(call) && options->texture_folder)
        mt_open_listing(model, options->texture_folder, &chooser.listing);
    for (size_t i = 0; i < model->material_count && mt_ok(call); i++) {
        const mt_model_material *material = &model->materials[i];
        if (!material->is_drawn || !mt_check_drawn_material(model, material))
            continue;
        for (int map = 0; map < MT_MAPS; map++)
            if (material->drawn[map])
                sources[i].of[map] = choose_source(&chooser, material, map);
    }
    mt_close_listing(&chooser.listing);
    return mt_ok(call) && check_all_used(&chooser) ? sources : NULL;
}
