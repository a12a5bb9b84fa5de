/* A manifest gives sources from a root that it does not name, so each end of an image's path is
 * looked up in it. An image may have been baked in several ways, and the one whose settings are
 * closest to the material's is taken. */
#include "preview/listing.h"

#include "bake/settings.h"
#include "base/list.h"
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

static const char *field(const json_t *object, const char *key) {
    return text_of(json_object_get(object, key));
}

static bool add_texture(json_t *sources, json_t *texture) {
    const char *source = field(texture, "source");
    if (!json_object_get(sources, source))
        json_object_set_new_nocheck(sources, source, json_array());
    return json_array_append(json_object_get(sources, source), texture) == 0;
}

bool mt_open_listing(mt_call *call, const char *folder, mt_listing *listing) {
    *listing = (mt_listing){.folder = folder};
    const char *path = mt_text(call, "%s/" MULTUM_MANIFEST, folder);
    if (!path || access(path, F_OK) != 0)
        return mt_ok(call);
    json_t *textures = mt_read_manifest(call, path);
    listing->sources = json_object();
    listing->roots = json_object();
    for (size_t i = 0; i < json_array_size(textures) && mt_ok(call); i++)
        if (!add_texture(listing->sources, json_array_get(textures, i)))
            mt_record_error(call, MULTUM_ERROR_MEMORY, "out of memory; give it fewer textures");
    json_decref(textures);
    if (!mt_ok(call))
        mt_close_listing(listing);
    return mt_ok(call);
}

void mt_close_listing(const mt_listing *listing) {
    json_decref(listing->sources);
    json_decref(listing->roots);
}

/* The root is the first `length` bytes of `path`. */
static json_int_t count_sources_under(const mt_listing *listing, const char *path, int length) {
    char root[PATH_MAX];
    snprintf(root, sizeof root, "%.*s", length, path);
    const json_t *known = json_object_get(listing->roots, root);
    if (known)
        return json_integer_value(known);
    json_int_t found = 0;
    for (void *at = json_object_iter(listing->sources); at;
         at = json_object_iter_next(listing->sources, at)) {
        const char *source = json_object_iter_key(at);
        const char *mark = mt_embedded_mark(source);
        char file[2 * PATH_MAX];
        snprintf(file, sizeof file, "%s%.*s", root, mark ? (int)(mark - source) : PATH_MAX, source);
        found += access(file, F_OK) == 0;
    }
    json_object_set_new_nocheck(listing->roots, root, json_integer(found));
    return found;
}

/* What the manifest calls a use's image; "" if it lacks it. Where several ends of the path are
 * listed, the project's root is the one under which most of its sources are. */
static const char *find_source(const mt_listing *listing, const mt_model *model,
                               const mt_texture_use *use) {
    const char *path =
        use ? mt_absolute_path(model->call, NULL, model->images[use->image].path) : NULL;
    const char *best = NULL;
    for (const char *end = path; end && *end; end++) {
        if ((end > path && end[-1] != '/') || !json_object_get(listing->sources, end))
            continue;
        if (!best || count_sources_under(listing, path, (int)(end - path)) >
                         count_sources_under(listing, path, (int)(best - path)))
            best = end;
    }
    return best ? best : "";
}

/* A factor of 1 is not listed. */
static bool has_factor(const json_t *settings, const char *name, double factor) {
    char text[MT_ITEM_SIZE];
    const char *listed = field(settings, name);
    return strcmp(*listed ? listed : "1", mt_spell_real(factor, text)) == 0;
}

/* Each property outweighs all that follow it. */
static int suitability(const json_t *texture, const mt_model_material *material, int map,
                       const char *normal) {
    const mt_texture_use *use = material->drawn[map];
    const multum_material *m = &material->material;
    const json_t *settings = json_object_get(texture, "settings");
    const json_t *wraps = json_object_get(texture, "wrap");
    const char *role = field(texture, "role");
    const bool is_color = map == MT_COLOR_MAP;
    const bool is_glossy = use->kind == MT_SLOT_SPECULAR_GLOSSINESS;
    const char *const roles[MT_MAPS][2] = {
        [MT_COLOR_MAP] = {"color", "cutout"},
        [MT_NORMAL_MAP] = {"normal", "normal"},
        [MT_ROUGHNESS_MAP] = {is_glossy ? "data" : "orm", "roughness"},
    };
    const double cutoff = is_color ? mt_texel_cutoff(m) : 0;
    const bool properties[] = {
        strcmp(role, roles[map][0]) == 0 || strcmp(role, roles[map][1]) == 0,
        (strstr(field(settings, "channels"), "srgb") != NULL) == is_glossy,
        fabs(json_number_value(json_object_get(texture, "cutoff")) - cutoff) < 1e-4,
        !is_color || (strcmp(field(settings, "alpha"), "data") == 0) ==
                         (m->opacity == MULTUM_OPACITY_OPAQUE),
        strcmp(field(texture, "normal"), normal) == 0,
        !use->normal || has_factor(settings, "normal-scale", use->normal->factor),
        !use->normal || has_factor(settings, "roughness-factor", use->factor),
        strcmp(text_of(json_array_get(wraps, 0)), mt_wrap_names[use->sampler.wrap[0]]) == 0,
        strcmp(text_of(json_array_get(wraps, 1)), mt_wrap_names[use->sampler.wrap[1]]) == 0,
    };
    int score = 0;
    for (size_t i = 0; i < sizeof properties / sizeof *properties; i++)
        score = 2 * score + properties[i];
    return score;
}

const char *mt_find_listed(const mt_listing *listing, const mt_model *model,
                           const mt_model_material *material, int map) {
    const mt_texture_use *use = material->drawn[map];
    const char *source = find_source(listing, model, use);
    const char *normal = find_source(listing, model, use->normal);
    const json_t *textures = *source ? json_object_get(listing->sources, source) : NULL;
    const char *output = NULL;
    int best = -1;
    for (size_t i = 0; i < json_array_size(textures); i++) {
        const json_t *texture = json_array_get(textures, i);
        const int score = suitability(texture, material, map, normal);
        if (*field(texture, "output") && score > best) {
            best = score;
            output = field(texture, "output");
        }
    }
    return output;
}
