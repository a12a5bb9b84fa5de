/* TGA, BMP and Radiance through stb_image, compiled here so that it has no other decoders and
 * its result can become level 0 without a copy. */
#include "base/memory.h"
#include "file/image/image.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_TGA
#define STBI_ONLY_BMP
#define STBI_ONLY_HDR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#define STBI_ASSERT(condition) ((void)0)
#define STBI_MALLOC(size) mt_allocate_unowned(size)
#define STBI_FREE(memory) mt_release_unowned(memory)
#define STBI_REALLOC(memory, size) NULL /* these decoders never use it */
#include <stb_image.h>

enum { TGA_HEADER_SIZE = 18, TGA_DESCRIPTOR = 17, TGA_RIGHT_TO_LEFT = 0x10 };

/* stb_image asks for 128 bytes at a time, which is too few for a system call each. */
enum { WINDOW_SIZE = 1 << 16 };

typedef struct reader {
    const mt_input *input;
    uint64_t offset;
    const char *read_ahead; /* stb_image's own buffer, which it fills without needing all of it */
    bool starved;           /* it needed bytes past the end, and would take them for zeros */
    uint8_t *window;
    uint64_t window_offset;
    size_t window_size;
} reader;

static int read_bytes(void *user, char *bytes, int wanted) {
    reader *r = user;
    size_t done = 0;
    while (done < (size_t)wanted) {
        if (r->offset - r->window_offset >= r->window_size) {
            r->window_offset = r->offset;
            r->window_size = mt_read_some(r->input, r->offset, r->window, WINDOW_SIZE);
            if (!r->window_size)
                break;
        }
        const size_t start = r->offset - r->window_offset;
        const size_t count = mt_min_size((size_t)wanted - done, r->window_size - start);
        memcpy(bytes + done, r->window + start, count);
        done += count, r->offset += count;
    }
    if (!r->read_ahead)
        r->read_ahead = bytes;
    r->starved |= bytes == r->read_ahead ? !done : done < (size_t)wanted;
    if (done || bytes != r->read_ahead)
        return (int)done;
    /* Past the end it would read zeros, and older versions loop for ever on a Radiance run of 0. */
    bytes[0] = (char)0xFF;
    return 1;
}

static void skip_bytes(void *user, int count) {
    ((reader *)user)->offset += (uint64_t)count;
}

static int at_end(void *user) {
    const reader *r = user;
    return r->offset >= r->input->size;
}

static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, at_end};

static reader *rewound(reader *r) {
    r->offset = 0, r->read_ahead = NULL, r->starved = false;
    return r;
}

static const char *failure(void) {
    return stbi_failure_reason() ? stbi_failure_reason() : "bad header";
}

static bool read_image(mt_decoding *decoding, reader *r) {
    mt_picture *picture = &decoding->picture;
    int width, height, channels;
    if (!stbi_info_from_callbacks(&callbacks, rewound(r), &width, &height, &channels))
        return mt_fail_damaged(decoding, "a bad header, or a variant that is not supported");
    const mt_sample sample = stbi_is_hdr_from_callbacks(&callbacks, rewound(r)) ? MT_F32 : MT_U8;
    picture->grey = channels < 3;
    picture->opaque = channels == 3;
    uint8_t tga[TGA_HEADER_SIZE];
    const bool is_tga = strcmp(picture->container, "tga") == 0;
    if (is_tga && !mt_read(decoding->input, 0, tga, sizeof tga))
        return false;
    const multum_format format = mt_plain_format(sample, channels);
    const int64_t rows = llabs(height); /* a top-down BMP's is negative */
    /* An RGB TGA is decoded whole before it is widened. */
    const uint64_t working = is_tga && channels == 3 ? 3 * (uint64_t)width * (uint64_t)rows : 0;
    if (!mt_admit(decoding, width, rows, format, working))
        return false;
    /* No run of these formats holds over 128 texels, so a tiny file cannot claim a huge image. */
    if (!mt_check_range(decoding->input, 0, (uint64_t)width * (uint64_t)rows / 128))
        return false;

    const int wanted = mt_format_of(format)->channels;
    int loaded_width, loaded_height;
    void *texels = sample == MT_F32
                       ? (void *)stbi_loadf_from_callbacks(&callbacks, rewound(r), &loaded_width,
                                                           &loaded_height, &channels, wanted)
                       : (void *)stbi_load_from_callbacks(&callbacks, rewound(r), &loaded_width,
                                                          &loaded_height, &channels, wanted);
    if (texels)
        mt_adopt(decoding->call, texels);
    if (r->starved)
        return mt_check_range(decoding->input, decoding->input->size, 1);
    if (!texels || loaded_width != width || loaded_height != rows)
        return mt_fail_damaged(decoding, failure());
    picture->image.data = texels;
    if (is_tga && tga[TGA_DESCRIPTOR] & TGA_RIGHT_TO_LEFT) { /* which stb_image ignores */
        picture->orientation = 2;
        mt_turn_upright(decoding->call, picture);
        picture->orientation = 0;
    }
    return mt_ok(decoding->call);
}

void mt_decode_with_stb(mt_decoding *decoding) {
    reader r = {.input = decoding->input, .window = mt_allocate(decoding->call, WINDOW_SIZE)};
    if (r.window)
        read_image(decoding, &r);
    mt_release(decoding->call, r.window);
}
