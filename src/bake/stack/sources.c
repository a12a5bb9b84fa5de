/* The role is chosen from all of level 0 as if it were one tall picture, so no layer outvotes the
 * others by coming first. */
#include "bake/stack/sources.h"

#include "bake/analyse/name.h"
#include "bake/analyse/tiling.h"
#include "bake/stack/gather.h"
#include "bake/stack/pack.h"
#include "base/memory.h"
#include "mip/solid/panorama.h"
#include "texture/stack.h"

typedef struct loader {
    mt_call *call;
    mt_sources *sources;
    multum_bake_options options;
    multum_assembly_report *report;
    mt_reading reading;
    const mt_picture *decoded;
    mt_picture common; /* with the sides of one image of level 0 */
} loader;

static bool is_volume(const loader *l) {
    return l->sources->assembly->arrangement == MULTUM_ARRANGE_VOLUME;
}

/* A name speaks for the texture only if all of them say the same. */
static const char *telling_path(const loader *l) {
    const mt_roster *roster = &l->sources->roster;
    const char *path = roster->entries->input->source.path;
    const mt_name first = mt_read_name(path);
    for (int i = 1; i < roster->starts[1]; i++) {
        const mt_name name = mt_read_name(roster->entries[i].input->source.path);
        if (name.ending != first.ending || name.suggests_cutout != first.suggests_cutout ||
            name.suggests_blending != first.suggests_blending)
            return NULL;
    }
    return path;
}

/* Steers what was left to choose away from what a volume cannot have. */
static bool replan_for_volume(const loader *l, const mt_survey *survey) {
    mt_base *base = &l->sources->base;
    const mt_plan *plan = &base->plan;
    const char *reason = plan->role_reason;
    multum_bake_options options = l->options;
    const bool is_density = l->common.grey && plan->is_light && !options.premultiply &&
                            !options.transfer && !options.alpha && !options.swizzle[0];
    if (!options.role && options.cutoff == 0 &&
        (is_density || plan->options.role == MULTUM_ROLE_CUTOUT)) {
        options.role = plan->is_light && !is_density ? MULTUM_ROLE_COLOR : MULTUM_ROLE_DATA;
        reason = is_density ? "a grey volume" : "a volume keeps no coverage";
        if (!mt_make_plan(l->call, &l->common, base->path, survey, &options, &base->plan))
            return false;
    }
    if (!options.filter && plan->options.filter == MULTUM_FILTER_FIT) {
        options.filter = plan->is_light ? MULTUM_FILTER_KAISER : MULTUM_FILTER_BOX;
        if (!mt_make_plan(l->call, &l->common, base->path, survey, &options, &base->plan))
            return false;
    }
    base->plan.role_reason = reason;
    return true;
}

static bool check_possible(const loader *l, const mt_plan *plan) {
    if (is_volume(l) && mt_plan_has(plan, MULTUM_MEANING_COVERAGE))
        return MT_FAIL(l->call, ARGUMENT,
                       "coverage cannot be kept in a volume; use --role color or data, with no "
                       "--cutoff or coverage channel");
    if (l->sources->roster.has_panoramas &&
        (mt_plan_has(plan, MULTUM_MEANING_MIN) || mt_plan_has(plan, MULTUM_MEANING_MAX) ||
         mt_plan_has(plan, MULTUM_MEANING_NEAREST)))
        return MT_FAIL(l->call, ARGUMENT,
                       "a panorama is averaged into faces, which min, max and nearest channels "
                       "forbid; give six faces");
    return true;
}

/* `survey` is NULL before the texels are read. */
static bool make_plan(const loader *l, const mt_survey *survey) {
    mt_base *base = &l->sources->base;
    const mt_roster *roster = &l->sources->roster;
    mt_plan *plan = &base->plan;
    if (!mt_make_plan(l->call, &l->common, base->path, survey, &l->options, plan) ||
        (is_volume(l) && !replan_for_volume(l, survey)) || !check_possible(l, plan))
        return false;
    const uint32_t longest = (uint32_t)mt_max(mt_max(roster->width, roster->height), roster->depth);
    plan->first_level = 0;
    while (l->options.max_size && longest >> plan->first_level > l->options.max_size)
        plan->first_level++;
    multum_texture *shape = &plan->shape;
    shape->width = mt_level_side((uint32_t)roster->width, plan->first_level);
    shape->height = mt_level_side((uint32_t)roster->height, plan->first_level);
    shape->depth = mt_level_side((uint32_t)roster->depth, plan->first_level);
    shape->layers = (uint32_t)roster->layers, shape->faces = (uint32_t)roster->faces;
    const uint32_t full = mt_full_level_count(shape->width, shape->height, shape->depth);
    shape->level_count = l->options.levels < full ? l->options.levels : 0;
    return mt_layout(l->call, shape);
}

