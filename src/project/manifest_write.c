/* The manifest is read again before it is written if another process has baked another part
 * into the same folder meanwhile. Entries that this run replaces, but whose files stay
 * on disk, become leftovers, so that those files are still known as the project's own. */
#include "project/manifest_write.h"

#include "bake/suit.h"
#include "base/ascii.h"
#include "base/list.h"
#include "base/memory.h"
#include "import/model/gltf.h"
#include "project/place.h"

#include <stdlib.h>

/* Those that the bake used: a setting for the whole project may not have suited the role. */
static json_t *describe_settings(const mt_job *job, multum_role role) {
    multum_bake_options options = job->settings.options;
    options.role = role;
    const mt_option_set left_out =
        mt_unsuited_options(&options, options.where_suited) | MT_OPTION(where_suited);
    json_t *settings = json_object();
    MT_FOR_EACH_OPTION (option, job->settings.given & ~left_out) {
        char text[MT_VALUE_SIZE];
        /* A path has a key of its own, beside `settings`. */
        if (mt_option_is_flag(option))
            json_object_set_new(settings, option->name, json_true());
        else if (!mt_option_is_path(option))
            json_object_set_new(settings, option->name,
                                mt_json_text(mt_spell_option(option, &options, text)));
    }
    return settings;
}

/* A path outside the root goes by "..", unless a link would lead that astray. */
static json_t *name_from_root(mt_call *call, const mt_project_plan *plan, const char *path) {
    if (!path)
        return NULL;
    if (mt_from_folder(plan->root, path) != path)
        return mt_json_text(mt_from_folder(plan->root, path));
    const char *way = mt_relative_path(call, plan->root, path, "..");
    const char *back = way ? mt_absolute_path(call, plan->root, way) : NULL;
    return mt_json_text(back && strcmp(back, path) == 0 ? way : path);
}

static json_t *describe_texture(mt_call *call, const mt_project_plan *plan, const mt_job *job,
                                const mt_record *record) {
    const char *mark = mt_embedded_mark(job->source);
    const char *normal = record->widened ? job->settings.options.normal.source.path : NULL;
    const double cutoff = job->settings.options.cutoff > 0 ? job->settings.options.cutoff : 0.5;
    char hash[MT_HASH_TEXT_SIZE];
    /* clang-format off */
    return json_pack("{so so* so ss ss s[ss] so* so* so* so ss}",
        "source", name_from_root(call, plan, job->source),
        "image", mark ? json_integer(strtoll(mark + 1, NULL, 10)) : NULL,
        "output", mt_json_text(job->name),
        "role", mt_role_names[record->role],
        "format", multum_format_name((multum_format)record->format),
        "wrap", mt_wrap_names[record->wrap_u], mt_wrap_names[record->wrap_v],
        "cutoff", record->role == MULTUM_ROLE_CUTOUT ? json_real(cutoff) : NULL,
        "normal", name_from_root(call, plan, normal),
        "atlas", name_from_root(call, plan, job->settings.options.atlas.file.path),
        "settings", describe_settings(job, (multum_role)record->role),
        "hash", mt_spell_hash(record->content, hash));
    /* clang-format on */
}

typedef struct merging {
    mt_call *call;
    const mt_project_plan *plan;
    mt_manifest *old; /* its roots are followed by the plan's, if that is new */
    size_t own_root;
    mt_manifest_entry *entries; /* each holds a reference to its JSON */
    size_t count;
} merging;

static bool add_entry(merging *merge, mt_manifest_entry entry) {
    if (!entry.json)
        return MT_FAIL(merge->call, MEMORY, "out of memory; free some");
    if (!MT_MAKE_ROOM(merge->call, merge->entries, merge->count)) {
        json_decref(entry.json);
        return false;
    }
    merge->entries[merge->count++] = entry;
    return true;
}

static bool find_own_root(merging *merge) {
    mt_manifest *old = merge->old;
    while (merge->own_root < old->root_count &&
           strcmp(old->roots[merge->own_root].path, merge->plan->root) != 0)
        merge->own_root++;
    if (merge->own_root == old->root_count) {
        if (!MT_MAKE_ROOM(merge->call, old->roots, old->root_count))
            return false;
        old->roots[old->root_count++] = (mt_root){.path = merge->plan->root};
    }
    return mt_merge_inputs(merge->call, &merge->plan->inputs, &old->roots[merge->own_root].inputs);
}

static bool add_results(merging *merge, const mt_record *records, mt_paths *written) {
    const mt_project_plan *plan = merge->plan;
    for (size_t i = 0; i < plan->count && mt_ok(merge->call); i++) {
        const mt_job *job = &plan->jobs[i];
        mt_manifest_entry entry = {.root = merge->own_root, .source = job->source};
        if (job->status) {
            entry.list = MT_FAILURES;
            entry.json =
                json_pack("{so so}", "source", name_from_root(merge->call, plan, job->source),
                          "error", mt_json_text(job->reason));
            add_entry(merge, entry);
        } else if (!job->reason) {
            entry.output = job->name;
            entry.json = describe_texture(merge->call, plan, job, &records[i]);
            add_entry(merge, entry);
            mt_add_path(merge->call, written, job->name);
        }
    }
    mt_sort_paths(written);
    return mt_ok(merge->call);
}

