#include "scene/textures.h"

#include "bake/options.h"
#include "base/memory.h"
#include "scene/upright.h"
#include "texture/format.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

bool mt_start_texture_table(mt_texture_table *table, size_t count) {
    table->bucket_count = count + 1;
    table->buckets = mt_allocate_zeroed(table->call, table->bucket_count * sizeof(void *));
    return table->buckets;
}

static bool same_path(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_bake(const multum_bake_options *a, const multum_bake_options *b) {
    return a->role == b->role && a->wrap_u == b->wrap_u && a->wrap_v == b->wrap_v &&
           a->cutoff == b->cutoff && a->alpha == b->alpha && strcmp(a->swizzle, b->swizzle) == 0 &&
           memcmp(a->channels, b->channels, sizeof a->channels) == 0 &&
           same_path(a->normal.source.path, b->normal.source.path) &&
           mt_normal_scale(a) == mt_normal_scale(b) &&
           mt_roughness_factor(a) == mt_roughness_factor(b);
}

/* Covers the options in which one image may have any number of bakes. */
static uint64_t hash_of(const char *path, const multum_bake_options *bake) {
    const float numbers[] = {bake->cutoff, mt_normal_scale(bake), mt_roughness_factor(bake)};
    const char *normal = bake->normal.source.path ? bake->normal.source.path : "";
    uint64_t hash = XXH3_64bits(path, strlen(path));
    hash = XXH3_64bits_withSeed(normal, strlen(normal), hash);
    return XXH3_64bits_withSeed(numbers, sizeof numbers, hash);
}

/* A texture container is read as it stands, and a source image is baked. */
static multum_status read_or_bake(multum_context *context, const multum_source *source,
                                  mt_scene_texture *entry, multum_texture *texture) {
    multum_file_info info;
    multum_status status = multum_inspect(context, source, &info);
    if (status)
        return status;
    multum_bake_options bake = entry->bake;
    if (!info.stored_sizes[0]) {
        multum_bake_report report = {0};
        /* As the shader reads it: green, unless there is only grey. */
        if (bake.normal.source.path && !bake.channels[0])
            bake.channels[info.texture.swizzle[0] && !bake.swizzle[0] ? 0 : 1] =
                MULTUM_MEANING_ROUGHNESS;
        status = multum_bake_source(context, source, &bake, texture, &report);
        entry->role = report.role;
        return status;
    }
    status = multum_read(context, source, texture);
    const bool is_light = bake.role != MULTUM_ROLE_DATA && bake.role != MULTUM_ROLE_NORMAL;
    /* Only KTX2 always says; a picture in the others is nearly always sRGB. */
    if (strcmp(info.container, "ktx2") != 0 && texture->primaries != MULTUM_PRIMARIES_NONE &&
        (is_light || bake.channels[0] == MULTUM_MEANING_SRGB))
        texture->srgb = mt_format_of(texture->format)->sample == MT_U8;
    return status;
}

static bool fill_entry(const mt_texture_table *table, const multum_source *source, bool must_load,
                       mt_scene_texture *entry) {
    mt_call *call = table->call;
    multum_context context = *call->context;
    multum_texture texture = {0};
    multum_status status = read_or_bake(&context, source, entry, &texture);
    if (status == MULTUM_ERROR_ARGUMENT && entry->bake.role == MULTUM_ROLE_NORMAL && !must_load) {
        snprintf(table->storage->warning, sizeof table->storage->warning,
                 "%.300s: warning: it is grey, not a normal map, so its surface is drawn flat",
                 source->path);
        return true;
    }
    /* The errors so far name the image. Those that follow do not. */
    call->subject = status ? NULL : source->path;
    if (!status)
        status = mt_make_upright(&context, &texture);
    if (!status)
        status = multum_sampled_create(&context, &texture,
                                       &(multum_sampled_options){.ripmap = table->ripmaps},
                                       &entry->texture);
    multum_texture_free(&texture);
    if (status)
        mt_record_error(call, status, "%s", context.error);
    return !status;
}

const mt_scene_texture *mt_load_texture(mt_texture_table *table, const multum_source *source,
                                        const multum_bake_options *bake, bool must_load) {
    const size_t length = strlen(source->path);
    mt_scene_texture **bucket = &table->buckets[hash_of(source->path, bake) % table->bucket_count];
    for (const mt_scene_texture *entry = *bucket; entry; entry = entry->next_in_bucket)
        if (strcmp(entry->path, source->path) == 0 && same_bake(&entry->bake, bake))
            return entry;
    mt_scene_texture *entry = mt_allocate(table->call, sizeof *entry + length + 1);
    if (!entry)
        return NULL;
    *entry = (mt_scene_texture){
        .next = table->storage->textures,
        .next_in_bucket = *bucket,
        .bake = *bake,
        .is_embedded = source->data,
    };
    memcpy(entry->path, source->path, length + 1);
    mt_hand_over(table->call, entry, &table->storage->memory);
    table->storage->textures = entry;
    *bucket = entry;
    return fill_entry(table, source, must_load, entry) ? entry : NULL;
}
