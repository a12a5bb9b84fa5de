/* Auditing: what a GPU would draw from any tool's texture, against the image that it was made from.
 * docs/audit.md defines each figure and its limit. */
#ifndef MULTUM_AUDIT_H
#define MULTUM_AUDIT_H

#include "bake.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct multum_audit_options {
    /* How the texture is meant to be used. These count: role, cutoff, the wraps, detect_wrap,
     * channels, swizzle, alpha, transfer and ignore_orientation; normal, without which lost
     * roughness is not measured; atlas, without which bleed is not; and premultiply, for a file
     * that does not say so. */
    multum_bake_options meant;
    bool has_layer; /* an array or a cube is refused without one */
    uint32_t layer; /* the image that the source shows; a cube counts as six */
} multum_audit_options;

/* What is measured on each level. A step is 1/255 of white, in sRGB for colour. */
typedef enum multum_figure {
    MULTUM_FIGURE_DRAWN,         /* dB of trilinear lookups from this level to the next */
    MULTUM_FIGURE_COMPRESSION,   /* steps RMS from the source, on level 0 */
    MULTUM_FIGURE_BRIGHTNESS,    /* steps that the mean has risen */
    MULTUM_FIGURE_HALO,          /* steps that edges lean to hidden colour or to black */
    MULTUM_FIGURE_COVERAGE,      /* points of the area gained at the alpha test */
    MULTUM_FIGURE_NORMAL_LENGTH, /* percent by which normals are shorter than 1 */
    MULTUM_FIGURE_NORMAL_ANGLE,  /* mean degrees from the source's mean normal */
    MULTUM_FIGURE_ROUGHNESS,     /* steps of widening that are missing */
    MULTUM_FIGURE_CROSSTALK,     /* steps that a channel is moved by the others */
    MULTUM_FIGURE_BLEED,         /* steps that a region's rim leans to what lies outside */
    MULTUM_FIGURE_SEAM,          /* steps of error along the texture's edges */
    MULTUM_FIGURE_COUNT
} multum_figure;

typedef enum multum_fault {
    MULTUM_FAULT_MISMATCH, /* the texture does not show the source */
    MULTUM_FAULT_COMPRESSION,
    MULTUM_FAULT_BRIGHTNESS,
    MULTUM_FAULT_HALO,
    MULTUM_FAULT_COVERAGE,
    MULTUM_FAULT_NORMAL_LENGTH,
    MULTUM_FAULT_NORMAL_ANGLE,
    MULTUM_FAULT_ROUGHNESS,
    MULTUM_FAULT_CROSSTALK,
    MULTUM_FAULT_BLEED,
    MULTUM_FAULT_SEAM,
    MULTUM_FAULT_SRGB_TAG,
    MULTUM_FAULT_SHORT_CHAIN,
    MULTUM_FAULT_MEMORY,
    MULTUM_FAULT_COUNT
} multum_fault;

/* Their names in JSON, such as "normal_length"; NULL past the last. */
MULTUM_API const char *multum_figure_name(multum_figure figure);
MULTUM_API const char *multum_fault_name(multum_fault fault);

typedef struct multum_audit_level {
    float figures[MULTUM_FIGURE_COUNT]; /* NaN where one does not apply */
    float limits[MULTUM_FIGURE_COUNT];  /* a larger magnitude is a finding; NaN: not judged here */
} multum_audit_level;

typedef struct multum_finding {
    multum_fault fault;
    uint32_t level; /* where it is worst */
    float severity; /* times its limit */
    char seen[200]; /* what a player would see, in a sentence or two */
} multum_finding;

#define MULTUM_MAX_NOTES 10

typedef struct multum_audit_report {
    multum_role role;
    multum_wrap wrap_u, wrap_v;
    multum_texture texture; /* the shape only: every `data` is NULL */
    uint64_t bytes;         /* on a GPU */
    float drawn;            /* dB over LOD 0 to 5 */
    float coverage;         /* percent of the source that passes the alpha test, or NaN */
    float coverage_drift;   /* the most points gained or lost, down to a side of 16, or NaN */
    multum_audit_level levels[MULTUM_MAX_LEVELS];
    multum_finding findings[MULTUM_FAULT_COUNT]; /* the worst first */
    uint32_t finding_count;
    const char *notes[MULTUM_MAX_NOTES]; /* constants: how it was read, and what was left out */
    uint32_t note_count;
} multum_audit_report;

/* Audits a texture in memory. Findings are not a failure. Figures come from a fixed sample, so they
 * do not depend on the processor's instruction set or the threads. */
MULTUM_API multum_status multum_audit_texture(multum_context *context, const multum_input *source,
                                              const multum_texture *baked,
                                              const multum_audit_options *options,
                                              multum_audit_report *report);

/* One file's outcome: exactly one of `report`, `error` and `skipped` is set. */
typedef struct multum_audit_entry {
    const char *source, *baked; /* one is NULL if a file has no partner */
    const multum_audit_report *report;
    const char *mend; /* with findings: a POSIX shell command that bakes it again without them */
    const char *error;
    const char *skipped; /* why */
} multum_audit_entry;

typedef struct multum_audit_job {
    /* Two files, or two folders whose files pair by name. If `baked` holds a project's manifest,
     * that gives the pairs and the options that are not set here (the wraps are set unless
     * detect_wrap is), and `source` may be the project's model. */
    const char *source, *baked;
    const char *page; /* optional: the .html file to write */
    /* Optional. Gets the figures as JSON, even if some files failed. Release it with
     * multum_buffer_free. */
    multum_buffer *json;
    /* Optional; called on the calling thread for each file, the worst first, once all are done. */
    void (*finished)(void *user, const multum_audit_entry *entry);
    void *user;
} multum_audit_job;

/* Audits files. One that fails does not stop the others, and the first failure's status is
 * returned. Refuses a page that is one of the inputs. */
MULTUM_API multum_status multum_audit(multum_context *context, const multum_audit_job *job,
                                      const multum_audit_options *options);

#ifdef __cplusplus
}
#endif
#endif
