/* The one way from inputs to a texture: load, analyse, plan, mips, encode. */
#ifndef MT_BAKE_PIPELINE_H
#define MT_BAKE_PIPELINE_H

#include "bake/request.h"

/* The call owns the texture. The report is filled in as far as the bake gets. */
bool mt_bake(mt_call *call, const mt_bake_request *request, multum_texture *texture,
             multum_assembly_report *report);

#endif
