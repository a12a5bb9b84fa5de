#ifndef MT_AUDIT_REPORT_H
#define MT_AUDIT_REPORT_H

#include "audit/pairs.h"

/* The JSON of docs/audit.md, in the pairs' order; NULL if memory runs out. */
json_t *mt_report_as_json(const mt_pairs *pairs, bool with_pictures);

#endif
