#include "bake/load/gather.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "texture/stack.h"

mt_picture mt_common_header(const mt_source *sources, int count) {
    mt_picture common = sources->header;
    mt_sample sample = MT_U8;
    int channels = 1;
    bool any_grey = false;
    bool any_alpha = false;
    for (const mt_source *source = sources; source < sources + count; source++) {
        const mt_picture *own = &source->header;
        const mt_format *format = mt_format_of(own->image.format);
        sample = mt_wider_sample(sample, format->sample);
        channels = mt_max(channels, format->channels);
        any_grey |= own->grey;
        any_alpha |= mt_has_alpha(own);
        /* These hold if every source says so, */
        common.grey &= own->grey;
        common.bottom_up &= own->bottom_up;
        common.is_signed &= own->is_signed;
        common.says_data &= own->says_data;
        common.says_normal &= own->says_normal;
        /* and these if any does. */
        common.says_color |= own->says_color;
        common.premultiplied |= own->premultiplied;
        common.multiplied_as_stored |= own->multiplied_as_stored;
        common.alpha_is_data |= own->alpha_is_data;
        if (own->transfer != common.transfer)
            common.transfer = MULTUM_TRANSFER_AUTO;
    }
    if (any_grey && !common.grey && channels > 1)
        channels = 4;
    common.color_space = (mt_color_space){0};
    common.cmyk = false;
    common.opaque = channels > 2 && !any_alpha;
    common.image = mt_tight_image(NULL, mt_plain_format(sample, channels), common.image.width,
                                  common.image.height);
    return common;
}

bool mt_check_same_color(mt_call *call, const mt_stack *stack) {
    const mt_source *first = stack->sources;
    const mt_source *end = first + stack->request->assembly.input_count;
    const mt_source *with_alpha = NULL;
    for (const mt_source *source = first; source < end; source++) {
        const mt_picture *own = &source->header;
        call->subject = mt_source_name(source);
        if (mt_primaries_of(own) != mt_primaries_of(&first->header))
            return MT_FAIL(call, UNSUPPORTED,
                           "has other colour primaries than %s; export them in one colour space",
                           mt_source_name(first));
        if (!mt_has_alpha(own) || stack->request->options.alpha)
            continue;
        if (with_alpha && own->premultiplied != with_alpha->header.premultiplied)
            return MT_FAIL(call, UNSUPPORTED,
                           "its alpha is %s, unlike that of %s; export them alike, or give --alpha",
                           own->premultiplied ? "premultiplied" : "straight",
                           mt_source_name(with_alpha));
        with_alpha = source;
    }
    call->subject = NULL;
    return true;
}

/* The work on one given level. */
typedef struct gathering {
    const mt_stack *stack;
    mt_source *sources;
    int count;
    mt_stack_level *level;
    bool only_changed; /* the level already holds every source as it is stored */
} gathering;

static bool changes_curve(const mt_stack *stack, const mt_source *source) {
    return stack->is_managed && mt_holds_srgb(&source->header) != mt_holds_srgb(&stack->picture);
}

/* Whether managing a source's colour gives other values than those that are stored. */
static bool is_changed(const mt_stack *stack, const mt_source *source) {
    /* The profile of inks was not looked at, since that would have applied it. */
    const bool has_effect = source->header.cmyk ? source->has_icc_profile : source->profile_differs;
    return source->converts_space || changes_curve(stack, source) ||
           (source->profile_use == MT_APPLY_PROFILE && has_effect);
}

/* Where the stack's channels come from in a source's picture. */
static mt_swizzle swizzle_into(const mt_picture *common, const mt_picture *picture) {
    if (!picture->grey)
        return mt_native_swizzle(4);
    const uint8_t alpha = mt_format_of(picture->image.format)->channels == 2 ? 1 : MT_SWIZZLE_ONE;
    return common->grey ? (mt_swizzle){{0, alpha}} : (mt_swizzle){{0, 0, 0, alpha}};
}

