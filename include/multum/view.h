/* A self-contained WebGL2 page that shows baked textures on its reader's GPU. */
#ifndef MULTUM_VIEW_H
#define MULTUM_VIEW_H

#include "file.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MULTUM_VIEWER_MAX_TEXTURES 256

/* Of decoded texels in one page: 4 bytes each, or 8 where a channel has over 8 bits. */
#define MULTUM_VIEWER_USUAL_BYTES (64 << 20)
#define MULTUM_VIEWER_MAX_BYTES (256 << 20)

typedef struct multum_viewer_job {
    const multum_source *inputs; /* anything that multum_read and multum_texture_decode take */
    size_t input_count;
    const char *output; /* ends in .html or .htm */
    /* Levels with a longer side are left out, but never a texture's last. 0: the largest size that
     * keeps within MULTUM_VIEWER_USUAL_BYTES. */
    uint32_t max_size;
    float cutoff; /* all but normal maps start alpha-tested at this; 0: the page guesses */
} multum_viewer_job;

typedef struct multum_viewer_report {
    uint64_t page_size;
    uint32_t max_size;    /* as given or chosen */
    size_t reduced_count; /* textures that lost levels to it */
} multum_viewer_report;

/* Writes the page. It shows each input's path as given. A job over a limit is refused from the
 * files' headers, before any texel is read. `report` may be NULL. */
MULTUM_API multum_status multum_write_viewer(multum_context *context, const multum_viewer_job *job,
                                             multum_viewer_report *report);

#ifdef __cplusplus
}
#endif
#endif
