/* An image may have been baked in several ways, and the one whose settings are closest to the
 * material's is taken. A model that is not the one that was baked may be a copy of it, so an image
 * of the same name and bytes serves as well.
 *
 * The closest bake is found by going through its traits, the weightiest first, and each time
 * keeping the bakes that match, unless none does. The sets that this passes through are sorted and
 * kept, so a lookup takes a few binary searches however many bakes the image has. */
#include "scene/listing.h"

#include "bake/settings.h"
#include "base/attempt.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/path.h"
#include "import/model/gltf.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* In the order of their weight. */
enum {
    SERVES_AS_COLOR,
    SERVES_AS_NORMAL,
    SERVES_AS_ROUGHNESS,
    SERVES_AS_GLOSS,
    HAS_SRGB_CHANNELS,
    CUTOFF,
    HAS_ALPHA_AS_DATA,
    NORMAL_MAP,
    NORMAL_SCALE,
    ROUGHNESS_FACTOR,
    WRAP_U,
    WRAP_V,
    TRAITS
};

typedef struct listed_bake {
    const mt_manifest_entry *entry;
    uint64_t value;               /* of its set's trait */
    struct mt_bake_set *matching; /* in the first bake of a value: all that have it */
} listed_bake;

/* Bakes of one source. The sets that it leads to are for the next trait, and are made on demand. */
typedef struct mt_bake_set {
    struct mt_bake_set *unfiltered; /* the same bakes */
    size_t count;
    listed_bake bakes[]; /* by value, and then by output */
} bake_set;

typedef struct mt_listed_image {
    bool is_sought;
    const mt_manifest_entry *entry; /* the first of its source; NULL if it has none */
} listed_image;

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

static int by_source(const void *first, const void *second) {
    const mt_manifest_entry *a = first;
    const mt_manifest_entry *b = second;
    const int order = by_file_name(a, b);
    return order ? order : strcmp(a->source, b->source);
}

static int by_source_and_output(const void *first, const void *second) {
    const mt_manifest_entry *a = first;
    const mt_manifest_entry *b = second;
    const int order = by_source(a, b);
    return order ? order : strcmp(a->output, b->output);
}

bool mt_open_listing(const mt_model *model, const char *folder, mt_listing *listing) {
    mt_call *call = model->call;
    *listing = (mt_listing){.folder = folder};
    const char *absolute = mt_as_folder(call, mt_absolute_path(call, NULL, folder));
    const char *near = mt_folder_of(call, mt_absolute_path(call, NULL, model->path));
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
        qsort(manifest->entries, kept, sizeof *manifest->entries, by_source_and_output);
    mt_sort_paths(&listing->outputs);
    listing->images = mt_allocate_zeroed(call, model->image_count * sizeof *listing->images);
    listing->bakes = mt_allocate_zeroed(call, kept * sizeof(void *));
    return mt_ok(call);
}

void mt_close_listing(mt_listing *listing) {
    mt_close_manifest(&listing->manifest);
}

static const char *file_of(mt_call *call, const char *source) {
    const char *mark = mt_embedded_mark(source);
    return mark ? mt_text(call, "%.*s", (int)(mark - source), source) : source;
}

/* For an embedded image its whole model is compared, and the answer serves for the next image. */
static bool have_same_bytes(mt_call *call, mt_listing *listing, const char *a, const char *b) {
    const char *files[2] = {file_of(call, a), file_of(call, b)};
    if (!files[0] || !files[1])
        return false;
    if (listing->compared[0] && strcmp(listing->compared[0], files[0]) == 0 &&
        strcmp(listing->compared[1], files[1]) == 0)
        return listing->compared_alike;
    mt_hash hashes[2];
    mt_attempt attempt;
    mt_call *hashing = mt_begin_attempt(&attempt, call);
    for (int i = 0; i < 2 && mt_ok(hashing); i++)
        mt_hash_file(hashing, &(mt_journal){0}, files[i], &hashes[i]);
    memcpy(listing->compared, files, sizeof files);
    listing->compared_alike =
        mt_end_attempt(&attempt) == MULTUM_OK && mt_same_hash(hashes[0], hashes[1]);
    return listing->compared_alike;
}

typedef struct entry_range {
    const mt_manifest_entry *first, *end;
} entry_range;

