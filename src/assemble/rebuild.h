#ifndef MT_ASSEMBLE_REBUILD_H
#define MT_ASSEMBLE_REBUILD_H

#include "bake/files.h"
#include "multum/assemble.h"

/* As multum_assemble; the call owns the texture. */
bool mt_assemble(mt_call *call, const multum_assembly *assembly, const multum_bake_options *options,
                 multum_texture *texture, multum_assembly_report *report);

/* Bakes the file that the job names: an image, or a texture of any shape, which keeps that shape.
 */
mt_baker mt_bake_any_file;

#endif
