/* ICC profiles and CMYK inks to sRGB, or floats to its linear light, through Little CMS, the way
 * image editors do it by default: relative colorimetric with black point compensation. */
#include "base/scheduler.h"
#include "import/image/image.h"

#include <lcms2.h>
#include <stdlib.h>

typedef struct conversion {
    cmsContext context;
    cmsHPROFILE from, to;
    cmsHTRANSFORM transform;
    const mt_picture *picture;
} conversion;

static cmsHTRANSFORM new_transform(const conversion *job, cmsUInt32Number from, cmsUInt32Number to,
                                   cmsUInt32Number flags) {
    return cmsCreateTransformTHR(job->context, job->from, from, job->to, to,
                                 INTENT_RELATIVE_COLORIMETRIC,
                                 flags | cmsFLAGS_BLACKPOINTCOMPENSATION | cmsFLAGS_NOCACHE);
}

static cmsHPROFILE new_srgb_profile(cmsContext context, bool grey, bool linear) {
    if (!grey && !linear)
        return cmsCreate_sRGBProfileTHR(context);
    static const double srgb[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    static const cmsCIExyY white = {.x = 0.3127, .y = 0.3290, .Y = 1};
    static const cmsCIExyYTRIPLE primaries = {
        .Red = {0.64, 0.33, 1}, .Green = {0.30, 0.60, 1}, .Blue = {0.15, 0.06, 1}};
    cmsToneCurve *curve =
        linear ? cmsBuildGamma(context, 1) : cmsBuildParametricToneCurve(context, 4, srgb);
    if (!curve)
        return NULL;
    cmsHPROFILE profile = grey ? cmsCreateGrayProfileTHR(context, cmsD50_xyY(), curve)
                               : cmsCreateRGBProfileTHR(context, &white, &primaries,
                                                        (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return profile;
}

static cmsUInt32Number pixel_type(const mt_format *format) {
    const cmsUInt32Number colors = format->channels == 4 ? 3 : 1;
    return COLORSPACE_SH(colors == 3 ? PT_RGB : PT_GRAY) | CHANNELS_SH(colors) |
           EXTRA_SH(format->channels - colors) | FLOAT_SH(mt_is_float(format->sample)) |
           BYTES_SH(mt_sample_size(format->sample));
}

/* There are many sRGB profiles. They differ by rounding, which must not touch the texels. */
static bool changes_colors(const conversion *job, bool grey) {
    /* The test colours are every grey, and a lattice of STEPS on each side. */
    enum { STEPS = 6, COUNT = STEPS * STEPS * STEPS + 256, TOLERANCE = 2 };
    uint8_t before[COUNT * 3], after[COUNT * 3];
    for (int i = 0; i < COUNT; i++)
        for (int channel = 0, rest = i - 256; channel < 3; channel++, rest /= STEPS)
            before[3 * i + channel] = (uint8_t)(i < 256 ? i : 30 + rest % STEPS * 45);
    const cmsUInt32Number type = grey ? TYPE_GRAY_8 : TYPE_RGB_8;
    cmsHTRANSFORM test = new_transform(job, type, type, cmsFLAGS_NOOPTIMIZE);
    if (!test)
        return false;
    cmsDoTransform(test, before, after, grey ? COUNT * 3 : COUNT);
    cmsDeleteTransform(test);
    for (int i = 0; i < COUNT * 3; i++)
        if (abs(after[i] - before[i]) > TOLERANCE)
            return true;
    return false;
}

/* Leaves the transform NULL for a profile that is sRGB, unreadable, or not for this kind of
 * picture, all of which viewers show as sRGB. */
static void plan_transform(conversion *job) {
    const mt_picture *picture = job->picture;
    const mt_format *format = mt_format_of(picture->image.format);
    cmsColorSpaceSignature space = picture->grey ? cmsSigGrayData : cmsSigRgbData;
    if (picture->cmyk)
        space = cmsSigCmykData;
    job->from = cmsOpenProfileFromMemTHR(job->context, picture->profile,
                                         (cmsUInt32Number)picture->profile_size);
    job->to = new_srgb_profile(job->context, picture->grey, mt_is_float(format->sample));
    if (!job->from || !job->to || cmsGetColorSpace(job->from) != space)
        return;
    if (picture->cmyk) {
        job->transform = new_transform(job, TYPE_CMYK_8_REV, TYPE_RGBA_8, 0);
    } else if (changes_colors(job, picture->grey)) {
        const bool deep = format->sample != MT_U8;
        const cmsUInt32Number type = pixel_type(format);
        /* The library's shortcuts are good to 8 bits only. */
        job->transform = new_transform(job, type, type, deep ? cmsFLAGS_NOOPTIMIZE : 0);
    }
}

static void convert_band(void *argument, int first_row, int end_row) {
    const conversion *job = argument;
    const mt_image *image = &job->picture->image;
    for (int y = first_row; y < end_row; y++) {
        uint8_t *row = mt_row(image, y);
        uint8_t *end = row + image->pitch;
        if (job->transform)
            cmsDoTransform(job->transform, row, row, (cmsUInt32Number)image->width);
        for (uint8_t *texel = row; job->picture->cmyk && texel < end; texel += 4) {
            for (int channel = 0; !job->transform && channel < 3; channel++)
                texel[channel] = (uint8_t)((texel[channel] * texel[3] + 127) / 255);
            texel[3] = 255;
        }
    }
}

bool mt_convert_to_rgb(mt_call *call, mt_picture *picture, mt_profile_use use, bool *differs) {
    conversion job = {.picture = picture};
    if (use != MT_IGNORE_PROFILE && picture->profile) {
        job.context = cmsCreateContext(NULL, NULL);
        if (!job.context)
            return MT_FAIL(call, MEMORY, "out of memory reading the colour profile");
        plan_transform(&job);
    }
    *differs = job.transform != NULL;
    if ((job.transform && use == MT_APPLY_PROFILE) || picture->cmyk)
        mt_for_bands(call, picture->image.width, picture->image.height, convert_band, &job);
    picture->cmyk = false;
    if (job.transform)
        cmsDeleteTransform(job.transform);
    if (job.from)
        cmsCloseProfile(job.from);
    if (job.to)
        cmsCloseProfile(job.to);
    if (job.context)
        cmsDeleteContext(job.context);
    return mt_ok(call);
}