static bool plan_from_texels(loader *l, mt_image stack, int count) {
    mt_picture all = l->common;
    all.image = mt_whole_stack(stack, count);
    if (mt_has_idle_hdr_alpha(l->call, &all, &l->options))
        l->common.opaque = all.opaque = true, l->common.premultiplied = false;
    const mt_survey survey = mt_survey_picture(l->call, &all, true);
    l->call->subject = NULL;
    return make_plan(l, &survey) &&
           mt_check_target_sides(l->call, &l->sources->base.plan,
                                 l->sources->roster.has_panoramas
                                     ? "choose another --face-size or --max-size"
                                     : "resize the inputs, or choose another --max-size");
}

static bool check_room(const loader *l) {
    const mt_sources *sources = l->sources;
    const multum_texture plain = mt_plain_shape(l->call, &sources->base.plan);
    const uint64_t inputs = mt_image_bytes(&l->common.image) * (uint64_t)sources->roster.starts[1];
    const bool inputs_stay = !sources->roster.has_panoramas;
    const bool become_level_0 =
        mt_plan_keeps_base(&sources->base.plan) && plain.format == l->common.image.format;
    return mt_check_room(l->call, inputs_stay ? inputs + mt_texture_bytes(&plain, become_level_0)
                                              : mt_texture_bytes(&plain, 0));
}

static bool arrange(const loader *l, int level, mt_image stack, int count, bool is_borrowed) {
    mt_base base = l->sources->base;
    mt_picture all = l->common;
    all.image = mt_whole_stack(stack, count);
    if (!mt_arrange_base(l->call, &all, !is_borrowed, &base))
        return false;
    base.image.height = stack.height;
    l->sources->stacks[level] = base.image, l->sources->memory[level] = base.memory;
    return true;
}

static bool project_one(const loader *l, mt_image panorama, mt_image faces) {
    mt_recoding_request request = l->sources->base.plan.recoding;
    request.to = request.from, request.to_srgb = request.from_srgb;
    request.normal.store_length = false;
    request.weighting = request.weighting ? MT_WEIGHT_IN_PLANES : MT_WEIGHT_NONE;
    mt_recoding recoding = mt_plan_recoding(request);
    if (l->sources->base.plan.opaque)
        recoding.load.planes = recoding.store.planes = 3;
    unsigned findings;
    if (!mt_project_panorama(l->call, panorama, &recoding, faces, &findings))
        return false;
    if (request.weighting && !(findings & MT_SAW_VISIBLE)) { /* an unused alpha */
        request.weighting = MT_WEIGHT_NONE;
        recoding = mt_plan_recoding(request);
        mt_project_panorama(l->call, panorama, &recoding, faces, &findings);
    }
    mt_float_counts counts = {0};
    if (findings & MT_SAW_OUT_OF_RANGE)
        mt_survey_floats(l->call, &panorama, &recoding.load, false, &counts);
    l->report->bake.not_finite += counts.not_finite;
    return mt_ok(l->call);
}

static bool project_panoramas(const loader *l, int level) {
    mt_sources *sources = l->sources;
    const int side = sources->roster.width >> level, cubes = sources->roster.layers;
    mt_image faces = {NULL, 0, side, side, sources->stacks[level].format};
    if (!mt_allocate_stack(l->call, &faces, 6 * cubes))
        return false;
    for (int i = 0; i < cubes; i++)
        if (!project_one(l, mt_stacked(sources->stacks[level], i), mt_stacked(faces, 6 * i)))
            return false;
    mt_release(l->call, sources->memory[level]);
    sources->stacks[level] = faces, sources->memory[level] = faces.data;
    return true;
}

static const multum_bake_options *managed_by(const mt_plan *plan) {
    return plan->profile_use == MT_IGNORE_PROFILE ? NULL : &plan->options;
}

/* Colour is managed as the headers suggest. If the texels then change the role, the few inputs to
 * which that matters are read again. */
static bool settle_plan(loader *l, mt_gathering *level_0) {
    const mt_roster *roster = &l->sources->roster;
    const mt_plan *plan = &l->sources->base.plan;
    if (!plan_from_texels(l, level_0->stack, level_0->count) ||
        (plan->is_light && !mt_check_same_color(l->call, roster->entries,
                                                roster->starts[roster->level_count], &l->options)))
        return false;
    if (managed_by(plan) == l->reading.managed)
        return true;
    l->reading.managed = managed_by(plan);
    l->reading.profile_converted = l->reading.profile_set_aside = l->reading.gamma_ignored = false;
    l->reading.notes &= ~(unsigned)MULTUM_NOTE_COLOR_CONVERTED;
    return mt_gather_again(l->call, level_0);
}