/* The entries that `order` does not tell from one with this source. */
static entry_range find_range(const mt_manifest *manifest, const char *source,
                              int (*order)(const void *, const void *)) {
    const mt_manifest_entry wanted = {.source = source};
    size_t bounds[2];
    for (int is_end = 0; is_end < 2; is_end++) {
        size_t low = 0;
        size_t high = manifest->count;
        while (low < high) {
            const size_t middle = low + (high - low) / 2;
            if (order(&manifest->entries[middle], &wanted) < is_end)
                low = middle + 1;
            else
                high = middle;
        }
        bounds[is_end] = low;
    }
    if (bounds[0] == bounds[1])
        return (entry_range){0};
    return (entry_range){manifest->entries + bounds[0], manifest->entries + bounds[1]};
}

static const mt_manifest_entry *find_source(mt_call *call, mt_listing *listing, const char *path) {
    const mt_manifest *manifest = &listing->manifest;
    const entry_range exact = find_range(manifest, path, by_source);
    if (exact.first)
        return exact.first;
    const entry_range all = find_range(manifest, path, by_file_name);
    for (int by_bytes = 0; by_bytes < 2; by_bytes++)
        for (const mt_manifest_entry *entry = all.first; entry != all.end;
             entry = find_range(manifest, entry->source, by_source).end)
            if (by_bytes ? have_same_bytes(call, listing, entry->source, path)
                         : mt_is_same_source(entry->source, path))
                return entry;
    return NULL;
}

/* The first entry for a use's image; NULL if there is none. */
static const mt_manifest_entry *find_entry(mt_listing *listing, const mt_model *model,
                                           const mt_texture_use *use) {
    if (!use)
        return NULL;
    listed_image *image = &listing->images[use->image];
    if (!image->is_sought) {
        const char *path = mt_absolute_path(model->call, NULL, model->images[use->image].path);
        image->entry = path ? find_source(model->call, listing, path) : NULL;
        image->is_sought = true;
    }
    return image->entry;
}

static uint64_t text_value(const char *text) {
    return XXH3_64bits(text, strlen(text));
}

static uint64_t number_value(double number) {
    char text[MT_ITEM_SIZE];
    return text_value(mt_spell_real(number, text));
}

/* A factor of 1 is not listed. */
static uint64_t factor_value(const json_t *settings, const char *name) {
    const char *listed = field(settings, name);
    return text_value(*listed ? listed : "1");
}

static uint64_t listed_value(const json_t *texture, int trait) {
    const json_t *settings = json_object_get(texture, "settings");
    const char *role = field(texture, "role");
    switch (trait) {
    case SERVES_AS_COLOR: return strcmp(role, "color") == 0 || strcmp(role, "cutout") == 0;
    case SERVES_AS_NORMAL: return strcmp(role, "normal") == 0;
    case SERVES_AS_ROUGHNESS: return strcmp(role, "orm") == 0 || strcmp(role, "roughness") == 0;
    case SERVES_AS_GLOSS: return strcmp(role, "data") == 0 || strcmp(role, "roughness") == 0;
    case HAS_SRGB_CHANNELS: return strstr(field(settings, "channels"), "srgb") != NULL;
    case CUTOFF: return number_value(json_number_value(json_object_get(texture, "cutoff")));
    case HAS_ALPHA_AS_DATA: return strcmp(field(settings, "alpha"), "data") == 0;
    case NORMAL_MAP: return text_value(field(texture, "normal"));
    case NORMAL_SCALE: return factor_value(settings, "normal-scale");
    case ROUGHNESS_FACTOR: return factor_value(settings, "roughness-factor");
    case WRAP_U:
    case WRAP_V:
        return text_value(
            text_of(json_array_get(json_object_get(texture, "wrap"), trait == WRAP_V)));
    default: return 0;
    }
}

typedef struct wanted_trait {
    bool matters;
    uint64_t value;
} wanted_trait;

