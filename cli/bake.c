#include "assemble.h"
#include "project.h"
#include "summary.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char help[] =
    "Usage: multum bake INPUT... -o OUTPUT [options]\n"
    "\n"
    "Bakes PNG, JPEG, WebP, TGA, BMP, PSD, Radiance or OpenEXR images into textures with mip "
    "chains.\n"
    "OUTPUT is a .ktx2, .dds, .ktx or .astc file, or a folder for several inputs.\n"
    "An INPUT that is a folder or a model (.gltf, .glb, .obj) is baked as a project.\n"
    "\n"
    "  --role ROLE         auto (default), color, cutout, normal, roughness, orm, data or hdr\n"
    "  --format FORMAT     r8 rg8 rgba8 r16 rg16 rgba16 r16f rg16f rgba16f r32f rg32f rgba32f,\n"
    "                      bc1 bc3 bc4 bc5 bc6h bc7, or astc-WxH from 4x4 to 12x12;\n"
    "                      astc picks the largest block that is good enough;\n"
    "                      default: lossless at the source's depth\n"
    "  --target TARGET     pick the format by role: desktop for BCn, or mobile for ASTC\n"
    "  --astc-blocks LIST  the block sizes to pick from, such as 4x4,6x6; default: all\n"
    "  --quality-floor DB  the PSNR that the picked block must reach; default: by role\n"
    "  --resize            stretch the picture up to the next multiples of 4\n"
    "  --filter FILTER     auto (default), fit, box, tent, mitchell, kaiser or lanczos\n"
    "  --wrap MODE[,V]     clamp, repeat or mirror; a second mode is for the vertical;\n"
    "                      default: repeat along an axis that clearly tiles, otherwise clamp\n"
    "  --levels N          keep at most N levels\n"
    "  --max-size N        leave out the levels with a side over N\n"
    "  --flip              store the bottom row first\n"
    "  --swizzle XXXX      rearrange the source's channels: four of r g b a 0 1\n"
    "  --alpha KIND        the source's alpha: auto (default), straight, premultiplied or data\n"
    "  --premultiply       store colour multiplied by alpha\n"
    "  --transfer CURVE    the source's colour: auto (default), profile, srgb or linear; the last\n"
    "                      two set an ICC profile aside\n"
    "  --ignore-orientation  do not turn the picture by its EXIF tag\n"
    "  --effort EFFORT     of block compression: fast, default or best\n"
    "  --zstd N            supercompress a KTX2 at level 1 to 22; default 0, none\n"
    "  -q, --quiet         print only warnings and errors\n" COMMON_HELP "\n";

static const char more_help[] =
    "What the texels mean:\n"
    "  --cutoff X          keep a cutout's coverage at this alpha test; default 0.5\n"
    "  --normal FILE       widen roughness by the bumps that this normal map's levels lose\n"
    "  --check-normal      leave that file unused unless its texels are normals\n"
    "  --optional-normal   leave it unused, with a warning, if it is grey, damaged or missing\n"
    "  --normal-scale X    the material multiplies that map's x and y by this; default 1\n"
    "  --roughness-factor X  the material multiplies roughness, or gloss, by this; default 1\n"
    "  --widening METHOD   fit (default) or toksvig\n"
    "  --flip-green        turn a normal map between the OpenGL and Direct3D conventions\n"
    "  --object-space      its normals may point any way\n"
    "  --keep-z            store x, y and z where ASTC and the desktop target would store two\n"
    "  --store-length      put the mean normal's length in alpha\n"
    "  --channels A,B,C,D  each of mean, srgb, roughness, gloss, min, max, coverage or nearest\n"
    "  --where-suited LIST  these options have no say in the role, and apply only if it suits "
    "them\n"
    "\n"
    "Projects:\n"
    "  --dry-run           print the plan and its reasons, and write nothing\n"
    "  --force             bake what is up to date too\n"
    "  --overwrite         replace files in the output folder that the project did not write\n"
    "  --config FILE       settings by glob; default: the nearest multum.ini, here or above\n"
    "  --container KIND    ktx2 (default), dds or ktx\n"
    "  --depfile FILE      list what the output depends on, for Make and Ninja\n"
    "  --print-jobs        print one shell command per material, and bake nothing\n"
    "  --in-project FOLDER  in such a command: replace only what that output folder's project "
    "wrote\n"
    "\n"
    "Atlases:\n"
    "  --atlas FILE        regions from TexturePacker JSON, or from a model's UV islands\n"
    "  --grid COLSxROWS    regions from a grid, with --margin N and --spacing N in texels\n"
    "  --stop-when-mixed   end the chain at the last level whose regions stay apart\n"
    "\n" ASSEMBLY_HELP "\n"
    "Examples:\n"
    "  multum bake photo.png -o photo.ktx2\n"
    "  multum bake bricks.jpg -o bricks.ktx2 --wrap repeat --format astc-6x6\n"
    "  multum bake fence.png -o fence.ktx2 --cutoff 0.5\n"
    "  multum bake rock_roughness.png -o rock_roughness.ktx2 --normal rock_normal.png\n"
    "  multum bake height.png -o height.ktx2 --role data --zstd 3\n"
    "  multum bake sky.exr -o sky.ktx2 --format rgba16f --max-size 2048\n"
    "  multum bake panorama.hdr --cube -o sky.ktx2\n"
    "  multum bake --pack ao.png rough.png 0 --role orm -o orm.ktx2\n"
    "  multum bake textures -o baked --target mobile\n";

