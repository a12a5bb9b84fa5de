#include "audit/pairs.h"

#include "bake/settings.h"
#include "base/list.h"
#include "base/memory.h"
#include "file/gltf.h"
#include "file/manifest.h"
#include "file/model/model.h"
#include "file/path.h"
#include "file/write.h"
#include "multum/project.h"
#include "project/materials.h"

#include <stdlib.h>

static mt_pair *add_pair(mt_call *call, mt_pairs *pairs, multum_audit_entry entry,
                         const multum_audit_options *options) {
    if (!mt_ok(call) || !MT_MAKE_ROOM(call, pairs->items, pairs->count))
        return NULL;
    mt_pair *pair = &pairs->items[pairs->count++];
    *pair = (mt_pair){entry, *options};
    return pair;
}

static const char *join(mt_call *call, const char *folder, const char *path) {
    const bool alone = !*folder || *path == '/';
    return mt_text(call, "%s%s%s", alone ? "" : folder,
                   alone || folder[strlen(folder) - 1] == '/' ? "" : "/", path);
}

/* A NULL text is passed over. */
static bool apply(const char *name, const char *text, multum_bake_options *options) {
    return !text || multum_set_option(NULL, options, name, text) == MULTUM_OK;
}

static bool read_options(mt_call *call, json_t *item, const char *root,
                         multum_bake_options *listed) {
    const char *role, *normal = NULL, *atlas = NULL, *u = NULL, *v = NULL, *name;
    json_t *settings = NULL, *value;
    double cutoff = 0;
    if (json_unpack(item, "{ss s?s s?s s?F s?[ss] s?o}", "role", &role, "normal", &normal, "atlas",
                    &atlas, "cutoff", &cutoff, "wrap", &u, &v, "settings", &settings) != 0 ||
        cutoff < 0 || cutoff > 1)
        return false;
    json_object_foreach(settings, name, value) {
        const mt_setting setting = mt_find_setting(name);
        if (setting != MT_SETTING_COUNT && setting != MT_SET_NORMAL && setting != MT_SET_ATLAS &&
            !apply(name, json_is_true(value) ? "" : json_string_value(value), listed))
            return false;
    }
    listed->cutoff = cutoff > 0 ? (float)cutoff : listed->cutoff;
    listed->normal.source.path = normal ? join(call, root, normal) : NULL;
    listed->atlas.file.path = atlas ? join(call, root, atlas) : NULL;
    listed->detect_wrap = true;
    /* Which channel of packed data holds roughness may be known from its name alone. */
    return (strcmp(role, "data") == 0 && normal ? true : apply("role", role, listed)) &&
           apply("wrap", u ? mt_text(call, "%s,%s", u, v) : NULL, listed);
}

/* What the caller asked for outweighs the manifest. */
static void overrule(const multum_bake_options *asked, multum_bake_options *listed) {
    static const multum_meaning unset[4];
    listed->role = asked->role ? asked->role : listed->role;
    listed->cutoff = asked->cutoff > 0 ? asked->cutoff : listed->cutoff;
    listed->alpha = asked->alpha ? asked->alpha : listed->alpha;
    listed->transfer = asked->transfer ? asked->transfer : listed->transfer;
    listed->ignore_orientation |= asked->ignore_orientation;
    listed->premultiply |= asked->premultiply;
    if (!asked->detect_wrap)
        listed->wrap_u = asked->wrap_u, listed->wrap_v = asked->wrap_v, listed->detect_wrap = false;
    if (mt_input_is_given(&asked->normal))
        listed->normal = asked->normal;
    if (mt_atlas_is_given(&asked->atlas))
        listed->atlas = asked->atlas;
    if (asked->swizzle[0])
        memcpy(listed->swizzle, asked->swizzle, sizeof asked->swizzle);
    if (memcmp(asked->channels, unset, sizeof unset) != 0)
        memcpy(listed->channels, asked->channels, sizeof unset);
}

static bool add_listed(mt_call *call, json_t *item, const char *root, const char *baked,
                       const multum_audit_options *options, mt_pairs *pairs) {
    const char *source, *output = NULL;
    multum_audit_options own = {.has_layer = options->has_layer, .layer = options->layer};
    if (json_unpack(item, "{ss s?s}", "source", &source, "output", &output) != 0 ||
        (output && !read_options(call, item, root, &own.meant)))
        return false;
    overrule(&options->meant, &own.meant);
    const multum_audit_entry entry = {join(call, root, source),
                                      output ? join(call, baked, output) : NULL,
                                      .skipped = output ? NULL : "the project could not bake it"};
    return add_pair(call, pairs, entry, &own);
}

static bool read_manifest(mt_call *call, const char *path, const char *source, const char *baked,
                          const multum_audit_options *options, mt_pairs *pairs) {
    const char *root = mt_is_folder(source)
                           ? source
                           : mt_text(call, "%.*s", (int)(mt_file_name(source) - source), source);
    json_t *items = root ? mt_read_manifest(call, path) : NULL;
    bool done = items;
    for (size_t i = 0; done && i < json_array_size(items); i++)
        done = add_listed(call, json_array_get(items, i), root, baked, options, pairs);
    json_decref(items);
    call->subject = path;
    return done ||
           MT_FAIL(call, CORRUPT, "has a damaged entry; bake the project again, or remove it");
}

