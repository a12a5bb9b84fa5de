/* Allocation under the caller's allocator and memory cap. A call owns its blocks, and only the
 * thread that runs it may allocate through it: a task, which allocates, is a call of its own. */
#ifndef MT_BASE_MEMORY_H
#define MT_BASE_MEMORY_H

#include "base/call.h"

#define MT_CACHE_LINE 64

/* Fails the call if `size` more bytes would pass the cap. */
bool mt_check_room(mt_call *call, uint64_t size);

/* Aligned to a cache line, and owned by the call. The first is not initialised. */
void *mt_allocate(mt_call *call, uint64_t size);
void *mt_allocate_zeroed(mt_call *call, uint64_t size);

/* Release a block before the call ends, or move it to a list that outlives the call. Both ignore
 * a pointer that is not the start of one of the call's blocks. */
void mt_release(mt_call *call, const void *data);
void mt_hand_over(mt_call *call, const void *data, struct multum_memory **list);

/* Moves all of one call's blocks to another. */
void mt_adopt_all(mt_call *call, mt_call *from);

void mt_release_list(struct multum_memory *list);

/* Asks the system for a block's pages now. Safe while another thread writes to them. */
void mt_prefault(const void *data, size_t size);

/* For a decoder whose malloc hook takes no context: blocks that no call owns yet. */
void *mt_allocate_unowned(size_t size);
void mt_release_unowned(void *data);
void mt_adopt(mt_call *call, void *data);

#endif
