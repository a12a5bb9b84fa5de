/* Level residency for many textures under one budget. */
#include "multum/stream.h"

#include "base/memory.h"
#include "container/container.h"
#include "import/source.h"
#include "sample/sampled.h"

#include <string.h>

enum { STREAMED_SIDE = 64 };

typedef struct entry {
    multum_sampled sampled; /* first, so that its address is the entry's */
    struct entry *next;
    multum_source source;
    mt_contents contents;
    atomic_uint wanted;
    uint32_t pinned; /* this level and the smaller ones never leave */
    uint32_t asked;  /* the level wanted in this update, */
    uint32_t target; /* and the one that fits */
    uint64_t used_at[MULTUM_MAX_LEVELS];
    char path[];
} entry;

struct multum_streamer {
    size_t budget, resident;
    entry *entries;
    uint64_t updates;
    struct multum_memory *memory;
};

static size_t level_size(const entry *e, uint32_t level) {
    return mt_sampled_level_size(&e->sampled, level);
}

static size_t staging_size(const entry *e, uint32_t level) {
    const multum_file_info *info = &e->contents.info;
    const size_t compressed = e->contents.supercompression != MT_SUPER_NONE && !e->source.data
                                  ? info->stored_sizes[level]
                                  : 0;
    return info->texture.levels[level].size + compressed +
           mt_sampled_staging_size(&e->sampled, level);
}

static bool check_is_ktx2(mt_call *call, const multum_source *source) {
    multum_context inner = *call->context;
    multum_file_info info;
    if (!mt_pass_on(call, multum_inspect(&inner, source, &info), &inner))
        return false;
    call->subject = source->path;
    return strcmp(info.container, "ktx2") == 0 ||
           MT_FAIL(call, UNSUPPORTED, "only KTX2 files can be streamed; bake it first");
}

static bool describe(mt_call *call, const multum_source *source, mt_input *input,
                     mt_contents *contents) {
    memset(contents, 0, sizeof *contents);
    if (!mt_open_source(call, source, input))
        return false;
    if (mt_describe_ktx2(input, contents) && mt_check_readable(call, contents))
        return true;
    mt_close_input(input);
    return false;
}

static bool same_layout(const mt_contents *a, const mt_contents *b) {
    const multum_texture *x = &a->info.texture, *y = &b->info.texture;
    return x->format == y->format && x->width == y->width && x->height == y->height &&
           x->levels[0].size == y->levels[0].size && a->supercompression == b->supercompression &&
           memcmp(a->offsets, b->offsets, sizeof a->offsets) == 0 &&
           memcmp(a->info.stored_sizes, b->info.stored_sizes, sizeof a->info.stored_sizes) == 0;
}

static void drop_level(multum_streamer *streamer, entry *e) {
    streamer->resident -= level_size(e, e->sampled.first_resident);
    mt_drop_level(&e->sampled);
}

/* Evicts levels above their textures' targets, the longest unused first. */
static bool make_room(multum_streamer *streamer, size_t size, uint32_t *evicted) {
    while (size > streamer->budget - streamer->resident) {
        entry *oldest = NULL;
        for (entry *e = streamer->entries; e; e = e->next) {
            const uint32_t level = e->sampled.first_resident;
            if (level < e->target &&
                (!oldest || e->used_at[level] < oldest->used_at[oldest->sampled.first_resident]))
                oldest = e;
        }
        if (!oldest)
            return false;
        drop_level(streamer, oldest);
        ++*evicted;
    }
    return true;
}

static bool load_to_target(mt_call *call, multum_streamer *streamer, entry *e,
                           multum_stream_report *report) {
    mt_input input;
    mt_contents now;
    if (!describe(call, &e->source, &input, &now))
        return false;
    if (!same_layout(&now, &e->contents))
        mt_record_error(call, MULTUM_ERROR_IO,
                        "has changed since it was opened; close it and open it again");
    while (mt_ok(call) && e->sampled.first_resident > e->target) {
        const uint32_t level = e->sampled.first_resident - 1;
        if (!make_room(streamer, level_size(e, level) + staging_size(e, level), &report->evicted))
            break;
        void *data = mt_allocate(call, now.info.texture.levels[level].size);
        if (data && mt_read_level(&input, &now, level, data) &&
            mt_add_level(call, &e->sampled, data)) {
            streamer->resident += level_size(e, level);
            report->loaded++;
        }
        mt_release(call, data);
    }
    mt_close_input(&input);
    return mt_ok(call);
}

typedef struct demand {
    size_t resident, staging;
} demand;

static demand with_level(demand d, const entry *e, uint32_t level) {
    const size_t staging = level < e->pinned ? staging_size(e, level) : 0;
    return (demand){d.resident + level_size(e, level), staging > d.staging ? staging : d.staging};
}

static bool fits(const multum_streamer *streamer, demand d) {
    return d.resident + d.staging <= streamer->budget;
}

/* Leaves out the levels of over `largest` bytes. */
static demand set_targets(const multum_streamer *streamer, size_t largest) {
    demand d = {0};
    for (entry *e = streamer->entries; e; e = e->next) {
        for (e->target = e->asked; e->target < e->pinned && level_size(e, e->target) > largest;)
            e->target++;
        for (uint32_t level = e->target; level < e->sampled.shape.level_count; level++)
            d = with_level(d, e, level);
    }
    return d;
}

