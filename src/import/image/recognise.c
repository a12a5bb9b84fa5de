/* Tells the formats of source images apart by their first bytes. */
#include "base/ascii.h"
#include "base/path.h"
#include "import/image/image.h"

typedef struct signature {
    const char *bytes; /* '?' stands for any byte */
    size_t size;
} signature;

/* clang-format off */
#define SIGNATURE(text) {text, sizeof(text) - 1}

static const struct {
    signature signature;
    mt_image_decoder decoder;
} readable[] = {
    /* signature                  name        decode */
    {SIGNATURE("\x89PNG"),       {"png",      mt_decode_png}},
    {SIGNATURE("\xFF\xD8\xFF"),  {"jpeg",     mt_decode_jpeg}},
    {SIGNATURE("RIFF????WEBP"),  {"webp",     mt_decode_webp}},
    {SIGNATURE("v/1\x01"),       {"exr",      mt_decode_exr}},
    {SIGNATURE("#?R"),           {"radiance", mt_decode_radiance}},
    {SIGNATURE("BM"),            {"bmp",      mt_decode_bmp}},
    {SIGNATURE("8BPS"),          {"psd",      mt_decode_psd}},
    {SIGNATURE("II*\0"),         {"tiff",     mt_decode_tiff}},
    {SIGNATURE("MM\0*"),         {"tiff",     mt_decode_tiff}},
    {SIGNATURE("II+\0"),         {"tiff",     mt_decode_tiff}}, /* BigTIFF */
    {SIGNATURE("MM\0+"),         {"tiff",     mt_decode_tiff}}};

static const char export_as_png[] = "export it as PNG, or EXR for floats";

/* Files that are often taken for ones that we read. */
static const struct {
    signature signature;
    const char *name, *fix;
} refused[] = {
    /* signature                           name                    fix */
    {SIGNATURE("GIF8"),                    "a GIF",                export_as_png},
    {SIGNATURE("????ftyp"),                "an AVIF or HEIF file", export_as_png},
    {SIGNATURE("version https://git-lfs"), "a Git LFS pointer",    "run `git lfs pull`"}};
/* clang-format on */

static bool matches(signature wanted, const char *start, size_t size) {
    for (size_t i = 0; i < wanted.size; i++)
        if (i >= size || (wanted.bytes[i] != '?' && wanted.bytes[i] != start[i]))
            return false;
    return true;
}

bool mt_recognise_image(const mt_input *input, const char *path, mt_image_decoder *decoder) {
    char start[32];
    const size_t size = mt_read_some(input, 0, start, sizeof start);
    for (size_t i = 0; i < MT_COUNT(readable); i++) {
        if (matches(readable[i].signature, start, size)) {
            *decoder = readable[i].decoder;
            return true;
        }
    }
    for (size_t i = 0; i < MT_COUNT(refused); i++)
        if (matches(refused[i].signature, start, size))
            return MT_FAIL(input->call, UNSUPPORTED, "is %s, which this version cannot read; %s",
                           refused[i].name, refused[i].fix);
    /* TGA has no signature, so it goes by its name; bytes without one are given a try. */
    if (!path || mt_same_folded(mt_extension(path), ".tga")) {
        *decoder = (mt_image_decoder){.name = "tga", .decode = mt_decode_tga};
        return true;
    }
    return MT_FAIL(
        input->call, UNSUPPORTED,
        "is not a PNG, JPEG, WebP, TGA, BMP, PSD, TIFF, Radiance, EXR, KTX, DDS or .astc file; %s",
        export_as_png);
}
