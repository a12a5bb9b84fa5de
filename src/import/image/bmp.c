/* BMP through stb_image, compiled here so that it has no other decoders and its result can become
 * level 0 without a copy. */
#include "base/memory.h"
#include "import/image/image.h"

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

void mt_decode_bmp(mt_decoding *decoding) {
    bmp_reader reader = {.input = decoding->input,
                         .window = mt_allocate(decoding->call, WINDOW_SIZE)};
    if (reader.window)
        read_image(decoding, &reader);
    mt_release(decoding->call, reader.window);
}
