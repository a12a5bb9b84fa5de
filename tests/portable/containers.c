/* Texture containers in memory: every platform writes the same bytes, and reads them back. */
#include "hashes.h"

#include <string.h>

typedef struct file_case {
    const char *name;
    const char *container; /* as multum_inspect names it */
    multum_container kind;
    multum_texture shape;
} file_case;

#define KTX2 "ktx2", MULTUM_CONTAINER_KTX2
#define KTX1 "ktx1", MULTUM_CONTAINER_KTX1
#define DDS "dds", MULTUM_CONTAINER_DDS
#define ASTC "astc", MULTUM_CONTAINER_ASTC
#define SHAPE(name, ...) \
    { .format = MULTUM_FORMAT_##name, .width = 21, .height = 21, __VA_ARGS__ }

static const file_case cases[] = {
    {"srgb", KTX2, SHAPE(RGBA8, .srgb = true, .premultiplied = true, .bottom_up = true)},
    {"swizzled array", KTX2, SHAPE(RG8, .layers = 3, .swizzle = "rrrg")},
    {"float volume", KTX2, SHAPE(RGBA16F, .depth = 5)},
    {"bc6h cube", KTX2, SHAPE(BC6H, .faces = 6)},
    {"astc", KTX2, SHAPE(ASTC_6X5, .srgb = true)},
    {"old header", DDS, SHAPE(BC3, .faces = 6)},
    {"bc7 array", DDS, SHAPE(BC7, .srgb = true, .layers = 2)},
    {"float volume", DDS, SHAPE(R32F, .depth = 4)},
    {"padded rows", KTX1, SHAPE(R8, .bottom_up = true)},
    {"bc1 cube", KTX1, SHAPE(BC1, .faces = 6)},
    {"hdr astc", KTX1, SHAPE(ASTC_8X8_HDR, .layers = 2)},
    {"ldr", ASTC, SHAPE(ASTC_5X5, .level_count = 1)},
    {"hdr", ASTC, SHAPE(ASTC_5X5_HDR, .level_count = 1)},
};

/* Random bytes, but for ASTC, whose profile a reader finds from the blocks. Those are random
 * constant colours, of which only each level's last may be HDR. */
static multum_texture make_texture(run *r, multum_texture texture) {
    const char *name = multum_format_name(texture.format);
    uint32_t state = 3;
    must(r, multum_texture_allocate(&r->context, &texture));
    for (uint32_t i = 0; i < texture.level_count; i++) {
        uint8_t *bytes = texture.levels[i].data;
        const size_t size = texture.levels[i].size;
        for (size_t at = 0; at < size; at++)
            bytes[at] = (uint8_t)next_random(&state);
        for (size_t at = 0; at < size && strstr(name, "astc"); at += 16) {
            memset(bytes + at, 0xFF, 8);
            bytes[at] = 0xFC;
            bytes[at + 1] = strstr(name, "hdr") && at + 16 == size ? 0xFF : 0xFD;
        }
    }
    return texture;
}

static bool same_texture(const multum_texture *a, const multum_texture *b) {
    bool same = a->format == b->format && a->width == b->width && a->height == b->height &&
                a->depth == b->depth && a->layers == b->layers && a->faces == b->faces &&
                a->level_count == b->level_count && a->srgb == b->srgb &&
                a->premultiplied == b->premultiplied && a->bottom_up == b->bottom_up &&
                strcmp(a->swizzle, b->swizzle) == 0;
    for (uint32_t i = 0; same && i < a->level_count; i++)
        same = memcmp(a->levels[i].data, b->levels[i].data, a->levels[i].size) == 0;
    return same;
}

/* Zeroes a KTX2's KTXwriter pair, which holds our version, from its length field on. */
static void blank_writer(const multum_buffer *file) {
    static const char pair[] = "KTXwriter\0Multum " MULTUM_VERSION;
    uint8_t *bytes = file->data;
    for (size_t at = 4; at + sizeof pair <= file->size; at++)
        if (memcmp(bytes + at, pair, sizeof pair) == 0)
            memset(bytes + at - 4, 0, 4 + sizeof pair);
}

static void hash_file(run *r, const file_case *test) {
    multum_texture texture = make_texture(r, test->shape);
    const multum_write_options options = {.container = test->kind};
    multum_buffer file;
    must(r, multum_write_memory(&r->context, &texture, &options, &file));

    const multum_source source = {.data = file.data, .size = file.size};
    multum_file_info info;
    multum_texture read;
    must(r, multum_inspect(&r->context, &source, &info));
    must(r, multum_read(&r->context, &source, &read));
    expect(r, strcmp(info.container, test->container) == 0, "the container is recognised");
    expect(r, same_texture(&texture, &read), "a file reads back as the texture that was written");

    blank_writer(&file);
    add_bytes(r, file.data, file.size);
    end_case(r, test->container, test->name);
    multum_texture_free(&read);
    multum_buffer_free(&file);
    multum_texture_free(&texture);
}

static bool is_refused(const run *r, multum_status status, const char *fix) {
    return status == MULTUM_ERROR_UNSUPPORTED && strstr(r->context.error, fix);
}

/* zstd's bytes depend on its version, so they are not hashed. */
static void check_zstd(run *r, const multum_texture *texture) {
    multum_buffer file;
    multum_texture read;
    const multum_write_options options = {.zstd = 3};
    const multum_status status = multum_write_memory(&r->context, texture, &options, &file);
    if (WITH_ZSTD) {
        must(r, status);
    } else {
        enum { SCHEME_OFFSET = 44, ZSTD_SCHEME = 2 };
        expect(r, is_refused(r, status, "MULTUM_ZSTD=ON"), "writing zstd is refused");
        must(r, multum_write_memory(&r->context, texture, NULL, &file));
        ((uint8_t *)file.data)[SCHEME_OFFSET] = ZSTD_SCHEME;
    }
    const multum_source source = {.data = file.data, .size = file.size};
    const multum_status read_status = multum_read(&r->context, &source, &read);
    if (WITH_ZSTD)
        expect(r, !read_status && same_texture(texture, &read), "zstd reads back");
    else
        expect(r, is_refused(r, read_status, "MULTUM_ZSTD=ON"), "reading zstd is refused");
    multum_texture_free(&read);
    multum_buffer_free(&file);
}

static void check_core_refusals(run *r, const multum_texture *texture) {
    static const char fix[] = "MULTUM_FILES=ON";
    multum_context *context = &r->context;
    const multum_source path = {.path = "a.ktx2"};
    const multum_source png = {.data = "\x89PNG", .size = 4};
    const multum_write_options as_png = {.container = MULTUM_CONTAINER_PNG};
    multum_file_info info;
    multum_buffer file;
    expect(r, is_refused(r, multum_inspect(context, &path, &info), fix), "a path is not read");
    expect(r, is_refused(r, multum_inspect(context, &png, &info), fix), "a PNG is not read");
    expect(r, is_refused(r, multum_write_file(context, texture, path.path, NULL), fix),
           "a path is not written");
    expect(r, is_refused(r, multum_write_memory(context, texture, &as_png, &file), fix),
           "a PNG is not written");
}

void hash_containers(run *r) {
    for (size_t i = 0; i < COUNT(cases); i++)
        hash_file(r, &cases[i]);
    multum_texture texture = make_texture(r, cases[0].shape);
    check_zstd(r, &texture);
    if (!WITH_FILES)
        check_core_refusals(r, &texture);
    multum_texture_free(&texture);
}
