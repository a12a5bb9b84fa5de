/* Baking: an image in, a texture with its mip chain out. docs/baking.md explains the choices. */
#ifndef MULTUM_BAKE_H
#define MULTUM_BAKE_H

#include "file.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What the texels mean. */
typedef enum multum_role {
    MULTUM_ROLE_AUTO,   /* chosen from the file's name and texels; see the report */
    MULTUM_ROLE_COLOR,  /* filtered in linear light, weighted by alpha */
    MULTUM_ROLE_DATA,   /* channels independent; this and the last three are never colour-managed */
    MULTUM_ROLE_HDR,    /* linear light, filtered without ringing */
    MULTUM_ROLE_CUTOUT, /* colour whose alpha is tested, or a grey mask: coverage is kept */
    MULTUM_ROLE_NORMAL, /* unit vectors */
    MULTUM_ROLE_ROUGHNESS, /* grey; widened by what the options' normal map loses */
    MULTUM_ROLE_ORM        /* glTF's packing: occlusion, roughness, metalness */
} multum_role;

typedef enum multum_filter {
    MULTUM_FILTER_AUTO, /* the best that this version has for the role */
    MULTUM_FILTER_BOX,
    MULTUM_FILTER_TENT,
    MULTUM_FILTER_MITCHELL,
    MULTUM_FILTER_KAISER,
    MULTUM_FILTER_LANCZOS,
    MULTUM_FILTER_FIT /* fitted to what a GPU's filtering draws from the chain */
} multum_filter;

/* What one channel of a packed texture holds. */
typedef enum multum_meaning {
    MULTUM_MEANING_AUTO, /* as the role has it */
    MULTUM_MEANING_MEAN,
    MULTUM_MEANING_SRGB,      /* averaged in linear light */
    MULTUM_MEANING_ROUGHNESS, /* perceptual, as in glTF */
    MULTUM_MEANING_GLOSS,     /* or smoothness: 1 - roughness */
    MULTUM_MEANING_MIN,       /* this and the next bound every source texel that a texel touches */
    MULTUM_MEANING_MAX,
    MULTUM_MEANING_COVERAGE, /* tested against the cutoff */
    MULTUM_MEANING_NEAREST   /* an ID, never mixed */
} multum_meaning;

typedef enum multum_widening {
    MULTUM_WIDENING_FIT, /* by the highlight's error */
    MULTUM_WIDENING_TOKSVIG
} multum_widening;

/* An image: texels in memory or, if there are none, a file. */
typedef struct multum_input {
    multum_image image;
    multum_source source;
} multum_input;

/* In texels, from the top left of the upright picture. */
typedef struct multum_rectangle {
    uint32_t x, y, width, height;
} multum_rectangle;

/* The regions of an atlas: from a file, a grid or rectangles. Give one of the three. */
typedef struct multum_atlas {
    multum_source file; /* TexturePacker JSON, or a model on disk with UV islands */
    uint32_t columns, rows;
    uint32_t margin, spacing; /* texels around the grid, and between its cells */
    const multum_rectangle *rectangles;
    size_t rectangle_count;
    bool stop_when_mixed; /* end the chain at the last level whose regions stay apart */
    /* Projects, batches and audits set this to the model of `file`, so that they read it once. */
    const struct multum_uv_layout *layout;
} multum_atlas;

/* What the source's fourth channel is, for roles color, cutout and hdr. */
typedef enum multum_alpha {
    MULTUM_ALPHA_AUTO,          /* as the file says, or else straight */
    MULTUM_ALPHA_STRAIGHT,      /* opacity */
    MULTUM_ALPHA_PREMULTIPLIED, /* opacity that the stored colour is already multiplied by */
    MULTUM_ALPHA_DATA           /* something else: it does not weight or hide colour */
} multum_alpha;

/* How the source's colour values relate to light, for the same roles. */
typedef enum multum_transfer {
    MULTUM_TRANSFER_AUTO, /* as the file says, or else sRGB for integers and linear for floats */
    MULTUM_TRANSFER_SRGB, /* this and the next set any colour profile aside */
    MULTUM_TRANSFER_LINEAR,
    MULTUM_TRANSFER_PROFILE /* as AUTO, but a file named as a material's map is converted too */
} multum_transfer;

typedef enum multum_target {
    MULTUM_TARGET_NONE,
    MULTUM_TARGET_DESKTOP, /* BCn, with Direct3D's rule that level 0's sides are multiples of 4 */
    MULTUM_TARGET_MOBILE   /* MULTUM_FORMAT_ANY_ASTC */
} multum_target;

