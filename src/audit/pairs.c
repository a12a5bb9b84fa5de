/* Finds what an audit is to compare. Two files are one pair. For two folders, a project's manifest
 * in the baked one lists the pairs, with the options that each was baked with. Without a manifest,
 * files pair by their paths within the folders, less their extensions. */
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
    *pair = (mt_pair){.entry = entry, .options = *options};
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

/* The options of one entry of a manifest, whose paths start at `root`. False if it is damaged. */
static bool read_options(mt_call *call, json_t *item, const char *root,
                         multum_bake_options *listed) {
    const char *normal = mt_name_from_json(call, json_object_get(item, "normal"));
    const char *atlas = mt_name_from_json(call, json_object_get(item, "atlas"));
    const char *role;
    const char *wrap_u = NULL;
    const char *wrap_v = NULL;
    const char *name;
    json_t *settings = NULL;
    json_t *value;
    double cutoff = 0;
    if (json_unpack(item, "{ss s?F s?[ss] s?o}", "role", &role, "cutoff", &cutoff, "wrap", &wrap_u,
                    &wrap_v, "settings", &settings) != 0 ||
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
    const bool leaves_role_open = strcmp(role, "data") == 0 && normal;
    if (!leaves_role_open && !apply("role", role, listed))
        return false;
    return apply("wrap", wrap_u ? mt_text(call, "%s,%s", wrap_u, wrap_v) : NULL, listed);
}

/* What the caller asked for outweighs the manifest. */
static void override_listed(const multum_bake_options *asked, multum_bake_options *listed) {
    const mt_settings use = mt_settings_of_use(asked);
    MT_FOR_EACH_OPTION (option, use.given)
        mt_copy_option(option, listed, asked);
    /* Regions have one source, so the caller's replaces any other. */
    if (mt_atlas_is_given(&asked->atlas))
        listed->atlas = asked->atlas;
}

/* What the user named as the source: a folder, or a model. */
typedef struct source_scope {
    const char *typed_folder; /* that folder, or the model's, as it was typed */
    const char *folder;       /* the same, absolute and with a final '/' */
    bool is_model;
} source_scope;

static bool lies_in(const char *path, const char *folder) {
    return strncmp(path, folder, strlen(folder)) == 0;
}

/* The user may name a project's root, a part of it, or a folder that holds it. */
static bool is_related(const source_scope *scope, const mt_root *root) {
    return lies_in(scope->folder, root->path) ||
           (!scope->is_model && lies_in(root->path, scope->folder));
}

/* Spells an absolute path as the user would have, if it lies in the folder that they typed. */
static const char *as_typed(mt_call *call, const source_scope *scope, const char *path) {
    return lies_in(path, scope->folder)
               ? join(call, scope->typed_folder, path + strlen(scope->folder))
               : path;
}

static bool add_listed(mt_call *call, const mt_manifest_entry *listed, const char *root,
                       const char *source, const char *baked, const multum_audit_options *options,
                       mt_pairs *pairs) {
    multum_audit_options own = {.has_layer = options->has_layer, .layer = options->layer};
    if (!mt_ok(call) || (listed->output && !read_options(call, listed->json, root, &own.meant)))
        return false;
    override_listed(&options->meant, &own.meant);
    const multum_audit_entry entry = {
        .source = source,
        .baked = listed->output ? join(call, baked, listed->output) : NULL,
        .skipped = listed->output ? NULL : "the project could not bake it"};
    return add_pair(call, pairs, entry, &own);
}

static bool add_all_listed(mt_call *call, const mt_manifest *manifest, const source_scope *scope,
                           const char *baked, const multum_audit_options *options,
                           mt_pairs *pairs) {
    bool is_known = false;
    for (size_t i = 0; i < manifest->root_count; i++)
        is_known |= is_related(scope, &manifest->roots[i]);
    for (size_t i = 0; i < manifest->count; i++) {
        const mt_manifest_entry *entry = &manifest->entries[i];
        const mt_root *root = &manifest->roots[entry->root];
        const bool is_wanted =
            lies_in(entry->source, scope->folder) ||
            (is_related(scope, root) && (scope->is_model || lies_in(root->path, scope->folder)));
        if (entry->list == MT_LEFTOVERS || (is_known && !is_wanted))
            continue;
        /* A folder that the manifest does not know is a copy of its root. */
        const char *from = is_known ? as_typed(call, scope, root->path) : scope->typed_folder;
        const char *source = is_known ? as_typed(call, scope, entry->source)
                                      : join(call, scope->typed_folder, entry->listed_source);
        if (!add_listed(call, entry, from, source, baked, options, pairs))
            return false;
    }
    return true;
}

static bool read_manifest(mt_call *call, const char *path, const char *source, const char *baked,
                          const multum_audit_options *options, mt_pairs *pairs) {
    source_scope scope = {.typed_folder = source, .is_model = !mt_is_folder(source)};
    if (scope.is_model)
        scope.typed_folder = mt_folder_of(call, source);
    if (!scope.typed_folder)
        return false;
    scope.folder = mt_as_folder(call, mt_absolute_path(call, NULL, scope.typed_folder));
    const char *folder = mt_as_folder(call, mt_absolute_path(call, NULL, baked));
    mt_manifest manifest = {0};
    const bool done = mt_ok(call) && mt_open_manifest(call, folder, scope.folder, &manifest) &&
                      add_all_listed(call, &manifest, &scope, baked, options, pairs);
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
    const named_file *a = left;
    const named_file *b = right;
    const int order = strcmp(a->name, b->name);
    if (order)
        return order;
    if (a->is_source != b->is_source)
        return a->is_source ? -1 : 1;
    return strcmp(a->path, b->path);
}

static bool name_files(mt_call *call, const char *folder, const mt_paths *files, bool are_sources,
                       named_file *named) {
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->items[i];
        const char *name = path + strlen(folder);
        name += *name == '/';
        named[i] = (named_file){
            .name = mt_text(call, "%.*s", (int)(mt_extension(path) - name), name),
            .path = path,
            .is_source = are_sources,
        };
    }
    return mt_ok(call);
}

/* Pairs files that all have one name, of which the sources come first. */
static void pair_same_names(mt_call *call, const named_file *files, size_t count,
                            const mt_normal_maps *maps, const multum_audit_options *options,
                            mt_pairs *pairs) {
    size_t sources = 0;
    while (sources < count && files[sources].is_source)
        sources++;
    for (size_t i = 0; i < count && sources == count; i++)
        add_pair(
            call, pairs,
            (multum_audit_entry){.source = files[i].path, .skipped = "no baked file has its name"},
            options);
    for (size_t i = sources; i < count; i++) {
        multum_audit_entry entry = {.baked = files[i].path};
        if (sources == 1)
            entry.source = files->path;
        else if (sources == 0)
            entry.skipped = "no source has its name";
        else
            entry.skipped = "several sources have its name; audit it by itself";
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
        pair_same_names(call, files + first, end - first, &maps, options, pairs);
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
        return add_pair(call, pairs, (multum_audit_entry){.source = source, .baked = baked},
                        options);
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
