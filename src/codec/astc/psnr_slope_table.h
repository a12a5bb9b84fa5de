/* Written by tools/fit_codecs.c. The decibels that ASTC's PSNR gains for each unit of one over the
 * square root of a block's texels. */
#define MT_ASTC_PSNR_SLOPE 97.0
