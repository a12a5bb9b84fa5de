#include "bake/tiling.h"

void mt_detect_tiling(const mt_call *call, const mt_image *image, bool weighted,
                      multum_wrap *wrap_u, multum_wrap *wrap_v) {
    (void)call, (void)image, (void)weighted, (void)wrap_u, (void)wrap_v;
}
