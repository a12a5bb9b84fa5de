/* Parallel-for over items that allocate: each runs as a call of its own. */
#ifndef MT_BASE_SUBCALL_H
#define MT_BASE_SUBCALL_H

#include "base/call.h"

/* Its outcome is the status of `call`. Nothing that it allocates may be used after it returns,
 * unless it is the only item: that one runs on the parent call. */
typedef void mt_subcall(mt_call *call, void *job, int index);

typedef struct mt_subcalls {
    const char *stage;
    int count;
    uint64_t texels; /* the cost of each, as for mt_workers_for */
    uint64_t bytes;  /* about what each allocates */
    bool is_serial;  /* an item cannot use several threads itself */
} mt_subcalls;

/* With a caller's allocator, which only the calling thread may use, they run one after another. */
bool mt_run_subcalls(mt_call *call, mt_subcalls items, mt_subcall *run, void *job);

#endif
