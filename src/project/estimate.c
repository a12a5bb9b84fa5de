#include "project/estimate.h"

#include "base/maths.h"
#include "texture/format.h"

/* In texels of plain filtering. */
enum { BLOCK_COST = 4, HDR_BLOCK_COST = 32 };

mt_task_cost mt_estimate_bake(const mt_call *call, const multum_source *source,
                              const multum_bake_options *options) {
    multum_context context = *call->context;
    context.progress = (multum_progress){0};
    multum_file_info info = {0};
    multum_inspect(&context, source, &info);
    const multum_texture *shape = &info.texture;
    const uint64_t texels =
        (uint64_t)shape->width * shape->height * shape->depth * shape->layers * shape->faces;
    const mt_sample sample = mt_format_of(shape->format)->sample;
    const bool compresses = options->format
                                ? mt_format_of(options->format)->family != MT_FAMILY_PLAIN
                                : options->target;
    const uint64_t block_cost = mt_is_float(sample) ? HDR_BLOCK_COST : BLOCK_COST;
    /* The source, the levels and the blocks; and a normal map with its own levels. */
    const uint64_t copies = options->normal.source.path ? 5 : 3;
    return (mt_task_cost){.texels = texels * (compresses ? block_cost : 1),
                          .bytes =
                              8 * MT_MIB + texels * 4 * (uint64_t)mt_sample_size(sample) * copies};
}
