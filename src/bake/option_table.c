/* The rows of the table of options, after the conditions that they refer to. */
#include "bake/option_table.h"

#include "bake/analyse/role.h"
#include "bake/option_types.h"
#include "bake/options.h"
#include "base/ascii.h"

const char *const mt_role_names[] = {"auto",   "color",     "data", "hdr", "cutout",
                                     "normal", "roughness", "orm",  NULL};
const char *const mt_filter_names[] = {"auto",   "box",     "tent", "mitchell",
                                       "kaiser", "lanczos", "fit",  NULL};
const char *const mt_wrap_names[] = {"clamp", "repeat", "mirror", NULL};
const char *const mt_meaning_names[] = {"auto", "mean", "srgb",     "roughness", "gloss",
                                        "min",  "max",  "coverage", "nearest",   NULL};
static const char *const target_names[] = {"none", "desktop", "mobile", NULL};
static const char *const widening_names[] = {"fit", "toksvig", NULL};
static const char *const alpha_names[] = {"auto", "straight", "premultiplied", "data", NULL};
static const char *const transfer_names[] = {"auto", "srgb", "linear", "profile", NULL};
static const char *const effort_names[] = {"default", "fast", "best", NULL};
#define BLOCK_NAME(width, height) #width "x" #height,
static const char *const astc_block_names[] = {MULTUM_ASTC_BLOCKS(BLOCK_NAME) NULL};

/* Conditions on the role */

static bool holds_light(const multum_bake_options *options) {
    return mt_role_is_light(options->role);
}

static bool holds_normals(const multum_bake_options *options) {
    return options->role == MULTUM_ROLE_NORMAL;
}

/* Whether each channel is a number with a meaning of its own. */
static bool holds_numbers(const multum_bake_options *options) {
    return options->role == MULTUM_ROLE_DATA || options->role == MULTUM_ROLE_ROUGHNESS ||
           options->role == MULTUM_ROLE_ORM;
}

static bool has_channel(const multum_bake_options *options, multum_meaning meaning) {
    for (int c = 0; c < 4; c++)
        if (options->channels[c] == meaning)
            return holds_numbers(options);
    return false;
}

static bool holds_roughness(const multum_bake_options *options) {
    return options->role == MULTUM_ROLE_ROUGHNESS || options->role == MULTUM_ROLE_ORM ||
           has_channel(options, MULTUM_MEANING_ROUGHNESS) ||
           has_channel(options, MULTUM_MEANING_GLOSS);
}

static bool is_alpha_tested(const multum_bake_options *options) {
    return options->role == MULTUM_ROLE_CUTOUT || has_channel(options, MULTUM_MEANING_COVERAGE);
}

/* Whether the source is a normal map, or one widens its roughness. */
static bool reads_normals(const multum_bake_options *options) {
    return holds_normals(options) ||
           (holds_roughness(options) && mt_input_is_given(&options->normal));
}

static bool cutout_has_straight_alpha(const multum_bake_options *options) {
    return options->role != MULTUM_ROLE_CUTOUT ||
           (!options->premultiply && options->alpha != MULTUM_ALPHA_DATA);
}

static bool alpha_suits(const multum_bake_options *options) {
    if (options->role == MULTUM_ROLE_CUTOUT)
        return options->alpha != MULTUM_ALPHA_DATA;
    return holds_light(options);
}

static bool premultiply_suits(const multum_bake_options *options) {
    return (options->role == MULTUM_ROLE_COLOR || options->role == MULTUM_ROLE_HDR) &&
           options->alpha != MULTUM_ALPHA_DATA;
}

/* BC6H has no alpha for a cutout to test. */
static bool format_suits_every_role(const multum_bake_options *options) {
    return mt_channels_asked(options) >= 3 && options->format != MULTUM_FORMAT_BC6H;
}

/* Data may lose any channel that the user likes; the other roles need theirs. */
static bool format_suits(const multum_bake_options *options) {
    const int channels = mt_channels_asked(options);
    switch (options->role) {
    case MULTUM_ROLE_DATA:
    case MULTUM_ROLE_ROUGHNESS: return true;
    case MULTUM_ROLE_NORMAL: return channels >= (options->object_space ? 3 : 2);
    case MULTUM_ROLE_CUTOUT: return format_suits_every_role(options);
    default: return channels >= 3;
    }
}

/* Whether the role treats a channel in a way that the others do not share. */
static bool is_special_channel(const multum_bake_options *options, int channel) {
    const multum_meaning meaning = options->channels[channel];
    if (meaning == MULTUM_MEANING_ROUGHNESS || meaning == MULTUM_MEANING_GLOSS)
        return true;
    switch (options->role) {
    case MULTUM_ROLE_NORMAL:
    case MULTUM_ROLE_ORM: return channel < 3;
    case MULTUM_ROLE_ROUGHNESS: return channel == 0;
    case MULTUM_ROLE_CUTOUT: return channel == 3;
    default: return false;
    }
}

