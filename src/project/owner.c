/* A name alone proves nothing, since people put files of their own among a project's outputs, and
 * paint over outputs. So a file is the project's only while it has the bytes that were written,
 * which the manifest records at the end of a run and the journal just before each file takes its
 * name. Claims go by the file and not by its path, so that links make no difference. */
#include "project/owner.h"

#include "base/list.h"
#include "base/memory.h"
#include "base/path.h"
#include "texture/texture.h"

#include <stdlib.h>

/* 0.2.0 wrote '?' for each byte past ASCII of a name that is not UTF-8. */
static bool identify_old_output(const char *path, mt_file_id *id) {
    return strchr(path, '?') && mt_identify_by_glob(path, id);
}

static const mt_journal *read_old_journal(mt_call *call, const char *folder) {
    mt_journal *journal = mt_allocate(call, sizeof *journal);
    return journal && mt_open_journal(call, folder, SIZE_MAX, false, journal) ? journal : NULL;
}

bool mt_add_claims(mt_call *call, const mt_manifest *manifest, mt_owners *owners) {
    const mt_journal *old_journal = NULL;
    for (size_t i = 0; i < manifest->count && mt_advance(call, 0); i++) {
        const mt_manifest_entry *entry = &manifest->entries[i];
        const char *path =
            entry->output ? mt_text(call, "%s%s", manifest->folder, entry->output) : NULL;
        mt_claim claim = {.source = entry->source, .folder = manifest->folder, .entry = i};
        if (!path || !(mt_identify_file(path, &claim.file) ||
                       (!entry->hash && identify_old_output(path, &claim.file))))
            continue;
        const char *format = json_string_value(json_object_get(entry->json, "format"));
        claim.hash = entry->hash ? mt_text(call, "%s", entry->hash) : NULL;
        claim.format = format ? mt_text(call, "%s", format) : NULL;
        if (!entry->hash && !old_journal)
            old_journal = read_old_journal(call, manifest->folder);
        claim.old_journal = old_journal;
        /* 0.2.0 gave a source outside the root by its whole path, which a copy of it has outlived.
         */
        claim.is_yielded = !entry->hash && entry->listed_source[0] == '/';
        if (MT_MAKE_ROOM(call, owners->claims, owners->count))
            owners->claims[owners->count++] = claim;
    }
    return mt_ok(call);
}

bool mt_add_claims_in(mt_call *call, const char *folder, const char *near, mt_owners *owners) {
    mt_manifest manifest = {0};
    const bool done = folder && mt_open_manifest_if_sound(call, folder, near, &manifest) &&
                      mt_add_claims(call, &manifest, owners);
    mt_close_manifest(&manifest);
    return done;
}

void mt_sort_claims(mt_owners *owners) {
    if (owners->count)
        qsort(owners->claims, owners->count, sizeof *owners->claims, mt_compare_file_ids);
}

/* Gives those on one file, which has several if several manifests list it. */
static size_t find_claims(const mt_owners *owners, const char *path, const mt_claim **first) {
    mt_file_id id;
    const mt_claim *found = NULL;
    if (owners->count && mt_identify_file(path, &id))
        found = bsearch(&id, owners->claims, owners->count, sizeof *found, mt_compare_file_ids);
    if (!found)
        return 0;
    while (found > owners->claims && mt_compare_file_ids(found - 1, &id) == 0)
        found--;
    size_t count = 1;
    while (found + count < owners->claims + owners->count &&
           mt_compare_file_ids(found + count, &id) == 0)
        count++;
    *first = found;
    return count;
}

bool mt_is_claimed(const mt_owners *owners, const char *path) {
    const mt_claim *first;
    return find_claims(owners, path, &first) > 0;
}

/* The journal's key for what was written at a job's output. Like the manifest's paths, it holds
 * when the whole project is moved. */
static mt_hash key_of_output(mt_call *call, const mt_owners *owners, const mt_job *job) {
    const char *name = mt_file_name(job->source);
    const char *folder = mt_real_folder(call, mt_folder_of(call, job->source));
    const char *way = folder ? mt_relative_path(call, owners->real_output, folder, "..") : NULL;
    const mt_hash key = mt_hash_text(mt_hash_text((mt_hash){{0}}, job->name), name);
    return mt_hash_text(key, way ? way : "");
}

/* The manifest of 0.2.0 has no hashes, but its journal has. With neither, the name must do, unless
 * the file is plainly not the texture that is listed. */
