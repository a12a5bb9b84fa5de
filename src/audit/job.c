/* multum_audit, on files: finds the pairs of source and baked file, audits each, sorts them with
 * the worst first, and writes the page and the JSON. A file that fails does not stop the others. */
#include "audit/fix.h"
#include "audit/models.h"
#include "audit/report.h"
#include "bake/files.h"
#include "base/memory.h"
#include "base/scheduler.h"
#include "container/dds.h"
#include "viewer/page.h"

#include <stdlib.h>

/* Whether the lack of an sRGB tag means linear. An .astc file has no place for an sRGB tag, nor has
 * a DDS without the later header. */
static bool states_transfer(mt_call *call, const multum_source *file, const char *container) {
    mt_input input;
    mt_dds_header header = {0};
    if (strcmp(container, "dds") != 0)
        return strncmp(container, "ktx", 3) == 0;
    if (mt_open_input(call, file, &input)) {
        mt_read(&input, 0, &header, sizeof header);
        mt_close_input(&input);
    }
    return header.pixel_format.fourcc == MT_DDS_DX10;
}

typedef struct files_job {
    mt_pairs pairs;
    mt_embedded_images embedded;
    bool wants_pictures;
} files_job;

static void audit_pair(mt_call *call, const files_job *job, mt_pair *pair) {
    const multum_source file = {.path = pair->entry.baked};
    multum_context inner = *call->context;
    multum_file_info info;
    multum_texture baked;
    if (!mt_pass_on(call, multum_inspect(&inner, &file, &info), &inner))
        return;
    call->subject = file.path;
    if (!info.stored_sizes[0]) {
        mt_record_error(call, MULTUM_ERROR_UNSUPPORTED,
                        "is an image, not a baked texture; give the source first, then a .ktx2, "
                        ".dds, .ktx or .astc file");
        return;
    }
    if (job->pairs.from_folder)
        pair->entry.skipped = mt_unfit_for_audit(&info.texture, &pair->options);
    if (pair->entry.skipped || !mt_pass_on(call, multum_read(&inner, &file, &baked), &inner))
        return;
    call->memory_used += mt_texture_bytes(&baked, 0);
    pair->has_zstd = strcmp(info.supercompression, "zstd") == 0;
    multum_input source = {0};
    multum_audit_options options = pair->options;
    multum_source *normal = &options.meant.normal.source;
    const mt_audit_request request = {
        .source = &source,
        .baked = &baked,
        .baked_path = file.path,
        .states_transfer = states_transfer(call, &file, info.container),
        .wants_pictures = job->wants_pictures,
        .options = &options,
    };
    if (mt_resolve_source(call, &job->embedded, pair->entry.source, &source.source) &&
        (!normal->path || normal->data ||
         mt_resolve_source(call, &job->embedded, normal->path, normal)))
        mt_audit(call, &request, &pair->result);
    multum_texture_free(&baked);
}

/* In a call of its own, so that only a cancel stops the other files. */
static void run_pair(mt_call *call, void *argument, int index) {
    const files_job *job = argument;
    mt_pair *pair = &job->pairs.items[index];
    multum_context context = *call->context;
    mt_call own;
    if (pair->entry.skipped)
        return;
    if (mt_begin(&own, &context)) {
        own.memory_used = call->memory_used;
        audit_pair(&own, job, pair);
    }
    pair->status = mt_end(&own);
    memcpy(pair->error, context.error, sizeof pair->error);
    if (pair->status == MULTUM_ERROR_CANCELLED)
        mt_pass_on(call, pair->status, &context);
}

/* A missing shape is worse than a wrong shade that is as far over its limit. */
static float harm_of(const multum_audit_report *report) {
    float harm = 0;
    for (uint32_t i = 0; i < report->finding_count; i++)
        harm += report->findings[i].severity *
                (report->findings[i].fault == MULTUM_FAULT_COVERAGE ? 4.0F : 1.0F);
    return harm;
}

/* Failures come first, then audited textures, then what was skipped. */
static int rank_of(const mt_pair *pair) {
    if (pair->status)
        return 0;
    return pair->entry.skipped ? 2 : 1;
}

static const char *name_of(const mt_pair *pair) {
    return pair->entry.baked ? pair->entry.baked : pair->entry.source;
}

