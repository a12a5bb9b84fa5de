#include "mip/highlight/normal_scale.h"

#include "base/maths.h"
#include "base/scheduler.h"
#include "texture/texel_kernels.h"

#include <math.h>

enum { SPAN = 256, STRIDE = SPAN + MT_MAX_LANES };

typedef struct scaling {
    const struct mt_texel_kernels *texels;
    const mt_image *from, *to;
    mt_coding load;
    float scale;
} scaling;

static void scale_span(const scaling *job, const float *planes, size_t count, uint16_t *out) {
    for (size_t i = 0; i < count; i++, out += 4) {
        const float normal[3] = {planes[i] * job->scale, planes[STRIDE + i] * job->scale,
                                 planes[2 * STRIDE + i]};
        const float length =
            sqrtf(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
        for (int c = 0; c < 3; c++) {
            const float unit = length > 0x1p-40F ? normal[c] / length : (float)(c == 2);
            out[c] = (uint16_t)mt_min_float(unit * 32767.5F + 32768, UINT16_MAX);
        }
        out[3] = UINT16_MAX;
    }
}

static void scale_rows(void *argument, int first_row, int end_row) {
    const scaling *job = argument;
    const size_t width = (size_t)job->from->width;
    const size_t texel_size = mt_format_of(job->from->format)->block_size;
    _Alignas(64) float planes[4 * STRIDE];
    for (int y = first_row; y < end_row; y++) {
        for (size_t x = 0; x < width; x += SPAN) {
            const size_t count = mt_min_size(width - x, SPAN);
            job->texels->load(&job->load, mt_row(job->from, y) + x * texel_size, count, 0,
                              (mt_planes){.data = planes, .stride = STRIDE});
            scale_span(job, planes, count, (uint16_t *)mt_row(job->to, y) + 4 * x);
        }
    }
}

bool mt_scale_normals(mt_call *call, const mt_image *normals, mt_normal_coding coding, float scale,
                      mt_image *scaled) {
    coding.store_length = false;
    const mt_recoding_request request = {
        .from = normals->format,
        .to = MULTUM_FORMAT_RGBA16,
        .guarded = true,
        .normal = coding,
    };
    *scaled = (mt_image){
        .width = normals->width,
        .height = normals->height,
        .format = MULTUM_FORMAT_RGBA16,
    };
    scaling job = {
        .texels = MT_KERNELS(mt_texel_kernels, call->cpu),
        .from = normals,
        .to = scaled,
        .load = mt_plan_recoding(request).load,
        .scale = scale,
    };
    return mt_allocate_image(call, scaled) &&
           mt_for_bands(call, normals->width, normals->height, scale_rows, &job);
}