enum {
    CONTAINER = OPTION_OWN,
    CONFIG,
    DEPFILE,
    DRY_RUN,
    FORCE,
    OVERWRITE,
    PRINT_JOBS,
    IN_PROJECT,
    FIRST_SETTING
};

#define SETTING(id, name, has_value) \
    {name, (has_value) ? required_argument : no_argument, NULL, FIRST_SETTING + MT_SET_##id},
static const struct option options[] = {MT_SETTINGS(SETTING) VALUE("output", 'o'),
                                        FLAG("quiet", 'q'),
                                        VALUE("container", CONTAINER),
                                        VALUE("config", CONFIG),
                                        VALUE("depfile", DEPFILE),
                                        FLAG("dry-run", DRY_RUN),
                                        FLAG("force", FORCE),
                                        FLAG("overwrite", OVERWRITE),
                                        FLAG("print-jobs", PRINT_JOBS),
                                        VALUE("in-project", IN_PROJECT),
                                        ASSEMBLY_OPTIONS,
                                        COMMON_OPTIONS};

typedef struct arguments {
    multum_bake_options bake;
    multum_project project;
    multum_setting *settings; /* the project's */
    assembly_arguments several;
    const char *in_project;
    bool quiet, print_jobs, is_project;
} arguments;

static void take_option(multum_context *context, int option, arguments *a) {
    const int setting = option - FIRST_SETTING;
    if (setting == MT_SET_WRAP && strcasecmp(optarg, "auto") != 0)
        take_depth_wrap(optarg, mt_wrap_names, &a->several);
    if (setting == MT_SET_NORMAL)
        add_normal_map(optarg, &a->several);
    apply_assembly_option(option, &a->several);
    if (setting >= 0 && setting < MT_SETTING_COUNT) {
        a->settings[a->project.setting_count++] =
            (multum_setting){mt_setting_forms[setting].name, optarg};
        if (multum_set_option(context, &a->bake, mt_setting_forms[setting].name, optarg))
            usage_error("%s", context->error);
    }
    switch (option) {
    case 'o': a->project.output = optarg; break;
    case 'q': a->quiet = true; break;
    case CONTAINER:
        a->settings[a->project.setting_count++] = (multum_setting){"container", optarg};
        break;
    case CONFIG: a->project.config = optarg; break;
    case DEPFILE: a->project.depfile = optarg; break;
    case DRY_RUN: a->project.dry_run = true; break;
    case FORCE: a->project.force = true; break;
    case OVERWRITE: a->project.overwrite = true; break;
    case IN_PROJECT: a->in_project = optarg; break;
    case PRINT_JOBS: a->print_jobs = true; break;
    default: break;
    }
    a->is_project |=
        option == CONTAINER || option == CONFIG || option == DRY_RUN || option == PRINT_JOBS;
}

typedef struct outcome {
    const multum_bake_options *options;
    bool alone, quiet, error_shown;
} outcome;

static void finished(void *user, const char *input, const char *output,
                     const multum_bake_report *report, const char *error) {
    outcome *so_far = user;
    clear_progress();
    if (error) {
        print_error(error);
        so_far->error_shown = true;
        return;
    }
    if (!so_far->quiet)
        print_summary(input, output, so_far->options, report);
    print_warnings(input, so_far->options, so_far->alone, report);
}

static multum_status write_depfile(multum_context *context, const arguments *a) {
    const multum_project *p = &a->project;
    const char **files = must_have(calloc(p->input_count + p->setting_count + 1, sizeof *files));
    size_t count = 0;
    for (size_t i = 0; i < p->input_count; i++)
        files[count++] = p->inputs[i];
    for (size_t i = 0; i < p->setting_count; i++)
        if (strcmp(p->settings[i].name, "normal") == 0 || strcmp(p->settings[i].name, "atlas") == 0)
            files[count++] = p->settings[i].value;
    const multum_status status = multum_write_depfile(context, p->depfile, p->output, files, count);
    free(files);
    return status;
}

static multum_status bake_job(multum_context *context, const arguments *a, outcome *so_far) {
    const multum_job job = {.input = a->project.inputs[0],
                            .output = a->project.output,
                            .project_output = a->in_project,
                            .overwrite = a->project.overwrite};
    multum_bake_report report;
    const multum_status status = multum_bake_job(context, &job, &a->bake, &report);
    finished(so_far, job.input, job.output, &report, status ? context->error : NULL);
    return status;
}

static int bake_files(multum_context *context, arguments *a) {
    const multum_project *p = &a->project;
    const bool assembles = wants_assembly(&a->several);
    outcome so_far = {&a->bake, (p->input_count == 1 || assembles) && !a->bake.where_suited,
                      a->quiet};
    const multum_batch batch = {p->inputs, p->input_count, p->output, finished, &so_far};
    watch_progress(context, a->quiet);
    multum_status status = assembles       ? run_assembly(context, &a->several, &batch, a->bake)
                           : a->in_project ? bake_job(context, a, &so_far)
                                           : multum_bake_batch(context, &batch, &a->bake);
    if (!status && p->depfile)
        status = write_depfile(context, a);
    if (status && !so_far.error_shown)
        print_error(context->error);
    return exit_status_for(status);
}

static int run(const command *self, int argc, char **argv, multum_context *context) {
    static arguments a = {
        {.detect_wrap = true}}; /* static, since wrong usage exits from anywhere */
    multum_project *p = &a.project;
    p->settings = a.settings = must_have(calloc((size_t)argc, sizeof *a.settings));
    for (int option; (option = next_option(self, argc, argv, context)) != -1;)
        take_option(context, option, &a);
    if ((optind == argc && !a.several.has_roughness) || !p->output || !*p->output)
        usage_error(
            "bake needs an input and an output, as in `multum bake photo.png -o photo.ktx2`");
    p->inputs = (const char *const *)argv + optind;
    p->input_count = (size_t)(argc - optind);
    const bool assembles = wants_assembly(&a.several);
    if (assembles && a.is_project)
        usage_error("an array, a cube, a volume or a pack is one texture, not a project; leave out "
                    "--dry-run, --print-jobs, --config and --container");
    for (size_t i = 0; i < p->input_count && !assembles; i++)
        a.is_project |= multum_is_project(p->inputs[i]);
    /* A depfile has one target, which for a folder is the manifest. */
    a.is_project |= p->depfile && !assembles &&
                    (p->input_count > 1 || p->output[strlen(p->output) - 1] == '/' ||
                     multum_is_project(p->output));
    if (a.in_project && (a.is_project || assembles || p->input_count > 1))
        usage_error("--in-project is for one image, as in the lines of --print-jobs");
    return a.is_project ? run_project(context, *p, a.print_jobs, a.quiet) : bake_files(context, &a);
}

const command bake_command = {
    "bake", "make textures with mip chains from images", {help, more_help}, options, run};