static bool load_images(loader *l) {
    mt_sources *sources = l->sources;
    mt_roster *roster = &sources->roster;
    if (!mt_make_roster(l->call, sources->assembly, l->decoded, &l->options, roster))
        return false;
    l->common = mt_common_header(roster->entries, roster->starts[roster->level_count]);
    l->common.bottom_up &= roster->faces == 1;
    sources->base.path = telling_path(l);
    if (!make_plan(l, NULL) || !check_room(l))
        return false;
    /* Converting a curve would hide what the texels are. */
    if (l->options.role || !mt_curves_differ(roster->entries, roster->starts[roster->level_count]))
        l->reading.managed = managed_by(&sources->base.plan);
    for (int level = 0; level < roster->level_count; level++) {
        mt_gathering job = {roster->entries + roster->starts[level],
                            mt_inputs_on_level(roster, level), &l->common, &l->reading,
                            .flip = l->options.flip};
        if (!mt_gather(l->call, &job) || (level == 0 && !settle_plan(l, &job)))
            return false;
        sources->base.plan.flip = false; /* gathering has turned each image over */
        if (!arrange(l, level, job.stack, job.count, job.is_borrowed) ||
            (roster->has_panoramas && !project_panoramas(l, level)))
            return false;
    }
    return true;
}

static bool load_pack(loader *l) {
    mt_sources *sources = l->sources;
    if (!mt_pack(l->call, sources->assembly, &l->options, &l->reading, &l->common,
                 &l->report->enlarged))
        return false;
    const mt_image packed = l->common.image;
    sources->roster = (mt_roster){.level_count = 1,
                                  .width = packed.width,
                                  .height = packed.height,
                                  .depth = 1,
                                  .layers = 1,
                                  .faces = 1};
    return plan_from_texels(l, packed, 1) && arrange(l, 0, packed, 1, false);
}

enum { MOST_VOTERS = 16 };

/* One sampler serves every image, so an axis repeats if most of them clearly tile along it. The
 * images are those of a stack, or its cross sections. */
static void vote_on_tiling(const loader *l, int depth, multum_wrap *wraps[2]) {
    const mt_sources *sources = l->sources;
    const mt_image stack = sources->stacks[0];
    const int images = depth ? stack.height : mt_images_on_level(&sources->roster, 0),
              voters = mt_min(images, MOST_VOTERS);
    int votes[2] = {0};
    for (int i = 0; i < voters; i++) {
        const int index = (2 * i + 1) * images / (2 * voters);
        const mt_image image =
            depth ? mt_cross_section(stack, depth, index) : mt_stacked(stack, index);
        multum_wrap found[2] = {MULTUM_WRAP_CLAMP, MULTUM_WRAP_CLAMP};
        mt_detect_tiling(l->call, &image, sources->base.plan.recoding.weighting != MT_WEIGHT_NONE,
                         &found[0], &found[1]);
        for (int axis = 0; axis < 2; axis++)
            votes[axis] += found[axis] == MULTUM_WRAP_REPEAT;
    }
    for (int axis = 0; axis < 2; axis++)
        if (wraps[axis] && 2 * votes[axis] > voters)
            *wraps[axis] = MULTUM_WRAP_REPEAT;
}

static void settle_wrap(const loader *l) {
    mt_sources *sources = l->sources;
    multum_bake_options *options = &sources->base.plan.options;
    if (sources->roster.faces > 1) {
        options->wrap_u = options->wrap_v = MULTUM_WRAP_CLAMP;
    } else if (options->detect_wrap && !mt_atlas_is_given(&options->atlas)) {
        vote_on_tiling(l, 0, (multum_wrap *[]){&options->wrap_u, &options->wrap_v});
        if (sources->roster.depth > 1)
            vote_on_tiling(l, sources->roster.depth, (multum_wrap *[]){NULL, &sources->wrap_w});
    }
    options->detect_wrap = false;
}

bool mt_load_sources(mt_call *call, const multum_assembly *assembly, const mt_picture *decoded,
                     const multum_bake_options *options, mt_sources *sources,
                     multum_assembly_report *report) {
    *sources = (mt_sources){.assembly = assembly, .wrap_w = assembly->wrap_w};
    *report = (multum_assembly_report){0};
    loader l = {call,
                sources,
                *options,
                report,
                .reading.ignore_orientation = options->ignore_orientation,
                .decoded = decoded};
    if (!(assembly->arrangement == MULTUM_ARRANGE_PACK ? load_pack(&l) : load_images(&l)))
        return false;
    call->subject = NULL;
    if (sources->roster.has_panoramas && mt_plan_widens(&sources->base.plan))
        return MT_FAIL(call, ARGUMENT,
                       "a normal map cannot widen a panorama; give six faces of each");
    settle_wrap(&l);
    mt_base *base = &sources->base;
    base->image = sources->stacks[0];

    if (assembly->normals) /* each is loaded when its image is made */
        base->plan.options.normal = (multum_input){0};
    if (!mt_finish_base(call, base, &report->bake))
        return false;
    base->plan.options.normal = options->normal;
    report->bake.widened = mt_plan_widens(&base->plan);
    report->bake.profile_converted = l.reading.profile_converted;
    report->bake.profile_set_aside = l.reading.profile_set_aside;
    report->bake.gamma_ignored = l.reading.gamma_ignored;
    report->bake.source_notes = l.reading.notes;
    report->bake.turned_upright = l.reading.turned_upright;
    report->wrap_w = sources->wrap_w, report->reordered = sources->roster.reordered;
    return true;
}
