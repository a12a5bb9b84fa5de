/* A manifest gives sources from a root that it does not name, so they are matched by their ends. */
#include "preview/listing.h"

#include "bake/settings.h"
#include "base/list.h"
#include "base/memory.h"
#include "file/folder.h"
#include "file/gltf.h"
#include "file/manifest.h"
#include "multum/project.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

static const char *field(const mt_listing *listing, size_t index, const char *key) {
    return text_of(json_object_get(json_array_get(listing->textures, index), key));
}

/* The length of the root from which `source` leads to the absolute `path`; -1 if there is none. */
static int root_length(const char *path, const char *source) {
    const int length = (int)strlen(path) - (int)strlen(source);
    return length >= 0 && (!length || path[length - 1] == '/') && strcmp(path + length, source) == 0
               ? length
               : -1;
}

/* assimp numbers embedded images in its own way, so they are told apart by their bytes. */
static void read_embedded(mt_call *call, const char *model, size_t index, mt_listing *listing) {
    const char *source = field(listing, index, "source"), *mark = mt_embedded_mark(source),
               *path = mark ? mt_text(call, "%s%s", model, mark) : NULL;
    listing->embedded[index] = (multum_source){0};
    if (!path || root_length(path, source) < 0)
        return;
    /* A call of its own, which releases the model's buffers, and fails alone if that has changed.
     */
    multum_context context = *call->context;
    mt_call reading;
    multum_source image;
    void *copy = mt_begin(&reading, &context) && mt_read_embedded_image(&reading, path, &image)
                     ? mt_allocate(call, image.size)
                     : NULL;
    if (copy)
        listing->embedded[index] =
            (multum_source){path, memcpy(copy, image.data, image.size), image.size};
    const multum_status status = mt_end(&reading);
    if (status == MULTUM_ERROR_MEMORY || status == MULTUM_ERROR_LIMIT)
        mt_pass_on(call, status, &context);
}

bool mt_open_listing(mt_call *call, const char *folder, const char *model, mt_listing *listing) {
    *listing = (mt_listing){folder};
    const char *path = mt_text(call, "%s/" MULTUM_MANIFEST, folder);
    if (!path || access(path, F_OK) != 0)
        return mt_ok(call);
    listing->textures = mt_read_manifest(call, path);
    const size_t count = json_array_size(listing->textures);
    listing->embedded = mt_allocate(call, count * sizeof *listing->embedded);
    model = mt_absolute_path(call, NULL, model);
    for (size_t i = 0; i < count && mt_ok(call); i++)
        read_embedded(call, model, i, listing);
    if (!mt_ok(call))
        mt_close_listing(listing);
    return mt_ok(call);
}

void mt_close_listing(const mt_listing *listing) {
    json_decref(listing->textures);
}

/* The project's root is the one under which most of its sources are. */
static size_t count_sources_under(const mt_listing *listing, const char *path, int length) {
    char file[PATH_MAX];
    size_t found = 0;
    for (size_t i = 0; i < json_array_size(listing->textures); i++) {
        snprintf(file, sizeof file, "%.*s%s", length, path, field(listing, i, "source"));
        found += access(file, F_OK) == 0;
    }
    return found;
}

/* What the manifest calls an image; "" if it lacks it. */
static const char *find_source(mt_call *call, const mt_listing *listing,
                               const multum_source *image) {
    const char *path =
                   image->path && !image->data ? mt_absolute_path(call, NULL, image->path) : NULL,
               *best = "";
    for (size_t i = 0; i < json_array_size(listing->textures); i++) {
        const char *source = field(listing, i, "source");
        const multum_source *embedded = &listing->embedded[i];
        if (image->data && embedded->data && embedded->size == image->size &&
            memcmp(embedded->data, image->data, image->size) == 0)
            return source;
        const int root = path ? root_length(path, source) : -1;
        if (root >= 0 &&
            (!*best || count_sources_under(listing, path, root) >
                           count_sources_under(listing, path, root_length(path, best))))
            best = source;
    }
    return best;
}

/* An image may have been baked in several ways. Its role counts most. */
static int suitability(const json_t *texture, mt_model_material *material, int map,
                       const char *normal) {
    static const char *const roles[MT_MAPS][2] = {
        {"color", "cutout"}, {"normal", "normal"}, {"orm", "roughness"}};
    const multum_material *m = &material->material;
    const char *role = text_of(json_object_get(texture, "role"));
    const double cutoff =
        map == MT_COLOR_MAP && m->opacity == MULTUM_OPACITY_TEST ? m->cutoff / m->color[3] : 0;
    const bool alpha_is_data =
        strcmp(text_of(json_object_get(json_object_get(texture, "settings"), "alpha")), "data") ==
        0;
    int score = 16 * (strcmp(role, roles[map][0]) == 0 || strcmp(role, roles[map][1]) == 0) +
                8 * (fabs(json_number_value(json_object_get(texture, "cutoff")) - cutoff) < 1e-4) +
                4 * (map == MT_COLOR_MAP
                         ? alpha_is_data == (m->opacity == MULTUM_OPACITY_OPAQUE)
                         : strcmp(text_of(json_object_get(texture, "normal")), normal) == 0);
    for (size_t axis = 0; axis < 2; axis++)
        score +=
            strcmp(text_of(json_array_get(json_object_get(texture, "wrap"), axis)),
                   mt_wrap_names[mt_map_of(&material->material, map)->sampler.wrap[axis]]) == 0;
    return score;
}

const char *mt_find_listed(mt_call *call, const mt_listing *listing, mt_model_material *material,
                           int map) {
    const char *source = find_source(call, listing, &material->images[map]),
               *normal = map == MT_ROUGHNESS_MAP
                             ? find_source(call, listing, &material->images[MT_NORMAL_MAP])
                             : "",
               *output = NULL;
    int best = -1;
    for (size_t i = 0; *source && i < json_array_size(listing->textures); i++) {
        if (strcmp(field(listing, i, "source"), source) != 0 || !*field(listing, i, "output"))
            continue;
        const int score = suitability(json_array_get(listing->textures, i), material, map, normal);
        if (score > best)
            best = score, output = field(listing, i, "output");
    }
    return output;
}
