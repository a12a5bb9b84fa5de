/* The rasteriser's entry point within the library. raster.c gives the overview. */
#ifndef MT_RENDER_RASTER_H
#define MT_RENDER_RASTER_H

#include "base/call.h"
#include "multum/raster.h"

/* As multum_rasterize, on a checked texture. */
bool mt_rasterize(mt_call *call, const multum_pass *pass, const multum_texture *target);

/* Refuses a picture over MULTUM_MAX_FRAME_SIDE. */
bool mt_check_frame_size(mt_call *call, uint32_t width, uint32_t height);

#endif
