#include "audit/pairs.h"

#include "bake/settings.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/path.h"
#include "container/write.h"
#include "import/model/gltf.h"
#include "import/model/model.h"
#include "multum/project.h"
#include "project/manifest.h"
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
    const char *normal = mt_name_from_json(call, json_object_get(item, "normal"));
    const char *atlas = mt_name_from_json(call, json_object_get(item, "atlas"));
    const char *role, *u = NULL, *v = NULL, *name;
    json_t *settings = NULL, *value;
    double cutoff = 0;
    if (json_unpack(item, "{ss s?F s?[ss] s?o}", "role", &role, "cutoff", &cutoff, "wrap", &u, &v,
                    "settings", &settings) != 0 ||
        cutoff < 0 || cutoff > 1)
        return false;
    json_object_foreach(settings, name, value) {
        const mt_option *option = mt_find_option(name);
        if (option && !mt_option_is_path(option) &&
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
    const mt_settings use = mt_settings_of_use(asked);
    MT_FOR_EACH_OPTION (option, use.given)
        mt_copy_option(option, listed, asked);
    /* Regions have one source, so the caller's replaces any other. */
    if (mt_atlas_is_given(&asked->atlas))
        listed->atlas = asked->atlas;
}

/* What the user named as the source: a folder, or a model. */
typedef struct scope {
    const char *typed_folder; /* that folder, or the model's, as it was typed */
    const char *folder;       /* the same, absolute and with a final '/' */
    bool is_model;
} scope;

static bool lies_in(const char *path, const char *folder) {
    return strncmp(path, folder, strlen(folder)) == 0;
}

/* The user may name a project's root, a part of it, or a folder that holds it. */
static bool is_related(const scope *s, const mt_root *root) {
    return lies_in(s->folder, root->path) || (!s->is_model && lies_in(root->path, s->folder));
}

static const char *as_typed(mt_call *call, const scope *s, const char *path) {
    return lies_in(path, s->folder) ? join(call, s->typed_folder, path + strlen(s->folder)) : path;
}

static bool add_listed(mt_call *call, const mt_manifest_entry *listed, const char *root,
                       const char *source, const char *baked, const multum_audit_options *options,
                       mt_pairs *pairs) {
    multum_audit_options own = {.has_layer = options->has_layer, .layer = options->layer};
    if (!mt_ok(call) || (listed->output && !read_options(call, listed->json, root, &own.meant)))
        return false;
    overrule(&options->meant, &own.meant);
    const multum_audit_entry entry = {
        source, listed->output ? join(call, baked, listed->output) : NULL,
        .skipped = listed->output ? NULL : "the project could not bake it"};
    return add_pair(call, pairs, entry, &own);
}

static bool add_all_listed(mt_call *call, const mt_manifest *manifest, const scope *s,
                           const char *baked, const multum_audit_options *options,
                           mt_pairs *pairs) {
    bool is_known = false;
    for (size_t i = 0; i < manifest->root_count; i++)
        is_known |= is_related(s, &manifest->roots[i]);
    for (size_t i = 0; i < manifest->count; i++) {
        const mt_manifest_entry *entry = &manifest->entries[i];
        const mt_root *root = &manifest->roots[entry->root];
        const bool is_wanted =
            lies_in(entry->source, s->folder) ||
            (is_related(s, root) && (s->is_model || lies_in(root->path, s->folder)));
        if (entry->list == MT_LEFTOVERS || (is_known && !is_wanted))
            continue;
        /* A folder that the manifest does not know is a copy of its root. */
        const char *from = is_known ? as_typed(call, s, root->path) : s->typed_folder;
        const char *source = is_known ? as_typed(call, s, entry->source)
                                      : join(call, s->typed_folder, entry->listed_source);
        if (!add_listed(call, entry, from, source, baked, options, pairs))
            return false;
    }
    return true;
}

static bool read_manifest(mt_call *call, const char *path, const char *source, const char *baked,
                          const multum_audit_options *options, mt_pairs *pairs) {
    scope s = {.typed_folder = source, .is_model = !mt_is_folder(source)};
    if (s.is_model)
        s.typed_folder = mt_folder_of(call, source);
    if (!s.typed_folder)
        return false;
    s.folder = mt_as_folder(call, mt_absolute_path(call, NULL, s.typed_folder));
    const char *folder = mt_as_folder(call, mt_absolute_path(call, NULL, baked));
    mt_manifest manifest = {0};
    const bool done = mt_ok(call) && mt_open_manifest(call, folder, s.folder, &manifest) &&
                      add_all_listed(call, &manifest, &s, baked, options, pairs);
    mt_close_manifest(&manifest);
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
    if (!mt_list_files(call, folder, files))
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