static bool fits_old_claim(mt_call *call, const mt_claim *claim, const char *path,
                           mt_hash content) {
    if (claim->old_journal->has_old_outputs)
        return mt_look_up(claim->old_journal, content, &content);
    multum_context context = *call->context;
    multum_file_info info;
    if (multum_inspect(&context, &(multum_source){.path = path}, &info))
        return false;
    const bool is_by_another = info.writer[0] && strcmp(info.writer, "Multum 0.2.0") != 0;
    const bool has_other_shape = mt_is_image_name(claim->source) && !mt_is_single_2d(&info.texture);
    return !is_by_another && !has_other_shape &&
           (!claim->format || strcmp(claim->format, multum_format_name(info.texture.format)) == 0);
}

mt_verdict mt_judge_output(mt_call *call, const mt_owners *owners, const mt_journal *journal,
                           const mt_job *job, mt_hash content) {
    const mt_hash key = key_of_output(call, owners, job);
    if (owners->overwrite || mt_look_up(journal, key, &content))
        return (mt_verdict){.standing = MT_OWN};
    const bool is_old_output = mt_look_up(journal, content, &content);
    char hash[MT_HASH_TEXT_SIZE];
    mt_spell_hash(content, hash);
    const char *rival = NULL;
    bool was_own = mt_look_up(journal, key, NULL);
    const mt_claim *claims = NULL;
    const size_t count = find_claims(owners, job->output, &claims);
    for (size_t i = 0; i < count; i++) {
        const mt_claim *claim = &claims[i];
        const bool fits = claim->hash ? strcmp(claim->hash, hash) == 0
                                      : fits_old_claim(call, claim, job->output, content);
        const bool is_rival = !claim->is_yielded && mt_source_exists(claim->source) &&
                              !mt_is_same_source(claim->source, job->source);
        if (fits && !is_rival)
            return (mt_verdict){.standing = MT_OWN};
        if (is_rival)
            rival = claim->source;
        was_own |= !is_rival;
    }
    if (rival)
        return (mt_verdict){.standing = MT_RIVALS, .rival = rival};
    return (mt_verdict){.standing = is_old_output ? MT_OWN : was_own ? MT_EDITED : MT_FOREIGN};
}

bool mt_refuse_conflict(mt_call *call, const mt_job *job, mt_verdict verdict) {
    call->subject = job->output;
    const char *source = mt_file_name(job->source);
    if (verdict.standing == MT_RIVALS)
        return MT_FAIL(call, IO,
                       "conflict: it was baked from %s, so %s does not replace it; choose another "
                       "output folder, or add --overwrite",
                       verdict.rival, job->source);
    return MT_FAIL(call, IO,
                   "conflict: %s, so %s does not replace it; move it away, or add --overwrite",
                   verdict.standing == MT_EDITED ? "it was changed after this project wrote it"
                                                 : "this project did not write it",
                   source);
}

bool mt_hash_output(const mt_output *output, mt_hash *hash) {
    const mt_input written = mt_read_back(output);
    return mt_hash_range(&written, 0, written.size, hash);
}

/* A crash may leave an output cut short. One that is the new output but for its length holds no
 * work of anyone's. */
static bool differs_only_in_length(const mt_output *output, const char *path) {
    const mt_input written = mt_read_back(output);
    mt_input existing;
    if (mt_is_empty_file(path))
        return true;
    if (!mt_open_input(output->call, &(multum_source){.path = path}, &existing))
        return false;
    const uint64_t size = existing.size < written.size ? existing.size : written.size;
    mt_hash hashes[2];
    const bool hashed = mt_hash_range(&existing, 0, size, &hashes[0]) &&
                        mt_hash_range(&written, 0, size, &hashes[1]);
    mt_close_input(&existing);
    return hashed && mt_same_hash(hashes[0], hashes[1]);
}

static bool check_replacing(const mt_output *output, const mt_owners *owners,
                            const mt_journal *journal, const mt_job *job, mt_hash content) {
    mt_call *call = output->call;
    mt_hash existing;
    if (owners->overwrite)
        return true;
    if (!mt_hash_file(call, journal, job->output, &existing))
        return false;
    if (mt_same_hash(existing, content))
        return true;
    const mt_verdict verdict = mt_judge_output(call, owners, journal, job, existing);
    return verdict.standing == MT_OWN ||
           (verdict.standing == MT_EDITED && differs_only_in_length(output, job->output)) ||
           mt_refuse_conflict(call, job, verdict);
}

bool mt_place_output(mt_output *output, const mt_owners *owners, const mt_journal *journal,
                     const mt_job *job, mt_hash content) {
    mt_call *call = output->call;
    mt_file_id id;
    output->must_be_new = !mt_identify_file(job->output, &id);
    if (mt_ok(call) &&
        (output->must_be_new || check_replacing(output, owners, journal, job, content))) {
        const mt_hash key = key_of_output(call, owners, job);
        if (!mt_look_up(journal, key, &content))
            mt_remember(journal, (mt_record){.key = key, .content = content});
    }
    call->subject = job->output;
    return mt_close_output(output);
}
