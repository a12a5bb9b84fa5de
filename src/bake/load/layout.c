#include "bake/load/layout.h"

#include "bake/load/order.h"
#include "base/memory.h"

#include <stdlib.h>

/* How many texels a panorama's width may be from twice its height. */
enum { PANORAMA_TOLERANCE = 2 };

static int side_on(int side, int level) {
    return (int)mt_level_side((uint32_t)side, (uint32_t)level);
}

static bool fits_level(const mt_source *source, const mt_image *level_0, int level) {
    return source->header.image.width == side_on(level_0->width, level) &&
           source->header.image.height == side_on(level_0->height, level);
}

bool mt_count_levels(mt_call *call, const mt_bake_request *request, mt_stack_layout *layout) {
    const int count = (int)request->assembly.input_count;
    const int levels = mt_max((int)request->assembly.given_levels, 1);
    const bool is_volume = mt_is_volume(request);
    *layout = (mt_stack_layout){.level_count = levels};
    /* Tries ever more images on level 0. A volume's slices halve from level to level. */
    for (int images = mt_max(count / levels, 1); layout->starts[levels] < count; images++)
        for (int i = 0; i < levels; i++)
            layout->starts[i + 1] = layout->starts[i] + side_on(images, is_volume ? i : 0);
    if (layout->starts[levels] != count)
        return MT_FAIL(call, ARGUMENT, "%d inputs do not make %d levels%s", count, levels,
                       is_volume ? ", each with half the slices of the one before"
                                 : " of every image; give them all, or change --given-levels");
    return true;
}

/* Names the first source of a wrong size. They are taken to be listed level by level if the first
 * two are of one size, and otherwise image by image. */
static bool refuse_size(mt_call *call, const mt_source *sources, const mt_stack_layout *layout,
                        bool is_volume) {
    const mt_image *level_0 = &sources[0].header.image;
    const int levels = layout->level_count;
    const bool by_level =
        is_volume || (layout->starts[1] > 1 && fits_level(&sources[1], level_0, 0));
    int index = 0;
    int level = 0;
    while (index + 1 < layout->starts[levels] && fits_level(&sources[index], level_0, level)) {
        index++;
        if (!by_level)
            level = level + 1 < levels ? level + 1 : 0;
        else if (index == layout->starts[level + 1])
            level++;
    }
    const mt_image *wrong = &sources[index].header.image;
    call->subject = mt_source_name(&sources[index]);
    if (level)
        return MT_FAIL(call, ARGUMENT, "is %dx%d, but level %d of %s must be %dx%d; resize it",
                       wrong->width, wrong->height, level, mt_source_name(sources),
                       side_on(level_0->width, level), side_on(level_0->height, level));
    return MT_FAIL(call, ARGUMENT, "is %dx%d, but must be %dx%d like %s; resize it", wrong->width,
                   wrong->height, level_0->width, level_0->height, mt_source_name(sources));
}

static const mt_source *largest_of(const mt_source *sources, int count) {
    const mt_source *largest = sources;
    for (const mt_source *source = sources; source < sources + count; source++)
        if (source->header.image.width + source->header.image.height >
            largest->header.image.width + largest->header.image.height)
            largest = source;
    return largest;
}

/* Puts each source on the first level that has its size and is not yet full. */
static bool sort_into_levels(mt_call *call, mt_source *sources, const mt_stack_layout *layout,
                             bool is_volume) {
    const int levels = layout->level_count;
    const int count = layout->starts[levels];
    const mt_source *largest = largest_of(sources, count);
    const mt_image *level_0 = &largest->header.image;
    const uint32_t most = mt_full_level_count((uint32_t)level_0->width, (uint32_t)level_0->height,
                                              is_volume ? (uint32_t)layout->starts[1] : 1);
    call->subject = mt_source_name(largest);
    if ((uint32_t)levels > most)
        return MT_FAIL(call, ARGUMENT,
                       "is %dx%d, which has %u levels, not %d; lower --given-levels",
                       level_0->width, level_0->height, most, levels);
    mt_source *sorted = mt_allocate(call, (size_t)count * sizeof *sorted);
    if (!sorted)
        return false;
    int filled[MULTUM_MAX_LEVELS] = {0};
    for (int i = 0; i < count; i++) {
        int level = 0;
        while (level < levels && (!fits_level(&sources[i], level_0, level) ||
                                  filled[level] == mt_sources_on_level(layout, level)))
            level++;
        if (level == levels)
            return refuse_size(call, sources, layout, is_volume);
        sorted[layout->starts[level] + filled[level]] = sources[i];
        filled[level]++;
    }
    memcpy(sources, sorted, (size_t)count * sizeof *sorted);
    mt_release(call, sorted);
    return true;
}

