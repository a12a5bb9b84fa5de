/* `multum bake`: its arguments, and which of the library's ways to bake they ask for. Separate
 * images are a batch; folders and models are a project (project.c); several images that make one
 * texture are an assembly (assemble.c). */
#include "assemble.h"
#include "project.h"
#include "project/job.h"
#include "summary.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: multum bake INPUT... -o OUTPUT [options]\n"
    "\n"
    "Bakes PNG, JPEG, WebP, TGA, BMP, PSD, Radiance or OpenEXR images into textures with mip "
    "chains.\n"
    "OUTPUT is a .ktx2, .dds, .ktx or .astc file, or a folder for several inputs.\n"
    "An INPUT that is a folder or a model (.gltf, .glb, .obj) is baked as a project.\n";

static const char examples[] =
    "  multum bake photo.png -o photo.ktx2\n"
    "  multum bake bricks.jpg -o bricks.ktx2 --wrap repeat --format astc-6x6\n"
    "  multum bake fence.png -o fence.ktx2 --cutoff 0.5\n"
    "  multum bake rock_roughness.png -o rock_roughness.ktx2 --normal rock_normal.png\n"
    "  multum bake height.png -o height.ktx2 --role data --zstd 3\n"
    "  multum bake sky.exr -o sky.ktx2 --format rgba16f --max-size 2048\n"
    "  multum bake panorama.hdr --cube -o sky.ktx2\n"
    "  multum bake --pack ao.png rough.png 0 --role orm -o orm.ktx2\n"
    "  multum bake textures -o baked --target mobile\n";

typedef struct arguments {
    multum_bake_options bake;
    multum_project project;   /* its inputs, output and depfile serve the other ways too */
    multum_setting *settings; /* `bake` as it was typed, for the project */
    assembly_arguments stack;
    int container;
    const char *in_project;
    bool has_container, print_jobs, quiet;
} arguments;

static const char project_section[] = "Projects";
static const char assembly_section[] = "One texture from several inputs";

#define FIELD(field) MT_FIELD(arguments, field)

static const mt_option options[] = {
    {.name = "output", .type = &text_type, FIELD(project.output)},
    {
        .name = "quiet",
        .type = &mt_flag_type,
        FIELD(quiet),
        .help = "print only warnings and errors",
    },
    {
        .name = "dry-run",
        .type = &mt_flag_type,
        FIELD(project.dry_run),
        .section = project_section,
        .help = "print the plan and its reasons, and write nothing",
    },
    {
        .name = "force",
        .type = &mt_flag_type,
        FIELD(project.force),
        .section = project_section,
        .help = "bake what is up to date too",
    },
    {
        .name = "overwrite",
        .type = &mt_flag_type,
        FIELD(project.overwrite),
        .section = project_section,
        .help = "replace files in the output folder that the project did not write",
    },
    {
        .name = "config",
        .type = &text_type,
        FIELD(project.config),
        .value_name = "FILE",
        .section = project_section,
        .help = "settings by glob; default: the nearest multum.ini, here or above",
    },
    {
        .name = "container",
        .type = &mt_choice_type,
        FIELD(container),
        .set_flag = offsetof(arguments, has_container),
        .choices = mt_project_containers,
        .value_name = "KIND",
        .section = project_section,
        .help = "ktx2 (default), dds or ktx",
    },
    {
        .name = "depfile",
        .type = &text_type,
        FIELD(project.depfile),
        .value_name = "FILE",
        .section = project_section,
        .help = "list what the output depends on, for Make and Ninja",
    },
    {
        .name = "print-jobs",
        .type = &mt_flag_type,
        FIELD(print_jobs),
        .section = project_section,
        .help = "print one shell command per material, and bake nothing",
    },
    {
        .name = "in-project",
        .type = &text_type,
        FIELD(in_project),
        .value_name = "FOLDER",
        .section = project_section,
        .help = "in such a command: replace only what that output folder's project wrote",
    },
    {
        .name = "array",
        .type = &mt_flag_type,
        FIELD(stack.assembly.array),
        .section = assembly_section,
        .help = "the inputs are layers; with --cube, several cubes",
    },
    {
        .name = "cube",
        .type = &mt_flag_type,
        FIELD(stack.is_cube),
        .section = assembly_section,
        .help = "faces +X -X +Y -Y +Z -Z, or an equirectangular panorama",
    },
    {
        .name = "face-size",
        .type = &mt_integer_type,
        FIELD(stack.assembly.face_size),
        .minimum = 1,
        .maximum = MULTUM_MAX_SIDE,
        .value_name = "N",
        .section = assembly_section,
        .help = "of a cube from a panorama; default: a quarter of its width",
    },
    {
        .name = "volume",
        .type = &mt_flag_type,
        FIELD(stack.is_volume),
        .section = assembly_section,
        .help = "the inputs are slices; --wrap takes a third mode for the depth",
    },
    {
        .name = "given-levels",
        .type = &mt_integer_type,
        FIELD(stack.assembly.given_levels),
        .minimum = 1,
        .maximum = MULTUM_MAX_LEVELS,
        .value_name = "N",
        .section = assembly_section,
        .help = "each image comes as N ready-made levels; the rest are generated",
    },
    {
        .name = "keep-order",
        .type = &mt_flag_type,
        FIELD(stack.assembly.keep_order),
        .section = assembly_section,
        .help = "do not sort the inputs by the numbers and faces in their names",
    },
    {
        .name = "pack",
        .type = &mt_flag_type,
        FIELD(stack.is_pack),
        .section = assembly_section,
        .help = "the inputs are channels: FILE, FILE:r|g|b|a, or a number up to 1",
    },
    {
        .name = "roughness",
        .type = &mt_real_type,
        FIELD(stack.assembly.picks[0].constant),
        .set_flag = offsetof(arguments, stack.has_roughness),
        .maximum = 1,
        .value_name = "X",
        .section = assembly_section,
        .help = "with --normal and no input: a map of that one roughness",
    },
    {0},
};

