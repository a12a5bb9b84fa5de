/* An image may have been baked in several ways, and the one whose settings are closest to the
 * material's is taken. A model that is not the one that was baked may be a copy of it, so an image
 * of the same name and bytes serves as well. */
#include "scene/listing.h"

#include "bake/settings.h"
#include "base/attempt.h"
#include "base/list.h"
#include "base/path.h"
#include "import/model/gltf.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

static const char *field(const json_t *object, const char *key) {
    return text_of(json_object_get(object, key));
}

static int by_file_name(const void *first, const void *second) {
    const mt_manifest_entry *a = first;
    const mt_manifest_entry *b = second;
    return strcmp(mt_file_name(a->source), mt_file_name(b->source));
}

static int by_file_name_and_output(const void *first, const void *second) {
    const mt_manifest_entry *a = first;
    const mt_manifest_entry *b = second;
    const int order = by_file_name(a, b);
    return order ? order : strcmp(a->output, b->output);
}

bool mt_open_listing(mt_call *call, const char *folder, const char *model, mt_listing *listing) {
    *listing = (mt_listing){.folder = folder};
    const char *absolute = mt_as_folder(call, mt_absolute_path(call, NULL, folder));
    const char *near = mt_folder_of(call, mt_absolute_path(call, NULL, model));
    mt_manifest *manifest = &listing->manifest;
    if (!mt_ok(call) || !mt_open_manifest(call, absolute, near, manifest))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < manifest->count; i++) {
        const mt_manifest_entry entry = manifest->entries[i];
        mt_add_path(call, &listing->outputs, entry.output);
        if (entry.list == MT_TEXTURES && entry.output)
            manifest->entries[kept++] = entry;
    }
    manifest->count = kept;
    if (kept)
        qsort(manifest->entries, kept, sizeof *manifest->entries, by_file_name_and_output);
    mt_sort_paths(&listing->outputs);
    return mt_ok(call);
}

void mt_close_listing(mt_listing *listing) {
    mt_close_manifest(&listing->manifest);
}

/* For an embedded image, its whole model is compared. */
static bool have_same_bytes(mt_call *call, const char *a, const char *b) {
    const char *paths[2] = {a, b};
    mt_hash hashes[2];
    mt_attempt attempt;
    mt_call *hashing = mt_begin_attempt(&attempt, call);
    for (int i = 0; i < 2 && mt_ok(hashing); i++) {
        const char *mark = mt_embedded_mark(paths[i]);
        const char *file =
            mark ? mt_text(hashing, "%.*s", (int)(mark - paths[i]), paths[i]) : paths[i];
        if (file)
            mt_hash_file(hashing, &(mt_journal){0}, file, &hashes[i]);
    }
    return mt_end_attempt(&attempt) == MULTUM_OK && mt_same_hash(hashes[0], hashes[1]);
}

/* The entries whose sources have one file name. */
typedef struct entry_range {
    const mt_manifest_entry *first, *end;
} entry_range;

static entry_range find_by_file_name(const mt_manifest *manifest, const char *path) {
    const mt_manifest_entry wanted = {.source = path};
    const mt_manifest_entry *found = NULL;
    if (path && manifest->count)
        found = bsearch(&wanted, manifest->entries, manifest->count, sizeof wanted, by_file_name);
    entry_range all = {.first = found, .end = found};
    while (found && all.first > manifest->entries && by_file_name(all.first - 1, found) == 0)
        all.first--;
    while (found && all.end < manifest->entries + manifest->count &&
           by_file_name(all.end, found) == 0)
        all.end++;
    return all;
}

/* An entry for a use's image; NULL if there is none. */
static const mt_manifest_entry *find_entry(const mt_listing *listing, const mt_model *model,
                                           const mt_texture_use *use) {
    const char *path =
        use ? mt_absolute_path(model->call, NULL, model->images[use->image].path) : NULL;
    const entry_range all = find_by_file_name(&listing->manifest, path);
    for (const mt_manifest_entry *entry = all.first; entry != all.end; entry++)
        if (mt_is_same_source(entry->source, path))
            return entry;
    for (const mt_manifest_entry *entry = all.first; entry != all.end; entry++)
        if (have_same_bytes(model->call, entry->source, path))
            return entry;
    return NULL;
}

/* A factor of 1 is not listed. */
static bool has_factor(const json_t *settings, const char *name, double factor) {
    char text[MT_ITEM_SIZE];
    const char *listed = field(settings, name);
    return strcmp(*listed ? listed : "1", mt_spell_real(factor, text)) == 0;
}

/* Scores how well a listed texture suits a material's map. Each property that matches is one bit of
 * the score, so it outweighs all that follow it. */
static int suitability(const json_t *texture, const mt_model_material *material, int map,
                       const char *normal) {
    const mt_texture_use *use = material->drawn[map];
    const multum_material *rendered = &material->material;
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
    const double cutoff = is_color ? mt_texel_cutoff(rendered) : 0;
    const bool properties[] = {
        strcmp(role, roles[map][0]) == 0 || strcmp(role, roles[map][1]) == 0,
        (strstr(field(settings, "channels"), "srgb") != NULL) == is_glossy,
        fabs(json_number_value(json_object_get(texture, "cutoff")) - cutoff) < 1e-4,
        !is_color || (strcmp(field(settings, "alpha"), "data") == 0) ==
                         (rendered->opacity == MULTUM_OPACITY_OPAQUE),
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
    const mt_manifest_entry *own = find_entry(listing, model, use);
    if (!own)
        return NULL;
    const mt_manifest_entry *normal = find_entry(listing, model, use->normal);
    const entry_range all = find_by_file_name(&listing->manifest, own->source);
    const char *output = NULL;
    int best = -1;
    for (const mt_manifest_entry *entry = all.first; entry != all.end; entry++) {
        const int score =
            suitability(entry->json, material, map, normal ? field(normal->json, "source") : "");
        if (strcmp(entry->source, own->source) == 0 && score > best) {
            best = score;
            output = entry->output;
        }
    }
    return output;
}