/* A swizzle must leave each special channel in its place. */
static bool swizzle_suits(const multum_bake_options *options) {
    for (int c = 0; c < 4 && options->swizzle[0]; c++)
        if (is_special_channel(options, c) && mt_fold(options->swizzle[c]) != "rgba"[c])
            return false;
    return true;
}

/* Conditions on the other options */

static bool alpha_is_opacity(const multum_bake_options *options) {
    return options->alpha != MULTUM_ALPHA_DATA;
}

static bool is_atlas(const multum_bake_options *options) {
    return mt_atlas_is_given(&options->atlas);
}

static bool is_not_atlas(const multum_bake_options *options) {
    return !is_atlas(options);
}

static bool has_grid(const multum_bake_options *options) {
    return options->atlas.columns || options->atlas.rows;
}

static bool has_no_grid(const multum_bake_options *options) {
    return !has_grid(options);
}

/* The table */

static const char meaning_section[] = "What the texels mean";
static const char atlas_section[] = "Atlases";

static const char needs_any_astc[] =
    "--astc-blocks and --quality-floor need --format astc, or --target mobile with no --format";
static const char needs_normals[] =
    "--flip-green, --object-space and --store-length need --role normal";
static const char needs_grid[] = "--margin and --spacing need --grid";
static const char needs_light[] = "data cannot be premultiplied; leave --premultiply out";

#define FIELD(field) MT_FIELD(multum_bake_options, field)
#define TWO_FIELDS(first, type) \
    .offset = offsetof(multum_bake_options, first), .size = 2 * sizeof(type)
#define SET_FLAG(flag) .set_flag = offsetof(multum_bake_options, flag)

