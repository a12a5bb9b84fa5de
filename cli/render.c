/* `multum render`. */
#include "cli.h"

#include <string.h>

static const char usage[] =
    "Usage: multum render INPUT -o OUT.png [options]\n"
    "\n"
    "Draws an image or a baked texture on a floor or a sphere, or a glTF, GLB or OBJ model,\n"
    "as a GPU would.\n";

static const char examples[] =
    "  multum render bricks.ktx2 -o floor.png --sampler trilinear --view lod\n"
    "  multum render bricks.png -o sheet.png --view sheet\n"
    "  multum render chair.gltf -o chair.png --textures baked/\n"
    "  multum render fence.png -o fly.png --cutoff 0.5 --frames 30 --taa --size 640x360\n";

enum { MAX_SWAPS = 256 };

typedef struct swap_list {
    multum_swap items[MAX_SWAPS];
    size_t count;
} swap_list;

typedef struct arguments {
    multum_render_job job;
    swap_list swaps;
    bool quiet;
} arguments;

/* In the order of the library's enums. */
static const char *const views[] = {"shaded", "lod", "anisotropy", "error", "sheet", NULL};
static const char *const scenes[] = {"auto", "floor", "sphere", NULL};
static const char *const shadings[] = {"auto", "unlit", "ggx", NULL};
static const char *const opacities[] = {"auto", "opaque", "test", "blend", NULL};
static const char *const wraps[] = {"clamp", "repeat", "mirror", "border", NULL};

static bool parse_sampler(mt_parser parser, const mt_option *option, const char *text,
                          void *field) {
    (void)option;
    const char *names[MULTUM_RENDER_REFERENCE + 2] = {0};
    for (int i = 0; i <= MULTUM_RENDER_REFERENCE; i++)
        names[i] = multum_render_sampler_name((multum_render_sampler)i);
    return mt_parse_choice(parser, text, names, field);
}

/* The library takes 0 for its default, so a 0 that was typed becomes too little to show. */
static bool parse_nonzero(mt_parser parser, const mt_option *option, const char *text,
                          void *field) {
    static const float next_to_nothing = 0x1p-100F;
    float *value = field;
    if (!mt_real_type.parse(parser, option, text, value))
        return false;
    if (*value == 0)
        *value = next_to_nothing;
    return true;
}

/* This and the next two fill a field and the one after it. */
static bool parse_size(mt_parser parser, const mt_option *option, const char *text, void *field) {
    (void)option;
    return mt_parse_pair(parser, text, "xX", "1920x1080", 1, MULTUM_MAX_FRAME_SIDE, field);
}

static bool parse_pixel(mt_parser parser, const mt_option *option, const char *text, void *field) {
    (void)option;
    return mt_parse_pair(parser, text, ",", "640,300", 0, MULTUM_MAX_FRAME_SIDE, field);
}

static bool parse_wrap(mt_parser parser, const mt_option *option, const char *text, void *field) {
    return mt_parse_wrap(parser, text, option->choices, field);
}

/* The text is part of argv, and is cut in two where it stands. */
static bool parse_swap(mt_parser parser, const mt_option *option, const char *text, void *field) {
    (void)option;
    swap_list *swaps = field;
    char *sign = strchr(text, '=');
    if (swaps->count == MAX_SWAPS)
        usage_error("there are over %d swaps; use --textures", MAX_SWAPS);
    if (!sign || sign == text || !sign[1])
        return mt_refuse_value(parser, "a value such as leaves.png=leaves.ktx2, not '%s'", text);
    *sign = '\0';
    swaps->items[swaps->count++] = (multum_swap){text, sign + 1};
    return true;
}

static const mt_option_type sampler_type = {.kind = MULTUM_OPTION_CHOICE, .parse = parse_sampler};
static const mt_option_type nonzero_type = {.kind = MULTUM_OPTION_REAL, .parse = parse_nonzero};
static const mt_option_type size_type = {.kind = MULTUM_OPTION_TEXT, .parse = parse_size};
static const mt_option_type pixel_type = {.kind = MULTUM_OPTION_TEXT, .parse = parse_pixel};
static const mt_option_type wrap_type = {.kind = MULTUM_OPTION_LIST, .parse = parse_wrap};
static const mt_option_type swap_type = {.kind = MULTUM_OPTION_TEXT, .parse = parse_swap};

static const char scene_section[] = "Scene";
static const char camera_section[] = "Camera";

#define FIELD(field) MT_FIELD(arguments, field)

