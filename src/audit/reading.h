/* Files often do not say how their texels are stored, or say it wrongly. Level 0 shows it. */
#ifndef MT_AUDIT_READING_H
#define MT_AUDIT_READING_H

#include "audit/workspace.h"

/* The reading that the file states. `premultiplied` is what the user says, beyond that. */
mt_reading mt_stated_reading(const mt_subject *subject, bool premultiplied);

/* Sets the reading of the subject's baked chain to the one that fits best. Returns the mismatch:
 * the RMS error that is left, over the source's standard deviation. From 1 up, it is another
 * picture. */
float mt_detect_reading(mt_subject *subject, mt_workspace *work, bool premultiplied);

#endif
