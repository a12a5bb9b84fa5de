/* WebP through libwebp. */
#include "base/memory.h"
#include "import/image/image.h"

#include <webp/decode.h>
#include <webp/demux.h>

static bool read_chunks(mt_decoding *decoding, const WebPData *file) {
    WebPDemuxer *demuxer = WebPDemux(file);
    if (!demuxer)
        return mt_fail_damaged(decoding, "its chunks are cut short or malformed");
    WebPChunkIterator found;
    if (WebPDemuxGetChunk(demuxer, "ICCP", 1, &found))
        mt_keep_profile(decoding, found.chunk.bytes, found.chunk.size);
    if (WebPDemuxGetChunk(demuxer, "EXIF", 1, &found))
        mt_read_orientation(decoding, found.chunk.bytes, found.chunk.size);
    WebPDemuxDelete(demuxer);
    return mt_ok(decoding->call);
}

static bool read_webp(mt_decoding *decoding, const WebPData *file) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(file->bytes, file->size, &features) != VP8_STATUS_OK)
        return mt_fail_damaged(decoding, "bad header");
    if (features.has_animation)
        return MT_FAIL(decoding->call, UNSUPPORTED, "this WebP is an animation; export one frame");
    mt_image *image = &decoding->picture.image;
    decoding->picture.opaque = !features.has_alpha;
    const bool lossy = features.format == 1;
    const uint64_t working = (uint64_t)features.width * (uint64_t)features.height *
                             (lossy ? (uint64_t)features.has_alpha : 4);
    if (!read_chunks(decoding, file) ||
        !mt_admit(decoding, features.width, features.height, MULTUM_FORMAT_RGBA8, working) ||
        !mt_allocate_image(decoding->call, image))
        return false;
    return WebPDecodeRGBAInto(file->bytes, file->size, image->data, mt_image_bytes(image),
                              (int)image->pitch) ||
           mt_fail_damaged(decoding, "bad image data");
}

void mt_decode_webp(mt_decoding *decoding) {
    const WebPData file = {mt_view(decoding->input, 0, decoding->input->size),
                           decoding->input->size};
    if (file.bytes)
        read_webp(decoding, &file);
    mt_release(decoding->call, file.bytes);
}
