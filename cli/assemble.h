/* The options of `multum bake` that make one texture from several inputs. */
#ifndef MULTUM_CLI_ASSEMBLE_H
#define MULTUM_CLI_ASSEMBLE_H

#include "cli.h"

enum {
    OPTION_ARRAY = OPTION_OWN + 256,
    OPTION_CUBE,
    OPTION_VOLUME,
    OPTION_PACK,
    OPTION_FACE_SIZE,
    OPTION_GIVEN_LEVELS,
    OPTION_KEEP_ORDER,
    OPTION_ROUGHNESS
};

#define ASSEMBLY_OPTIONS                                                                   \
    FLAG("array", OPTION_ARRAY), FLAG("cube", OPTION_CUBE), FLAG("volume", OPTION_VOLUME), \
        FLAG("pack", OPTION_PACK), VALUE("face-size", OPTION_FACE_SIZE),                   \
        VALUE("given-levels", OPTION_GIVEN_LEVELS), FLAG("keep-order", OPTION_KEEP_ORDER), \
        VALUE("roughness", OPTION_ROUGHNESS)

#define ASSEMBLY_HELP                                                                          \
    "One texture from several inputs:\n"                                                       \
    "  --array             the inputs are layers; with --cube, several cubes\n"                \
    "  --cube              faces +X -X +Y -Y +Z -Z, or an equirectangular panorama\n"          \
    "  --face-size N       of a cube from a panorama; default: a quarter of its width\n"       \
    "  --volume            the inputs are slices; --wrap takes a third mode for the depth\n"   \
    "  --given-levels N    each image comes as N ready-made levels; the rest are generated\n"  \
    "  --keep-order        do not sort the inputs by the numbers and faces in their names\n"   \
    "  --pack              the inputs are channels: FILE, FILE:r|g|b|a, or a number up to 1\n" \
    "  --roughness X       with --normal and no input: a map of that one roughness\n"

/* Starts zeroed. */
typedef struct assembly_arguments {
    multum_assembly assembly;
    bool has_roughness, has_depth_wrap;
    const char *first_normal;
    multum_input *normals; /* if there are several */
    size_t normal_count;
} assembly_arguments;

/* Passes over options that are not among those above. */
void apply_assembly_option(int option, assembly_arguments *arguments);

/* Takes the depth's mode from --wrap's value, and cuts a third mode off it. */
void take_depth_wrap(char *text, const char *const *modes, assembly_arguments *arguments);

void add_normal_map(const char *path, assembly_arguments *arguments);

/* Whether to call run_assembly. Exits if not, but an option needs it. */
bool wants_assembly(const assembly_arguments *arguments);

/* Does what multum_bake_batch does for separate textures. Calls `finished` only on success. */
multum_status run_assembly(multum_context *context, assembly_arguments *arguments,
                           const multum_batch *batch, multum_bake_options options);

#endif
