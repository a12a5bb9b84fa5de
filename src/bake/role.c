/* Tells data from colour by the words that end a file's name. Treating a normal or roughness map as
 * colour would bend its values, and would apply any profile that an editor left in it. */
#include "bake/role.h"

#include "file/path.h"

#include <ctype.h>
#include <strings.h>

typedef struct word {
    const char *start;
    size_t length;
} word;

/* The last run of letters before `end`. A capital starts a word, as in "metallicRoughness". */
static word word_before(const char *name, const char *end) {
    while (end > name && !isalpha((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > name && isalpha((unsigned char)start[-1]) &&
           !(start < end && isupper((unsigned char)start[0]) && islower((unsigned char)start[-1])))
        start--;
    return (word){start, (size_t)(end - start)};
}

/* `list` has a space after each word. */
static bool is_among(word w, const char *list) {
    for (; *list; list = strchr(list, ' ') + 1)
        if (strncasecmp(list, w.start, w.length) == 0 && list[w.length] == ' ')
            return true;
    return false;
}

static bool is_named_as_data(const char *path) {
    static const char data_words[] = "normal normals normalmap normalgl normaldx nor nrm norm "
                                     "roughness gloss glossiness smoothness "
                                     "metallic metalness metallicroughness occlusion "
                                     "ambientocclusion ao height heightmap displacement disp bump ";
    /* These are data only as a suffix: "arm.png" and "mask.png" may well be pictures. */
    static const char suffixes[] = "n orm arm rma mra rough ";
    /* These say nothing, as in "brick_nor_gl_1k" and "NormalMap". */
    static const char trailers[] =
        "k gl dx ogl opengl open directx direct x map tex texture bit png jpg ";
    const char *name = mt_file_name(path);
    word w = word_before(name, mt_extension(path));
    while (w.length && is_among(w, trailers))
        w = word_before(name, w.start);
    return w.length && (is_among(w, data_words) || (w.start > name && is_among(w, suffixes)));
}

static multum_role choose_role(const mt_picture *picture, const char *path, const char **reason) {
    const mt_format *format = mt_format_of(picture->image.format);
    const bool says_color = picture->transfer == MULTUM_TRANSFER_SRGB;
    *reason = picture->says_data                                 ? "marked as not colour"
              : says_color                                       ? NULL
              : path && is_named_as_data(path)                   ? "by its name"
              : format->channels < 3 && !picture->grey           ? "one or two channels"
              : format->channels == 1 && format->sample != MT_U8 ? "deep grey"
                                                                 : NULL;
    if (*reason)
        return MULTUM_ROLE_DATA;
    *reason = mt_is_float(format->sample) ? "floats" : "no sign of data";
    return mt_is_float(format->sample) ? MULTUM_ROLE_HDR : MULTUM_ROLE_COLOR;
}

const char *mt_settle_role(const mt_picture *picture, const char *path, const mt_survey *survey,
                           multum_bake_options *options) {
    const char *reason = NULL;
    (void)survey;
    if (options->role)
        return NULL;
    options->role = choose_role(picture, path, &reason);
    if (options->role == MULTUM_ROLE_DATA &&
        (options->premultiply || options->transfer == MULTUM_TRANSFER_SRGB))
        options->role = MULTUM_ROLE_COLOR, reason = "by the other options";
    return reason;
}