/* The targets depend only on what is asked, so a still view settles and nothing is loaded twice. */
static void choose_targets(const multum_streamer *streamer) {
    if (fits(streamer, set_targets(streamer, SIZE_MAX)))
        return;
    size_t largest = 0, too_large = streamer->budget + 1;
    while (too_large - largest > 1) {
        const size_t middle = largest + (too_large - largest) / 2;
        *(fits(streamer, set_targets(streamer, middle)) ? &largest : &too_large) = middle;
    }
    /* Textures of one size stop together and may leave room, which goes to as many as it holds. */
    demand d = set_targets(streamer, largest);
    for (entry *e = streamer->entries; e; e = e->next)
        if (e->target > e->asked && fits(streamer, with_level(d, e, e->target - 1)))
            d = with_level(d, e, --e->target);
}

static void update(mt_call *call, multum_streamer *streamer, multum_stream_report *report) {
    streamer->updates++;
    for (entry *e = streamer->entries; e; e = e->next) {
        const unsigned wanted = atomic_exchange(&e->wanted, MULTUM_MAX_LEVELS);
        e->asked = wanted < e->pinned ? wanted : e->pinned;
        for (uint32_t level = e->asked; level < e->pinned; level++)
            e->used_at[level] = streamer->updates;
    }
    choose_targets(streamer);
    multum_context each = *call->context;
    for (entry *e = streamer->entries; e; e = e->next) {
        if (e->sampled.first_resident > e->target && call->status != MULTUM_ERROR_CANCELLED) {
            mt_call load;
            if (mt_begin(&load, &each))
                load_to_target(&load, streamer, e, report);
            mt_pass_on(call, mt_end(&load), &each);
        }
    }
    for (const entry *e = streamer->entries; e; e = e->next)
        report->unmet += e->sampled.first_resident > e->asked;
    report->resident = streamer->resident;
}

multum_status multum_streamer_update(multum_context *context, multum_streamer *streamer,
                                     multum_stream_report *report) {
    mt_call call;
    multum_stream_report result = {0};
    if (mt_begin(&call, context) && mt_require(&call, streamer, "a streamer"))
        update(&call, streamer, &result);
    if (report)
        *report = result;
    return mt_end(&call);
}

static entry *open_entry(mt_call *call, multum_streamer *streamer, const multum_source *source) {
    mt_input input;
    mt_contents contents;
    if (!check_is_ktx2(call, source) || !describe(call, source, &input, &contents))
        return NULL;
    mt_close_input(&input);
    const size_t path_size = source->path ? strlen(source->path) + 1 : 0;
    entry *e = mt_allocate(call, sizeof *e + path_size);
    if (!e)
        return NULL;
    *e = (entry){.next = streamer->entries,
                 .source = *source,
                 .contents = contents,
                 .wanted = MULTUM_MAX_LEVELS};
    const multum_texture *shape = &contents.info.texture;
    if (!mt_plan_sampled(call, shape, false, &e->sampled))
        return NULL;
    if (source->path)
        e->source.path = memcpy(e->path, source->path, path_size);
    e->sampled.wanted = &e->wanted;
    while (e->pinned + 1 < shape->level_count &&
           (shape->width | shape->height | shape->depth) >> e->pinned >= STREAMED_SIDE)
        e->pinned++;
    mt_hand_over(call, e, &e->sampled.memory);
    streamer->entries = e;
    for (entry *other = e; other; other = other->next)
        other->target = other->pinned;
    if (load_to_target(call, streamer, e, &(multum_stream_report){0}) &&
        e->sampled.first_resident == e->pinned)
        return e;
    mt_record_error(call, MULTUM_ERROR_LIMIT,
                    "its smallest levels do not fit in the budget of %zu bytes; raise that or "
                    "close other textures",
                    streamer->budget);
    multum_streamer_close(streamer, &e->sampled);
    return NULL;
}

multum_status multum_streamer_open(multum_context *context, multum_streamer *streamer,
                                   const multum_source *source, const multum_sampled **texture) {
    mt_call call;
    entry *e = NULL;
    if (mt_begin(&call, context) &&
        mt_require(&call, streamer && texture, "a streamer and a place for the texture"))
        e = open_entry(&call, streamer, source);
    if (texture)
        *texture = e ? &e->sampled : NULL;
    return mt_end(&call);
}

void multum_streamer_close(multum_streamer *streamer, const multum_sampled *texture) {
    for (entry **link = &streamer->entries; *link; link = &(*link)->next) {
        entry *e = *link;
        if (&e->sampled == texture) {
            *link = e->next;
            streamer->resident -= multum_sampled_size(texture);
            multum_sampled_free(&e->sampled);
            return;
        }
    }
}

multum_status multum_streamer_create(multum_context *context, size_t budget,
                                     multum_streamer **streamer) {
    mt_call call;
    multum_streamer *made = NULL;
    if (mt_begin(&call, context) &&
        mt_require(&call, streamer && budget, "a budget and a place for the streamer"))
        made = mt_allocate(&call, sizeof *made);
    if (made) {
        *made = (multum_streamer){.budget = mt_min_size(budget, SIZE_MAX / 2)};
        mt_hand_over(&call, made, &made->memory);
    }
    if (streamer)
        *streamer = made;
    return mt_end(&call);
}

void multum_streamer_free(multum_streamer *streamer) {
    if (!streamer)
        return;
    while (streamer->entries)
        multum_streamer_close(streamer, &streamer->entries->sampled);
    mt_release_list(streamer->memory);
}

uint32_t multum_resident_level(const multum_sampled *texture) {
    return texture->first_resident;
}

uint32_t multum_wanted_level(const multum_sampled *texture) {
    return texture->wanted ? atomic_load(texture->wanted) : MULTUM_MAX_LEVELS;
}
