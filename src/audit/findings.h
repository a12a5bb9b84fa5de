/* From figures to findings and notes. */
#ifndef MT_AUDIT_FINDINGS_H
#define MT_AUDIT_FINDINGS_H

#include "audit/measure.h"

/* `mismatch` is mt_detect_reading's result. `levels` has one entry for each baked level. */
void mt_find_faults(const mt_subject *subject, float mismatch, const mt_level_audit *levels,
                    multum_audit_report *report);

/* Notes say how the texture was read and what was not measured. They are no faults. */
void mt_add_notes(const mt_subject *subject, multum_audit_report *report);

static inline bool mt_has_fault(const multum_audit_report *report, multum_fault fault) {
    for (uint32_t i = 0; i < report->finding_count; i++)
        if (report->findings[i].fault == fault)
            return true;
    return false;
}

#endif
