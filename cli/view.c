#include "cli.h"

#include <stdlib.h>

static const char help[] =
    "Usage: multum view BAKED... -o PAGE.html [options]\n"
    "\n"
    "Writes one self-contained WebGL2 page that shows textures on your own GPU: on a\n"
    "floor or a sphere, under any filter, with LOD bands, and two side by side.\n"
    "\n"
    "  --max-size N        leave out the levels with a side over N;\n"
    "                      default: as few as keep the page within 64 MiB of texels\n"
    "  --cutoff X          start with an alpha test at X; default: guessed per texture\n"
    "  -q, --quiet         print only errors\n" COMMON_HELP "\n"
    "Examples:\n"
    "  multum view bricks.ktx2 -o bricks.html\n"
    "  multum view fence_box.ktx2 fence.ktx2 --cutoff 0.5 -o fences.html\n";

enum { MAX_SIZE = OPTION_OWN, CUTOFF };

static const struct option options[] = {VALUE("output", 'o'), VALUE("max-size", MAX_SIZE),
                                        VALUE("cutoff", CUTOFF), FLAG("quiet", 'q'),
                                        COMMON_OPTIONS};

static void print_report(const multum_viewer_job *job, const multum_viewer_report *report) {
    print_text(stdout, job->output);
    printf(": %zu texture%s, ", job->input_count, job->input_count == 1 ? "" : "s");
    print_size(report->page_size);
    if (report->reduced_count)
        printf("; %zu without the levels over %u (--max-size)", report->reduced_count,
               report->max_size);
    putchar('\n');
}

static int run(const command *self, int argc, char **argv, multum_context *context) {
    multum_viewer_job job = {0};
    bool quiet = false;
    for (int option; (option = next_option(self, argc, argv, context)) != -1;) {
        switch (option) {
        case MAX_SIZE: job.max_size = parse_number("--max-size", optarg, 1, MULTUM_MAX_SIDE); break;
        case CUTOFF: job.cutoff = parse_real("--cutoff", optarg, 0.001F, 1); break;
        case 'o': job.output = optarg; break;
        default: quiet = true; break;
        }
    }
    if (optind == argc || !job.output)
        usage_error("view needs files and an output, as in `multum view photo.ktx2 -o photo.html`");
    job.input_count = (size_t)(argc - optind);
    multum_source *inputs = must_have(calloc(job.input_count, sizeof *inputs));
    for (size_t i = 0; i < job.input_count; i++)
        inputs[i].path = argv[(size_t)optind + i];
    job.inputs = inputs;

    multum_viewer_report report;
    watch_progress(context, quiet);
    const multum_status status = multum_write_viewer(context, &job, &report);
    clear_progress();
    if (status)
        print_error(context->error);
    else if (!quiet)
        print_report(&job, &report);
    free(inputs);
    return exit_status_for(status);
}

const command view_command = {
    "view", "write a page that shows textures on your GPU", {help}, options, run};
