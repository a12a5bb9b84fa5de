/* `multum bake` where several inputs make one texture: an array, a cube, a volume or a pack. */
#ifndef MULTUM_CLI_ASSEMBLE_H
#define MULTUM_CLI_ASSEMBLE_H

#include "cli.h"

/* Starts zeroed. */
typedef struct assembly_arguments {
    multum_assembly assembly;
    bool is_cube, is_volume, is_pack, has_roughness, has_depth_wrap;
    const char *first_normal;
    multum_input *normals; /* if there are several */
    size_t normal_count;
} assembly_arguments;

/* Takes the depth's mode from --wrap's value, and cuts a third mode off it. */
void take_depth_wrap(char *text, assembly_arguments *arguments);

void add_normal_map(const char *path, assembly_arguments *arguments);

/* Follows the last option, and returns whether to call run_assembly. Exits if the options do not
 * agree. */
bool settle_assembly(assembly_arguments *arguments);

/* Does what multum_bake_batch does for separate textures. Calls `finished` only on success. */
multum_status run_assembly(multum_context *context, assembly_arguments *arguments,
                           const multum_batch *batch, multum_bake_options options);

#endif
