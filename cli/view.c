/* `multum view`. */
#include "cli.h"

#include <stdlib.h>

static const char usage[] =
    "Usage: multum view BAKED... -o PAGE.html [options]\n"
    "\n"
    "Writes one self-contained WebGL2 page that shows textures on your own GPU: on a\n"
    "floor or a sphere, under any filter, with LOD bands, and two side by side.\n";

static const char examples[] =
    "  multum view bricks.ktx2 -o bricks.html\n"
    "  multum view fence_box.ktx2 fence.ktx2 --cutoff 0.5 -o fences.html\n";

typedef struct arguments {
    multum_viewer_job job;
    bool quiet;
} arguments;

#define FIELD(field) MT_FIELD(arguments, field)

static const mt_option options[] = {
    {.name = "output", .type = &text_type, FIELD(job.output)},
    {
        .name = "max-size",
        .type = &mt_integer_type,
        FIELD(job.max_size),
        .minimum = 1,
        .maximum = MULTUM_MAX_SIDE,
        .value_name = "N",
        .help = "leave out the levels with a side over N; default: as few as keep the page within "
                "64 MiB of texels",
    },
    {
        .name = "cutoff",
        .type = &mt_real_type,
        FIELD(job.cutoff),
        .minimum = 0.001,
        .maximum = 1,
        .value_name = "X",
        .help = "start with an alpha test at X; default: guessed per texture",
    },
    {
        .name = "quiet",
        .type = &mt_flag_type,
        FIELD(quiet),
        .help = "print only errors",
    },
    {0},
};

static void print_report(const multum_viewer_job *job, const multum_viewer_report *report) {
    print_text(stdout, job->output);
    printf(": %zu texture%s, ", job->input_count, job->input_count == 1 ? "" : "s");
    print_size(report->page_size);
    if (report->reduced_count)
        printf("; %zu without the levels over %u (--max-size)", report->reduced_count,
               report->max_size);
    putchar('\n');
}

static int run(const invocation *call) {
    arguments given = {0};
    multum_viewer_job *job = &given.job;
    const operands files = read_arguments(call, &given);
    if (!files.count || !job->output)
        usage_error("view needs files and an output, as in `multum view photo.ktx2 -o photo.html`");
    multum_source *inputs = must_have(calloc(files.count, sizeof *inputs));
    for (size_t i = 0; i < files.count; i++)
        inputs[i].path = files.items[i];
    job->inputs = inputs;
    job->input_count = files.count;

    multum_viewer_report report;
    watch_progress(call->context, given.quiet);
    const multum_status status = multum_write_viewer(call->context, job, &report);
    clear_progress();
    if (status)
        print_error(call->context->error);
    else if (!given.quiet)
        print_report(job, &report);
    free(inputs);
    return exit_status_for(status);
}

const command view_command = {
    .name = "view",
    .summary = "write a page that shows textures on your GPU",
    .usage = usage,
    .examples = examples,
    .options = options,
    .run = run,
};
