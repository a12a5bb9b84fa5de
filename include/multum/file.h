/* Reading and writing files, on disk or in memory.
 *
 * A core build (MULTUM_FILES=OFF) has texture containers in memory. It refuses paths, image files,
 * and zstd or zlib if it was built without them, with MULTUM_ERROR_UNSUPPORTED, and it lacks
 * multum_extract. */
#ifndef MULTUM_FILE_H
#define MULTUM_FILE_H

#include "texture.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A file on disk, or its bytes if `data` is set. With `data`, `path` is optional and only names
 * the file: in messages, and where a role is chosen by name. The path "MODEL.glb#N" or
 * "MODEL.gltf#N" is that model's embedded image N. */
typedef struct multum_source {
    const char *path;
    const void *data;
    size_t size;
} multum_source;

/* What reading a file met that its owner should know. Each is one bit of a set. */
typedef enum multum_note {
    /* A DDS's mip count does not match its data, or its last levels are cut off. */
    MULTUM_NOTE_WRONG_LEVEL_COUNT = 1,
    /* Colour was converted from the transfer function and primaries that its header names. */
    MULTUM_NOTE_COLOR_CONVERTED = 2,
    /* A TGA declares no alpha, but the byte for it varies, and was kept as alpha. */
    MULTUM_NOTE_ALPHA_UNDECLARED = 4,
    /* A TIFF has more pages, or an EXR more parts or RGB layers beside its Y. One was read. */
    MULTUM_NOTE_MORE_IMAGES = 8
} multum_note;

typedef struct multum_file_info {
    multum_texture texture; /* the shape only: every `data` is NULL */
    const char *container;  /* "ktx2", "ktx1", "dds", "astc", "png", "jpeg", ... */
    char format_name[32];   /* also names payloads that we cannot read, such as "basis-uastc" */
    uint32_t vk_format;
    const char *supercompression;             /* "none", "zstd", "zlib", "basislz" or "unknown" */
    char writer[128];                         /* bytes from the file, not always valid UTF-8 */
    uint64_t stored_sizes[MULTUM_MAX_LEVELS]; /* each level's bytes in a container; else 0 */
    /* What the header calls colour that `texture` cannot describe, such as "PQ"; or NULL. */
    const char *color_space;
    uint32_t notes; /* the MULTUM_NOTE_ bits that the header alone shows */
} multum_file_info;

/* Describes a texture file or a source image from its header. */
MULTUM_API multum_status multum_inspect(multum_context *context, const multum_source *source,
                                        multum_file_info *info);

/* Reads a KTX2, KTX 1, DDS or .astc file whole, or a source image as one level: upright, with its
 * values untouched by any colour profile, though HDR curves and unusual primaries of floats are
 * converted. A texture file that a multum_texture would misdescribe is refused: one with a
 * `color_space`, mirrored, or cut short. Release the texture with multum_texture_free. */
MULTUM_API multum_status multum_read(multum_context *context, const multum_source *source,
                                     multum_texture *texture);

typedef enum multum_container {
    MULTUM_CONTAINER_AUTO, /* by the path's extension; KTX2 in memory */
    MULTUM_CONTAINER_KTX2,
    MULTUM_CONTAINER_ASTC, /* level 0 of a 2D ASTC texture */
    MULTUM_CONTAINER_PNG,  /* the first image, upright; 16 bits where the texture has over 8 */
    MULTUM_CONTAINER_EXR,  /* the first image, upright, in linear half or float */
    MULTUM_CONTAINER_DDS,
    MULTUM_CONTAINER_KTX1
} multum_container;

typedef struct multum_write_options {
    multum_container container;
    int zstd; /* KTX2 supercompression level, 1 to 22; 0: none */
} multum_write_options;

/* Writes under a temporary name beside `path`, then renames. */
MULTUM_API multum_status multum_write_file(multum_context *context, const multum_texture *texture,
                                           const char *path, const multum_write_options *options);

typedef struct multum_buffer {
    void *data;
    size_t size;
    struct multum_memory *memory;
} multum_buffer;

/* The same bytes, in a new buffer. Release it with multum_buffer_free. */
MULTUM_API multum_status multum_write_memory(multum_context *context, const multum_texture *texture,
                                             const multum_write_options *options,
                                             multum_buffer *buffer);

MULTUM_API void multum_buffer_free(multum_buffer *buffer);

/* Writes one image of a texture file as .png or .exr. Only that level is read. */
MULTUM_API multum_status multum_extract(multum_context *context, const char *input,
                                        multum_slice slice, const char *output);

#ifdef __cplusplus
}
#endif
#endif