/* Textures go by their findings, and then by their PSNR. */
static int worst_first(const void *left, const void *right) {
    const mt_pair *a = left;
    const mt_pair *b = right;
    if (rank_of(a) != rank_of(b))
        return rank_of(a) - rank_of(b);
    const float harm_a = harm_of(&a->result.report);
    const float harm_b = harm_of(&b->result.report);
    if (harm_a != harm_b)
        return harm_a > harm_b ? -1 : 1;
    if (a->result.report.drawn != b->result.report.drawn)
        return a->result.report.drawn < b->result.report.drawn ? -1 : 1;
    return strcmp(name_of(a), name_of(b));
}

static bool finish_entries(mt_call *call, const mt_pairs *pairs) {
    qsort(pairs->items, pairs->count, sizeof *pairs->items, worst_first);
    for (mt_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        if (pair->status)
            pair->entry.error = pair->error;
        else if (!pair->entry.skipped)
            pair->entry.report = &pair->result.report;
        if (pair->entry.report && pair->entry.report->finding_count)
            pair->entry.mend = mt_fix_command(call, pair);
    }
    return mt_ok(call);
}

static bool check_page(mt_call *call, const char *page, const mt_pairs *pairs) {
    for (const mt_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++)
        if (!mt_check_not_read(call, &(multum_source){.path = pair->entry.source}, page) ||
            !mt_check_not_read(call, &(multum_source){.path = pair->entry.baked}, page) ||
            !mt_check_side_files(call, &pair->options.meant, page))
            return false;
    return mt_check_page_name(call, page);
}

static bool write_page(mt_output *output, const mt_pairs *pairs) {
    json_t *data = mt_report_as_json(pairs, true);
    const bool done = mt_write_page(output, "report.html", data);
    json_decref(data);
    return done;
}

static bool write_json(mt_call *call, const mt_pairs *pairs, multum_buffer *buffer) {
    mt_output output;
    if (!mt_open_output(call, NULL, &output))
        return false;
    json_t *data = mt_report_as_json(pairs, false);
    if (mt_write_json(&output, data, JSON_INDENT(2) | JSON_REAL_PRECISION(8)))
        mt_write(&output, "\n", 1);
    json_decref(data);
    if (!mt_close_output(&output))
        return false;
    buffer->data = output.memory;
    buffer->size = output.size;
    mt_hand_over(call, output.memory, &buffer->memory);
    return true;
}

static bool audit_pairs(mt_call *call, files_job *job) {
    /* Decoding an image takes one thread, so files go side by side. */
    const mt_tasks items = {.stage = "audit",
                            .count = (int)job->pairs.count,
                            .texels = 1 << 20,
                            .bytes = 200 * MT_MIB,
                            .is_serial = true};
    call->subject = NULL;
    return mt_read_audited_models(call, &job->pairs, &job->embedded) &&
           mt_run_tasks(call, items, run_pair, job) && finish_entries(call, &job->pairs);
}

static void run_job(mt_call *call, const multum_audit_job *job, files_job *files) {
    const mt_pairs *pairs = &files->pairs;
    mt_output page;
    /* Opened first, so that a wrong folder shows before the work is done. */
    if (job->page &&
        !(check_page(call, job->page, pairs) && mt_open_output(call, job->page, &page)))
        return;
    const bool audited = audit_pairs(call, files);
    /* One file's failure leaves nothing to show, so an earlier page stays. */
    if (audited && !pairs->from_folder && pairs->items->status)
        mt_record_error(call, pairs->items->status, "%s", pairs->items->error);
    call->subject = job->page;
    if (job->page && mt_ok(call))
        write_page(&page, pairs);
    if (job->page)
        mt_close_output(&page);
    call->subject = NULL;
    if (!mt_ok(call) || (job->json && !write_json(call, pairs, job->json)))
        return;
    for (size_t i = 0; job->finished && i < pairs->count; i++)
        job->finished(job->user, &pairs->items[i].entry);
    if (pairs->items->status)
        mt_record_error(call, pairs->items->status, "%s", pairs->items->error);
}

multum_status multum_audit(multum_context *context, const multum_audit_job *job,
                           const multum_audit_options *options) {
    static const multum_audit_options defaults;
    mt_call call;
    files_job files = {.wants_pictures = job && job->page};
    options = options ? options : &defaults;
    if (job && job->json)
        *job->json = (multum_buffer){0};
    if (mt_begin(&call, context) &&
        mt_require(&call, job && job->source && job->baked, "a source and a baked file") &&
        mt_check_audit_options(&call, options) &&
        mt_find_pairs(&call, job->source, job->baked, options, &files.pairs))
        run_job(&call, job, &files);
    for (size_t i = 0; i < files.pairs.count; i++)
        json_decref(files.pairs.items[i].result.pictures);
    return mt_end(&call);
}
