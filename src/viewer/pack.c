/* Compresses texels for the viewer's page, losslessly.
 *
 * The data is cut into pieces, so that threads can share a level while the result does not depend
 * on how many there are. A piece's texels are split into one plane for each byte, as differences
 * from the texel before, much as PNG's Sub filter does. The planes are deflated, because every
 * browser can undo that, and written as base64. */
#include "viewer/pack.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/scheduler.h"

#define ZLIB_CONST
#include <zlib.h>

enum { PIECE_SIZE = 1 << 19 };
enum { MEMORY_LEVEL = 8 }; /* zlib's default */

typedef struct packing {
    mt_call *call;
    const uint8_t *bytes;
    size_t size;
    size_t texel_size; /* 0: no differences are taken */
    size_t piece_size;
    size_t room;     /* the most that a deflated piece can take */
    uint8_t *planes; /* `piece_size` per worker */
    uint8_t *packed; /* `room` per piece */
    size_t *sizes;   /* of each deflated piece */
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

static void pack_piece(void *argument, int index, int worker) {
    const packing *job = argument;
    const size_t start = (size_t)index * job->piece_size;
    const size_t size = mt_min_size(job->piece_size, job->size - start);
    const uint8_t *bytes = job->bytes + start;
    if (job->texel_size) {
        uint8_t *planes = job->planes + (size_t)worker * job->piece_size;
        split_into_differences(bytes, size / job->texel_size, job->texel_size, planes);
        bytes = planes;
    }
    z_stream stream = {.next_in = bytes,
                       .avail_in = (uInt)size,
                       .next_out = job->packed + (size_t)index * job->room,
                       .avail_out = (uInt)job->room};
    /* On differences, runs alone are both smaller and faster than a quick search for matches. */
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, MEMORY_LEVEL, Z_RLE) != Z_OK ||
        deflate(&stream, Z_FINISH) != Z_STREAM_END)
        mt_record_error(job->call, MULTUM_ERROR_MEMORY, "out of memory; lower --max-size");
    job->sizes[index] = stream.total_out;
    deflateEnd(&stream);
    mt_advance(job->call, size);
}

bool mt_append_to_page(mt_call *call, json_t *array, json_t *value) {
    return json_array_append_new(array, value) == 0 ||
           MT_FAIL(call, MEMORY, "out of memory; lower --max-size");
}

bool mt_pack_texels(mt_call *call, const uint8_t *bytes, size_t size, size_t texel_size,
                    json_t *pieces) {
    const int count = (int)((size + PIECE_SIZE - 1) / PIECE_SIZE);
    const int workers = mt_min(count, mt_workers_for(call, size));
    packing job = {
        .call = call,
        .bytes = bytes,
        .size = size,
        .texel_size = texel_size,
        .piece_size = mt_min_size(size, PIECE_SIZE),
    };
    job.room = compressBound(job.piece_size);
    job.planes = mt_allocate(call, (size_t)workers * job.piece_size);
    job.packed = mt_allocate(call, (size_t)count * job.room);
    job.sizes = mt_allocate(call, (size_t)count * sizeof *job.sizes);
    bool done = job.planes && job.packed && job.sizes &&
                mt_parallel_for(call, workers, count, pack_piece, &job);
    for (int i = 0; done && i < count; i++)
        done = mt_append_to_page(call, pieces,
                                 mt_json_bytes(job.packed + (size_t)i * job.room, job.sizes[i]));
    mt_release(call, job.sizes);
    mt_release(call, job.packed);
    mt_release(call, job.planes);
    return done;
}
