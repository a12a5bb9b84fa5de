#ifndef MT_BAKE_STACK_ASSEMBLE_H
#define MT_BAKE_STACK_ASSEMBLE_H

#include "import/image/image.h"
#include "multum/assemble.h"

/* As multum_assemble; the call owns the texture. `decoded` is NULL, or has for each input
 * the picture that its texels are, with what its file said of them. */
bool mt_assemble(mt_call *call, const multum_assembly *assembly, const mt_picture *decoded,
                 const multum_bake_options *options, multum_texture *texture,
                 multum_assembly_report *report);

#endif
