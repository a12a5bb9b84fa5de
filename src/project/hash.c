/* A job's key is a hash of everything that decides its output: the encoder, the output's name, the
 * settings, and the names and bytes of the files that it reads. */
#include "project/hash.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/path.h"
#include "import/model/model.h"
#include "import/source.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>
#include <zstd.h>

/* Made by cmake/fingerprint.cmake. */
extern const char mt_encoder_fingerprint[];

static const mt_hash nothing;

mt_hash mt_hash_bytes(mt_hash before, const void *bytes, size_t size) {
    const XXH128_hash_t own = XXH3_128bits(bytes, size);
    const uint64_t words[] = {before.halves[0], before.halves[1], own.low64, own.high64};
    const XXH128_hash_t both = XXH3_128bits(words, sizeof words);
    return (mt_hash){{both.low64, both.high64}};
}

mt_hash mt_hash_text(mt_hash before, const char *text) {
    return mt_hash_bytes(before, text, strlen(text));
}

const char *mt_spell_hash(mt_hash hash, char text[MT_HASH_TEXT_SIZE]) {
    snprintf(text, MT_HASH_TEXT_SIZE, "%016" PRIx64 "%016" PRIx64, hash.halves[1], hash.halves[0]);
    return text;
}

/* Manifests hold these hashes, so the size of a piece may never change. */
bool mt_hash_range(const mt_input *input, uint64_t offset, uint64_t size, mt_hash *hash) {
    enum { PIECE = 1 << 17 };
    *hash = nothing;
    for (uint64_t done = 0; done < size; done += PIECE) {
        const size_t count = mt_min_size(PIECE, size - done);
        const uint8_t *piece = mt_view(input, offset + done, count);
        if (!piece || !mt_advance(input->call, 0))
            return false;
        *hash = mt_hash_bytes(*hash, piece, count);
        if (!input->memory)
            mt_release(input->call, piece);
    }
    return true;
}

mt_hash mt_stamp_file(mt_hash before, const char *path) {
    mt_file_status status;
    return mt_stat_file(path, &status) ? mt_hash_bytes(before, &status, sizeof status) : before;
}

/* A file that was touched just now could be touched again within the same tick of the clock, so its
 * hash is not kept. A touch during the reading gives a new stamp, under which nothing is kept. */
static bool hash_open_file(const mt_input *input, const mt_journal *journal, uint64_t offset,
                           uint64_t size, mt_hash *hash) {
    mt_file_status status;
    if (!mt_stat_input(input, &status))
        return mt_hash_range(input, offset, size, hash);
    const uint64_t range[] = {offset, size};
    const mt_hash key =
        mt_hash_bytes(mt_hash_bytes(nothing, range, sizeof range), &status, sizeof status);
    const mt_record *known = mt_look_up(journal, key, NULL);
    if (known) {
        *hash = known->content;
        return true;
    }
    const bool is_settled = !mt_is_freshly_touched(&status);
    if (!mt_hash_range(input, offset, size, hash))
        return false;
    if (is_settled)
        mt_remember(journal, (mt_record){.key = key, .content = *hash});
    return true;
}

bool mt_hash_file(mt_call *call, const mt_journal *journal, const char *path, mt_hash *hash) {
    mt_input input;
    *hash = nothing;
    if (mt_is_empty_file(path))
        return true;
    if (!mt_open_input(call, &(multum_source){.path = path}, &input))
        return false;
    const bool done = hash_open_file(&input, journal, 0, input.size, hash);
    mt_close_input(&input);
    return done;
}

/* Adds a file to the key. If `held` is given, it gets the bytes that were hashed. */
static bool add_file(mt_call *call, mt_hasher hasher, const char *path, multum_source *held,
                     mt_job_files *files) {
    const mt_embedded_image *embedded = mt_find_embedded_image(hasher.embedded, path);
    multum_source holder = {.path = embedded && embedded->file ? embedded->file : path};
    if (embedded && !embedded->file) {
        holder.data = embedded->data;
        holder.size = (size_t)embedded->size;
    }
    mt_input input;
    if (!mt_open_source(call, &holder, &input))
        return false;
    const uint64_t offset = embedded && embedded->file ? embedded->offset : 0;
    const uint64_t size = embedded ? embedded->size : input.size;
    mt_hash content;
    bool done;
    if (held) {
        const mt_input bytes = mt_memory_input(call, mt_view(&input, offset, size), size);
        *held = (multum_source){.path = path, .data = bytes.memory, .size = (size_t)size};
        done = bytes.memory && mt_hash_range(&bytes, 0, size, &content);
    } else {
        done = hash_open_file(&input, hasher.journal, offset, size, &content);
    }
    mt_close_input(&input);
    if (!done)
        return false;
    /* A name can decide a role. */
    files->key = mt_hash_bytes(files->key, &content, sizeof content);
    files->key = mt_hash_text(files->key, mt_file_name(path));
    files->size += size;
    return true;
}

