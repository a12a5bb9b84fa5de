/* The colour model, primaries and transfer function of a KTX2's data format descriptor, by their
 * numbers in the Khronos Data Format Specification 1.4. */
#include "container/ktx2.h"

/* clang-format off */
static const mt_color_space transfers[] = {
    [0]  = {.name = "with no transfer function", .transfer = MT_TRANSFER_SRGB},
    [1]  = {.name = "linear",        .transfer = MT_TRANSFER_LINEAR},
    [2]  = {.name = "sRGB",          .transfer = MT_TRANSFER_SRGB},
    [3]  = {.name = "BT.709",        .transfer = MT_TRANSFER_BT709},
    [4]  = {.name = "NTSC",          .transfer = MT_TRANSFER_GAMMA, .gamma = 2.2F},
    [5]  = {.name = "S-Log",         .transfer = MT_TRANSFER_UNSUPPORTED},
    [6]  = {.name = "S-Log2",        .transfer = MT_TRANSFER_UNSUPPORTED},
    [7]  = {.name = "BT.1886",       .transfer = MT_TRANSFER_GAMMA, .gamma = 2.4F},
    [8]  = {.name = "HLG OETF",      .transfer = MT_TRANSFER_HLG_SCENE},
    [9]  = {.name = "HLG EOTF",      .transfer = MT_TRANSFER_HLG_DISPLAY},
    [10] = {.name = "PQ",            .transfer = MT_TRANSFER_PQ},
    [11] = {.name = "PQ OETF",       .transfer = MT_TRANSFER_UNSUPPORTED},
    [12] = {.name = "DCI-P3",        .transfer = MT_TRANSFER_GAMMA, .gamma = 2.6F},
    [13] = {.name = "PAL OETF",      .transfer = MT_TRANSFER_UNSUPPORTED},
    [14] = {.name = "PAL 625",       .transfer = MT_TRANSFER_GAMMA, .gamma = 2.8F},
    [15] = {.name = "ST 240",        .transfer = MT_TRANSFER_ST240},
    [16] = {.name = "ACEScc",        .transfer = MT_TRANSFER_ACESCC},
    [17] = {.name = "ACEScct",       .transfer = MT_TRANSFER_ACESCCT},
    [18] = {.name = "Adobe RGB",     .transfer = MT_TRANSFER_GAMMA, .gamma = 563 / 256.0F},
    [19] = {.name = "HLG OETF 0-12", .transfer = MT_TRANSFER_HLG_SCENE}};

static const struct {
    mt_gamut gamut;
    const char *name;
} primaries[] = {
    [0]  = {MT_GAMUT_UNSPECIFIED},
    [1]  = {MT_GAMUT_BT709},
    [2]  = {MT_GAMUT_BT601_EBU,   "with BT.601 EBU primaries"},
    [3]  = {MT_GAMUT_BT601_SMPTE, "with BT.601 SMPTE primaries"},
    [4]  = {MT_GAMUT_BT2020},
    [5]  = {MT_GAMUT_CIE_XYZ,     "CIE XYZ"},
    [6]  = {MT_GAMUT_ACES_AP0},
    [7]  = {MT_GAMUT_ACES_AP1},
    [8]  = {MT_GAMUT_NTSC_1953,   "with NTSC 1953 primaries"},
    [9]  = {MT_GAMUT_PAL_525,     "with PAL 525 primaries"},
    [10] = {MT_GAMUT_DISPLAY_P3},
    [11] = {MT_GAMUT_ADOBE_RGB,   "with Adobe RGB primaries"}};

static const char *const models[] = {
    [2]  = "YUV",   [3]  = "YIQ",      [4]  = "Lab",  [5] = "CMYK", [6] = "XYZW", [7] = "HSV",
    [8]  = "HSL",   [9]  = "HSV",      [10] = "HSL",  [11] = "YCgCo", [12] = "YcCbcCrc",
    [13] = "ICtCp", [14] = "CIE XYZ",  [15] = "CIE xyY"};
/* clang-format on */

static mt_color_space unsupported(const char *name) {
    return (mt_color_space){.name = name, .transfer = MT_TRANSFER_UNSUPPORTED};
}

/* Its name is NULL if a multum_texture can say as much. */
static mt_color_space find_color_space(const mt_ktx2_descriptor *descriptor,
                                       const multum_texture *texture) {
    if (descriptor->model < MT_COUNT(models) && models[descriptor->model] &&
        descriptor->model != MT_DF_MODEL_XYZW)
        return unsupported(models[descriptor->model]);
    if (descriptor->transfer >= MT_COUNT(transfers))
        return unsupported("with an unknown transfer function");
    if (descriptor->primaries >= MT_COUNT(primaries))
        return unsupported("with unknown primaries");
    mt_color_space space = transfers[descriptor->transfer];
    space.chromaticities = mt_chromaticities_of(primaries[descriptor->primaries].gamut);
    if (descriptor->transfer > MT_DF_TRANSFER_SRGB)
        return space;
    space.name = primaries[descriptor->primaries].name;
    if (texture->srgb)
        space.transfer = MT_TRANSFER_SRGB;
    else if (mt_is_float(mt_format_of(texture->format)->sample))
        space.transfer = MT_TRANSFER_LINEAR;
    return space;
}

void mt_apply_ktx2_color(const mt_ktx2_descriptor *descriptor, mt_contents *contents) {
    multum_texture *texture = &contents->info.texture;
    texture->srgb |= descriptor->transfer == MT_DF_TRANSFER_SRGB;
    texture->premultiplied = descriptor->flags & MT_DF_PREMULTIPLIED;
    contents->states_transfer = descriptor->transfer != 0;
    contents->color_space = find_color_space(descriptor, texture);
    contents->info.color_space = contents->color_space.name;
    const mt_gamut gamut = descriptor->primaries < MT_COUNT(primaries)
                               ? primaries[descriptor->primaries].gamut
                               : MT_GAMUT_UNSPECIFIED;
    const bool holds_vectors =
        descriptor->model == MT_DF_MODEL_XYZW || mt_is_snorm(texture->format);
    texture->primaries = gamut <= MT_GAMUT_ACES_AP1 && !holds_vectors ? (multum_primaries)gamut
                                                                      : MULTUM_PRIMARIES_NONE;
}