/* A block size as a member of a set, from its LDR format. */
#define MULTUM_ASTC_BIT(format) (1U << ((format)-MULTUM_FORMAT_ASTC_4X4))

typedef struct multum_bake_options {
    multum_role role;
    multum_format format; /* default: lossless at the source's depth. Role hdr makes ASTC HDR. */
    multum_filter filter;
    multum_wrap wrap_u, wrap_v;
    uint32_t levels;   /* at most this many; 0: down to 1x1 */
    uint32_t max_size; /* leave out the levels with a longer side; 0: no limit */
    bool flip;         /* store the bottom row first */
    char swizzle[5];   /* four of r g b a 0 1, applied to the source first; "": unchanged */
    multum_alpha alpha;
    bool premultiply; /* store colour multiplied by alpha, in linear light */
    multum_transfer transfer;
    bool ignore_orientation; /* do not turn the picture by its EXIF tag */
    multum_effort effort;    /* of block compression */
    int zstd;                /* for files: as in multum_write_options */
    bool detect_wrap; /* an axis that clearly tiles repeats, whatever wrap_u and wrap_v say */
    float cutoff;     /* of the alpha test: a value passes from here up; 0: 0.5 */
    multum_meaning channels[4]; /* after the swizzle; for roles data, roughness and orm */

    /* Of a normal map: the source, or `normal`. */
    bool flip_green;   /* between the OpenGL and Direct3D conventions */
    bool object_space; /* z may be negative */
    bool store_length; /* alpha gets the length of the mean normal */

    multum_input normal; /* widens the roughness and gloss channels; any size */
    multum_widening widening;
    multum_atlas atlas;

    multum_target target; /* picks the format by role, unless one is given */
    bool resize;          /* stretch one image, not an atlas, up to the next multiples of 4 */
    bool keep_z; /* normals keep three channels, where the desktop target and ASTC store two */

    /* For MULTUM_FORMAT_ANY_ASTC. */
    uint32_t astc_blocks; /* the MULTUM_ASTC_BITs of the sizes to choose from; 0: all */
    float quality_floor;  /* the PSNR to reach, in dB; 0: the role's */

    bool check_normal; /* `normal` is a guess, and is left unused unless its texels are normals */
    bool optional_normal; /* it is left unused if it is grey, damaged or missing; so with a guess */

    /* What the material does to the maps, which widening allows for. Each is 1 without its flag. */
    bool has_normal_scale, has_roughness_factor;
    float normal_scale;     /* multiplies x and y of `normal`, as glTF's normalTexture.scale */
    float roughness_factor; /* from 0 to 1: multiplies the roughness channel, or the gloss one */

    /* Options that were given to many textures at once: they have no say in the role, and apply
     * only if it suits them. Fill it by their names, with multum_set_option's "where-suited". */
    uint64_t where_suited;
} multum_bake_options;

/* Sets one option as `multum bake --NAME VALUE` does. Underscores may stand for the dashes in a
 * name. A flag's value is NULL, "yes" or "no". A path is not copied. After a failure the options
 * are as they were. */
MULTUM_API multum_status multum_set_option(multum_context *context, multum_bake_options *options,
                                           const char *name, const char *value);

/* What the text of an option's value is. */
typedef enum multum_option_kind {
    MULTUM_OPTION_FLAG,    /* "yes" or "no" */
    MULTUM_OPTION_INTEGER, /* from `minimum` to `maximum` */
    MULTUM_OPTION_REAL,    /* the same, with a point for decimals */
    MULTUM_OPTION_CHOICE,  /* one of `choices` */
    MULTUM_OPTION_LIST, /* items with commas between them; each one of `choices`, if it has any */
    MULTUM_OPTION_PATH,
    MULTUM_OPTION_TEXT /* as `help` describes it */
} multum_option_kind;

/* One of the options that multum_set_option takes. Strings are constants. */
typedef struct multum_option_info {
    const char *name; /* such as "max-size" */
    multum_option_kind kind;
    const char *const *choices; /* ends with NULL; NULL if the option has none */
    double minimum, maximum;    /* of a number */
    const char *value_name;     /* what `help` calls the value, such as "N"; NULL for a flag */
    const char *help;           /* as in `multum bake --help` */
    const char *section;        /* the heading that it has there, or NULL */
    bool applies_to_audit;      /* multum_audit heeds it too */
} multum_option_info;

/* Lists the options, for bindings and user interfaces: call it with 0, 1, 2 and so on until it
 * returns false. */
