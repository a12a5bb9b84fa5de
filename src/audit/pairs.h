/* Which source goes with which baked file, and with what options. */
#ifndef MT_AUDIT_PAIRS_H
#define MT_AUDIT_PAIRS_H

#include "audit/audit.h"

typedef struct mt_pair {
    multum_audit_entry entry;
    multum_audit_options options;
    /* What became of it. */
    mt_audited result;
    bool has_zstd;
    multum_status status;
    char error[MULTUM_ERROR_SIZE];
} mt_pair;

typedef struct mt_pairs {
    mt_pair *items; /* the call's */
    size_t count;
    bool from_folder;
} mt_pairs;

/* There is at least one pair. */
bool mt_find_pairs(mt_call *call, const char *source, const char *baked,
                   const multum_audit_options *options, mt_pairs *pairs);

#endif