/* A normal map that is optional or only a guess must not fail the map that it would widen. */
static bool is_readable(mt_call *call, mt_hasher hasher, const char *path) {
    multum_context context = *call->context;
    mt_call trial;
    mt_input input;
    mt_begin(&trial, &context);
    const mt_embedded_image *embedded = mt_find_embedded_image(hasher.embedded, path);
    const char *file = embedded ? embedded->file : path;
    if (file && mt_open_source(&trial, &(multum_source){.path = file}, &input)) {
        if (embedded)
            mt_check_range(&input, embedded->offset, embedded->size);
        mt_close_input(&input);
    }
    return mt_end(&trial) == MULTUM_OK;
}

static mt_hash stamp_of_files(const mt_paths *paths) {
    mt_hash stamp = nothing;
    for (size_t i = 0; i < paths->count; i++)
        stamp = mt_stamp_file(stamp, paths->items[i]);
    return stamp;
}

bool mt_hash_model(mt_call *call, mt_hasher hasher, const char *path, mt_atlas_model *model) {
    mt_job_files all = {.key = nothing};
    *model = (mt_atlas_model){0};
    if (!mt_add_path(call, &model->files, path) || !mt_add_model_parts(call, path, &model->files))
        return false;
    model->stamp = stamp_of_files(&model->files);
    for (size_t i = 0; i < model->files.count; i++)
        if (!add_file(call, hasher, model->files.items[i], NULL, &all))
            return false;
    model->content = all.key;
    model->size = all.size;
    return true;
}

static bool add_atlas(mt_call *call, mt_hasher hasher, const mt_job *job, bool holds,
                      mt_job_files *files) {
    multum_source *atlas = &files->options.atlas.file;
    if (!mt_is_model(atlas->path))
        return add_file(call, hasher, atlas->path, holds ? atlas : NULL, files);
    if (job->atlas_model)
        files->model = *job->atlas_model;
    else if (!mt_hash_model(call, hasher, atlas->path, &files->model))
        return false;
    files->key = mt_hash_bytes(files->key, &files->model.content, sizeof files->model.content);
    files->options.atlas.layout = files->model.layout;
    files->size += files->model.layout ? 0 : files->model.size;
    return true;
}

static bool read_job(mt_call *call, mt_hasher hasher, const mt_job *job, bool holds,
                     mt_job_files *files) {
    mt_hash key = mt_hash_text(nothing, mt_encoder_fingerprint);
    key = mt_hash_text(key, ZSTD_versionString());
    key = mt_hash_text(key, job->name);
    MT_FOR_EACH_OPTION (option, job->settings.given) {
        char text[MT_VALUE_SIZE];
        key = mt_hash_text(key, option->name);
        /* A file counts by its content, below. */
        if (!mt_option_is_flag(option) && !mt_option_is_path(option))
            key = mt_hash_text(key, mt_spell_option(option, &job->settings.options, text));
    }
    *files = (mt_job_files){.key = key, .options = job->settings.options};
    multum_source *normal = &files->options.normal.source;
    if (normal->path &&
        (job->settings.options.check_normal || job->settings.options.optional_normal) &&
        !is_readable(call, hasher, normal->path))
        *normal = (multum_source){0};
    return (!normal->path || add_file(call, hasher, normal->path, holds ? normal : NULL, files)) &&
           (!job->settings.options.atlas.file.path || add_atlas(call, hasher, job, holds, files)) &&
           add_file(call, hasher, job->source, holds ? &files->source : NULL, files);
}

bool mt_hash_job(mt_call *call, mt_hasher hasher, const mt_job *job, mt_job_files *files) {
    return read_job(call, hasher, job, false, files);
}

bool mt_load_job(mt_call *call, mt_hasher hasher, const mt_job *job, mt_job_files *files) {
    return read_job(call, hasher, job, true, files);
}

void mt_confirm_key(mt_job_files *files) {
    const mt_atlas_model *model = &files->model;
    if (model->files.count && !mt_same_hash(stamp_of_files(&model->files), model->stamp))
        files->key = mt_hash_text(files->key, "touched");
}
