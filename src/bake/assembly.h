/* What can be said of a multum_assembly before any of its inputs is read. */
#ifndef MT_BAKE_ASSEMBLY_H
#define MT_BAKE_ASSEMBLY_H

#include "bake/request.h"

/* Checks an assembly and its options, either of which may be NULL, and makes a request of them. */
bool mt_request_assembly(mt_call *call, const multum_assembly *assembly,
                         const multum_bake_options *options, mt_bake_request *request);

#endif
