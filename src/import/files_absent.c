/* Takes the place of this folder in a core build: what src/bake asks of files. */
#include "base/write_ahead.h"
#include "container/container.h"
#include "import/model/model.h"
#include "import/model/uv_layout.h"
#include "import/read.h"
#include "import/sheet.h"

static bool refuse(mt_call *call, const char *path) {
    call->subject = path;
    return MT_FAIL(call, UNSUPPORTED,
                   "this build reads no files; give texels and rectangles in memory, or build "
                   "with MULTUM_FILES=ON");
}

bool mt_read_picture(mt_decoding *decoding, const multum_source *source) {
    return refuse(decoding->call, source->path);
}

bool mt_read_sheet(mt_call *call, const multum_source *source, mt_sheet *sheet) {
    (void)sheet;
    return refuse(call, source->path);
}

bool mt_is_model(const char *path) {
    (void)path;
    return false;
}

const mt_uv_layout *mt_read_uv_layout(mt_call *call, const char *path) {
    refuse(call, path);
    return NULL;
}

bool mt_find_uv_triangles(mt_call *call, const mt_uv_layout *layout, const char *image_path,
                          mt_uv_triangle **triangles, size_t *count) {
    (void)layout;
    *triangles = NULL;
    *count = 0;
    return refuse(call, image_path);
}

/* Texels from memory have no inks, profile or orientation. */

bool mt_convert_to_rgb(mt_call *call, mt_picture *picture, mt_profile_use use, bool *differs) {
    (void)call, (void)picture, (void)use;
    *differs = false;
    return true;
}

bool mt_apply_color_space(mt_call *call, mt_picture *picture) {
    (void)picture;
    return refuse(call, NULL);
}

bool mt_turn_upright(mt_call *call, mt_picture *picture) {
    (void)call, (void)picture;
    return true;
}

/* With no decoder, nothing is written ahead. */

uint64_t mt_ktx2_level_0_offset(const multum_texture *texture) {
    (void)texture;
    return 0;
}

void mt_start_write_ahead(mt_write_ahead *ahead, mt_output *output, mt_extent region) {
    (void)ahead, (void)output, (void)region;
}

void mt_feed_write_ahead(mt_write_ahead *ahead, size_t size) {
    (void)ahead, (void)size;
}

void mt_stop_write_ahead(mt_write_ahead *ahead) {
    (void)ahead;
}