static const mt_option options[] = {
    {.name = "output", .type = &text_type, FIELD(job.output)},
    {
        .name = "sampler",
        .type = &sampler_type,
        FIELD(job.options.sampler),
        .value_name = "NAME",
        .help = "nearest, bilinear (both without mips), trilinear, aniso, ewa, ripmap or "
                "reference; default auto: aniso, or a model's own sampler states",
    },
    {
        .name = "anisotropy",
        .type = &mt_integer_type,
        FIELD(job.options.max_anisotropy),
        .minimum = 1,
        .maximum = 64,
        .value_name = "N",
        .help = "the most probes: up to 16, or 64 for ewa",
    },
    {
        .name = "bias",
        .type = &mt_real_type,
        FIELD(job.options.lod_bias),
        .minimum = -16,
        .maximum = 16,
        .value_name = "X",
        .help = "add to the LOD",
    },
    {
        .name = "size",
        .type = &size_type,
        FIELD(job.options.width),
        .value_name = "WxH",
        .help = "default 1280x720; a sheet's panels are 480x270",
    },
    {
        .name = "view",
        .type = &mt_choice_type,
        FIELD(job.options.view),
        .choices = views,
        .value_name = "VIEW",
        .help = "shaded (default), lod, anisotropy, error or sheet",
    },
    {
        .name = "strength",
        .type = &nonzero_type,
        FIELD(job.options.strength),
        .maximum = 1,
        .value_name = "X",
        .help = "of a view's tint, up to 1",
    },
    {
        .name = "affine",
        .type = &mt_flag_type,
        FIELD(job.options.affine),
        .help = "interpolate without perspective correction",
    },
    {
        .name = "psnr",
        .type = &mt_flag_type,
        FIELD(job.options.measure),
        .help = "measure the picture against the reference",
    },
    {
        .name = "probe",
        .type = &pixel_type,
        FIELD(job.options.probe_x),
        .set_flag = offsetof(arguments, job.options.probe),
        .value_name = "X,Y",
        .help = "print one pixel's footprint",
    },
    {
        .name = "quiet",
        .type = &mt_flag_type,
        FIELD(quiet),
        .help = "print only errors",
    },
    {
        .name = "scene",
        .type = &mt_choice_type,
        FIELD(job.scene.kind),
        .choices = scenes,
        .value_name = "SCENE",
        .section = scene_section,
        .help = "floor (default) or sphere, for a texture",
    },
    {
        .name = "tiling",
        .type = &mt_real_type,
        FIELD(job.scene.tiling),
        .minimum = 0.001,
        .maximum = 1e4,
        .value_name = "X",
        .section = scene_section,
        .help = "repeat the texture X times as often",
    },
    {
        .name = "wrap",
        .type = &wrap_type,
        FIELD(job.scene.wrap_u),
        .set_flag = offsetof(arguments, job.scene.has_wrap),
        .choices = wraps,
        .value_name = "MODE[,V]",
        .section = scene_section,
        .help = "repeat (default), clamp, mirror or border",
    },
    {
        .name = "normal",
        .type = &text_type,
        FIELD(job.scene.normal_map),
        .value_name = "FILE",
        .section = scene_section,
        .help = "a normal map; this and the next light the scene",
    },
    {
        .name = "roughness",
        .type = &text_type,
        FIELD(job.scene.roughness_map),
        .value_name = "FILE",
        .section = scene_section,
        .help = "a roughness map",
    },
    {
        .name = "shading",
        .type = &mt_choice_type,
        FIELD(job.options.shading),
        .choices = shadings,
        .value_name = "MODE",
        .section = scene_section,
        .help = "auto, unlit or ggx",
    },
    {
        .name = "alpha",
        .type = &mt_choice_type,
        FIELD(job.scene.opacity),
        .choices = opacities,
        .value_name = "MODE",
        .section = scene_section,
        .help = "auto, opaque, test or blend",
    },
    {
        .name = "cutoff",
        .type = &mt_real_type,
        FIELD(job.scene.cutoff),
        .minimum = 0.001,
        .maximum = 1,
        .value_name = "X",
        .section = scene_section,
        .help = "of the alpha test, which it turns on",
    },
    {
        .name = "textures",
        .type = &text_type,
        FIELD(job.scene.texture_folder),
        .value_name = "FOLDER",
        .section = scene_section,
        .help = "draw a model with a project's outputs, or with FOLDER/NAME.ktx2",
    },
    {
        .name = "swap",
        .type = &swap_type,
        FIELD(swaps),
        .value_name = "NAME=FILE",
        .section = scene_section,
        .help = "use FILE for one of a model's images; may be repeated",
    },
    {
        .name = "variant",
        .type = &text_type,
        FIELD(job.scene.variant),
        .value_name = "NAME",
        .section = scene_section,
        .help = "draw a glTF with the materials of this variant",
    },
    {
        .name = "height",
        .type = &mt_real_type,
        FIELD(job.options.camera.height),
        .minimum = -1e4,
        .maximum = 1e4,
        .value_name = "X",
        .section = camera_section,
        .help = "above the floor, default 1; or of the point looked at, in a model's radii",
    },
    {
        .name = "distance",
        .type = &mt_real_type,
        FIELD(job.options.camera.distance),
        .minimum = 0.001,
        .maximum = 1e4,
        .value_name = "X",
        .section = camera_section,
        .help = "to the floor's far edge, default 100 heights; or to a model, in its radii",
    },
    {
        .name = "pitch",
        .type = &mt_real_type,
        FIELD(job.options.camera.pitch),
        .set_flag = offsetof(arguments, job.options.camera.has_pitch),
        .minimum = -90,
        .maximum = 90,
        .value_name = "DEGREES",
        .section = camera_section,
        .help = "downwards; default 15",
    },
    {
        .name = "yaw",
        .type = &mt_real_type,
        FIELD(job.options.camera.yaw),
        .minimum = -360,
        .maximum = 360,
        .value_name = "DEGREES",
        .section = camera_section,
        .help = "to the left",
    },
    {
        .name = "fov",
        .type = &mt_real_type,
        FIELD(job.options.camera.fov),
        .minimum = 1,
        .maximum = 170,
        .value_name = "DEGREES",
        .section = camera_section,
        .help = "the vertical field of view; default 50",
    },
    {
        .name = "frames",
        .type = &mt_integer_type,
        FIELD(job.motion.frames),
        .minimum = 1,
        .maximum = MULTUM_MAX_FRAMES,
        .value_name = "N",
        .section = camera_section,
        .help = "move it, write OUT_0000.png and so on, and measure the flicker",
    },
    {
        .name = "speed",
        .type = &nonzero_type,
        FIELD(job.motion.speed),
        .minimum = -90,
        .maximum = 90,
        .value_name = "X",
        .section = camera_section,
        .help = "per frame: floor units, or degrees around a model",
    },
    {
        .name = "taa",
        .type = &mt_flag_type,
        FIELD(job.motion.taa),
        .section = camera_section,
        .help = "temporal antialiasing",
    },
    {0},
};

