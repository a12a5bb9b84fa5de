/* multum_write_viewer: one web page that shows textures with WebGL2, and holds them itself.
 *
 * A browser can load only so much, so the files are inspected first, and one largest side is chosen
 * for all of them. Levels over that are left out. Each file is then read, decoded and compressed
 * into the page's JSON (texture_data.c), and that is put into web/view.html (page.c). */
#include "base/memory.h"
#include "codec/decode.h"
#include "multum/view.h"
#include "viewer/page.h"
#include "viewer/texture_data.h"

#include <inttypes.h>

/* The page, its JSON and the base64 in that are all in memory at the end. Each may be a third over
 * the texels, and blocks add a quarter to those. */
enum { PEAK_PER_TEXEL_BYTE = 5 };

static bool check_job(mt_call *call, const multum_viewer_job *job) {
    if (!mt_require(call, job && job->inputs && job->input_count && job->output,
                    "an input and an output"))
        return false;
    if (!mt_check_page_name(call, job->output))
        return false;
    if (!(job->cutoff >= 0 && job->cutoff <= 1))
        return MT_FAIL(call, ARGUMENT, "the cutoff must be from 0 to 1");
    return job->input_count <= MULTUM_VIEWER_MAX_TEXTURES ||
           MT_FAIL(call, LIMIT, "a page holds %d textures, not %zu; make several pages",
                   MULTUM_VIEWER_MAX_TEXTURES, job->input_count);
}

static bool inspect(mt_call *call, const multum_source *source, const char *output,
                    multum_file_info *info) {
    multum_context context = *call->context;
    if (!mt_pass_on(call, multum_inspect(&context, source, info), &context) ||
        (!source->data && !mt_check_distinct(call, source->path, output)))
        return false;
    call->subject = source->path;
    return mt_check_decodable(call, info->texture.format);
}

static uint64_t total_bytes(const multum_file_info *infos, size_t count, uint32_t max_size) {
    uint64_t bytes = 0;
    for (const multum_file_info *info = infos; info < infos + count; info++)
        bytes += mt_shown_bytes(&info->texture, mt_first_shown_level(&info->texture, max_size));
    return bytes;
}

/* Halves the largest side until the texels fit the usual budget, unless the job gives a size. */
static bool choose_size(mt_call *call, const multum_viewer_job *job, const multum_file_info *infos,
                        multum_viewer_report *report) {
    const size_t count = job->input_count;
    /* A chain that stops early keeps its last level at any size. That should not cost the others
     * their levels, so it is added to the budget. */
    const uint64_t least = total_bytes(infos, count, 1);
    const uint64_t budget = MULTUM_VIEWER_USUAL_BYTES + (least > MT_MIB ? least : 0);
    uint32_t size = job->max_size ? job->max_size : MULTUM_MAX_SIDE;
    while (!job->max_size && total_bytes(infos, count, size) > budget)
        size /= 2;
    report->max_size = size;
    for (size_t i = 0; i < count; i++)
        report->reduced_count += mt_first_shown_level(&infos[i].texture, size) > 0;
    const uint64_t bytes = total_bytes(infos, count, size);
    call->subject = job->output;
    if (bytes > MULTUM_VIEWER_MAX_BYTES)
        return MT_FAIL(call, LIMIT, "would hold %" PRIu64 " MiB of texels, over a page's %d; %s",
                       (bytes + MT_MIB - 1) / MT_MIB, MULTUM_VIEWER_MAX_BYTES >> 20,
                       least > MULTUM_VIEWER_MAX_BYTES
                           ? "bake more levels, or give it fewer textures"
                           : "lower --max-size, or give it fewer textures");
    return mt_check_room(call, PEAK_PER_TEXEL_BYTE * bytes);
}

static bool write_viewer(mt_call *call, const multum_viewer_job *job,
                         multum_viewer_report *report) {
    multum_file_info *infos = mt_allocate(call, job->input_count * sizeof *infos);
    bool done = infos;
    for (size_t i = 0; done && i < job->input_count; i++)
        done = inspect(call, &job->inputs[i], job->output, &infos[i]);
    mt_output output;
    if (!done || !choose_size(call, job, infos, report) ||
        !mt_open_output(call, job->output, &output))
        return false;
    json_t *data = json_pack("{sf s[]}", "cutoff", (double)job->cutoff, "textures");
    for (size_t i = 0; done && i < job->input_count; i++)
        done = mt_add_texture_data(call, &job->inputs[i], &infos[i], report->max_size,
                                   json_object_get(data, "textures"));
    call->subject = job->output;
    if (done && mt_write_page(&output, "view.html", data))
        report->page_size = output.size;
    json_decref(data);
    return mt_close_output(&output);
}

multum_status multum_write_viewer(multum_context *context, const multum_viewer_job *job,
                                  multum_viewer_report *report) {
    mt_call call;
    multum_viewer_report result = {0};
    const bool done =
        mt_begin(&call, context) && check_job(&call, job) && write_viewer(&call, job, &result);
    if (report)
        *report = done ? result : (multum_viewer_report){0};
    return mt_end(&call);
}