/* Copies a source's picture to its place, in the stack's row order, channels, depth and curve. */
static bool place(mt_call *call, const gathering *job, int index, const mt_picture *picture) {
    const mt_picture *common = &job->stack->picture;
    const mt_format *own_format = mt_format_of(picture->image.format);
    const mt_format *common_format = mt_format_of(common->image.format);
    const mt_image slot = mt_stacked(job->level->first, index);
    const mt_image from =
        picture->bottom_up != common->bottom_up ? mt_flipped(picture->image) : picture->image;
    const mt_swizzle swizzle = swizzle_into(common, picture);
    const bool new_curve = changes_curve(job->stack, &job->sources[index]);
    if (own_format->sample == common_format->sample && !new_curve)
        return mt_rearrange(call, &from, &slot, swizzle);

    mt_image widened = from;
    widened.format = mt_plain_format(own_format->sample, common_format->channels);
    const bool widens = widened.format != from.format;
    if (widens &&
        !(mt_allocate_image(call, &widened) && mt_rearrange(call, &from, &widened, swizzle)))
        return false;
    const mt_recoding recoding =
        mt_plan_recoding((mt_recoding_request){.from = widened.format,
                                               .to = slot.format,
                                               .from_srgb = new_curve && mt_holds_srgb(picture),
                                               .to_srgb = new_curve && mt_holds_srgb(common)});
    mt_convert(call, &widened, &slot, &recoding);
    /* Alpha has no curve, even as a second channel. */
    if (new_curve && common->grey && common_format->channels == 2)
        mt_move_channel(call, (mt_channel){&widened, 1}, (mt_channel){&slot, 1}, 1, 0);
    if (widens)
        mt_release(call, widened.data);
    return mt_ok(call);
}

static void gather_source(mt_call *call, void *argument, int index) {
    const gathering *job = argument;
    mt_source *source = &job->sources[index];
    mt_picture picture;
    if (job->only_changed && !is_changed(job->stack, source))
        return;
    if (!mt_read_source(call, job->stack->request, source, &picture))
        return;
    void *memory = mt_owns_picture(source) ? picture.image.data : NULL;
    if (!job->level->first.data)
        *job->level = (mt_stack_level){picture.image, memory};
    else if (place(call, job, index, &picture))
        mt_release(call, memory);
}

static bool gather_sources(mt_call *call, gathering *job) {
    const mt_image *image = &job->level->first;
    const uint64_t cost = mt_source_is_borrowed(job->sources) ? 1 : MT_DECODING_COST;
    const mt_tasks inputs = {.stage = "read",
                             .count = job->count,
                             .texels = cost * (uint64_t)image->width * (uint64_t)image->height,
                             .bytes = 2 * mt_image_bytes(image),
                             .is_serial = true};
    mt_run_tasks(call, inputs, gather_source, job);
    return mt_ok(call);
}

static gathering gathering_of(mt_stack *stack, int level) {
    return (gathering){.stack = stack,
                       .sources = stack->sources + stack->layout.starts[level],
                       .count = mt_sources_on_level(&stack->layout, level),
                       .level = &stack->levels[level]};
}

static bool gather_level(mt_call *call, gathering *job) {
    const mt_picture *common = &job->stack->picture;
    const mt_picture *header = &job->sources->header;
    mt_stack_level *level = job->level;
    *level = (mt_stack_level){.first = header->image};
    level->first.format = common->image.format;
    /* A level of one source that needs no change is that source's own picture. */
    const bool is_own_picture = job->count == 1 && header->image.format == common->image.format &&
                                header->bottom_up == common->bottom_up &&
                                !changes_curve(job->stack, job->sources);
    if (!is_own_picture && !mt_allocate_stack(call, &level->first, job->count))
        return false;
    level->memory = level->first.data;
    return gather_sources(call, job);
}

bool mt_gather(mt_call *call, mt_stack *stack) {
    for (int level = 0; level < stack->layout.level_count; level++) {
        gathering job = gathering_of(stack, level);
        if (!gather_level(call, &job))
            return false;
    }
    return true;
}

static bool gather_level_again(mt_call *call, gathering *job) {
    bool any_changed = false;
    for (int i = 0; i < job->count; i++)
        any_changed |= is_changed(job->stack, &job->sources[i]);
    const bool same_format = job->level->first.format == job->stack->picture.image.format;
    if (same_format && !any_changed)
        return true;
    if (same_format && job->count > 1) {
        job->only_changed = true;
        return gather_sources(call, job);
    }
    mt_release(call, job->level->memory);
    return gather_level(call, job);
}

bool mt_gather_again(mt_call *call, mt_stack *stack) {
    for (int level = 0; level < stack->layout.level_count; level++) {
        gathering job = gathering_of(stack, level);
        if (!gather_level_again(call, &job))
            return false;
    }
    return true;
}
