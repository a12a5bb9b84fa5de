/* Tells one fault from all the other errors in a texture.
 *
 * Each fault leaves a known pattern: a halo, say, moves each edge texel towards the hidden colour
 * beside it. We fit error = share * pattern by weighted least squares. Other errors, such as those
 * of block compression or of a sharper filter, are unlike the pattern and mostly cancel. */
#ifndef MT_AUDIT_PATTERN_FIT_H
#define MT_AUDIT_PATTERN_FIT_H

#include <math.h>

/* Weighted sums over the samples so far. Start it zeroed. */
typedef struct mt_pattern_fit {
    double weight, error_by_pattern, pattern_squared, error_squared;
} mt_pattern_fit;

static inline void mt_add_to_fit(mt_pattern_fit *fit, double weight, double error, double pattern) {
    fit->weight += weight;
    fit->error_by_pattern += weight * error * pattern;
    fit->pattern_squared += weight * pattern * pattern;
    fit->error_squared += weight * error * error;
}

/* The fitted share, held to -1..1: an error larger than the whole pattern has another cause. */
static inline double mt_fitted_share(mt_pattern_fit fit) {
    return fmax(fmin(fit.error_by_pattern / (fit.pattern_squared + 1e-9), 1), -1);
}

/* The RMS of the errors that the pattern does not explain, in steps. */
static inline double mt_unexplained_steps(mt_pattern_fit fit) {
    const double share = mt_fitted_share(fit);
    const double rest =
        fit.error_squared - share * (2 * fit.error_by_pattern - share * fit.pattern_squared);
    return rest > 0 ? 255 * sqrt(rest / fit.weight) : 0;
}

/* The pattern's RMS, in steps. */
static inline double mt_pattern_steps(mt_pattern_fit fit) {
    return fit.weight > 0 ? 255 * sqrt(fit.pattern_squared / fit.weight) : 0;
}

/* The RMS of the error that the pattern explains, in steps. Negative if the two are opposed. */
static inline double mt_fitted_steps(mt_pattern_fit fit) {
    return mt_fitted_share(fit) * mt_pattern_steps(fit);
}

#endif
