#include "bake/normal_map.h"

#include "bake/options.h"
#include "base/attempt.h"
#include "base/memory.h"
#include "mip/highlight/normal_scale.h"

/* A smaller image is decoded before a thread has started. */
enum { LEAST_EARLY_TEXELS = 128 * 128 };

static bool read_map(mt_call *call, const multum_bake_options *own, mt_base *map) {
    const multum_bake_options options = {.role = own->check_normal ? MULTUM_ROLE_AUTO
                                                                   : MULTUM_ROLE_NORMAL,
                                         .levels = 1,
                                         .ignore_orientation = own->ignore_orientation,
                                         .object_space = own->object_space};
    const char *subject = call->subject;
    if (!mt_load_base(call, &own->normal, &options, NULL, map, &(multum_bake_report){0}))
        return false;
    call->subject = subject;
    return true;
}

/* Leaves the top row first. */
static void take_map(mt_call *call, const mt_base *map, mt_base *base) {
    if (map->plan.options.role != MULTUM_ROLE_NORMAL) {
        mt_release_base(call, map);
        base->normals = (mt_image){0}, base->normal_memory = NULL;
        return;
    }
    base->normals = map->plan.shape.bottom_up ? mt_flipped(map->image) : map->image;
    base->normal_coding = map->plan.recoding.normal;
    base->normal_memory = map->memory;
}

static void read_early(mt_call *call, void *job) {
    mt_early_normals *early = job;
    read_map(call, &early->options, &early->map);
}

void mt_start_early_normals(mt_call *call, const mt_base *base, mt_early_normals *early) {
    const mt_plan *plan = &base->plan;
    if (!mt_plan_widens(plan) || plan->options.normal.image.texels ||
        ((uint64_t)plan->shape.width * plan->shape.height << 2 * plan->first_level) <
            LEAST_EARLY_TEXELS)
        return;
    early->options = plan->options;
    mt_start_aside(&early->side, call, true, read_early, early);
}

void mt_end_early_normals(mt_early_normals *early, mt_base *base) {
    mt_call *call = early->side.parent;
    base->has_early_normals = mt_join_aside(&early->side);
    if (base->has_early_normals)
        take_map(call, &early->map, base);
}

/* False if the map is not to be had, which fails the call only if the map is needed. */
static bool try_map(mt_call *call, const multum_bake_options *own, mt_base *map) {
    if (!own->optional_normal && !own->check_normal)
        return read_map(call, own, map);
    mt_attempt attempt;
    read_map(mt_begin_attempt(&attempt, call), own, map);
    return mt_end_attempt(&attempt) == MULTUM_OK;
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

bool mt_settle_normals(mt_call *call, mt_base *base, multum_bake_report *report) {
    multum_bake_options *own = &base->plan.options;
    const bool is_read = base->has_early_normals;
    base->has_early_normals = false;
    if (!mt_plan_widens(&base->plan)) {
        if (is_read) {
            mt_release(call, base->normal_memory);
            base->normals = (mt_image){0};
            base->normal_memory = NULL;
        }
        return true;
    }
    if (!is_read) {
        mt_base map;
        if (try_map(call, own, &map))
            take_map(call, &map, base);
        else
            report->normal_unusable = true;
    }
    if (!base->normals.data) {
        own->normal = (multum_input){0};
        return mt_ok(call);
    }
    if (base->plan.shape.bottom_up)
        base->normals = mt_flipped(base->normals);
    return mt_normal_scale(own) == 1 || apply_scale(call, mt_normal_scale(own), base);
}
