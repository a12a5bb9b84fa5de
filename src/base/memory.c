#include "base/memory.h"

#include "base/machine.h"
#include "base/maths.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#ifndef _WIN32
#include <sys/mman.h>
#include <unistd.h>
#endif

/* Stands just before each block's data. */
typedef struct multum_memory {
    struct multum_memory *next;
    void *start;
    size_t size;
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} block;

enum { OVERHEAD = sizeof(block) + MT_CACHE_LINE };

static void *default_allocate(void *user, size_t size) {
    (void)user;
#ifdef MADV_HUGEPAGE
    /* Faulting in a texture 4 KiB at a time costs more than filtering it. */
    const size_t huge_page = 2 * MT_MIB;
    if (size >= huge_page) {
        void *memory = aligned_alloc(huge_page, mt_round_up(size, huge_page));
        if (memory)
            madvise(memory, mt_round_up(size, huge_page), MADV_HUGEPAGE);
        return memory;
    }
#endif
    return malloc(size);
}

static void default_release(void *user, void *memory, size_t size) {
    (void)user;
    (void)size;
    free(memory);
}

static const multum_allocator default_allocator = {.allocate = default_allocate,
                                                   .release = default_release};

static block *block_of(void *data) {
    return (block *)data - 1;
}

static void *new_block(const multum_allocator *allocator, size_t size) {
    char *start =
        size <= SIZE_MAX / 2 ? allocator->allocate(allocator->user, size + OVERHEAD) : NULL;
    if (!start)
        return NULL;
    char *data = start + OVERHEAD - ((uintptr_t)start + OVERHEAD) % MT_CACHE_LINE;
    *block_of(data) = (block){
        .start = start, .size = size, .release = allocator->release, .user = allocator->user};
    return data;
}

static uint64_t mebibytes(uint64_t bytes) {
    return bytes / MT_MIB + (bytes % MT_MIB != 0);
}

bool mt_check_room(mt_call *call, uint64_t size) {
    const uint64_t total = size > UINT64_MAX / 2 ? size : call->memory_used + size;
    uint64_t limit = call->context->memory_limit;
    if (!limit) {
        if (total <= 64 * MT_MIB) /* spares small jobs a system call */
            return true;
        if (!call->machine_memory)
            call->machine_memory = mt_machine_memory();
        limit = call->machine_memory;
    }
    if (total <= limit)
        return true;
    return MT_FAIL(call, LIMIT,
                   "needs %" PRIu64 " MiB of memory, over the cap of %" PRIu64
                   " MiB; raise --max-memory or use a smaller image",
                   mebibytes(total), limit / MT_MIB);
}

void *mt_allocate(mt_call *call, uint64_t size) {
    if (!mt_check_room(call, size))
        return NULL;
    const multum_allocator *given = &call->context->allocator;
    void *data = new_block(given->allocate ? given : &default_allocator, (size_t)size);
    if (data)
        mt_adopt(call, data);
    else
        mt_record_error(call, MULTUM_ERROR_MEMORY,
                        "out of memory allocating %" PRIu64
                        " MiB; free some or use a smaller image",
                        mebibytes(size));
    return data;
}

void *mt_allocate_zeroed(mt_call *call, uint64_t size) {
    void *data = mt_allocate(call, size);
    return data ? memset(data, 0, (size_t)size) : NULL;
}

void mt_hand_over(mt_call *call, const void *data, struct multum_memory **list) {
    if (!data)
        return;
    block **link = &call->blocks;
    while (*link && (void *)(*link + 1) != data)
        link = &(*link)->next;
    block *moved = *link;
    if (!moved)
        return;
    *link = moved->next;
    call->memory_used -= moved->size;
    moved->next = *list;
    *list = moved;
}

void mt_release(mt_call *call, const void *data) {
    block *list = NULL;
    mt_hand_over(call, data, &list);
    mt_release_list(list);
}

void mt_release_list(struct multum_memory *list) {
    while (list) {
        const block header = *list;
        header.release(header.user, header.start, header.size + OVERHEAD);
        list = header.next;
    }
}

void mt_prefault(const void *data, size_t size) {
#ifdef MADV_POPULATE_WRITE
    /* In pieces, because each call holds a lock that the other threads' allocations wait for. */
    const size_t skipped = -(uintptr_t)data % (size_t)sysconf(_SC_PAGESIZE), piece = 2 * MT_MIB;
    for (size_t at = skipped; at + piece <= size; at += piece)
        madvise((char *)data + at, piece, MADV_POPULATE_WRITE);
#else
    (void)data;
    (void)size;
#endif
}

void *mt_allocate_unowned(size_t size) {
    return new_block(&default_allocator, size);
}

void mt_release_unowned(void *data) {
    if (data)
        mt_release_list(block_of(data));
}

void mt_adopt(mt_call *call, void *data) {
    block *adopted = block_of(data);
    adopted->next = call->blocks;
    call->blocks = adopted;
    call->memory_used += adopted->size;
}

void mt_adopt_all(mt_call *call, mt_call *from) {
    while (from->blocks) {
        block *moved = from->blocks;
        from->blocks = moved->next;
        mt_adopt(call, moved + 1);
    }
    from->memory_used = 0;
}
