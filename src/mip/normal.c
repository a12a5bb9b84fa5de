#include "mip/normal.h"

bool mt_fit_normals(mt_call *call, const mt_chain *chain, unsigned *findings) {
    return mt_make_chain(call, chain, findings);
}
