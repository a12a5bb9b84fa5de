/* The block codecs on their own, for an engine that already has its texels: a mip chain of its own,
 * the tiles of a virtual texture, a light map that changes.
 *
 * An encoder holds a format's tables, and is made once. It is then read-only, so all threads share
 * it. Each thread that works at the same time has a scratch of its own, also made once. After that,
 * multum_encode and multum_decode allocate nothing, start no thread and never wait for another.
 * They need up to 128 KiB of stack, which matters on a job system's fibers.
 *
 * There is no role here: texels are not filtered, converted, dilated or rescaled. A block's bytes
 * depend only on its own texels and on the format, effort, `srgb` and goal. So rectangles cut on
 * block boundaries give the bytes of the whole image, and of a bake with the same goal, in any
 * order and with any instruction set. docs/api.md lists each role's goal. */
#ifndef MULTUM_ENCODE_H
#define MULTUM_ENCODE_H

#include "format.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Which errors matter most. Zeroed, it asks for the least squared error, with all channels alike.
 * A format ignores a field that is not listed for it. */
typedef struct multum_error_goal {
    /* By channel, the cutoff of a test such as an alpha test, from 0 to 1; 0: no test. Values near
     * it count for more, so that they stay on their side of it. For alpha in BC3 and BC7, and any
     * channel in BC4, BC5 and LDR ASTC. In BC1A a texel under alpha's cutoff (0: half) is clear. */
    float cutoffs[4];
    /* Colour counts less where alpha hides it. BC3, BC7 and LDR ASTC. */
    bool alpha_hides_color;
    /* Red, green and blue are a direction that the shader normalises. BC7. */
    bool unit_normals;
    /* Red and green are a unit normal's x and y, from which the shader rebuilds z. BC5 and LDR
     * ASTC; other formats refuse it. ASTC stores x in red, green and blue, and y in alpha. */
    bool rebuilds_z;
    /* The channels are unrelated data, not colour. LDR ASTC keeps one channel's edges out of the
     * others, and HDR ASTC lets alpha leave 0..1. */
    bool separate_channels;
} multum_error_goal;

typedef struct multum_encoder_options {
    /* Any BCn or ASTC format. BC2 and the signed BCn formats can only be decoded. Decoding ASTC,
     * and encoding it as HDR, need a build with libastcenc. */
    multum_format format;
    multum_effort effort;
    multum_error_goal goal;
    /* The blocks will be sampled as sRGB. Texels are never converted, but ASTC rounds differently.
     */
    bool srgb;
    /* Set one to save the other direction's set-up. That matters for ASTC, where each scratch that
     * can decode holds a libastcenc context. */
    bool encode_only, decode_only;
    /* The most blocks that are worked on together, which a scratch's size follows. Fewer are
     * slower. 0, or more than the codec can use: the codec's own choice. */
    uint32_t batch_blocks;
} multum_encoder_options;

typedef struct multum_encoder multum_encoder;
typedef struct multum_scratch multum_scratch;

/* Takes the allocator and the instruction set from `context`, which need not outlive the call. On
 * failure `*encoder` is NULL. */
MULTUM_API multum_status multum_encoder_create(multum_context *context,
                                               const multum_encoder_options *options,
                                               multum_encoder **encoder);

/* Free its scratches first. Safe on NULL. */
MULTUM_API void multum_encoder_free(multum_encoder *encoder);

/* What multum_encode reads and multum_decode writes:
 *
 *     BC1, BC1A, BC2, BC3, BC7, LDR ASTC    RGBA8        BC6H, HDR ASTC    RGBA16F
 *     BC4                                   R8           signed BC4        R32F
 *     BC5                                   RG8          signed BC5        RG32F
 *
 * BC1 and BC6H have no alpha: it is ignored, and decodes as 1. Negative HDR values encode as 0. */
MULTUM_API multum_format multum_encoder_texel_format(const multum_encoder *encoder);

/* The texels that one block covers, and its bytes. */
typedef struct multum_block_shape {
    uint32_t width, height, size;
} multum_block_shape;

MULTUM_API multum_block_shape multum_encoder_block_shape(const multum_encoder *encoder);

/* The bytes of memory that one scratch of this encoder needs. */
MULTUM_API size_t multum_scratch_size(const multum_encoder *encoder);

/* Sets up one thread's working memory. `memory` is multum_scratch_size bytes of yours, with any
 * alignment, which must stay where they are until the scratch is freed; or NULL, to have them
 * allocated. On failure `*scratch` is NULL.
 *
 * Where the work goes through libastcenc (decoding ASTC, encoding it as HDR or at the best effort),
 * that library also takes some megabytes from malloc here, and none later. */
MULTUM_API multum_status multum_scratch_create(multum_context *context,
                                               const multum_encoder *encoder, void *memory,
                                               multum_scratch **scratch);

/* Call it even if the memory is yours, and before you release that. Safe on NULL. */
MULTUM_API void multum_scratch_free(multum_scratch *scratch);

/* Part or all of an image, starting at the corner of a block. To encode, `source` is texels and
 * `destination` is blocks; to decode, the reverse. The two must not overlap, and need no alignment.
 *
 * A side that is not a multiple of the block's ends in partial blocks, as at an image's right and
 * bottom edges. No byte outside the rectangle's own texels and blocks is read or written. */
typedef struct multum_block_rectangle {
    uint32_t width, height; /* in texels, up to MULTUM_MAX_SIDE; with 0 there is nothing to do */
    const void *source;
    void *destination;
    /* Bytes from one row of texels, or of blocks, to the next. It may be negative, but no shorter
     * than the row; 0: tightly packed. */
    ptrdiff_t source_pitch, destination_pitch;
} multum_block_rectangle;

/* Encode or decode `count` rectangles, on the calling thread. Their blocks are searched together,
 * so several small rectangles are faster in one call than in several.
 *
 * `scratch` was made for this encoder, and no other thread is using it. `context` may be NULL, and
 * serves only for its `error`. A bad argument gives MULTUM_ERROR_ARGUMENT, and a direction that the
 * format or the build lacks gives MULTUM_ERROR_UNSUPPORTED; nothing has then been written. Any
 * bytes can be decoded: a block that is not valid gives the error colour of its format. */
MULTUM_API multum_status multum_encode(multum_context *context, const multum_encoder *encoder,
                                       multum_scratch *scratch,
                                       const multum_block_rectangle *rectangles, size_t count);
MULTUM_API multum_status multum_decode(multum_context *context, const multum_encoder *encoder,
                                       multum_scratch *scratch,
                                       const multum_block_rectangle *rectangles, size_t count);

#ifdef __cplusplus
}
#endif
#endif