static bool is_texture(const char *path) {
    const multum_container container = mt_container_for(path);
    return container && !mt_holds_an_image(container);
}

static bool list_kind(mt_call *call, const char *folder, bool (*wanted)(const char *path),
                      mt_paths *files) {
    if (!mt_list_files(call, folder, NULL, files))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++)
        if (wanted(files->items[i]))
            files->items[kept++] = files->items[i];
    files->count = kept;
    return true;
}

typedef struct named_file {
    const char *name; /* within its folder, without its extension */
    const char *path;
    bool is_source;
} named_file;

static int by_name_and_sources_first(const void *left, const void *right) {
    const named_file *a = left, *b = right;
    const int order = strcmp(a->name, b->name);
    return order                          ? order
           : a->is_source != b->is_source ? b->is_source - a->is_source
                                          : strcmp(a->path, b->path);
}

static bool name_files(mt_call *call, const char *folder, const mt_paths *files, bool are_sources,
                       named_file *named) {
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->items[i], *name = path + strlen(folder);
        name += *name == '/';
        named[i] = (named_file){mt_text(call, "%.*s", (int)(mt_extension(path) - name), name), path,
                                are_sources};
    }
    return mt_ok(call);
}

/* `files` have one name. */
static void pair_namesakes(mt_call *call, const named_file *files, size_t count,
                           const mt_normal_maps *maps, const multum_audit_options *options,
                           mt_pairs *pairs) {
    size_t sources = 0;
    while (sources < count && files[sources].is_source)
        sources++;
    for (size_t i = 0; i < count && sources == count; i++)
        add_pair(call, pairs,
                 (multum_audit_entry){files[i].path, .skipped = "no baked file has its name"},
                 options);
    for (size_t i = sources; i < count; i++) {
        const multum_audit_entry entry = {
            sources == 1 ? files->path : NULL, files[i].path,
            .skipped = sources == 1 ? NULL
                       : sources    ? "several sources have its name; audit it by itself"
                                    : "no source has its name"};
        mt_pair *pair = add_pair(call, pairs, entry, options);
        if (pair && entry.source && !mt_input_is_given(&options->meant.normal))
            pair->options.meant.normal.source.path = mt_find_normal_map(call, maps, entry.source);
    }
}

static bool pair_by_name(mt_call *call, const char *source, const char *baked,
                         const multum_audit_options *options, mt_pairs *pairs) {
    mt_paths images, textures;
    mt_normal_maps maps;
    if (!list_kind(call, source, mt_is_image_name, &images) ||
        !list_kind(call, baked, is_texture, &textures) ||
        !mt_list_normal_maps(call, &images, &maps))
        return false;
    const size_t count = images.count + textures.count;
    named_file *files = mt_allocate(call, count * sizeof *files);
    if (!files || !name_files(call, source, &images, true, files) ||
        !name_files(call, baked, &textures, false, files + images.count))
        return false;
    qsort(files, count, sizeof *files, by_name_and_sources_first);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(files[end].name, files[first].name) == 0)
            end++;
        pair_namesakes(call, files + first, end - first, &maps, options, pairs);
    }
    return mt_ok(call);
}

bool mt_find_pairs(mt_call *call, const char *source, const char *baked,
                   const multum_audit_options *options, mt_pairs *pairs) {
    *pairs = (mt_pairs){.from_folder = mt_is_folder(baked)};
    mt_file_id id;
    const char *manifest = join(call, baked, MULTUM_MANIFEST);
    const bool has_manifest = manifest && pairs->from_folder && mt_identify_file(manifest, &id);
    call->subject = mt_identify_file(source, &id) || mt_embedded_mark(source) ? baked : source;
    if (!mt_identify_file(call->subject, &id))
        return MT_FAIL(call, IO, "there is no such file or folder; check the name");
    if (mt_is_folder(source) != pairs->from_folder && !(has_manifest && mt_is_model(source)))
        return MT_FAIL(call, ARGUMENT,
                       "is %s folder, unlike the source; give two files or two folders",
                       pairs->from_folder ? "a" : "not a");
    if (!pairs->from_folder)
        return add_pair(call, pairs, (multum_audit_entry){source, baked}, options);
    if (!(has_manifest ? read_manifest(call, manifest, source, baked, options, pairs)
                       : pair_by_name(call, source, baked, options, pairs)))
        return false;
    for (size_t i = 0; i < pairs->count; i++)
        if (pairs->items[i].entry.source && pairs->items[i].entry.baked)
            return true;
    call->subject = baked;
    return MT_FAIL(call, IO,
                   "has no texture with the name of a source; a/b.png pairs with a/b.ktx2, .dds, "
                   ".ktx or .astc");
}