static void print_probe(const multum_render_options *picture, const multum_render_report *report) {
    const multum_footprint *footprint = &report->probe;
    printf("pixel %u,%u: ", picture->probe_x, picture->probe_y);
    if (report->probe_hit)
        printf("uv %.4f,%.4f, LOD %.2f, axes %.2f and %.2f texels, the long one along %.2f,%.2f, "
               "ratio %.2f, probes %u\n",
               report->probe_uv[0], report->probe_uv[1], footprint->lod, footprint->long_axis,
               footprint->short_axis, footprint->direction[0], footprint->direction[1],
               footprint->ratio, footprint->probes);
    else
        puts("no texture is drawn there");
}

static void print_summary(const multum_render_job *job, const multum_render_report *report) {
    const bool sheet = job->options.view == MULTUM_VIEW_SHEET;
    print_text(stdout, job->input);
    fputs(" -> ", stdout);
    print_text(stdout, job->output);
    printf(": %ux%u, sampler %s%s, %.1f ms", report->width, report->height,
           sheet ? "all" : multum_render_sampler_name(job->options.sampler),
           job->motion.taa ? " with TAA" : "", 1000 * report->score.seconds);
    if (report->score.psnr > 0)
        printf(", PSNR %.2f dB", report->score.psnr);
    if (job->motion.frames > 1)
        printf(", %u frames, flicker %.2f", job->motion.frames, report->flicker);
    putchar('\n');
    if (!sheet)
        return;
    for (multum_render_sampler sampler = MULTUM_RENDER_NEAREST; sampler < MULTUM_RENDER_REFERENCE;
         sampler++)
        printf("  %-10s %6.2f dB %8.1f ms\n", multum_render_sampler_name(sampler),
               report->sheet[sampler].psnr, 1000 * report->sheet[sampler].seconds);
}

static int run(const invocation *call) {
    arguments given = {0};
    multum_render_job *job = &given.job;
    const operands files = read_arguments(call, &given);
    if (files.count != 1 || !job->output)
        usage_error(
            "render needs one input and an output, as in `multum render photo.ktx2 -o floor.png`");
    job->input = files.items[0];
    job->scene.swaps = given.swaps.items;
    job->scene.swap_count = given.swaps.count;

    multum_render_report report;
    watch_progress(call->context, given.quiet);
    const multum_status status = multum_render_file(call->context, job, &report);
    clear_progress();
    if (status) {
        print_error(call->context->error);
        return exit_status_for(status);
    }
    if (report.warning[0])
        print_error(report.warning);
    if (!given.quiet)
        print_summary(job, &report);
    if (job->options.probe)
        print_probe(&job->options, &report);
    return EXIT_DONE;
}

const command render_command = {
    .name = "render",
    .summary = "draw a texture or a model as a GPU would, or as it should look",
    .usage = usage,
    .examples = examples,
    .options = options,
    .run = run,
};
