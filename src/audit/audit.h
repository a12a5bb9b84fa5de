/* The audit of one texture. */
#ifndef MT_AUDIT_AUDIT_H
#define MT_AUDIT_AUDIT_H

#include "audit/subject.h"

#include <jansson.h>

/* The report, and what a command that fixes its findings needs to know besides. */
typedef struct mt_audited {
    multum_audit_report report;
    mt_reading reading;
    multum_meaning channels[4];
    bool is_smaller, is_stretched; /* than the source; stretched: no level of that has its size */
    bool widens;                   /* its roughness should be widened by the options' normal map */
    json_t *pictures;              /* if wanted; the caller releases them */
} mt_audited;

typedef struct mt_audit_request {
    const multum_input *source;
    const multum_texture *baked;
    const char *baked_path; /* for errors, or NULL */
    bool states_transfer;   /* the lack of an sRGB tag means linear */
    bool wants_pictures;
    const multum_audit_options *options;
} mt_audit_request;

bool mt_check_audit_options(mt_call *call, const multum_audit_options *options);

/* Why a texture of this shape cannot be audited with these options, or NULL. */
const char *mt_unfit_for_audit(const multum_texture *shape, const multum_audit_options *options);

bool mt_audit(mt_call *call, const mt_audit_request *request, mt_audited *result);

#endif
