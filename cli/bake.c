#include "assemble.h"
#include "summary.h"

#include <string.h>
#include <strings.h>

static const char help[] =
    "Usage: multum bake INPUT... -o OUTPUT [options]\n"
    "\n"
    "Bakes PNG, JPEG, WebP, TGA, BMP, PSD, Radiance or OpenEXR images into textures with mip "
    "chains.\n"
    "OUTPUT is a .ktx2, .dds, .ktx or .astc file, or a folder for several inputs.\n"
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
    "  --widening METHOD   fit (default) or toksvig\n"
    "  --flip-green        turn a normal map between the OpenGL and Direct3D conventions\n"
    "  --object-space      its normals may point any way\n"
    "  --keep-z            store x, y and z where ASTC and the desktop target would store two\n"
    "  --store-length      put the mean normal's length in alpha\n"
    "  --channels A,B,C,D  each of mean, srgb, roughness, gloss, min, max, coverage or nearest\n"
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
    "  multum bake *.png -o baked/\n";

enum {
    ROLE = OPTION_OWN,
    FORMAT,
    FILTER,
    WRAP,
    LEVELS,
    MAX_SIZE,
    FLIP,
    SWIZZLE,
    ALPHA,
    PREMULTIPLY,
    TRANSFER,
    IGNORE_ORIENTATION,
    EFFORT,
    ZSTD,
    CUTOFF,
    CHANNELS,
    FLIP_GREEN,
    OBJECT_SPACE,
    STORE_LENGTH,
    NORMAL,
    WIDENING,
    ATLAS,
    GRID,
    MARGIN,
    SPACING,
    STOP_WHEN_MIXED,
    TARGET,
    RESIZE,
    KEEP_Z,
    ASTC_BLOCKS,
    QUALITY_FLOOR
};

static const struct option options[] = {VALUE("output", 'o'),
                                        FLAG("quiet", 'q'),
                                        VALUE("role", ROLE),
                                        VALUE("format", FORMAT),
                                        VALUE("filter", FILTER),
                                        VALUE("wrap", WRAP),
                                        VALUE("levels", LEVELS),
                                        VALUE("max-size", MAX_SIZE),
                                        FLAG("flip", FLIP),
                                        VALUE("swizzle", SWIZZLE),
                                        VALUE("alpha", ALPHA),
                                        FLAG("premultiply", PREMULTIPLY),
                                        VALUE("transfer", TRANSFER),
                                        FLAG("ignore-orientation", IGNORE_ORIENTATION),
                                        VALUE("effort", EFFORT),
                                        VALUE("zstd", ZSTD),
                                        VALUE("cutoff", CUTOFF),
                                        VALUE("channels", CHANNELS),
                                        FLAG("flip-green", FLIP_GREEN),
                                        FLAG("object-space", OBJECT_SPACE),
                                        FLAG("store-length", STORE_LENGTH),
                                        VALUE("normal", NORMAL),
                                        VALUE("widening", WIDENING),
                                        VALUE("atlas", ATLAS),
                                        VALUE("grid", GRID),
                                        VALUE("margin", MARGIN),
                                        VALUE("spacing", SPACING),
                                        FLAG("stop-when-mixed", STOP_WHEN_MIXED),
                                        VALUE("target", TARGET),
                                        FLAG("resize", RESIZE),
                                        FLAG("keep-z", KEEP_Z),
                                        VALUE("astc-blocks", ASTC_BLOCKS),
                                        VALUE("quality-floor", QUALITY_FLOOR),
                                        ASSEMBLY_OPTIONS,
                                        COMMON_OPTIONS};

/* In the order of the library's enums. */
static const char *const targets[] = {"none", "desktop", "mobile", NULL};
static const char *const widenings[] = {"fit", "toksvig", NULL};
static const char *const alphas[] = {"auto", "straight", "premultiplied", "data", NULL};
static const char *const transfers[] = {"auto", "srgb", "linear", "profile", NULL};
static const char *const efforts[] = {"default", "fast", "best", NULL};

#define LISTED(w, h) " " #w "x" #h

static uint32_t parse_astc_blocks(char *text) {
    uint32_t blocks = 0;
    while (text) {
        char name[32];
        const char *size = strsep(&text, ",");
        snprintf(name, sizeof name, "astc-%s", size + strspn(size, " "));
        const multum_format format = multum_format_from_name(name);
        if (!format || format > MULTUM_FORMAT_ASTC_12X12)
            usage_error("--astc-blocks takes some of" MULTUM_ASTC_BLOCKS(LISTED) ", not '%s'",
                        size);
        blocks |= MULTUM_ASTC_BIT(format);
    }
    return blocks;
}

static multum_format parse_format(const char *text) {
    const multum_format format =
        strcasecmp(text, "astc") == 0 ? MULTUM_FORMAT_ANY_ASTC : multum_format_from_name(text);
    if (!format && strncasecmp(text, "astc", 4) == 0)
        usage_error("--format astc-WxH takes one of" MULTUM_ASTC_BLOCKS(LISTED) ", not '%s'", text);
    if (!format)
        usage_error("there is no format '%s'; see `multum bake --help`", text);
    return format;
}

