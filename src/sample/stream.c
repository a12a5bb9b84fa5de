/* Streams the mip levels of many KTX2 files under one memory budget.
 *
 * Lookups record the finest level that they wanted of each texture. An update then gives each
 * texture a target: the level wanted or, if they would not all fit, the finest within one limit on
 * a level's size, which is found by bisection. Last, it loads up to the targets. Levels finer than
 * a target stay until their room is needed, and the least recently used go first. The smallest
 * levels are pinned, so that a lookup always has something to read. */
#include "multum/stream.h"

#include "base/memory.h"
#include "container/container.h"
#include "import/source.h"
#include "sample/sampled.h"

#include <string.h>

/* Levels whose sides are all under this are pinned. */
enum { STREAMED_SIDE = 64 };

typedef struct streamed_file {
    multum_sampled sampled; /* first, so that its address is the struct's */
    struct streamed_file *next;
    multum_source source;
    mt_contents contents;
    atomic_uint wanted; /* the finest level that lookups have asked for since the last update */
    uint32_t pinned;    /* this level and the smaller ones are never evicted */
    uint32_t asked;     /* `wanted`, as the current update found it */
    uint32_t target;    /* the finest level that fits the budget */
    uint64_t used_at[MULTUM_MAX_LEVELS]; /* the last update in which each level was wanted */
    char path[];
} streamed_file;

struct multum_streamer {
    size_t budget, resident; /* in bytes */
    streamed_file *files;
    uint64_t updates;
    struct multum_memory *memory;
};

static size_t level_size(const streamed_file *file, uint32_t level) {
    return mt_sampled_level_size(&file->sampled, level);
}

/* The bytes that loading a level needs besides the level itself. */
static size_t staging_size(const streamed_file *file, uint32_t level) {
    const multum_file_info *info = &file->contents.info;
    const size_t compressed = file->contents.supercompression != MT_SUPER_NONE && !file->source.data
                                  ? info->stored_sizes[level]
                                  : 0;
    return info->texture.levels[level].size + compressed +
           mt_sampled_staging_size(&file->sampled, level);
}

static bool check_is_ktx2(mt_call *call, const multum_source *source) {
    multum_context inner = *call->context;
    multum_file_info info;
    if (!mt_pass_on(call, multum_inspect(&inner, source, &info), &inner))
        return false;
    call->subject = source->path;
    if (strcmp(info.container, "ktx2") != 0)
        return MT_FAIL(call, UNSUPPORTED, "only KTX2 files can be streamed; bake it first");
    return true;
}

/* Opens the file and reads its header. On success the caller must close `input`. */
static bool open_ktx2(mt_call *call, const multum_source *source, mt_input *input,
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
    const multum_texture *x = &a->info.texture;
    const multum_texture *y = &b->info.texture;
    return x->format == y->format && x->width == y->width && x->height == y->height &&
           x->levels[0].size == y->levels[0].size && a->supercompression == b->supercompression &&
           memcmp(a->offsets, b->offsets, sizeof a->offsets) == 0 &&
           memcmp(a->info.stored_sizes, b->info.stored_sizes, sizeof a->info.stored_sizes) == 0;
}

static void drop_level(multum_streamer *streamer, streamed_file *file) {
    streamer->resident -= level_size(file, file->sampled.first_resident);
    mt_drop_level(&file->sampled);
}

/* Evicts levels that are finer than their targets, the least recently used first, until `size` more
 * bytes fit. Returns false if they cannot. */
static bool make_room(multum_streamer *streamer, size_t size, uint32_t *evicted) {
    while (size > streamer->budget - streamer->resident) {
        streamed_file *oldest = NULL;
        for (streamed_file *file = streamer->files; file; file = file->next) {
            const uint32_t level = file->sampled.first_resident;
            if (level < file->target &&
                (!oldest || file->used_at[level] < oldest->used_at[oldest->sampled.first_resident]))
                oldest = file;
        }
        if (!oldest)
            return false;
        drop_level(streamer, oldest);
        ++*evicted;
    }
    return true;
}

static bool load_to_target(mt_call *call, multum_streamer *streamer, streamed_file *file,
                           multum_stream_report *report) {
    mt_input input;
    mt_contents now;
    if (!open_ktx2(call, &file->source, &input, &now))
        return false;
    if (!same_layout(&now, &file->contents))
        mt_record_error(call, MULTUM_ERROR_IO,
                        "has changed since it was opened; close it and open it again");
    while (mt_ok(call) && file->sampled.first_resident > file->target) {
        const uint32_t level = file->sampled.first_resident - 1;
        if (!make_room(streamer, level_size(file, level) + staging_size(file, level),
                       &report->evicted))
            break;
        void *data = mt_allocate(call, now.info.texture.levels[level].size);
        if (data && mt_read_level(&input, &now, level, data) &&
            mt_add_level(call, &file->sampled, data)) {
            streamer->resident += level_size(file, level);
            report->loaded++;
        }
        mt_release(call, data);
    }
    mt_close_input(&input);
    return mt_ok(call);
}

/* The memory that a choice of targets needs. */
typedef struct demand {
    size_t resident; /* the sum of the levels */
    size_t staging;  /* the most that loading any one of them adds */
} demand;

static demand with_level(demand need, const streamed_file *file, uint32_t level) {
    const size_t staging = level < file->pinned ? staging_size(file, level) : 0;
    need.resident += level_size(file, level);
    if (staging > need.staging)
        need.staging = staging;
    return need;
}

