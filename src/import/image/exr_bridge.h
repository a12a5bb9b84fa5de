/* A C face for OpenEXR's C++ reader. The C core of version 3.1, which Debian 12 and Ubuntu 24.04
 * ship, cannot decode DWA and misreads float channels under B44. */
#ifndef MT_IMPORT_IMAGE_EXR_BRIDGE_H
#define MT_IMPORT_IMAGE_EXR_BRIDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mt_exr_request {
    bool (*read)(const void *input, uint64_t offset, void *bytes, size_t size);
    const void *input;
    const char *names[4]; /* NULL: filled with 0, or with 1 in the fourth channel */
    int channels;
    bool half;
    uint8_t *texels; /* the data window, interleaved */
    size_t pitch;
} mt_exr_request;

enum { MT_EXR_PROBLEM_SIZE = 200 };

/* Rows count from the top of the data window. Calls may run at the same time. */
bool mt_exr_read_rows(const mt_exr_request *request, int first_row, int end_row,
                      char problem[MT_EXR_PROBLEM_SIZE]);

#ifdef __cplusplus
}
#endif
#endif
