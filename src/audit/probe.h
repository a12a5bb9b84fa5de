/* Lookups in a subject's chains at many points, and the statistics of what they give. */
#ifndef MT_AUDIT_PROBE_H
#define MT_AUDIT_PROBE_H

#include "audit/subject.h"

#include <math.h>

typedef struct mt_points {
    int count;
    float u[MT_POINTS], v[MT_POINTS];
} mt_points;

/* One worker's memory. */
typedef struct mt_probe {
    const mt_subject *subject;
    multum_wrap wrap[2];
    mt_points points;
    float ddx[2][MT_POINTS], ddy[2][MT_POINTS]; /* where the points are pixels */
    mt_values baked, truth, other;              /* for the measures' own use */
    /* Scratch for drawing. */
    mt_points moved;
    mt_values values, normals, towards;
} mt_probe;

mt_probe *mt_make_probes(const mt_subject *subject, int count);

/* `level` counts from the source. Pixels take theirs from the probe's derivatives. */
void mt_fetch(const mt_probe *probe, const mt_audited_chain *chain, const mt_points *points,
              float level, mt_lookup_kind kind, mt_values *values);

/* The baked level and the source's means of that size, at the probe's points. */
void mt_fetch_both(mt_probe *probe, int level, mt_lookup_kind kind);

/* Puts light on the scale that the eye has, at the probe's points. Data stays as it is. */
void mt_to_display(const mt_probe *probe, mt_values *values);

/* Texel (x, y) of a baked level becomes the next point. */
void mt_add_texel(mt_probe *probe, int level, int x, int y);

/* Nothing is drawn from an atlas's gutters, and a bake rewrites them. This drops each run of `run`
 * points unless their texels on a baked level lie inside regions; or on level -1, the points. */
void mt_leave_out_gutters(mt_probe *probe, int level, int run);

/* From 0 to 1, and always the same for the same arguments. */
static inline float mt_chance(int index, int purpose) {
    uint32_t bits = (uint32_t)index * 0x9E3779B9U + (uint32_t)purpose * 0x632BE5ABU + 1;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 15) * 0x2C1B3C6DU;
    return (float)(bits >> 8) * 0x1p-24F;
}

/* A least-squares fit of errors to the pattern that a fault would leave. Other errors, such as
 * those of blocks or of a sharper filter, are unlike the pattern and mostly cancel. */
typedef struct mt_trace {
    double weight, error_by_pattern, pattern_squared, error_squared;
} mt_trace;

static inline void mt_add_to_trace(mt_trace *trace, double weight, double error, double pattern) {
    trace->weight += weight;
    trace->error_by_pattern += weight * error * pattern;
    trace->pattern_squared += weight * pattern * pattern;
    trace->error_squared += weight * error * error;
}

/* The share of the pattern that the errors hold. More than all of it has another cause. */
static inline double mt_trace_share(mt_trace trace) {
    return fmax(fmin(trace.error_by_pattern / (trace.pattern_squared + 1e-9), 1), -1);
}

/* The RMS of the errors that the pattern does not explain, in steps. */
static inline double mt_unexplained_steps(mt_trace trace) {
    const double share = mt_trace_share(trace),
                 rest = trace.error_squared -
                        share * (2 * trace.error_by_pattern - share * trace.pattern_squared);
    return rest > 0 ? 255 * sqrt(rest / trace.weight) : 0;
}

/* The pattern's RMS, in steps. */
static inline double mt_pattern_steps(mt_trace trace) {
    return trace.weight > 0 ? 255 * sqrt(trace.pattern_squared / trace.weight) : 0;
}

static inline double mt_trace_steps(mt_trace trace) {
    return mt_trace_share(trace) * mt_pattern_steps(trace);
}

#endif