static void parse_channels(char *text, multum_meaning channels[4]) {
    memset(channels, 0, 4 * sizeof *channels);
    for (int c = 0; text; c++) {
        if (c == 4)
            usage_error("--channels takes up to four meanings, such as mean,roughness,max");
        const char *name = strsep(&text, ",");
        name += strspn(name, " ");
        channels[c] = strcasecmp(name, "smoothness") == 0
                          ? MULTUM_MEANING_GLOSS
                          : (multum_meaning)parse_choice("--channels", name, meaning_names);
    }
}

static void apply_option(int option, multum_bake_options *bake) {
    switch (option) {
    case ROLE:
        bake->role = (multum_role)parse_choice(
            "--role", strcasecmp(optarg, "colour") ? optarg : "color", role_names);
        break;
    case FORMAT: bake->format = parse_format(optarg); break;
    case FILTER:
        bake->filter = (multum_filter)parse_choice("--filter", optarg, filter_names);
        break;
    case WRAP:
        parse_wrap(optarg, wrap_names, &bake->wrap_u, &bake->wrap_v);
        bake->detect_wrap = false;
        break;
    case LEVELS: bake->levels = parse_number("--levels", optarg, 1, INT32_MAX); break;
    case MAX_SIZE: bake->max_size = parse_number("--max-size", optarg, 1, INT32_MAX); break;
    case FLIP: bake->flip = true; break;
    case SWIZZLE:
        if (strlen(optarg) != 4)
            usage_error("--swizzle takes four of r g b a 0 1, such as bgr1, not '%s'", optarg);
        memcpy(bake->swizzle, optarg, 4);
        break;
    case ALPHA: bake->alpha = (multum_alpha)parse_choice("--alpha", optarg, alphas); break;
    case PREMULTIPLY: bake->premultiply = true; break;
    case TRANSFER:
        bake->transfer = (multum_transfer)parse_choice("--transfer", optarg, transfers);
        break;
    case IGNORE_ORIENTATION: bake->ignore_orientation = true; break;
    case EFFORT: bake->effort = (multum_effort)parse_choice("--effort", optarg, efforts); break;
    case ZSTD: bake->zstd = (int)parse_number("--zstd", optarg, 0, 22); break;
    case CUTOFF: bake->cutoff = parse_real("--cutoff", optarg, 0.001F, 1); break;
    case CHANNELS: parse_channels(optarg, bake->channels); break;
    case FLIP_GREEN: bake->flip_green = true; break;
    case OBJECT_SPACE: bake->object_space = true; break;
    case STORE_LENGTH: bake->store_length = true; break;
    case NORMAL: bake->normal.source.path = optarg; break;
    case WIDENING:
        bake->widening = (multum_widening)parse_choice("--widening", optarg, widenings);
        break;
    case ATLAS: bake->atlas.file.path = optarg; break;
    case GRID:
        bake->atlas.rows =
            parse_number("--grid", split_value("--grid", optarg, "xX", "8x4"), 1, MULTUM_MAX_SIDE);
        bake->atlas.columns = parse_number("--grid", optarg, 1, MULTUM_MAX_SIDE);
        break;
    case MARGIN: bake->atlas.margin = parse_number("--margin", optarg, 0, MULTUM_MAX_SIDE); break;
    case SPACING:
        bake->atlas.spacing = parse_number("--spacing", optarg, 0, MULTUM_MAX_SIDE);
        break;
    case TARGET: bake->target = (multum_target)parse_choice("--target", optarg, targets); break;
    case KEEP_Z: bake->keep_z = true; break;
    case ASTC_BLOCKS: bake->astc_blocks = parse_astc_blocks(optarg); break;
    case QUALITY_FLOOR: bake->quality_floor = parse_real("--quality-floor", optarg, 1, 200); break;
    case RESIZE: bake->resize = true; break;
    case STOP_WHEN_MIXED: bake->atlas.stop_when_mixed = true; break;
    default: break;
    }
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

static int run(const command *self, int argc, char **argv, multum_context *context) {
    multum_bake_options bake = {.detect_wrap = true};
    assembly_arguments several = {0};
    outcome so_far = {&bake};
    multum_batch batch = {.finished = finished, .user = &so_far};
    for (int option; (option = next_option(self, argc, argv, context)) != -1;) {
        if (option == 'o')
            batch.output = optarg;
        so_far.quiet |= option == 'q';
        if (option == WRAP)
            take_depth_wrap(optarg, wrap_names, &several);
        if (option == NORMAL)
            add_normal_map(optarg, &several);
        apply_assembly_option(option, &several);
        apply_option(option, &bake);
    }
    if ((optind == argc && !several.has_roughness) || !batch.output || !*batch.output)
        usage_error(
            "bake needs an input and an output, as in `multum bake photo.png -o photo.ktx2`");
    batch.inputs = (const char *const *)argv + optind;
    batch.input_count = (size_t)(argc - optind);
    so_far.alone = batch.input_count == 1 || wants_assembly(&several);
    watch_progress(context, so_far.quiet);
    const multum_status status = wants_assembly(&several)
                                     ? run_assembly(context, &several, &batch, bake)
                                     : multum_bake_batch(context, &batch, &bake);
    if (status && !so_far.error_shown)
        print_error(context->error);
    return exit_status_for(status);
}

const command bake_command = {
    "bake", "make textures with mip chains from images", {help, more_help}, options, run};
