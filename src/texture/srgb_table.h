/* Minimax polynomials, each with its constant term first. tools/fit_polynomials.py fits them, and
 * writes this file when given --write. New values change the bytes of outputs. */
#ifndef MT_TEXTURE_SRGB_TABLE_H
#define MT_TEXTURE_SRGB_TABLE_H

/* What the curve adds to its linear toe, over x^2, where x is an 8-bit code less 10.125. */
static const float mt_srgb8_terms[4] = {0.0300314262F, 0.000125116497F, -2.34827264e-07F,
                                        2.79386756e-10F};

/* (1 + x)^2.4, for x from 0 to 1. */
static const float mt_srgb_decode_terms[7] = {
    1, 2.39999793F, 1.68005147F, 0.223585867F, -0.0320651328F, 0.00773786639F, -0.0012764826F};

/* x^(1 / 2.4), for x from 1 to 2. */
static const float mt_srgb_encode_fast_terms[5] = {0.408503085F, 0.836398092F, -0.325963447F,
                                                   0.092451996F, -0.0113897269F};

/* (1 + x)^(1 / 2.4), for x from 0 to 1. */
static const float mt_srgb_encode_terms[8] = {1,
                                              0.416664328F,
                                              -0.121460753F,
                                              0.0634837352F,
                                              -0.0382931417F,
                                              0.0212033849F,
                                              -0.00836082604F,
                                              0.00160316075F};

#endif
