/* Baking: an image in, a texture with its mip chain out. docs/baking.md explains the choices. */
#ifndef MULTUM_BAKE_H
#define MULTUM_BAKE_H

#include "file.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What the texels mean. */
typedef enum multum_role {
    MULTUM_ROLE_AUTO,  /* chosen from the file's name and format; see the report */
    MULTUM_ROLE_COLOR, /* filtered in linear light, weighted by alpha */
    MULTUM_ROLE_DATA,  /* channels independent, never colour-managed */
    MULTUM_ROLE_HDR    /* linear light, filtered without ringing */
} multum_role;

typedef enum multum_filter {
    MULTUM_FILTER_AUTO, /* the best that this version has for the role */
    MULTUM_FILTER_BOX,
    MULTUM_FILTER_TENT,
    MULTUM_FILTER_MITCHELL,
    MULTUM_FILTER_KAISER,
    MULTUM_FILTER_LANCZOS
} multum_filter;

/* What the source's fourth channel is. Role data ignores this. */
typedef enum multum_alpha {
    MULTUM_ALPHA_AUTO,          /* as the file says, or else straight */
    MULTUM_ALPHA_STRAIGHT,      /* opacity */
    MULTUM_ALPHA_PREMULTIPLIED, /* opacity that the stored colour is already multiplied by */
    MULTUM_ALPHA_DATA           /* something else: it does not weight or hide colour */
} multum_alpha;

/* How the source's colour values relate to light. Role data ignores this. */
typedef enum multum_transfer {
    MULTUM_TRANSFER_AUTO, /* as the file says, or else sRGB for integers and linear for floats */
    MULTUM_TRANSFER_SRGB, /* this and the next set any colour profile aside */
    MULTUM_TRANSFER_LINEAR
} multum_transfer;

typedef enum multum_effort {
    MULTUM_EFFORT_DEFAULT,
    MULTUM_EFFORT_FAST,
    MULTUM_EFFORT_BEST
} multum_effort;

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
} multum_bake_options;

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
 * sRGB for colour, floats for hdr and anything else for data. Of the options only role, filter,
 * wrap and MULTUM_ALPHA_DATA apply. Level 0 changes only where colour is hidden or a value is not
 * finite. */
MULTUM_API multum_status multum_generate_levels(multum_context *context, multum_texture *texture,
                                                const multum_bake_options *options,
                                                multum_bake_report *report);

/* Bakes an image file to a .ktx2 or .astc file. Refuses to write over the input. */
MULTUM_API multum_status multum_bake_file(multum_context *context, const char *input,
                                          const char *output, const multum_bake_options *options,
                                          multum_bake_report *report);

typedef struct multum_batch {
    const char *const *inputs;
    size_t input_count;
    /* A file, for one input. A folder if it is one, ends in '/' or there are more inputs: it is
     * made if missing, and gets NAME.ktx2 for each NAME.ext. */
    const char *output;
    /* Optional; called once per input, with a report if it was baked or else with an error. */
    void (*finished)(void *user, const char *input, const char *output,
                     const multum_bake_report *report, const char *error);
    void *user;
} multum_batch;

/* Bakes several files. One that fails does not stop the others, and the first failure's status is
 * returned. Nothing is written if two inputs would share an output, or an output is an input. */
MULTUM_API multum_status multum_bake_batch(multum_context *context, const multum_batch *batch,
                                           const multum_bake_options *options);

#ifdef __cplusplus
}
#endif
#endif
