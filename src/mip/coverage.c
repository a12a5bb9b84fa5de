#include "mip/coverage.h"

bool mt_keep_coverage(mt_call *call, const mt_pyramid *pyramid, int channel, float cutoff) {
    (void)pyramid, (void)channel, (void)cutoff;
    return MT_FAIL(call, UNSUPPORTED, "this version cannot keep coverage; use --role color");
}
