/* One input of a bake: its header, its texels, and what is done about its colour tags. */
#ifndef MT_BAKE_LOAD_SOURCE_H
#define MT_BAKE_LOAD_SOURCE_H

#include "bake/request.h"

typedef struct mt_source {
    const multum_input *input;
    const mt_picture *decoded; /* as in mt_bake_request, or NULL */
    int index;                 /* among the inputs as they were given */
    char label[20];            /* names an input of an assembly that has no path */
    /* With upright sides and no texels. If `converts_space`, it describes the converted colour. */
    mt_picture header;
    bool has_icc_profile;

    /* What reading is to do with the colour. Both start as nothing. */
    mt_profile_use profile_use;
    bool converts_space;

    /* What reading has met. */
    bool profile_differs; /* from sRGB's; known unless the profile is ignored */
    bool turned_upright;
    uint32_t notes; /* MULTUM_NOTE_ bits */
} mt_source;

/* What decoding a texel costs, in texels of plain filtering. */
enum { MT_DECODING_COST = 16 };

/* For errors. NULL for the texels of a 2D bake. */
static inline const char *mt_source_name(const mt_source *source) {
    if (source->input->source.path)
        return source->input->source.path;
    return source->label[0] ? source->label : NULL;
}

/* Whether its texels are the caller's, which must be neither changed nor released. */
static inline bool mt_source_is_borrowed(const mt_source *source) {
    return source->input->image.texels;
}

/* Whether reading it has given texels in the call's memory. */
static inline bool mt_owns_picture(const mt_source *source) {
    return !mt_source_is_borrowed(source) || source->converts_space;
}

/* Colour that names no primaries is taken to have BT.709's. */
static inline multum_primaries mt_primaries_of(const mt_picture *color) {
    return color->primaries == MULTUM_PRIMARIES_NONE ? MULTUM_PRIMARIES_BT709 : color->primaries;
}

/* Whether the picture, if it is colour, has the sRGB curve and not linear light. */
static inline bool mt_holds_srgb(const mt_picture *picture) {
    if (picture->transfer)
        return picture->transfer == MULTUM_TRANSFER_SRGB;
    return !mt_is_float(mt_format_of(picture->image.format)->sample);
}

static inline bool mt_has_alpha(const mt_picture *picture) {
    return mt_format_of(picture->image.format)->channels == (picture->grey ? 2 : 4) &&
           !picture->opaque;
}

/* Whether the options ask for plain floats, which can hold a signed source as it is. */
bool mt_keeps_sign(const multum_bake_options *options);

/* Input `index` of the request, not yet read. */
mt_source mt_source_of(const mt_bake_request *request, int index);

/* Sets the source's header from a picture of it, which need have no texels. */
void mt_set_header(const mt_bake_request *request, const mt_picture *picture, mt_source *source);

/* Reads the header alone. An input that is empty keeps a zeroed one. */
bool mt_read_header(mt_call *call, const mt_bake_request *request, mt_source *source);

/* A source, with its header, for each of the request's inputs. The call owns them. */
mt_source *mt_list_sources(mt_call *call, const mt_bake_request *request);

/* Gives `decoding`, which has its call and callbacks, the source's picture as it is stored. */
bool mt_decode_source(const mt_bake_request *request, const mt_source *source,
                      mt_decoding *decoding);

/* Whether the options leave it to the files to say what their colour values mean. */
static inline bool mt_follows_color_tags(const multum_bake_options *options) {
    return options->transfer == MULTUM_TRANSFER_AUTO ||
           options->transfer == MULTUM_TRANSFER_PROFILE;
}

/* For a source that is known to hold colour: decides what reading does with its tags. */
bool mt_manage_source(mt_call *call, const mt_bake_request *request, mt_source *source);

/* What follows decoding, in this order. The first converts the colour space if the source is to
 * have that done. The second turns inks to RGB, treats the ICC profile, and turns the picture
 * upright. Each may move the texels. */
bool mt_convert_source_space(mt_call *call, const mt_source *source, mt_picture *picture);
bool mt_finish_source(mt_call *call, const mt_bake_request *request, mt_source *source,
                      mt_picture *picture);

/* Decodes, converts and finishes a source whose header has been read. */
bool mt_read_source(mt_call *call, const mt_bake_request *request, mt_source *source,
                    mt_picture *picture);

/* The least sample type that holds the values of both. */
mt_sample mt_wider_sample(mt_sample a, mt_sample b);

#endif