static json_t *describe_leftover(const json_t *texture) {
    /* Without a hash, the format is all that tells the file from another of its name. */
    const char *proof = json_object_get(texture, "hash") ? "hash" : "format";
    return json_pack("{sO sO sO*}", "source", json_object_get(texture, "source"), "output",
                     json_object_get(texture, "output"), proof, json_object_get(texture, proof));
}

static bool keep_old_entries(merging *merge, const mt_paths *written) {
    for (size_t i = 0; i < merge->old->count && mt_ok(merge->call); i++) {
        mt_manifest_entry entry = merge->old->entries[i];
        if (entry.output && mt_has_path(written, entry.output))
            continue;
        if (entry.list != MT_LEFTOVERS && !mt_run_replaces(merge->plan, &entry)) {
            json_incref(entry.json);
            add_entry(merge, entry);
            continue;
        }
        const char *path =
            entry.output ? mt_text(merge->call, "%s%s", merge->plan->output, entry.output) : NULL;
        if (path && mt_file_exists(path)) {
            entry.list = MT_LEFTOVERS;
            entry.json = describe_leftover(entry.json);
            add_entry(merge, entry);
        }
    }
    return mt_ok(merge->call);
}

static int by_name(const void *first, const void *second) {
    const mt_manifest_entry *a = first, *b = second;
    const char *name_a = a->output ? a->output : a->source;
    const char *name_b = b->output ? b->output : b->source;
    const int order = mt_compare_folded(name_a, name_b, SIZE_MAX);
    return order ? order : strcmp(name_a, name_b);
}

static json_t *describe_root(merging *merge, const mt_root *root) {
    const char *real = mt_real_folder(merge->call, root->path);
    const char *path =
        real ? mt_relative_path(merge->call, merge->plan->owners.real_output, real, "..") : NULL;
    json_t *inputs = json_array();
    for (size_t i = 0; i < root->inputs.count; i++) {
        const char *input = root->inputs.items[i] + strlen(root->path);
        json_array_append_new(inputs, mt_json_text(*input ? input : "./"));
    }
    return json_pack("{so so}", "path", path ? mt_json_text(*path ? path : "./") : NULL, "inputs",
                     inputs);
}

/* Lists the roots that are still in use, and numbers the entries' by that list. */
static json_t *describe_roots(merging *merge) {
    json_t *roots = json_array();
    size_t *numbers = mt_allocate(merge->call, merge->old->root_count * sizeof *numbers);
    bool whole = numbers;
    for (size_t i = 0; whole && i < merge->old->root_count; i++)
        numbers[i] = SIZE_MAX;
    for (size_t i = 0; whole && i < merge->count; i++) {
        const mt_manifest_entry *entry = &merge->entries[i];
        if (numbers[entry->root] == SIZE_MAX) {
            numbers[entry->root] = json_array_size(roots);
            whole = json_array_append_new(
                        roots, describe_root(merge, &merge->old->roots[entry->root])) == 0;
        }
        json_object_del(entry->json, "root");
        if (numbers[entry->root])
            whole &= json_object_set_new(entry->json, "root",
                                         json_integer((json_int_t)numbers[entry->root])) == 0;
    }
    if (whole)
        return roots;
    json_decref(roots);
    return NULL;
}

static json_t *describe_all(merging *merge) {
    if (merge->count)
        qsort(merge->entries, merge->count, sizeof *merge->entries, by_name);
    json_t *manifest = json_pack("{si so s[] s[] s[]}", "version", 1, "roots",
                                 describe_roots(merge), "textures", "failures", "leftovers");
    bool whole = true;
    for (size_t i = 0; i < merge->count; i++) {
        json_t *list = json_object_get(manifest, mt_manifest_list_names[merge->entries[i].list]);
        whole &= json_array_append(list, merge->entries[i].json) == 0;
    }
    if (whole)
        return manifest;
    json_decref(manifest);
    return NULL;
}

static bool write_file(merging *merge) {
    const char *path = mt_text(merge->call, "%s" MULTUM_MANIFEST, merge->plan->output);
    mt_output output;
    if (!path || !mt_open_output(merge->call, path, &output))
        return false;
    json_t *manifest = describe_all(merge);
    const bool failed = json_array_size(json_object_get(manifest, "failures"));
    if (mt_write_json(&output, manifest, JSON_INDENT(1) | JSON_REAL_PRECISION(6)))
        mt_write(&output, "\n", 1);
    json_decref(manifest);
    /* Make goes by the time alone, and would not run a failed bake again. */
    if (mt_close_output(&output) && failed)
        mt_backdate_file(path);
    return mt_ok(merge->call);
}

bool mt_write_manifest(mt_call *call, mt_project_plan *plan, const mt_record *records) {
    merging merge = {.call = call, .plan = plan, .old = &plan->manifest};
    mt_paths written = {0};
    const bool done = mt_refresh_manifest(call, plan->near, merge.old) && find_own_root(&merge) &&
                      add_results(&merge, records, &written) &&
                      keep_old_entries(&merge, &written) && write_file(&merge);
    for (size_t i = 0; i < merge.count; i++)
        json_decref(merge.entries[i].json);
    return done;
}
