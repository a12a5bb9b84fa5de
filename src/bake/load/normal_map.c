#include "bake/load/normal_map.h"

#include "base/attempt.h"
#include "base/memory.h"
#include "mip/highlight/normal_scale.h"

/* A smaller image is decoded before a thread has started. */
enum { LEAST_EARLY_TEXELS = 128 * 128 };

/* The map goes through the pipeline as far as its base. `owner` is the roughness map's options. */
static bool read_map(mt_call *call, const multum_input *input, const multum_bake_options *owner,
                     mt_loaded_normals *map) {
    const multum_bake_options options = {
        .role = owner->check_normal ? MULTUM_ROLE_AUTO : MULTUM_ROLE_NORMAL,
        .levels = 1,
        .ignore_orientation = owner->ignore_orientation,
        .object_space = owner->object_space,
    };
    const char *subject = call->subject;
    mt_base base;
    multum_bake_report unwanted;
    if (!mt_load_base(call, input, &options, NULL, &base, &unwanted))
        return false;
    call->subject = subject;
    *map = (mt_loaded_normals){.is_read = true};
    if (base.plan->options.role == MULTUM_ROLE_NORMAL) {
        map->image = base.plan->shape.bottom_up ? mt_flipped(base.image) : base.image;
        map->coding = base.plan->recoding.normal;
        map->memory = base.memory;
    } else {
        mt_release_base(call, &base);
    }
    mt_release(call, base.plan);
    return true;
}

/* Leaves an optional map unread if it cannot be read. That fails the call for any other. */
static bool try_map(mt_call *call, const multum_input *input, const multum_bake_options *owner,
                    mt_loaded_normals *map) {
    if (!owner->optional_normal && !owner->check_normal)
        return read_map(call, input, owner, map);
    mt_attempt attempt;
    read_map(mt_begin_attempt(&attempt, call), input, owner, map);
    mt_end_attempt(&attempt);
    return mt_ok(call);
}

static void read_early(mt_call *call, void *job) {
    mt_early_normals *early = job;
    read_map(call, &early->options->normal, early->options, &early->map);
}

void mt_start_early_normals(mt_call *call, const mt_stack *stack, mt_early_normals *early) {
    const multum_bake_options *options = &stack->request->options;
    const uint64_t texels = (uint64_t)stack->layout.width * (uint64_t)stack->layout.height;
    if (options->normal.image.texels || texels < LEAST_EARLY_TEXELS)
        return;
    early->options = options;
    mt_start_aside(&early->aside, call, true, read_early, early);
}

void mt_end_early_normals(mt_early_normals *early, mt_loaded_normals *map) {
    if (mt_join_aside(&early->aside))
        *map = early->map;
}

static bool apply_scale(mt_call *call, float scale, mt_base *base) {
    mt_image scaled;
    if (!mt_scale_normals(call, &base->normals, base->normal_coding, scale, &scaled))
        return false;
    mt_release(call, base->normal_memory);
    base->normals = scaled;
    base->normal_memory = scaled.data;
    base->normal_coding =
        (mt_normal_coding){.is_normal = true, .object_space = base->normal_coding.object_space};
    return true;
}

static bool attach(mt_call *call, const mt_loaded_normals *map, mt_base *base) {
    if (!map->image.data)
        return true;
    base->normals = base->plan->shape.bottom_up ? mt_flipped(map->image) : map->image;
    base->normal_coding = map->coding;
    base->normal_memory = map->memory;
    const float scale = mt_normal_scale(&base->plan->options);
    return scale == 1 || apply_scale(call, scale, base);
}

bool mt_attach_shared_normals(mt_call *call, const mt_stack *stack, mt_base *base,
                              multum_bake_report *report) {
    const multum_bake_options *options = &base->plan->options;
    mt_loaded_normals map = stack->early_normals;
    report->widened = mt_plan_widens(base->plan);
    if (!report->widened || mt_has_own_normals(stack->request)) {
        mt_release(call, map.memory);
        return true;
    }
    if (!map.is_read && !try_map(call, &options->normal, options, &map))
        return false;
    report->normal_unusable = !map.is_read;
    report->widened = map.image.data;
    return attach(call, &map, base);
}

bool mt_attach_own_normals(mt_call *call, const multum_input *input, mt_base *base) {
    mt_loaded_normals map = {0};
    return try_map(call, input, &base->plan->options, &map) && attach(call, &map, base);
}
