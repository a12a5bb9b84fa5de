/* Baking files, each to a texture of its own. */
#include "bake/files.h"
#include "bake/options.h"
#include "base/ascii.h"
#include "base/folder.h"
#include "base/list.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/path.h"
#include "container/write.h"
#include "import/model/model.h"
#include "import/model/uv_layout.h"
#include "project/estimate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

multum_status multum_bake_file(multum_context *context, const char *input, const char *output,
                               const multum_bake_options *options, multum_bake_report *report) {
    mt_call call;
    multum_bake_report unwanted;
    if (mt_begin(&call, context) && mt_require(&call, input && output, "an input and an output") &&
        mt_check_bake_options(&call, options) && mt_check_distinct(&call, input, output))
        mt_bake_to_file(&call, &(multum_source){.path = input}, output, options,
                        report ? report : &unwanted);
    return mt_end(&call);
}

typedef struct pairing {
    const char *input, *output;
} pairing;

/* Letter case is ignored, as it is by the file systems that the results will be copied to. */
static int by_output(const void *a, const void *b) {
    return mt_compare_folded(((const pairing *)a)->output, ((const pairing *)b)->output, SIZE_MAX);
}

static bool check_clashes(mt_call *call, const pairing *pairs, size_t count) {
    pairing *sorted = mt_allocate(call, count * sizeof *sorted);
    if (!sorted)
        return false;
    memcpy(sorted, pairs, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_output);
    mt_file_set inputs = {0};
    for (size_t i = 0; i < count; i++)
        if (!mt_add_to_file_set(call, &inputs, pairs[i].input))
            return false;
    mt_sort_file_set(&inputs);
    for (size_t i = 0; i < count; i++) {
        call->subject = sorted[i].output;
        if (i > 0 && by_output(&sorted[i - 1], &sorted[i]) == 0)
            return MT_FAIL(call, IO,
                           "both %s and %s would be baked to this; rename one or bake them apart",
                           sorted[i - 1].input, sorted[i].input);
        if (mt_is_in_file_set(&inputs, sorted[i].output))
            return MT_FAIL(call, IO, "this is an input file; choose another output");
    }
    return true;
}

static bool pair_with_folder(mt_call *call, const multum_batch *batch, pairing *pairs) {
    const char *folder = batch->output;
    call->subject = folder;
    const multum_container named = mt_container_for(folder);
    if (!mt_is_folder(folder) && named && !mt_holds_an_image(named))
        return MT_FAIL(call, ARGUMENT,
                       "one file cannot hold several inputs; name a folder, or add --array");
    const char *prefix = mt_as_folder(call, folder);
    for (size_t i = 0; i < batch->input_count && mt_ok(call); i++) {
        const char *name = mt_file_name(batch->inputs[i]);
        const int stem = (int)(mt_extension(name) - name);
        pairs[i] = (pairing){.input = batch->inputs[i],
                             .output = mt_text(call, "%s%.*s.ktx2", prefix, stem, name)};
    }
    if (!mt_ok(call) || !check_clashes(call, pairs, batch->input_count))
        return false;
    return mt_make_folder(call, folder);
}

typedef struct outcome {
    const pairing *pair;
    bool is_known;
    multum_status status;
    multum_bake_report report;
    char error[MULTUM_ERROR_SIZE];
} outcome;

typedef struct batch_job {
    const multum_batch *batch;
    const multum_bake_options *options;
    outcome *outcomes;
    size_t told;
    mt_thread_id caller;
} batch_job;

static void bake_pair(mt_call *call, void *argument, int index) {
    const batch_job *job = argument;
    outcome *own = &job->outcomes[index];
    mt_bake_to_file(call, &(multum_source){.path = own->pair->input}, own->pair->output,
                    job->options, &own->report);
}

static void tell(const multum_batch *batch, const outcome *result) {
    if (batch->finished && result->is_known)
        batch->finished(batch->user, result->pair->input, result->pair->output,
                        result->status ? NULL : &result->report,
                        result->status ? result->error : NULL);
}

/* The caller hears of the files in their order, and on its own thread. */
static void keep_outcome(void *argument, int index, multum_status status, const char *error) {
    batch_job *job = argument;
    outcome *own = &job->outcomes[index];
    own->is_known = true;
    own->status = status;
    snprintf(own->error, sizeof own->error, "%s", error);
    while (mt_is_current_thread(job->caller) && job->told < job->batch->input_count &&
           job->outcomes[job->told].is_known)
        tell(job->batch, &job->outcomes[job->told++]);
}

static bool bake_side_by_side(mt_call *call, const multum_batch *batch, const pairing *pairs,
                              const multum_bake_options *options) {
    const size_t count = batch->input_count;
    const char *atlas = options->atlas.file.path;
    multum_bake_options shared = *options;
    if (atlas && mt_is_model(atlas))
        shared.atlas.layout = mt_try_uv_layout(call, atlas);
    batch_job job = {.batch = batch,
                     .options = &shared,
                     .outcomes = mt_allocate(call, count * sizeof(outcome)),
                     .caller = mt_current_thread()};
    mt_task_cost *costs = mt_allocate(call, count * sizeof *costs);
    if (!job.outcomes || !costs)
        return false;
    call->subject = NULL;
    if (!mt_start_stage(call, "plan", count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const multum_source source = {.path = pairs[i].input};
        job.outcomes[i] = (outcome){.pair = &pairs[i]};
        costs[i] = mt_estimate_bake(call, &source, options);
        if (!mt_advance(call, 1))
            return false;
    }
    const mt_tasks tasks = {
        .stage = "bake", .count = (int)count, .costs = costs, .finished = keep_outcome};
    mt_run_tasks(call, tasks, bake_pair, &job);
    for (size_t i = 0; i < count; i++) {
        if (i >= job.told)
            tell(batch, &job.outcomes[i]);
        if (job.outcomes[i].status)
            mt_record_error(call, job.outcomes[i].status, "%s", job.outcomes[i].error);
    }
    return mt_ok(call);
}

static bool bake_batch(mt_call *call, const multum_batch *batch,
                       const multum_bake_options *options) {
    pairing *pairs = mt_allocate(call, batch->input_count * sizeof *pairs);
    if (!pairs)
        return false;
    pairs[0] = (pairing){batch->inputs[0], batch->output};
    const bool to_folder =
        batch->input_count > 1 || mt_is_folder(batch->output) || !*mt_file_name(batch->output);
    if (to_folder && !pair_with_folder(call, batch, pairs))
        return false;
    for (size_t i = 0; i < batch->input_count; i++)
        if (!mt_check_side_files(call, options, pairs[i].output))
            return false;
    if (batch->input_count > 1)
        return bake_side_by_side(call, batch, pairs, options);
    /* One file reports the stages of its own progress. */
    multum_context context = *call->context;
    outcome only = {.pair = pairs, .is_known = true};
    only.status = multum_bake_file(&context, pairs->input, pairs->output, options, &only.report);
    memcpy(only.error, context.error, sizeof only.error);
    tell(batch, &only);
    return mt_pass_on(call, only.status, &context);
}

multum_status multum_bake_batch(multum_context *context, const multum_batch *batch,
                                const multum_bake_options *options) {
    mt_call call;
    if (mt_begin(&call, context) &&
        mt_require(&call,
                   batch && batch->inputs && batch->input_count && batch->output && *batch->output,
                   "inputs and an output") &&
        mt_check_bake_options(&call, options))
        bake_batch(&call, batch, options ? options : &(multum_bake_options){0});
    return mt_end(&call);
}
