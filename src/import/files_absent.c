/* Takes the place of what a core build leaves out of this folder: image formats, models and sprite
 * sheets, which all need other libraries. */
#include "import/image/image.h"
#include "import/model/model.h"
#include "import/model/uv_layout.h"
#include "import/sheet.h"
#include "import/source.h"

static bool refuse(mt_call *call, const char *path) {
    call->subject = path;
    return MT_FAIL(call, UNSUPPORTED,
                   "this build reads no files; give texels and rectangles in memory, or build "
                   "with MULTUM_FILES=ON");
}

bool mt_open_source(mt_call *call, const multum_source *source, mt_input *input) {
    return mt_open_input(call, source, input);
}

bool mt_recognise_image(const mt_input *input, const char *path, mt_image_decoder *decoder) {
    (void)path;
    (void)decoder;
    return MT_FAIL(input->call, UNSUPPORTED,
                   "is not a KTX, DDS or .astc file, and this build reads no others; give its "
                   "texels, or build with MULTUM_FILES=ON");
}

bool mt_export_image(mt_output *output, const multum_texture *given, multum_container container) {
    (void)given;
    (void)container;
    return MT_FAIL(output->call, UNSUPPORTED,
                   "this build writes no PNG or EXR; write a KTX2, or build with MULTUM_FILES=ON");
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

/* Only an image file can have inks or an ICC profile. */
bool mt_convert_to_rgb(mt_call *call, mt_picture *picture, mt_profile_use use, bool *differs) {
    (void)call;
    (void)picture;
    (void)use;
    *differs = false;
    return true;
}
