/* A plain or noisy map shows nothing either way, so one that tiles outweighs any that do not. Maps
 * are looked at until both axes repeat, the smallest file first, and the journal keeps what each
 * showed. */
#include "project/wraps.h"

#include "bake/analyse/name.h"
#include "bake/base.h"
#include "bake/options.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/scheduler.h"

#include <stdlib.h>

typedef struct map {
    mt_job *job;
    uint64_t file_size;
    bool is_in_part;
    bool is_unseen; /* it can be read, and the journal does not know it */
} map;

/* The maps of one material. */
typedef struct map_set {
    map *maps, *end;
    bool repeats[2];
    uint64_t most_bytes; /* of an unseen map, decoded */
} map_set;

typedef struct survey {
    mt_hasher hasher;
    map_set *materials;
    int count;
} survey;

static bool is_settled(const map_set *material) {
    return material->repeats[0] && material->repeats[1];
}

static void count_in(map_set *material, const mt_record *seen) {
    material->repeats[0] |= seen->wrap_u == MULTUM_WRAP_REPEAT;
    material->repeats[1] |= seen->wrap_v == MULTUM_WRAP_REPEAT;
}

/* A map that cannot be read has no say, and its own bake reports why. */
static void pass_on_if_fatal(mt_call *call, multum_status status, const multum_context *context) {
    if (status == MULTUM_ERROR_MEMORY || status == MULTUM_ERROR_CANCELLED)
        mt_pass_on(call, status, context);
}

/* It has no output, so its key is not that of any bake. */
static mt_job look_at(const mt_job *job) {
    mt_job look = {.source = job->source, .name = "", .settings = mt_no_settings};
    mt_copy_settings(&look.settings, &job->settings, MT_OPTION(ignore_orientation));
    look.settings.options.levels = 1;
    return look;
}

static void recall(mt_call *call, void *argument, int index) {
    const survey *tiling = argument;
    map_set *material = &tiling->materials[index];
    for (map *one = material->maps; one < material->end && !is_settled(material) && mt_ok(call);
         one++) {
        const mt_job look = look_at(one->job);
        multum_context context = *call->context;
        mt_call hashing;
        mt_job_files files;
        const bool readable = mt_begin(&hashing, &context) &&
                              mt_start_stage(&hashing, "check", 1) &&
                              mt_hash_job(&hashing, tiling->hasher, &look, &files);
        multum_status status = mt_end(&hashing);
        const mt_record *seen =
            readable ? mt_look_up(tiling->hasher.journal, files.key, NULL) : NULL;
        multum_file_info info = {0};
        if (seen)
            count_in(material, seen);
        else if (readable)
            status = multum_inspect(&context, &(multum_source){look.source}, &info);
        pass_on_if_fatal(call, status, &context);
        one->is_unseen = !seen && !status;
        if (one->is_unseen && info.texture.levels[0].size > material->most_bytes)
            material->most_bytes = info.texture.levels[0].size;
    }
}

static void look_at_unseen(mt_call *call, void *argument, int index) {
    const survey *tiling = argument;
    map_set *material = &tiling->materials[index];
    for (const map *one = material->maps;
         one < material->end && !is_settled(material) && mt_ok(call); one++) {
        if (!one->is_unseen)
            continue;
        const mt_job look = look_at(one->job);
        multum_context context = *call->context;
        mt_call looking;
        mt_job_files files;
        mt_base base;
        multum_bake_report report;
        if (mt_begin(&looking, &context) && mt_load_job(&looking, tiling->hasher, &look, &files) &&
            mt_load_base(&looking, &(multum_input){.source = files.source}, &files.options, NULL,
                         &base, &report)) {
            const mt_record seen = {
                .key = files.key, .wrap_u = report.wrap_u, .wrap_v = report.wrap_v};
            mt_remember(tiling->hasher.journal, seen);
            count_in(material, &seen);
        }
        pass_on_if_fatal(call, mt_end(&looking), &context);
    }
}

static int by_material_and_size(const void *first, const void *second) {
    const map *a = first, *b = second;
    const int order = strcmp(a->job->material, b->job->material);
    if (order)
        return order;
    if (a->file_size != b->file_size)
        return a->file_size < b->file_size ? -1 : 1;
    return strcmp(a->job->name, b->job->name);
}

static bool list_materials(mt_call *call, const mt_project_plan *plan, survey *tiling) {
    map *maps = mt_allocate(call, plan->whole_count * sizeof *maps);
    map *end = maps;
    tiling->materials = mt_allocate(call, plan->whole_count / 2 * sizeof *tiling->materials);
    if (!mt_ok(call))
        return false;
    for (mt_job *job = plan->jobs; job < plan->jobs + plan->whole_count; job++) {
        mt_file_status status;
        if (!job->reason && job->settings.options.detect_wrap &&
            !mt_atlas_is_given(&job->settings.options.atlas) && mt_is_image_name(job->source) &&
            mt_stat_file(job->source, &status))
            *end++ = (map){
                .job = job, .file_size = status.size, .is_in_part = job < plan->jobs + plan->count};
    }
    qsort(maps, (size_t)(end - maps), sizeof *maps, by_material_and_size);
    for (map *first = maps, *next = maps; first < end; first = next) {
        /* "tile_a" and "TileA" read alike, but neither is named as a map. */
        bool is_named = false, is_in_part = false;
        for (; next < end && strcmp(next->job->material, first->job->material) == 0; next++) {
            is_named |= mt_read_name(next->job->source).ending != MT_NO_ENDING;
            is_in_part |= next->is_in_part;
        }
        if (is_named && is_in_part && next - first > 1)
            tiling->materials[tiling->count++] = (map_set){first, next};
    }
    return true;
}

bool mt_agree_on_wraps(mt_call *call, const mt_journal *journal, mt_project_plan *plan) {
    survey tiling = {.hasher = {.journal = journal, .embedded = &plan->embedded}};
    if (!list_materials(call, plan, &tiling) || !tiling.count)
        return mt_ok(call);
    mt_tasks each = {.stage = "read", .count = tiling.count, .texels = 1 << 16, .is_serial = true};
    if (!mt_run_tasks(call, each, recall, &tiling))
        return false;
    for (const map_set *material = tiling.materials; material < tiling.materials + tiling.count;
         material++)
        if (!is_settled(material) && 2 * material->most_bytes > each.bytes)
            each.bytes = 2 * material->most_bytes;
    each.texels = each.bytes;
    if (each.bytes && !mt_run_tasks(call, each, look_at_unseen, &tiling))
        return false;
    for (const map_set *material = tiling.materials; material < tiling.materials + tiling.count;
         material++) {
        const multum_wrap u = material->repeats[0] ? MULTUM_WRAP_REPEAT : MULTUM_WRAP_CLAMP;
        const multum_wrap v = material->repeats[1] ? MULTUM_WRAP_REPEAT : MULTUM_WRAP_CLAMP;
        for (const map *one = material->maps; one < material->end; one++)
            mt_give_wrap(&one->job->settings, u, v);
    }
    return true;
}
