/* A manifest lists each source from its root, and each root from the output folder, so that a
 * project may be moved as a whole. Where a root holds none of its sources, the sources have been
 * moved alone, or 0.2.0 wrote the manifest, which names no root. The root is then the folder that
 * holds most of them, among the one at hand and those above it. */
#include "project/manifest.h"

#include "base/attempt.h"
#include "base/list.h"
#include "base/memory.h"
#include "import/model/gltf.h"
#include "multum/project.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

const char *const mt_manifest_list_names[MT_MANIFEST_LISTS] = {"textures", "failures", "leftovers"};

static const char *file_of(const char *source, char file[PATH_MAX]) {
    const char *mark = mt_embedded_mark(source);
    snprintf(file, PATH_MAX, "%.*s", (int)(mark ? (size_t)(mark - source) : strlen(source)),
             source);
    return file;
}

bool mt_source_exists(const char *source) {
    char file[PATH_MAX];
    return mt_file_exists(file_of(source, file));
}

bool mt_is_same_source(const char *a, const char *b) {
    const char *mark_a = mt_embedded_mark(a), *mark_b = mt_embedded_mark(b);
    char file_a[PATH_MAX], file_b[PATH_MAX];
    return strcmp(a, b) == 0 || (strcmp(mark_a ? mark_a : "", mark_b ? mark_b : "") == 0 &&
                                 mt_is_same_file(file_of(a, file_a), file_of(b, file_b)));
}

bool mt_covers(const mt_paths *inputs, const char *source) {
    char path[PATH_MAX];
    file_of(source, path);
    for (size_t length = strlen(path); length; length = mt_parent_length(path, length)) {
        path[length] = '\0';
        if (mt_has_path(inputs, path))
            return true;
        if (path[mt_parent_length(path, length)] == '.')
            return false;
    }
    return false;
}

const mt_root *mt_root_covering(const mt_manifest *manifest, const mt_paths *inputs) {
    const mt_root *widest = NULL;
    for (size_t r = 0; r < manifest->root_count; r++) {
        const mt_root *root = &manifest->roots[r];
        bool covers = !widest || strlen(root->path) < strlen(widest->path);
        for (size_t i = 0; covers && i < inputs->count; i++)
            covers = mt_covers(&root->inputs, inputs->items[i]);
        if (covers)
            widest = root;
    }
    return widest;
}

static bool read_entries(mt_call *call, mt_manifest_list list, size_t root_count,
                         mt_manifest *manifest) {
    const json_t *items = json_object_get(manifest->document, mt_manifest_list_names[list]);
    for (size_t i = 0; i < json_array_size(items) && mt_ok(call); i++) {
        json_t *item = json_array_get(items, i);
        const size_t root = (size_t)json_integer_value(json_object_get(item, "root"));
        const mt_manifest_entry entry = {
            .list = list,
            .json = item,
            .root = root < root_count ? root : 0,
            .listed_source = mt_name_from_json(call, json_object_get(item, "source")),
            .output = mt_name_from_json(call, json_object_get(item, "output")),
            .hash = json_string_value(json_object_get(item, "hash"))};
        if (entry.listed_source && MT_MAKE_ROOM(call, manifest->entries, manifest->count))
            manifest->entries[manifest->count++] = entry;
    }
    return mt_ok(call);
}

/* How many sources of a root lie under the first `length` bytes of `folder`, up to `enough`. */
static size_t count_sources(const mt_manifest *manifest, size_t root, const char *folder,
                            size_t length, size_t enough) {
    size_t found = 0;
    for (size_t i = 0; i < manifest->count && found < enough; i++) {
        const mt_manifest_entry *entry = &manifest->entries[i];
        char path[PATH_MAX];
        if (entry->root != root || entry->listed_source[0] == '/')
            continue;
        snprintf(path, sizeof path, "%.*s%s", (int)length, folder, entry->listed_source);
        found += mt_source_exists(path);
    }
    return found;
}

/* NULL if no folder from `near` up holds any of its sources. */
static const char *seek_root(mt_call *call, const mt_manifest *manifest, size_t root,
                             const char *near) {
    size_t best_length = 0, most = 0;
    for (size_t length = strlen(near); length && mt_advance(call, 0);
         length = mt_parent_length(near, length)) {
        const size_t found = count_sources(manifest, root, near, length, SIZE_MAX);
        if (found > most) {
            most = found;
            best_length = length;
        }
    }
    return most ? mt_text(call, "%.*s", (int)best_length, near) : NULL;
}

/* Links give a folder several paths, and the one that the user went by is kept. */
static const char *spell_as_near(mt_call *call, const char *root, const char *near) {
    for (size_t length = strlen(near); length; length = mt_parent_length(near, length)) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s", (int)length, near);
        if (mt_is_same_file(folder, root))
            return mt_text(call, "%s", folder);
    }
    return root;
}

static const char *place_root(mt_call *call, const mt_manifest *manifest, size_t root,
                              const char *recorded, const char *near) {
    const char *path = NULL;
    if (recorded) {
        const char *from = mt_real_folder(call, manifest->folder);
        path = from ? mt_as_folder(call, mt_absolute_path(call, from, recorded)) : NULL;
    }
    if (!path || !count_sources(manifest, root, path, strlen(path), 1)) {
        const char *found = seek_root(call, manifest, root, near);
        path = found ? found : path ? path : near;
    }
    return mt_ok(call) ? spell_as_near(call, path, near) : NULL;
}