MULTUM_API bool multum_describe_option(size_t index, multum_option_info *info);

/* What a bake chose and met. Strings are constants. */
typedef struct multum_bake_report {
    multum_role role;
    const char *role_reason; /* why MULTUM_ROLE_AUTO chose it; NULL if the role was given */
    multum_filter filter;
    multum_texture texture; /* the shape of the result: every `data` is NULL */
    uint64_t file_size;     /* bytes written, for a bake to a file */
    uint64_t not_finite; /* source samples that were +infinity (now 65504), -infinity or NaN (0) */
    uint64_t clamped;    /* source samples beyond the range of the output format */
    bool profile_converted; /* colour was converted from an ICC profile to sRGB */
    bool gamma_ignored;     /* a PNG gamma that is neither sRGB's nor 1 was not applied */
    bool turned_upright;    /* an EXIF orientation was applied */
    bool color_spread;      /* fully transparent texels of the source got a new colour */
    bool alpha_empty;       /* alpha is 0 everywhere, so it was treated as data */
    multum_wrap wrap_u, wrap_v;
    multum_meaning channels[4]; /* AUTO for colour and normals, and past the last channel */
    bool profile_set_aside; /* a material's map keeps its values, though its profile is not sRGB */
    bool widened;           /* the options' normal map was used */
    bool z_rebuilt;         /* the normal map has only x and y */
    bool object_space;      /* as given, or as its texels show */
    uint32_t regions;       /* of an atlas; then: */
    int last_level_apart;   /* the last level on which no two are mixed; -1 if none is */
    /* If an ASTC block size was chosen: the PSNR of a sample, which may be infinite, and the floor
     * that it misses only if the smallest block does. Otherwise 0. */
    float quality, quality_floor;
    uint32_t source_notes; /* what reading the source met: MULTUM_NOTE_ bits */
    bool normal_unusable;  /* an optional normal map is grey, damaged or missing */
} multum_bake_report;

/* Bakes texels in memory into a new texture, which you release with multum_texture_free.
 * One- and two-channel images are red and red-green. `report` may be NULL, here and below. */
MULTUM_API multum_status multum_bake(multum_context *context, const multum_image *image,
                                     const multum_bake_options *options, multum_texture *texture,
                                     multum_bake_report *report);

/* The same from an image file, on disk or in memory. */
MULTUM_API multum_status multum_bake_source(multum_context *context, const multum_source *source,
                                            const multum_bake_options *options,
                                            multum_texture *texture, multum_bake_report *report);

/* Fills levels 1 and up of an uncompressed 2D texture from its level 0, in place: the fastest
 * way to a chain. The texture's `srgb` and `premultiplied` say what it holds, and role auto takes
 * sRGB for colour, floats for hdr and anything else for data. Options that would change the
 * texture's shape, format or level 0 do not apply: format, levels, max_size, flip, swizzle,
 * premultiply, transfer, flip_green, target, resize, stop_when_mixed and any alpha but
 * MULTUM_ALPHA_DATA. Level 0 changes only where colour is hidden or a value is not finite, in an
 * atlas's gutters, and in alpha for store_length. */
MULTUM_API multum_status multum_generate_levels(multum_context *context, multum_texture *texture,
                                                const multum_bake_options *options,
                                                multum_bake_report *report);

/* Bakes an image file, or level 0 of a texture file of any shape, to a .ktx2, .dds, .ktx or .astc
 * file. Refuses to write over the input. */
MULTUM_API multum_status multum_bake_file(multum_context *context, const char *input,
                                          const char *output, const multum_bake_options *options,
                                          multum_bake_report *report);

typedef struct multum_batch {
    const char *const *inputs;
    size_t input_count;
    /* A file, for one input. A folder if it is one, ends in '/' or there are more inputs: it is
     * made if missing, and gets NAME.ktx2 for each NAME.ext. */
    const char *output;
    /* Optional; called once per input, in order and on the calling thread, with a report if it was
     * baked or else with an error. */
    void (*finished)(void *user, const char *input, const char *output,
                     const multum_bake_report *report, const char *error);
    void *user;
} multum_batch;

/* Bakes several files side by side. One that fails does not stop the others, and the first
 * failure's status is returned. Nothing is written if two inputs would share an output, or an
 * output is an input. */
MULTUM_API multum_status multum_bake_batch(multum_context *context, const multum_batch *batch,
                                           const multum_bake_options *options);

#ifdef __cplusplus
}
#endif
#endif
