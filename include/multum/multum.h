/* Multum makes textures look right at every distance. This header includes all the others.
 *
 * Rules that hold for every function:
 * - A zeroed struct, or NULL in its place, asks for the defaults. Start from `= {0}`: later
 *   versions add fields.
 * - The library never prints, never exits and has no mutable global state. Calls may run at the
 *   same time if they share no context and no output.
 * - A call that fails has released what it allocated and has left existing files whole. */
#ifndef MULTUM_H
#define MULTUM_H

#include "assemble.h"
#include "audit.h"
#include "bake.h"
#include "context.h"
#include "encode.h"
#include "file.h"
#include "format.h"
#include "project.h"
#include "raster.h"
#include "render.h"
#include "sample.h"
#include "scene.h"
#include "stream.h"
#include "texture.h"
#include "view.h"

#endif