static bool fits(const multum_streamer *streamer, demand need) {
    return need.resident + need.staging <= streamer->budget;
}

/* Sets each target to the level asked for, less any levels of over `largest` bytes. */
static demand set_targets(const multum_streamer *streamer, size_t largest) {
    demand need = {0};
    for (streamed_file *file = streamer->files; file; file = file->next) {
        file->target = file->asked;
        while (file->target < file->pinned && level_size(file, file->target) > largest)
            file->target++;
        for (uint32_t level = file->target; level < file->sampled.shape.level_count; level++)
            need = with_level(need, file, level);
    }
    return need;
}

/* The targets depend only on what is asked, so a still view settles and nothing is loaded twice. */
static void choose_targets(const multum_streamer *streamer) {
    if (fits(streamer, set_targets(streamer, SIZE_MAX)))
        return;
    size_t largest = 0;
    size_t too_large = streamer->budget + 1;
    while (too_large - largest > 1) {
        const size_t middle = largest + (too_large - largest) / 2;
        if (fits(streamer, set_targets(streamer, middle)))
            largest = middle;
        else
            too_large = middle;
    }
    /* Textures of one size stop together and may leave room, which goes to as many as it holds. */
    demand need = set_targets(streamer, largest);
    for (streamed_file *file = streamer->files; file; file = file->next) {
        if (file->target > file->asked &&
            fits(streamer, with_level(need, file, file->target - 1))) {
            file->target--;
            need = with_level(need, file, file->target);
        }
    }
}

static void update(mt_call *call, multum_streamer *streamer, multum_stream_report *report) {
    streamer->updates++;
    for (streamed_file *file = streamer->files; file; file = file->next) {
        const unsigned wanted = atomic_exchange(&file->wanted, MULTUM_MAX_LEVELS);
        file->asked = wanted < file->pinned ? wanted : file->pinned;
        for (uint32_t level = file->asked; level < file->pinned; level++)
            file->used_at[level] = streamer->updates;
    }
    choose_targets(streamer);
    /* Each load is a call of its own, so that one bad file does not stop the others. */
    multum_context each = *call->context;
    for (streamed_file *file = streamer->files; file; file = file->next) {
        if (file->sampled.first_resident > file->target && call->status != MULTUM_ERROR_CANCELLED) {
            mt_call load;
            if (mt_begin(&load, &each))
                load_to_target(&load, streamer, file, report);
            mt_pass_on(call, mt_end(&load), &each);
        }
    }
    for (const streamed_file *file = streamer->files; file; file = file->next)
        report->unmet += file->sampled.first_resident > file->asked;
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

static streamed_file *open_file(mt_call *call, multum_streamer *streamer,
                                const multum_source *source) {
    mt_input input;
    mt_contents contents;
    if (!check_is_ktx2(call, source) || !open_ktx2(call, source, &input, &contents))
        return NULL;
    mt_close_input(&input);
    const size_t path_size = source->path ? strlen(source->path) + 1 : 0;
    streamed_file *file = mt_allocate(call, sizeof *file + path_size);
    if (!file)
        return NULL;
    *file = (streamed_file){.next = streamer->files,
                            .source = *source,
                            .contents = contents,
                            .wanted = MULTUM_MAX_LEVELS};
    const multum_texture *shape = &contents.info.texture;
    if (!mt_plan_sampled(call, shape, false, &file->sampled))
        return NULL;
    if (source->path)
        file->source.path = memcpy(file->path, source->path, path_size);
    file->sampled.wanted = &file->wanted;
    while (file->pinned + 1 < shape->level_count &&
           (shape->width | shape->height | shape->depth) >> file->pinned >= STREAMED_SIDE)
        file->pinned++;
    mt_hand_over(call, file, &file->sampled.memory);
    streamer->files = file;
    for (streamed_file *other = file; other; other = other->next)
        other->target = other->pinned;
    if (load_to_target(call, streamer, file, &(multum_stream_report){0}) &&
        file->sampled.first_resident == file->pinned)
        return file;
    mt_record_error(call, MULTUM_ERROR_LIMIT,
                    "its smallest levels do not fit in the budget of %zu bytes; raise that or "
                    "close other textures",
                    streamer->budget);
    multum_streamer_close(streamer, &file->sampled);
    return NULL;
}

multum_status multum_streamer_open(multum_context *context, multum_streamer *streamer,
                                   const multum_source *source, const multum_sampled **texture) {
    mt_call call;
    streamed_file *file = NULL;
    if (mt_begin(&call, context) &&
        mt_require(&call, streamer && texture, "a streamer and a place for the texture"))
        file = open_file(&call, streamer, source);
    if (texture)
        *texture = file ? &file->sampled : NULL;
    return mt_end(&call);
}

void multum_streamer_close(multum_streamer *streamer, const multum_sampled *texture) {
    for (streamed_file **link = &streamer->files; *link; link = &(*link)->next) {
        streamed_file *file = *link;
        if (&file->sampled == texture) {
            *link = file->next;
            streamer->resident -= multum_sampled_size(texture);
            multum_sampled_free(&file->sampled);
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
    while (streamer->files)
        multum_streamer_close(streamer, &streamer->files->sampled);
    mt_release_list(streamer->memory);
}

uint32_t multum_resident_level(const multum_sampled *texture) {
    return texture->first_resident;
}

uint32_t multum_wanted_level(const multum_sampled *texture) {
    return texture->wanted ? atomic_load(texture->wanted) : MULTUM_MAX_LEVELS;
}
