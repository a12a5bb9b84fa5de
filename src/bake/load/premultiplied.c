#include "bake/load/premultiplied.h"

#include "base/memory.h"
#include "texture/convert.h"

static bool divide_rgba(mt_call *call, const mt_image *image) {
    const mt_recoding divide = mt_plan_recoding((mt_recoding_request){
        .from = image->format, .to = image->format, .weighting = MT_WEIGHT_DIVIDE});
    return mt_convert(call, image, image, &divide);
}

bool mt_divide_by_alpha(mt_call *call, const mt_image *image) {
    const mt_format *format = mt_format_of(image->format);
    if (format->channels == 4)
        return divide_rgba(call, image);
    mt_image rgba = *image;
    rgba.format = mt_plain_format(format->sample, 4);
    if (!mt_allocate_image(call, &rgba))
        return false;
    const bool done = mt_rearrange(call, image, &rgba, (mt_swizzle){{0, 0, 0, 1}}) &&
                      divide_rgba(call, &rgba) &&
                      mt_rearrange(call, &rgba, image, (mt_swizzle){{0, 3}});
    mt_release(call, rgba.data);
    return done;
}
