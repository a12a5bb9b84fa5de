/* BMP. True colour goes through stb_image, compiled here so that it has no other decoders and its
 * result can become level 0 without a copy. Palettes are read by bmp_palette.c. */
#include "import/image/bmp.h"

#include "base/memory.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#define STBI_ASSERT(condition) ((void)0)
#define STBI_MALLOC(size) mt_allocate_unowned(size)
#define STBI_FREE(memory) mt_release_unowned(memory)
#define STBI_REALLOC(memory, size) NULL /* this decoder never uses it */
#include <stb_image.h>

/* stb_image asks for 128 bytes at a time, which is too few for a system call each. */
enum { WINDOW_SIZE = 1 << 16 };

typedef struct bmp_reader {
    const mt_input *input;
    uint64_t offset;
    const char *read_ahead; /* stb_image's own buffer, which it fills without needing all of it */
    bool ran_past_end;      /* it needed bytes past the end, and would take them for zeros */
    uint8_t *window;
    uint64_t window_offset;
    size_t window_size;
} bmp_reader;

static int read_bytes(void *user, char *bytes, int wanted) {
    bmp_reader *reader = user;
    size_t done = 0;
    while (done < (size_t)wanted) {
        if (reader->offset - reader->window_offset >= reader->window_size) {
            reader->window_offset = reader->offset;
            reader->window_size =
                mt_read_some(reader->input, reader->offset, reader->window, WINDOW_SIZE);
            if (!reader->window_size)
                break;
        }
        const size_t start = reader->offset - reader->window_offset;
        const size_t count = mt_min_size((size_t)wanted - done, reader->window_size - start);
        memcpy(bytes + done, reader->window + start, count);
        done += count;
        reader->offset += count;
    }
    if (!reader->read_ahead)
        reader->read_ahead = bytes;
    reader->ran_past_end |= bytes == reader->read_ahead ? !done : done < (size_t)wanted;
    return (int)done;
}

static void skip_bytes(void *user, int count) {
    ((bmp_reader *)user)->offset += (uint64_t)count;
}

static int at_end(void *user) {
    const bmp_reader *reader = user;
    return reader->offset >= reader->input->size;
}

static const stbi_io_callbacks callbacks = {.read = read_bytes, .skip = skip_bytes, .eof = at_end};

static bmp_reader *rewound(bmp_reader *reader) {
    reader->offset = 0;
    reader->read_ahead = NULL;
    reader->ran_past_end = false;
    return reader;
}

static const char *failure(void) {
    return stbi_failure_reason() ? stbi_failure_reason() : "bad header";
}

static bool read_image(mt_decoding *decoding, bmp_reader *reader) {
    mt_picture *picture = &decoding->picture;
    int width, height, channels;
    if (!stbi_info_from_callbacks(&callbacks, rewound(reader), &width, &height, &channels))
        return mt_fail_damaged(decoding, "a bad header, or a variant that is not supported");
    picture->grey = channels < 3;
    picture->opaque = channels == 3;
    const multum_format format = mt_plain_format(MT_U8, channels);
    const int64_t rows = llabs(height); /* a top-down BMP's is negative */
    /* A texel takes a bit at least, so a tiny file cannot claim a huge image. */
    if (!mt_admit(decoding, width, rows, format, 0) ||
        !mt_check_range(decoding->input, 0, (uint64_t)width * (uint64_t)rows / 8))
        return false;

    int loaded_width, loaded_height;
    void *texels =
        stbi_load_from_callbacks(&callbacks, rewound(reader), &loaded_width, &loaded_height,
                                 &channels, mt_format_of(format)->channels);
    if (texels)
        mt_adopt(decoding->call, texels);
    if (reader->ran_past_end)
        return mt_check_range(decoding->input, decoding->input->size, 1);
    if (!texels || loaded_width != width || loaded_height != rows)
        return mt_fail_damaged(decoding, failure());
    picture->image.data = texels;
    return mt_ok(decoding->call);
}

/* A file header is followed by OS/2's header of 12 bytes, or by one that starts as Windows's. */
static bool read_header(const mt_input *input, mt_bmp_header *header) {
    enum { PIXEL_OFFSET_AT = 10, FILE_HEADER_SIZE = 14, FIELDS_AT = 18, OS2_HEADER_SIZE = 12 };
    struct {
        uint32_t pixel_offset, header_size;
    } start;
    struct {
        uint16_t width, height, planes, bits;
    } os2;
    struct {
        int32_t width, height;
        uint16_t planes, bits;
        uint32_t compression;
    } windows;
    if (!mt_read(input, PIXEL_OFFSET_AT, &start, sizeof start))
        return false;
    *header = (mt_bmp_header){.palette_offset = (uint64_t)FILE_HEADER_SIZE + start.header_size,
                              .pixel_offset = start.pixel_offset};
    if (start.header_size == OS2_HEADER_SIZE) {
        if (!mt_read(input, FIELDS_AT, &os2, sizeof os2))
            return false;
        header->entry_size = 3;
        header->width = os2.width;
        header->height = os2.height;
        header->bits = os2.bits;
    } else if (start.header_size >= sizeof start.header_size + sizeof windows) {
        if (!mt_read(input, FIELDS_AT, &windows, sizeof windows))
            return false;
        header->entry_size = 4;
        header->width = windows.width;
        header->height = windows.height;
        header->bits = windows.bits;
        header->compression = windows.compression;
    }
    return true;
}

void mt_decode_bmp(mt_decoding *decoding) {
    mt_bmp_header header;
    if (!read_header(decoding->input, &header))
        return;
    if (header.compression == MT_BMP_JPEG || header.compression == MT_BMP_PNG) {
        (void)MT_FAIL(decoding->call, UNSUPPORTED,
                      "this BMP wraps a JPEG or a PNG; save it uncompressed, or as a PNG");
        return;
    }
    if (header.bits <= 8) {
        mt_read_palette_bmp(decoding, &header);
        return;
    }
    bmp_reader reader = {.input = decoding->input,
                         .window = mt_allocate(decoding->call, WINDOW_SIZE)};
    if (reader.window)
        read_image(decoding, &reader);
    mt_release(decoding->call, reader.window);
}
