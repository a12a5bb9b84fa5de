/* Reads once what an audit's pairs need of models, instead of once for each pair. */
#ifndef MT_AUDIT_MODELS_H
#define MT_AUDIT_MODELS_H

#include "audit/pairs.h"
#include "import/model/embedded.h"

/* Finds the sources and normal maps that are embedded, and gives atlases their layouts. What cannot
 * be read is left for each pair to refuse. */
bool mt_read_audited_models(mt_call *call, const mt_pairs *pairs, mt_embedded_images *embedded);

#endif
