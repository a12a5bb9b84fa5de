/* What KHR_meshopt_compression adds to EXT_meshopt_compression. */
#ifndef MT_IMPORT_MODEL_MESHOPT_KHR_H
#define MT_IMPORT_MODEL_MESHOPT_KHR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first byte of an attribute stream of that version. */
enum { MT_MESHOPT_VERSION_1 = 0xA1 };

/* `stride` is a multiple of 4, up to 256. False if the stream is damaged. */
bool mt_decode_meshopt_attributes(const uint8_t *stream, size_t size, size_t count, size_t stride,
                                  uint8_t *out);

/* From YCoCg to RGBA, in place. `stride` is 4 or 8. */
void mt_decode_meshopt_colors(uint8_t *data, size_t count, size_t stride);

#endif
