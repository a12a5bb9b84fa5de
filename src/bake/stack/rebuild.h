#ifndef MT_BAKE_STACK_REBUILD_H
#define MT_BAKE_STACK_REBUILD_H

#include "bake/files.h"

/* The job is a multum_source: an image, or a texture of any shape, which keeps that shape. */
mt_baker mt_bake_any_file;

#endif