static bool read_root(mt_call *call, const json_t *json, const char *near, mt_manifest *manifest) {
    const char *recorded = mt_name_from_json(call, json_object_get(json, "path"));
    mt_root root = {.path = place_root(call, manifest, manifest->root_count, recorded, near)};
    const json_t *inputs = json_object_get(json, "inputs");
    for (size_t i = 0; root.path && i < json_array_size(inputs); i++) {
        const char *input = mt_name_from_json(call, json_array_get(inputs, i));
        if (input)
            mt_add_path(call, &root.inputs,
                        mt_text(call, "%s%s", root.path, strcmp(input, "./") ? input : ""));
    }
    mt_sort_paths(&root.inputs);
    if (!mt_ok(call) || !MT_MAKE_ROOM(call, manifest->roots, manifest->root_count))
        return false;
    manifest->roots[manifest->root_count++] = root;
    return true;
}

/* 0.2.0 did not record its inputs. A root that has sources in a folder below it was baked whole. */
static bool assume_inputs(mt_call *call, const char *near, mt_manifest *manifest) {
    mt_root *root = &manifest->roots[0];
    for (size_t i = 0; i < manifest->count && strcmp(root->path, near) != 0; i++)
        if (strncmp(manifest->entries[i].source, near, strlen(near)) == 0)
            return mt_add_path(call, &root->inputs, root->path);
    return true;
}

static bool resolve(mt_call *call, const char *near, mt_manifest *manifest) {
    const json_t *roots = json_object_get(manifest->document, "roots");
    const size_t recorded = json_array_size(roots);
    for (int list = 0; list < MT_MANIFEST_LISTS; list++)
        if (!read_entries(call, (mt_manifest_list)list, recorded, manifest))
            return false;
    do {
        if (!read_root(call, json_array_get(roots, manifest->root_count), near, manifest))
            return false;
    } while (manifest->root_count < recorded);
    for (size_t i = 0; i < manifest->count; i++) {
        mt_manifest_entry *entry = &manifest->entries[i];
        entry->source =
            mt_absolute_path(call, manifest->roots[entry->root].path, entry->listed_source);
    }
    return mt_ok(call) && (recorded || assume_inputs(call, near, manifest));
}

static json_t *parse(mt_call *call, const char *path) {
    mt_input input;
    if (!mt_open_input(call, &(multum_source){.path = path}, &input))
        return NULL;
    char *text = mt_allocate(call, input.size);
    const bool is_read = text && mt_read(&input, 0, text, input.size);
    mt_close_input(&input);
    if (!is_read)
        return NULL;
    mt_respell_surrogates(text, input.size);
    json_t *manifest = mt_parse_json(text, input.size, 0, NULL);
    mt_release(call, text);
    return manifest;
}

/* NULL on failure, with MULTUM_ERROR_UNSUPPORTED if it is of a later version. */
static json_t *parse_and_check(mt_call *call, const char *path) {
    json_t *manifest = parse(call, path);
    const json_t *textures = json_object_get(manifest, "textures");
    const json_int_t version = json_integer_value(json_object_get(manifest, "version"));
    bool valid = version == 1 && json_is_array(textures);
    for (size_t i = 0; i < json_array_size(textures); i++)
        valid &= json_is_string(json_object_get(json_array_get(textures, i), "source"));
    if (valid)
        return manifest;
    json_decref(manifest);
    mt_record_error(call, version > 1 ? MULTUM_ERROR_UNSUPPORTED : MULTUM_ERROR_CORRUPT,
                    "is not a manifest of version 1; %s, or remove it",
                    version > 1 ? "use the Multum that wrote it" : "bake the project again");
    return NULL;
}

static void read_document(mt_call *call, const char *folder, mt_manifest *manifest) {
    const char *path = mt_text(call, "%s" MULTUM_MANIFEST, folder);
    *manifest = (mt_manifest){.folder = folder};
    if (path && mt_file_exists(path)) {
        manifest->stamp = mt_stamp_file((mt_hash){{0}}, path);
        manifest->document = parse_and_check(call, path);
    }
}

bool mt_open_manifest(mt_call *call, const char *folder, const char *near, mt_manifest *manifest) {
    read_document(call, folder, manifest);
    return manifest->document ? resolve(call, near, manifest) : mt_ok(call);
}

bool mt_open_manifest_if_sound(mt_call *call, const char *folder, const char *near,
                               mt_manifest *manifest) {
    mt_attempt reading;
    read_document(mt_begin_attempt(&reading, call), folder, manifest);
    manifest->status = mt_end_attempt(&reading);
    return manifest->document ? resolve(call, near, manifest) : mt_ok(call);
}

bool mt_refresh_manifest(mt_call *call, const char *near, mt_manifest *manifest) {
    const char *path = mt_text(call, "%s" MULTUM_MANIFEST, manifest->folder);
    if (!path || mt_same_hash(mt_stamp_file((mt_hash){{0}}, path), manifest->stamp))
        return path;
    mt_close_manifest(manifest);
    return mt_open_manifest_if_sound(call, manifest->folder, near, manifest);
}

void mt_close_manifest(mt_manifest *manifest) {
    json_decref(manifest->document);
    *manifest = (mt_manifest){.folder = manifest->folder};
}
