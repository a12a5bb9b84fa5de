/* WebP through libwebp. Its decoder passes over the chunks of metadata, so we find those ourselves.
 */
#include "base/memory.h"
#include "import/image/image.h"

#include <webp/decode.h>

enum { RIFF_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

/* Flags in the first byte of the VP8X chunk. A chunk that they do not announce is ignored. */
enum { HAS_EXIF = 0x08, HAS_PROFILE = 0x20 };

/* A chunk is a FourCC, this size, and that many bytes, padded to an even number. */
static uint64_t chunk_size(const uint8_t *chunk) {
    uint32_t size;
    memcpy(&size, chunk + 4, sizeof size);
    return size;
}

/* Takes the ICC profile and the EXIF orientation from a file whose header libwebp has accepted. */
static bool read_chunks(mt_decoding *decoding, const uint8_t *file, size_t file_size) {
    static const char damaged[] = "its chunks are cut short or malformed";
    const uint64_t end = CHUNK_HEADER_SIZE + chunk_size(file);
    if (end > file_size)
        return mt_fail_damaged(decoding, damaged);
    unsigned wanted = 0;
    for (uint64_t at = RIFF_HEADER_SIZE; at + CHUNK_HEADER_SIZE <= end;) {
        const uint8_t *chunk = file + at;
        const uint8_t *payload = chunk + CHUNK_HEADER_SIZE;
        const uint64_t size = chunk_size(chunk);
        if (size > end - at - CHUNK_HEADER_SIZE)
            return mt_fail_damaged(decoding, damaged);
        if (at == RIFF_HEADER_SIZE) {
            if (memcmp(chunk, "VP8X", 4) != 0 || !size)
                return true; /* a simple file, which holds only its image */
            wanted = payload[0];
        } else if (wanted & HAS_PROFILE && memcmp(chunk, "ICCP", 4) == 0) {
            wanted ^= HAS_PROFILE;
            mt_keep_profile(decoding, payload, size);
        } else if (wanted & HAS_EXIF && memcmp(chunk, "EXIF", 4) == 0) {
            wanted ^= HAS_EXIF;
            mt_read_orientation(decoding, payload, size);
        }
        at += CHUNK_HEADER_SIZE + size + size % 2;
    }
    return mt_ok(decoding->call);
}

static bool read_webp(mt_decoding *decoding, const uint8_t *file, size_t size) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(file, size, &features) != VP8_STATUS_OK)
        return mt_fail_damaged(decoding, "bad header");
    if (features.has_animation)
        return MT_FAIL(decoding->call, UNSUPPORTED, "this WebP is an animation; export one frame");
    mt_image *image = &decoding->picture.image;
    decoding->picture.opaque = !features.has_alpha;
    const bool lossy = features.format == 1;
    const uint64_t working = (uint64_t)features.width * (uint64_t)features.height *
                             (lossy ? (uint64_t)features.has_alpha : 4);
    if (!read_chunks(decoding, file, size) ||
        !mt_admit(decoding, features.width, features.height, MULTUM_FORMAT_RGBA8, working) ||
        !mt_allocate_image(decoding->call, image))
        return false;
    return WebPDecodeRGBAInto(file, size, image->data, mt_image_bytes(image), (int)image->pitch) ||
           mt_fail_damaged(decoding, "bad image data");
}

void mt_decode_webp(mt_decoding *decoding) {
    const uint8_t *file = mt_view(decoding->input, 0, decoding->input->size);
    if (file)
        read_webp(decoding, file, decoding->input->size);
    mt_release(decoding->call, file);
}