/* `normal` is the source of the map's normal map, as the manifest spells it. */
static void list_wanted(const mt_model_material *material, int map, const char *normal,
                        wanted_trait wanted[TRAITS]) {
    const mt_texture_use *use = material->drawn[map];
    const multum_material *rendered = &material->material;
    const bool is_color = map == MT_COLOR_MAP;
    const bool is_glossy = use->kind == MT_SLOT_SPECULAR_GLOSSINESS;
    const bool is_widened = use->normal;
    const wanted_trait traits[TRAITS] = {
        [SERVES_AS_COLOR] = {is_color, true},
        [SERVES_AS_NORMAL] = {map == MT_NORMAL_MAP, true},
        [SERVES_AS_ROUGHNESS] = {map == MT_ROUGHNESS_MAP && !is_glossy, true},
        [SERVES_AS_GLOSS] = {is_glossy, true},
        [HAS_SRGB_CHANNELS] = {true, is_glossy},
        [CUTOFF] = {true, number_value(is_color ? mt_texel_cutoff(rendered) : 0)},
        [HAS_ALPHA_AS_DATA] = {is_color, rendered->opacity == MULTUM_OPACITY_OPAQUE},
        [NORMAL_MAP] = {true, text_value(normal)},
        [NORMAL_SCALE] = {is_widened, number_value(is_widened ? use->normal->factor : 1)},
        [ROUGHNESS_FACTOR] = {is_widened, number_value(use->factor)},
        [WRAP_U] = {true, text_value(mt_wrap_names[use->sampler.wrap[0]])},
        [WRAP_V] = {true, text_value(mt_wrap_names[use->sampler.wrap[1]])},
    };
    memcpy(wanted, traits, sizeof traits);
}

static int by_value(const void *first, const void *second) {
    const listed_bake *a = first;
    const listed_bake *b = second;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->entry > b->entry) - (a->entry < b->entry);
}

static bake_set *new_set(mt_call *call, size_t count) {
    bake_set *set = mt_allocate_zeroed(call, sizeof *set + count * sizeof *set->bakes);
    if (set)
        set->count = count;
    return set;
}

static void sort_set(bake_set *set, int trait) {
    for (size_t i = 0; i < set->count; i++)
        set->bakes[i].value = listed_value(set->bakes[i].entry->json, trait);
    qsort(set->bakes, set->count, sizeof *set->bakes, by_value);
}

/* NULL on failure. */
static bake_set *bakes_of(mt_call *call, mt_listing *listing, entry_range source) {
    bake_set **kept = &listing->bakes[source.first - listing->manifest.entries];
    if (*kept)
        return *kept;
    bake_set *set = new_set(call, (size_t)(source.end - source.first));
    if (!set)
        return NULL;
    for (size_t i = 0; i < set->count; i++)
        set->bakes[i].entry = source.first + i;
    sort_set(set, 0);
    *kept = set;
    return set;
}

/* The place of the first bake whose value is at least this. */
static size_t find_value(const bake_set *set, uint64_t value) {
    size_t low = 0;
    size_t high = set->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (set->bakes[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The bakes that match the set's trait, or all if none does. NULL on failure. */
static bake_set *narrow(mt_call *call, bake_set *set, int trait, wanted_trait wanted) {
    const size_t found = find_value(set, wanted.value);
    const bool matches =
        wanted.matters && found < set->count && set->bakes[found].value == wanted.value;
    bake_set **kept = matches ? &set->bakes[found].matching : &set->unfiltered;
    if (*kept)
        return *kept;
    const size_t first = matches ? found : 0;
    size_t end = first;
    while (end < set->count && (!matches || set->bakes[end].value == wanted.value))
        end++;
    bake_set *next = new_set(call, end - first);
    if (!next)
        return NULL;
    for (size_t i = first; i < end; i++)
        next->bakes[i - first].entry = set->bakes[i].entry;
    sort_set(next, trait + 1);
    *kept = next;
    return next;
}

const char *mt_find_listed(mt_listing *listing, const mt_model *model,
                           const mt_model_material *material, int map) {
    const mt_texture_use *use = material->drawn[map];
    const mt_manifest_entry *own = find_entry(listing, model, use);
    if (!own)
        return NULL;
    const mt_manifest_entry *normal = find_entry(listing, model, use->normal);
    wanted_trait wanted[TRAITS];
    list_wanted(material, map, normal ? field(normal->json, "source") : "", wanted);
    bake_set *set =
        bakes_of(model->call, listing, find_range(&listing->manifest, own->source, by_source));
    for (int trait = 0; set && set->count > 1 && trait < TRAITS; trait++)
        set = narrow(model->call, set, trait, wanted[trait]);
    return set ? set->bakes[0].entry->output : NULL;
}