/* A quarter of the panorama's width. For Direct3D it is rounded, so that the face that is written
 * has sides that are multiples of 4, whatever --max-size leaves out. */
static int default_face_size(int panorama_width, const multum_bake_options *options) {
    const int side = mt_max(panorama_width / 4, 1);
    if (options->target != MULTUM_TARGET_DESKTOP)
        return side;
    const uint32_t limit = options->max_size ? options->max_size : UINT32_MAX;
    int left_out = 0;
    while ((uint32_t)side >> left_out > limit)
        left_out++;
    if ((side >> left_out) % 4 == 0 || limit < 4)
        return side;
    const size_t raised = mt_round_up((size_t)(side >> left_out), 4);
    return (int)(raised > limit ? raised - 4 : raised) << left_out;
}

static bool lay_out_panoramas(mt_call *call, const mt_bake_request *request,
                              mt_stack_layout *layout) {
    int side = (int)request->assembly.face_size;
    if (!side)
        side = default_face_size(layout->width, &request->options);
    if (side >> (layout->level_count - 1) == 0)
        return MT_FAIL(call, ARGUMENT,
                       "faces of %dx%d have fewer than %d levels; raise --face-size", side, side,
                       layout->level_count);
    layout->width = side;
    layout->height = side;
    return true;
}

static bool lay_out_cubes(mt_call *call, const mt_bake_request *request, mt_source *sources,
                          mt_stack_layout *layout) {
    const multum_assembly *assembly = &request->assembly;
    const int width = layout->width;
    const int height = layout->height;
    const int images = layout->starts[1];
    call->subject = mt_source_name(sources);
    layout->faces = 6;
    layout->has_panoramas = width > height && abs(width - 2 * height) <= PANORAMA_TOLERANCE;
    if (layout->has_panoramas)
        return lay_out_panoramas(call, request, layout);
    if (width != height)
        return MT_FAIL(call, ARGUMENT,
                       "is %dx%d; a cube takes six square faces, or an equirectangular panorama "
                       "twice as wide as high",
                       width, height);
    if (images % 6)
        return MT_FAIL(call, ARGUMENT, "is square, so it is a face; a cube has 6, not %d", images);
    if (assembly->face_size && assembly->face_size != (uint32_t)width)
        return MT_FAIL(call, ARGUMENT,
                       "is a face already, and --face-size is for a panorama; use --max-size");
    layout->layers = images / 6;
    for (int i = 0; i < layout->level_count && !assembly->keep_order; i++)
        if (!mt_order_faces(call, sources + layout->starts[i], images, &layout->reordered))
            return false;
    return true;
}

bool mt_lay_out_sources(mt_call *call, const mt_bake_request *request, mt_source *sources,
                        mt_stack_layout *layout) {
    const int count = layout->starts[layout->level_count];
    const bool is_volume = mt_is_volume(request);
    if (count > 1) {
        if (!request->assembly.keep_order &&
            !mt_order_numbers(call, sources, count, &layout->reordered))
            return false;
        if (!sort_into_levels(call, sources, layout, is_volume))
            return false;
    }
    layout->width = sources->header.image.width;
    layout->height = sources->header.image.height;
    layout->depth = is_volume ? layout->starts[1] : 1;
    layout->layers = is_volume ? 1 : layout->starts[1];
    layout->faces = 1;
    if (mt_is_cube(request) && !lay_out_cubes(call, request, sources, layout))
        return false;
    if (layout->layers > 1 && !request->assembly.array) {
        call->subject = NULL;
        return MT_FAIL(call, ARGUMENT, "the inputs make %d %s; add --array to keep them as layers",
                       layout->layers, mt_is_cube(request) ? "cubes" : "images");
    }
    return true;
}
