/* Files often do not say how their texels are stored, or say it wrongly. Level 0 shows it. */
#ifndef MT_AUDIT_READING_H
#define MT_AUDIT_READING_H

#include "audit/probe.h"

/* What the file says, or the user, who may know that it is `premultiplied`. */
mt_reading mt_stated_reading(const mt_subject *subject, bool premultiplied);

/* Sets the reading of the subject's baked chain. Returns the error that is left, in units of the
 * source's own deviation: from 1 up, the texture shows something else. */
float mt_settle_reading(mt_subject *subject, mt_probe *probe, bool premultiplied);

#endif
