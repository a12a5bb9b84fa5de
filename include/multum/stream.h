/* Streaming: many textures whose large levels come and go under one byte budget.
 *
 * A lookup uses the best level that is resident, and records the one that it wanted. Between
 * frames, multum_streamer_update acts on those records. Nothing here may run during a lookup on one
 * of the streamer's textures, or during another call on the same streamer. */
#ifndef MULTUM_STREAM_H
#define MULTUM_STREAM_H

#include "file.h"
#include "sample.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct multum_streamer multum_streamer;

/* `budget` bounds the bytes of all resident levels, plus the buffers of the one being loaded. */
MULTUM_API multum_status multum_streamer_create(multum_context *context, size_t budget,
                                                multum_streamer **streamer);

/* Also closes its textures. */
MULTUM_API void multum_streamer_free(multum_streamer *streamer);

/* Opens a KTX2 and reads only the levels with sides under 64, or else the last one; those stay
 * resident. The file is opened anew for each load, and bytes in memory must outlive the texture.
 * The texture belongs to the streamer: do not pass it to multum_sampled_free. */
MULTUM_API multum_status multum_streamer_open(multum_context *context, multum_streamer *streamer,
                                              const multum_source *source,
                                              const multum_sampled **texture);

MULTUM_API void multum_streamer_close(multum_streamer *streamer, const multum_sampled *texture);

typedef struct multum_stream_report {
    size_t resident;          /* bytes, now */
    uint32_t loaded, evicted; /* levels, in this update */
    uint32_t unmet;           /* textures that wanted a level that they still lack */
} multum_stream_report;

/* Loads what lookups have wanted since the last update. If that does not fit, the largest levels
 * are left out first. Other levels stay until their room is needed, the longest unused going first.
 * A file that fails to load does not stop the others; the first such error is returned. `report`
 * may be NULL. */
MULTUM_API multum_status multum_streamer_update(multum_context *context, multum_streamer *streamer,
                                                multum_stream_report *report);

/* The largest level that is resident: 0 for a texture that is not streamed. */
MULTUM_API uint32_t multum_resident_level(const multum_sampled *texture);

/* The largest level that lookups on a streamed texture have wanted since the last update, or
 * MULTUM_MAX_LEVELS if there were none. */
MULTUM_API uint32_t multum_wanted_level(const multum_sampled *texture);

#ifdef __cplusplus
}
#endif
#endif
