#include "mip/roughness.h"

bool mt_widen_roughness(mt_call *call, const mt_pyramid *pyramid, int channel,
                        const mt_widening *widening) {
    (void)pyramid, (void)channel, (void)widening;
    return MT_FAIL(call, UNSUPPORTED, "this version cannot widen roughness; leave --normal out");
}