const mt_option mt_options[] = {
    {
        .name = "role",
        .type = &mt_choice_type,
        FIELD(role),
        .choices = mt_role_names,
        .value_name = "ROLE",
        .help = "auto (default), color, cutout, normal, roughness, orm, data or hdr",
        .describes_use = true,
        .needs_of_role = {cutout_has_straight_alpha,
                          "a cutout has straight alpha; leave --premultiply and --alpha data out"},
    },
    {
        .name = "format",
        .type = &mt_format_type,
        FIELD(format),
        .value_name = "FORMAT",
        .help = "r8 rg8 rgba8 r16 rg16 rgba16 r16f rg16f rgba16f r32f rg32f rgba32f, bc1 bc3 bc4 "
                "bc5 bc6h bc7, or astc-WxH from 4x4 to 12x12; astc picks the largest block that is "
                "good enough; default: lossless at the source's depth",
        .suits_role = format_suits,
        .suits_every_role = format_suits_every_role,
    },
    {
        .name = "target",
        .type = &mt_choice_type,
        FIELD(target),
        .choices = target_names,
        .value_name = "TARGET",
        .help = "pick the format by role: desktop for BCn, or mobile for ASTC",
    },
    {
        .name = "astc-blocks",
        .type = &mt_astc_blocks_type,
        FIELD(astc_blocks),
        .choices = astc_block_names,
        .value_name = "LIST",
        .help = "the block sizes to pick from, such as 4x4,6x6; default: all",
        .needs = {mt_wants_any_astc, needs_any_astc},
    },
    {
        .name = "quality-floor",
        .type = &mt_real_type,
        FIELD(quality_floor),
        .minimum = 1,
        .maximum = 200,
        .has_no_ceiling = true,
        .value_name = "DB",
        .help = "the PSNR that the picked block must reach; default: by role",
        .needs = {mt_wants_any_astc, needs_any_astc},
    },
    {
        .name = "resize",
        .type = &mt_flag_type,
        FIELD(resize),
        .help = "stretch the picture up to the next multiples of 4",
        .needs = {is_not_atlas,
                  "--resize would move an atlas's regions; pack it at multiples of 4"},
    },
    {
        .name = "filter",
        .type = &mt_choice_type,
        FIELD(filter),
        .choices = mt_filter_names,
        .value_name = "FILTER",
        .help = "auto (default), fit, box, tent, mitchell, kaiser or lanczos",
    },
    {
        .name = "wrap",
        .type = &mt_wrap_type,
        TWO_FIELDS(wrap_u, multum_wrap),
        .choices = mt_wrap_names,
        .value_name = "MODE[,V]",
        .help = "clamp, repeat or mirror; a second mode is for the vertical; default: repeat along "
                "an axis that clearly tiles, otherwise clamp",
        .describes_use = true,
    },
    {
        .name = "levels",
        .type = &mt_integer_type,
        FIELD(levels),
        .minimum = 1,
        .maximum = INT32_MAX,
        .value_name = "N",
        .help = "keep at most N levels",
    },
    {
        .name = "max-size",
        .type = &mt_integer_type,
        FIELD(max_size),
        .minimum = 1,
        .maximum = INT32_MAX,
        .value_name = "N",
        .help = "leave out the levels with a side over N",
    },
    {
        .name = "flip",
        .type = &mt_flag_type,
        FIELD(flip),
        .help = "store the bottom row first",
    },
    {
        .name = "swizzle",
        .type = &mt_swizzle_type,
        FIELD(swizzle),
        .value_name = "XXXX",
        .help = "rearrange the source's channels: four of r g b a 0 1",
        .describes_use = true,
        .audit_help = "the source's channels that it holds: four of r g b a 0 1",
        .suits_role = swizzle_suits,
    },
    {
        .name = "alpha",
        .type = &mt_choice_type,
        FIELD(alpha),
        .choices = alpha_names,
        .value_name = "KIND",
        .help = "the source's alpha: auto (default), straight, premultiplied or data",
        .describes_use = true,
        .suits_role = alpha_suits,
    },
    {
        .name = "premultiply",
        .type = &mt_flag_type,
        FIELD(premultiply),
        .help = "store colour multiplied by alpha",
        .describes_use = true,
        .audit_help = "it is premultiplied, though its file does not say so",
        .needs = {alpha_is_opacity, needs_light},
        .needs_of_role = {holds_light, needs_light},
        .suits_role = premultiply_suits,
    },
    {
        .name = "transfer",
        .type = &mt_choice_type,
        FIELD(transfer),
        .choices = transfer_names,
        .value_name = "CURVE",
        .help = "the source's colour: auto (default), profile, srgb or linear; the last two set an "
                "ICC profile aside",
        .describes_use = true,
        .suits_role = holds_light,
    },
    {
        .name = "ignore-orientation",
        .type = &mt_flag_type,
        FIELD(ignore_orientation),
        .help = "do not turn the source by its EXIF tag",
        .describes_use = true,
    },
    {
        .name = "effort",
        .type = &mt_choice_type,
        FIELD(effort),
        .choices = effort_names,
        .value_name = "EFFORT",
        .help = "of block compression: fast, default or best",
    },
    {
        .name = "zstd",
        .type = &mt_integer_type,
        FIELD(zstd),
        .minimum = 0,
        .maximum = 22,
        .value_name = "N",
        .help = "supercompress a KTX2 at level 1 to 22; default 0, none",
    },
    {
        .name = "cutoff",
        .type = &mt_real_type,
        FIELD(cutoff),
        .minimum = 0.001,
        .maximum = 1,
        .value_name = "X",
        .section = meaning_section,
        .help = "keep a cutout's coverage at this alpha test; default 0.5",
        .describes_use = true,
        .audit_help = "of the alpha test; default 0.5",
        .needs_of_role = {is_alpha_tested,
                          "--cutoff needs --role cutout, or a coverage channel in --channels"},
        .suits_role = is_alpha_tested,
    },
    {
        .name = "normal",
        .type = &mt_input_type,
        FIELD(normal),
        .value_name = "FILE",
        .section = meaning_section,
        .help = "widen roughness by the bumps that this normal map's levels lose",
        .describes_use = true,
        .audit_help = "the normal map whose lost bumps should widen the roughness",
        .needs_of_role = {holds_roughness, "--normal needs --role roughness or orm, or a roughness "
                                           "or gloss channel in --channels"},
        .suits_role = holds_roughness,
    },
    {
        .name = "check-normal",
        .type = &mt_flag_type,
        FIELD(check_normal),
        .section = meaning_section,
        .help = "leave that file unused unless its texels are normals",
    },
    {
        .name = "optional-normal",
        .type = &mt_flag_type,
        FIELD(optional_normal),
        .section = meaning_section,
        .help = "leave it unused, with a warning, if it is grey, damaged or missing",
    },
    {
        .name = "normal-scale",
        .type = &mt_real_type,
        FIELD(normal_scale),
        SET_FLAG(has_normal_scale),
        .minimum = -MT_MAX_NORMAL_SCALE,
        .maximum = MT_MAX_NORMAL_SCALE,
        .value_name = "X",
        .section = meaning_section,
        .help = "the material multiplies that map's x and y by this; default 1",
        .describes_use = true,
    },
    {
        .name = "roughness-factor",
        .type = &mt_real_type,
        FIELD(roughness_factor),
        SET_FLAG(has_roughness_factor),
        .minimum = 0,
        .maximum = 1,
        .value_name = "X",
        .section = meaning_section,
        .help = "the material multiplies roughness, or gloss, by this; default 1",
        .describes_use = true,
    },
    {
        .name = "widening",
        .type = &mt_choice_type,
        FIELD(widening),
        .choices = widening_names,
        .value_name = "METHOD",
        .section = meaning_section,
        .help = "fit (default) or toksvig",
    },
    {
        .name = "flip-green",
        .type = &mt_flag_type,
        FIELD(flip_green),
        .section = meaning_section,
        .help = "turn a normal map between the OpenGL and Direct3D conventions",
        .needs_of_role = {reads_normals, needs_normals},
        .suits_role = holds_normals,
    },
    {
        .name = "object-space",
        .type = &mt_flag_type,
        FIELD(object_space),
        .section = meaning_section,
        .help = "its normals may point any way",
        .needs_of_role = {reads_normals, needs_normals},
        .suits_role = reads_normals,
    },
    {
        .name = "keep-z",
        .type = &mt_flag_type,
        FIELD(keep_z),
        .section = meaning_section,
        .help = "store x, y and z where ASTC and the desktop target would store two",
    },
    {
        .name = "store-length",
        .type = &mt_flag_type,
        FIELD(store_length),
        .section = meaning_section,
        .help = "put the mean normal's length in alpha",
        .needs_of_role = {reads_normals, needs_normals},
        .suits_role = holds_normals,
    },
    {
        .name = "channels",
        .type = &mt_channels_type,
        FIELD(channels),
        .choices = mt_meaning_names,
        .value_name = "A,B,C,D",
        .section = meaning_section,
        .help = "each of mean, srgb, roughness, gloss, min, max, coverage or nearest",
        .describes_use = true,
        .needs_of_role = {holds_numbers,
                          "--channels is for roles data, roughness and orm; leave --role out"},
        .suits_role = holds_numbers,
    },
    {
        .name = "atlas",
        .type = &mt_source_type,
        FIELD(atlas.file),
        .value_name = "FILE",
        .section = atlas_section,
        .help = "regions from TexturePacker JSON, or from a model's UV islands",
        .describes_use = true,
        .needs = {has_no_grid, "regions come from one of --atlas, --grid and rectangles"},
    },
    {
        .name = "grid",
        .type = &mt_grid_type,
        TWO_FIELDS(atlas.columns, uint32_t),
        .minimum = 1,
        .maximum = MULTUM_MAX_SIDE,
        .value_name = "COLSxROWS",
        .section = atlas_section,
        .help = "regions from a grid",
        .describes_use = true,
    },
    {
        .name = "margin",
        .type = &mt_integer_type,
        FIELD(atlas.margin),
        .minimum = 0,
        .maximum = MULTUM_MAX_SIDE,
        .value_name = "N",
        .section = atlas_section,
        .help = "texels around that grid",
        .describes_use = true,
        .needs = {has_grid, needs_grid},
    },
    {
        .name = "spacing",
        .type = &mt_integer_type,
        FIELD(atlas.spacing),
        .minimum = 0,
        .maximum = MULTUM_MAX_SIDE,
        .value_name = "N",
        .section = atlas_section,
        .help = "texels between its cells",
        .describes_use = true,
        .needs = {has_grid, needs_grid},
    },
    {
        .name = "stop-when-mixed",
        .type = &mt_flag_type,
        FIELD(atlas.stop_when_mixed),
        .section = atlas_section,
        .help = "end the chain at the last level whose regions stay apart",
        .needs = {is_atlas, "--stop-when-mixed needs --atlas or --grid"},
    },
    {
        .name = "where-suited",
        .type = &mt_option_set_type,
        FIELD(where_suited),
        .value_name = "LIST",
        .section = meaning_section,
        .help = "these options have no say in the role, and apply only if it suits them",
    },
};

enum { OPTION_COUNT = sizeof mt_options / sizeof *mt_options };
_Static_assert(OPTION_COUNT <= 64, "a set of options is one 64-bit word");
const int mt_option_count = OPTION_COUNT;

const mt_option *mt_next_option(const mt_option *first, mt_option_set set) {
    for (const mt_option *option = first; option < mt_options + OPTION_COUNT; option++)
        if (set & mt_option_bit(option))
            return option;
    return NULL;
}

static bool has_name(const mt_option *option, const char *name) {
    const char *own = option->name;
    for (; *own; own++, name++)
        if (*name != *own && !(*name == '_' && *own == '-'))
            return false;
    return !*name;
}

const mt_option *mt_find_option(const char *name) {
    MT_FOR_EACH_OPTION (option, MT_ALL_OPTIONS)
        if (has_name(option, name))
            return option;
    return NULL;
}

mt_option_set mt_option_at(size_t offset) {
    MT_FOR_EACH_OPTION (option, MT_ALL_OPTIONS)
        if (offset >= option->offset && offset < option->offset + option->size)
            return mt_option_bit(option);
    return 0;
}
