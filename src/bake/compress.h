/* From a texture's plain levels to the blocks that its plan asks for. */
#ifndef MT_BAKE_COMPRESS_H
#define MT_BAKE_COMPRESS_H

#include "bake/plan.h"

/* `texture` is `plain` itself if the plan has no blocks. */
bool mt_compress(mt_call *call, const mt_plan *plan, const multum_texture *plain,
                 multum_texture *texture, multum_bake_report *report);

#endif
