/* Differences between rgba8 pictures of one size, over red, green and blue. */
#ifndef MT_RENDER_COMPARE_H
#define MT_RENDER_COMPARE_H

#include "multum/texture.h"

/* In 8-bit levels, squared. */
double mt_mean_squared_error(const multum_texture *picture, const multum_texture *reference);

/* The same for each pixel's change from [0] to [1], where it goes further than the reference's or
 * the other way. Blur, which changes too little, is not flicker. */
double mt_mean_squared_flicker(const multum_texture pictures[2],
                               const multum_texture references[2]);

/* In dB, and at most 99. */
double mt_psnr(double mean_squared_error);

/* Replaces the picture by its error: black, through purple and orange, to white at 32 levels or
 * more. */
void mt_paint_error(const multum_texture *picture, const multum_texture *reference);

#endif
