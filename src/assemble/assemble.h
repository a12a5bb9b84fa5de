#ifndef MT_ASSEMBLE_ASSEMBLE_H
#define MT_ASSEMBLE_ASSEMBLE_H

#include "base/call.h"
#include "multum/assemble.h"

/* As multum_assemble; the call owns the texture. */
bool mt_assemble(mt_call *call, const multum_assembly *assembly, const multum_bake_options *options,
                 multum_texture *texture, multum_assembly_report *report);

#endif