static void add_setting(arguments *given, const char *name, const char *value) {
    given->settings[given->project.setting_count++] = (multum_setting){name, value};
}

static void take_bake_option(multum_context *context, void *record, const mt_option *option,
                             char *value) {
    arguments *given = record;
    if (mt_option_bit(option) == MT_OPTION(wrap_u))
        take_depth_wrap(value, &given->stack);
    if (mt_option_bit(option) == MT_OPTION(normal))
        add_normal_map(value, &given->stack);
    add_setting(given, option->name, value);
    set_bake_option(context, &given->bake, option, value);
}

/* What the batch's callback needs. */
typedef struct reporter {
    const multum_bake_options *options;
    bool is_one_texture; /* so an option that it does not use deserves a warning */
    bool quiet;
    bool has_shown_error;
} reporter;

static void finished(void *user, const char *input, const char *output,
                     const multum_bake_report *report, const char *error) {
    reporter *state = user;
    clear_progress();
    if (error) {
        print_error(error);
        state->has_shown_error = true;
        return;
    }
    if (!state->quiet)
        print_summary(input, output, state->options, report);
    print_warnings(input, state->options, state->is_one_texture, report);
}

/* The output depends on the inputs, and on each file that an option names. */
static multum_status write_depfile(multum_context *context, const multum_project *project) {
    const char **files =
        must_have(calloc(project->input_count + project->setting_count + 1, sizeof *files));
    size_t count = 0;
    for (size_t i = 0; i < project->input_count; i++)
        files[count++] = project->inputs[i];
    for (size_t i = 0; i < project->setting_count; i++)
        if (mt_option_is_path(mt_find_option(project->settings[i].name)))
            files[count++] = project->settings[i].value;
    const multum_status status =
        multum_write_depfile(context, project->depfile, project->output, files, count);
    free(files);
    return status;
}

/* One of the bakes in a line of --print-jobs. */
static multum_status bake_job(multum_context *context, const arguments *given, reporter *state) {
    const multum_job job = {
        .input = given->project.inputs[0],
        .output = given->project.output,
        .project_output = given->in_project,
        .overwrite = given->project.overwrite,
    };
    multum_bake_report report;
    const multum_status status = multum_bake_job(context, &job, &given->bake, &report);
    finished(state, job.input, job.output, &report, status ? context->error : NULL);
    return status;
}

static int bake_files(multum_context *context, arguments *given, bool assembles) {
    const multum_project *project = &given->project;
    reporter state = {
        .options = &given->bake,
        .is_one_texture = (project->input_count == 1 || assembles) && !given->bake.where_suited,
        .quiet = given->quiet,
    };
    const multum_batch batch = {
        .inputs = project->inputs,
        .input_count = project->input_count,
        .output = project->output,
        .finished = finished,
        .user = &state,
    };
    watch_progress(context, given->quiet);
    multum_status status;
    if (assembles)
        status = run_assembly(context, &given->stack, &batch, given->bake);
    else if (given->in_project)
        status = bake_job(context, given, &state);
    else
        status = multum_bake_batch(context, &batch, &given->bake);
    if (!status && project->depfile)
        status = write_depfile(context, project);
    if (status && !state.has_shown_error)
        print_error(context->error);
    return exit_status_for(status);
}

static bool has_project_option(const arguments *given) {
    return given->has_container || given->project.config || given->project.dry_run ||
           given->print_jobs;
}

static bool paths_make_a_project(const multum_project *project) {
    for (size_t i = 0; i < project->input_count; i++)
        if (multum_is_project(project->inputs[i]))
            return true;
    /* A depfile has one target, which for a folder is the manifest. */
    const char *output = project->output;
    return project->depfile && (project->input_count > 1 || output[strlen(output) - 1] == '/' ||
                                multum_is_project(output));
}

static int run(const invocation *call) {
    /* Static, so that its memory is not lost when wrong usage exits from the middle of a step. */
    static arguments given = {.bake.detect_wrap = true};
    multum_project *project = &given.project;
    given.settings = must_have(calloc((size_t)call->argc, sizeof *given.settings));
    project->settings = given.settings;
    const operands inputs = read_arguments(call, &given);
    if ((!inputs.count && !given.stack.has_roughness) || !project->output || !*project->output)
        usage_error(
            "bake needs an input and an output, as in `multum bake photo.png -o photo.ktx2`");
    project->inputs = (const char *const *)inputs.items;
    project->input_count = inputs.count;

    const bool assembles = settle_assembly(&given.stack);
    if (assembles && has_project_option(&given))
        usage_error("an array, a cube, a volume or a pack is one texture, not a project; leave out "
                    "--dry-run, --print-jobs, --config and --container");
    const bool is_project =
        !assembles && (has_project_option(&given) || paths_make_a_project(project));
    if (given.in_project && (is_project || assembles || inputs.count > 1))
        usage_error("--in-project is for one image, as in the lines of --print-jobs");
    if (!is_project)
        return bake_files(call->context, &given, assembles);
    if (given.has_container)
        add_setting(&given, "container", mt_project_containers[given.container]);
    return run_project(call->context, *project, given.print_jobs, given.quiet);
}

const command bake_command = {
    .name = "bake",
    .summary = "make textures with mip chains from images",
    .usage = usage,
    .examples = examples,
    .options = options,
    .bake_options = ALL_BAKE_OPTIONS,
    .take_bake_option = take_bake_option,
    .run = run,
};
