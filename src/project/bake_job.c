#include "project/bake_job.h"

#include "bake/files.h"
#include "bake/options.h"
#include "base/list.h"
#include "base/path.h"
#include "multum/project.h"

bool mt_bake_job(mt_call *call, mt_hasher hasher, const mt_owners *owners, const mt_job *job,
                 mt_record *record, multum_bake_report *report) {
    mt_job_files files;
    mt_output output;
    if (!mt_check_side_files(call, &job->settings.options, job->output) ||
        !mt_load_job(call, hasher, job, &files) || !mt_make_parents(call, job->output) ||
        !mt_bake_to_output(call, &files.source, job->output, &files.options, report, &output))
        return false;
    mt_hash content = {{0}};
    if (mt_ok(call) && mt_hash_output(&output, &content)) {
        mt_confirm_key(&files);
        *record = (mt_record){.key = files.key,
                              .content = content,
                              .format = (uint16_t)report->texture.format,
                              .role = (uint8_t)report->role,
                              .wrap_u = (uint8_t)report->wrap_u,
                              .wrap_v = (uint8_t)report->wrap_v,
                              .widened = report->widened};
        /* Also if it meets a conflict, which the next run can then name without baking. A job
         * that no plan made has no set of given options, so its key leaves them out. */
        if (job->is_planned)
            mt_remember(hasher.journal, *record);
    }
    return mt_place_output(&output, owners, hasher.journal, job, content);
}

/* A farm runs thousands of jobs, so the manifest is read only where the journal does not answer. */
static bool add_claims_if_needed(mt_call *call, const char *folder, const mt_journal *journal,
                                 const mt_job *job, mt_owners *owners) {
    mt_hash existing;
    mt_file_id id;
    if (!mt_identify_file(job->output, &id) || mt_is_folder(job->output))
        return true;
    if (!mt_hash_file(call, journal, job->output, &existing))
        return false;
    if (mt_judge_output(call, owners, journal, job, existing).standing == MT_OWN)
        return true;
    const char *near = mt_folder_of(call, job->source);
    const bool done = near && mt_add_claims_in(call, folder, near, owners);
    mt_sort_claims(owners);
    return done;
}

static bool bake_alone(mt_call *call, const multum_job *given, const multum_bake_options *options,
                       multum_bake_report *report) {
    const char *folder = mt_as_folder(call, mt_absolute_path(call, NULL, given->project_output));
    mt_job job = {.source = mt_absolute_path(call, NULL, given->input),
                  .output = mt_absolute_path(call, NULL, given->output),
                  .settings.options = options ? *options : (multum_bake_options){0}};
    if (!mt_ok(call) || !mt_check_distinct(call, job.source, job.output))
        return false;
    if (strncmp(job.output, folder, strlen(folder)) != 0)
        return MT_FAIL(call, ARGUMENT, "it is not inside the project's output folder, %s", folder);
    job.name = job.output + strlen(folder);
    mt_journal journal;
    if (!mt_make_parents(call, folder) || !mt_open_journal(call, folder, SIZE_MAX, true, &journal))
        return false;
    mt_owners owners = {.real_output = mt_real_folder(call, folder), .overwrite = given->overwrite};
    const mt_hasher hasher = {.journal = &journal, .embedded = &(mt_embedded_images){0}};
    mt_record record;
    const bool done = mt_ok(call) && add_claims_if_needed(call, folder, &journal, &job, &owners) &&
                      mt_bake_job(call, hasher, &owners, &job, &record, report);
    mt_close_journal(&journal);
    return done;
}

multum_status multum_bake_job(multum_context *context, const multum_job *job,
                              const multum_bake_options *options, multum_bake_report *report) {
    mt_call call;
    multum_bake_report unwanted;
    if (mt_begin(&call, context) &&
        mt_require(&call, job && job->input && job->output && job->project_output,
                   "an input, an output and the project's output folder") &&
        mt_check_bake_options(&call, options))
        bake_alone(&call, job, options, report ? report : &unwanted);
    return mt_end(&call);
}
