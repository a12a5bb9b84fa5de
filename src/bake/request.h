/* What the pipeline is asked to make. Every public way to bake fills in one of these. */
#ifndef MT_BAKE_REQUEST_H
#define MT_BAKE_REQUEST_H

#include "import/image/image.h"
#include "multum/assemble.h"

/* What is known of where the texture will go. Zeroed, it is the caller's memory. */
typedef struct mt_destination {
    /* An open KTX2 file without zstd, to which level 0 may be written while it is decoded. */
    mt_output *plain_ktx2;
    /* The container cannot record primaries, so its colour will be taken for BT.709's. */
    bool assumes_bt709;
} mt_destination;

typedef struct mt_bake_request {
    multum_assembly assembly;    /* a 2D bake has one input, and nothing else set */
    bool is_assembly;            /* errors then speak of numbered inputs */
    multum_bake_options options; /* already checked */
    mt_destination destination;
    /* Optional: for each input, its texels in memory with what their file said of them. */
    const mt_picture *decoded;
    /* Optional: the caller's texture, whose level 0 is the input and whose other levels are the
     * result. */
    const multum_texture *in_place;
} mt_bake_request;

/* `options` and `destination` may be NULL. The request points to `input`. */
static inline mt_bake_request mt_request_2d(const multum_input *input,
                                            const multum_bake_options *options,
                                            const mt_destination *destination) {
    mt_bake_request request = {.assembly = {.inputs = input, .input_count = 1}};
    if (options)
        request.options = *options;
    if (destination)
        request.destination = *destination;
    return request;
}

static inline bool mt_is_volume(const mt_bake_request *request) {
    return request->assembly.arrangement == MULTUM_ARRANGE_VOLUME;
}

static inline bool mt_is_cube(const mt_bake_request *request) {
    return request->assembly.arrangement == MULTUM_ARRANGE_CUBE;
}

static inline bool mt_is_pack(const mt_bake_request *request) {
    return request->assembly.arrangement == MULTUM_ARRANGE_PACK;
}

/* Whether each image has a normal map of its own, in place of the options' one. */
static inline bool mt_has_own_normals(const mt_bake_request *request) {
    return request->assembly.normals && request->assembly.input_count > 1;
}

#endif
