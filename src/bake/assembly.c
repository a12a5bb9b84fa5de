#include "bake/assembly.h"

#include "bake/options.h"

/* On each level. */
static size_t most_images(const mt_bake_request *request) {
    if (mt_is_volume(request))
        return MULTUM_MAX_SIDE;
    return mt_is_cube(request) ? 6 * MULTUM_MAX_LAYERS : MULTUM_MAX_LAYERS;
}

static bool check_inputs(mt_call *call, const mt_bake_request *request) {
    const multum_assembly *assembly = &request->assembly;
    const size_t images = most_images(request);
    if (assembly->given_levels > MULTUM_MAX_LEVELS || assembly->face_size > MULTUM_MAX_SIDE)
        return MT_FAIL(call, LIMIT, "the limits are %d levels and %d texels a side",
                       MULTUM_MAX_LEVELS, MULTUM_MAX_SIDE);
    /* A pack's empty inputs stand for constants. */
    if (mt_is_pack(request))
        return assembly->input_count <= 4 ||
               MT_FAIL(call, ARGUMENT, "a pack has at most 4 channels, not %zu",
                       assembly->input_count);
    if (assembly->input_count > images * (size_t)mt_max((int)assembly->given_levels, 1))
        return MT_FAIL(call, LIMIT, "%zu inputs are over the limit of %zu images; split them",
                       assembly->input_count, images);
    for (size_t i = 0; i < assembly->input_count; i++)
        if (!mt_input_is_given(&assembly->inputs[i]) ||
            (assembly->normals && !mt_input_is_given(&assembly->normals[i])))
            return MT_FAIL(call, ARGUMENT, "input %zu%s has no texels, path or bytes", i,
                           assembly->normals ? " or its normal map" : "");
    return true;
}

/* What is wrong with the combination of assembly and options, or NULL. */
static const char *find_conflict(const mt_bake_request *request) {
    const multum_assembly *assembly = &request->assembly;
    const multum_bake_options *options = &request->options;
    const bool is_cube = mt_is_cube(request);
    const bool is_volume = mt_is_volume(request);
    if (options->resize)
        return "--resize is for a single image; make the inputs multiples of 4";
    if ((unsigned)assembly->arrangement > MULTUM_ARRANGE_PACK ||
        (unsigned)assembly->wrap_w > MULTUM_WRAP_MIRROR)
        return "a field is outside its enum; start from a zeroed assembly";
    if (assembly->face_size && !is_cube)
        return "--face-size needs --cube";
    if (mt_is_pack(request) && (assembly->array || assembly->given_levels > 1 || assembly->normals))
        return "a pack is one image; leave out --array, --given-levels and any second --normal";
    if (mt_atlas_is_given(&options->atlas) && (is_cube || is_volume || assembly->given_levels > 1))
        return "an atlas cannot be a cube or a volume, or have given levels; leave --atlas or "
               "--grid out";
    if (is_cube && options->flip)
        return "a cube's faces are always stored top row first; leave --flip out";
    if (is_volume && assembly->array)
        return "no graphics API has arrays of volumes; leave --array out";
    if (is_volume && mt_input_is_given(&options->normal))
        return "roughness cannot be widened in a volume; leave --normal out";
    if (is_volume && options->filter == MULTUM_FILTER_FIT)
        return "the filter fit is for 2D images, not a volume; use kaiser or box";
    return NULL;
}

bool mt_request_assembly(mt_call *call, const multum_assembly *assembly,
                         const multum_bake_options *options, mt_bake_request *request) {
    if (!assembly || !assembly->inputs || !assembly->input_count) {
        mt_require(call, false, "an assembly with inputs");
        return false;
    }
    *request = (mt_bake_request){.assembly = *assembly, .is_assembly = true};
    if (options)
        request->options = *options;
    /* The first map stands for them all where it only matters that there is one. */
    if (assembly->normals)
        request->options.normal = assembly->normals[0];
    if (mt_is_pack(request) && !request->options.role)
        request->options.role = MULTUM_ROLE_DATA;
    const char *conflict = find_conflict(request);
    if (conflict)
        return MT_FAIL(call, ARGUMENT, "%s", conflict);
    return mt_check_bake_options(call, &request->options) && check_inputs(call, request);
}
