/* Minimax polynomials, each with its constant term first. tools/fit_polynomials.py fits them, and
 * writes this file when given --write. New values change the bytes of outputs. */
#ifndef MT_BASE_VECTOR_MATHS_TABLE_H
#define MT_BASE_VECTOR_MATHS_TABLE_H

/* log2(1 + x) / x, for x from 0 to 1. */
static const float mt_log2_terms[5] = {1.44191704F, -0.70909647F, 0.415606133F, -0.193575788F,
                                       0.0451490839F};

/* 2^x, for x from 0 to 1. */
static const float mt_exp2_terms[5] = {1, 0.693032121F, 0.241379764F, 0.0520323682F, 0.0135557474F};

#endif
