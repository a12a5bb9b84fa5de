#include "preview/swap.h"

#include "base/list.h"
#include "base/memory.h"
#include "file/output.h"
#include "file/path.h"
#include "preview/listing.h"

static bool is_called(const char *path, const char *name) {
    const char *file = mt_file_name(path);
    const size_t stem = (size_t)(mt_extension(file) - file);
    return strcmp(file, name) == 0 || (strlen(name) == stem && strncmp(file, name, stem) == 0);
}

static const char *find_swap(const multum_scene_options *o, const char *image, bool *used) {
    for (size_t i = 0; i < o->swap_count; i++) {
        if (is_called(image, o->swaps[i].name)) {
            used[i] = true;
            return o->swaps[i].path;
        }
    }
    return NULL;
}

static const char *find_baked(mt_call *call, const mt_listing *listing, mt_model_material *material,
                              int map) {
    const char *listed = mt_find_listed(call, listing, material, map),
               *file = mt_file_name(material->images[map].path),
               *path = listed ? mt_text(call, "%s/%s", listing->folder, listed)
                              : mt_text(call, "%s/%.*s.ktx2", listing->folder,
                                        (int)(mt_extension(file) - file), file);
    return path && (listed || mt_identify_file(path, &(mt_file_id){0})) ? path : NULL;
}

bool mt_swap_images(mt_call *call, const char *path, const multum_scene_options *options,
                    mt_model *model) {
    mt_listing listing = {0};
    bool *used = mt_allocate(call, options->swap_count + 1), any_baked = false;
    if (!used || (options->texture_folder &&
                  !mt_open_listing(call, options->texture_folder, path, &listing)))
        return false;
    memset(used, 0, options->swap_count);
    for (mt_model_material *m = model->materials; m < model->materials + model->material_count;
         m++) {
        /* From the last, since a roughness map is chosen by its material's own normal map. */
        for (int map = MT_MAPS - 1; m->used && map >= 0; map--) {
            multum_source *image = &m->images[map];
            const char *other = image->path ? find_swap(options, image->path, used) : NULL;
            if (image->path && !other && listing.folder)
                other = find_baked(call, &listing, m, map), any_baked |= other != NULL;
            if (other)
                *image = (multum_source){.path = other};
        }
    }
    mt_close_listing(&listing);
    call->subject = path;
    for (size_t i = 0; i < options->swap_count; i++)
        if (!used[i])
            return MT_FAIL(call, ARGUMENT,
                           "it draws no image called '%s'; give an image's file name, or *0, *1 "
                           "... if embedded",
                           options->swaps[i].name);
    if (options->texture_folder && !any_baked)
        return MT_FAIL(call, IO,
                       "%s has no NAME.ktx2 for any of its images, and no manifest that lists one; "
                       "bake them there first",
                       options->texture_folder);
    return mt_ok(call);
}
