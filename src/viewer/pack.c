/* Deflate, because every browser can undo it. Its pieces are independent, so that threads share a
 * level and the bytes do not depend on how many there are. */
#include "viewer/pack.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/scheduler.h"

#define ZLIB_CONST
#include <zlib.h>

enum { PIECE_SIZE = 1 << 19 };

typedef struct packing {
    mt_call *call;
    const uint8_t *bytes;
    size_t size, texel_size, piece_size, room;
    uint8_t *planes; /* `piece_size` per worker */
    uint8_t *packed; /* `room` per piece */
    size_t *sizes;
} packing;

/* Green is taken against red and blue against green, which saves a third on photos. */
static void split_into_differences(const uint8_t *texels, size_t count, size_t texel_size,
                                   uint8_t *planes) {
    const size_t sample = texel_size / 4;
    for (size_t byte = 0; byte < texel_size; byte++) {
        const bool is_relative = byte >= sample && byte < 3 * sample;
        uint8_t previous = 0;
        for (size_t i = 0; i < count; i++) {
            const size_t at = i * texel_size + byte;
            const uint8_t value = (uint8_t)(texels[at] - (is_relative ? texels[at - sample] : 0));
            *planes++ = (uint8_t)(value - previous);
            previous = value;
        }
    }
}

static void pack_piece(void *job, int index, int worker) {
    const packing *p = job;
    const size_t start = (size_t)index * p->piece_size,
                 size = mt_min_size(p->piece_size, p->size - start);
    const uint8_t *bytes = p->bytes + start;
    if (p->texel_size) {
        uint8_t *planes = p->planes + (size_t)worker * p->piece_size;
        split_into_differences(bytes, size / p->texel_size, p->texel_size, planes);
        bytes = planes;
    }
    z_stream stream = {.next_in = bytes,
                       .avail_in = (uInt)size,
                       .next_out = p->packed + (size_t)index * p->room,
                       .avail_out = (uInt)p->room};
    /* On differences, runs alone are both smaller and faster than a quick search for matches. */
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) != Z_OK ||
        deflate(&stream, Z_FINISH) != Z_STREAM_END)
        mt_record_error(p->call, MULTUM_ERROR_MEMORY, "out of memory; lower --max-size");
    p->sizes[index] = stream.total_out;
    deflateEnd(&stream);
    mt_advance(p->call, size);
}

bool mt_append_to_page(mt_call *call, json_t *array, json_t *value) {
    return json_array_append_new(array, value) == 0 ||
           MT_FAIL(call, MEMORY, "out of memory; lower --max-size");
}

bool mt_pack_texels(mt_call *call, const uint8_t *bytes, size_t size, size_t texel_size,
                    json_t *pieces) {
    const int count = (int)((size + PIECE_SIZE - 1) / PIECE_SIZE),
              workers = mt_min(count, mt_workers_for(call, size));
    packing p = {call, bytes, size, texel_size, mt_min_size(size, PIECE_SIZE)};
    p.room = compressBound(p.piece_size);
    p.planes = mt_allocate(call, (size_t)workers * p.piece_size);
    p.packed = mt_allocate(call, (size_t)count * p.room);
    p.sizes = mt_allocate(call, (size_t)count * sizeof *p.sizes);
    bool done =
        p.planes && p.packed && p.sizes && mt_parallel_for(call, workers, count, pack_piece, &p);
    for (int i = 0; done && i < count; i++)
        done = mt_append_to_page(call, pieces,
                                 mt_json_bytes(p.packed + (size_t)i * p.room, p.sizes[i]));
    mt_release(call, p.sizes);
    mt_release(call, p.packed);
    mt_release(call, p.planes);
    return done;
}
