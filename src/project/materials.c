#include "project/materials.h"

#include "bake/name.h"
#include "base/ascii.h"
#include "base/list.h"
#include "file/path.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct mt_normal_map {
    const char *material, *path;
} mt_normal_map;

/* The folder, the letters and digits before the ending, and the digits after it: "2k", or a UDIM.
 */
const char *mt_material_of(mt_call *call, const char *path) {
    char *material = mt_text(call, "%s", path);
    if (!material)
        return NULL;
    const char *name = mt_file_name(path), *ending = path + mt_read_name(path).material_length,
               *end = mt_extension(path);
    char *out = material + (name - path);
    /* A normal map may come once for each of a mesh's LODs, beside one roughness map. */
    const char *lod = strstr(ending, "_LOD");
    for (const char *at = name; at < (lod ? lod : end); at++)
        if (isdigit((unsigned char)*at) || *at & 0x80 || (at < ending && mt_is_letter(*at)))
            *out++ = mt_fold(*at);
    *out = '\0';
    return material;
}

static int by_material(const void *a, const void *b) {
    return strcmp(((const mt_normal_map *)a)->material, ((const mt_normal_map *)b)->material);
}

static int by_material_and_path(const void *a, const void *b) {
    const int order = by_material(a, b);
    return order ? order
                 : strcmp(((const mt_normal_map *)a)->path, ((const mt_normal_map *)b)->path);
}

bool mt_list_normal_maps(mt_call *call, const mt_paths *images, mt_normal_maps *maps) {
    *maps = (mt_normal_maps){0};
    for (size_t i = 0; i < images->count; i++) {
        const mt_ending ending = mt_read_name(images->items[i]).ending;
        if (ending != MT_ENDS_NORMAL && ending != MT_MAYBE_NORMAL)
            continue;
        const char *material = mt_material_of(call, images->items[i]);
        if (!material || !MT_MAKE_ROOM(call, maps->items, maps->count))
            return false;
        maps->items[maps->count++] = (mt_normal_map){material, images->items[i]};
    }
    if (maps->count)
        qsort(maps->items, maps->count, sizeof *maps->items, by_material_and_path);
    return true;
}

const char *mt_find_normal_map(mt_call *call, const mt_normal_maps *maps, const char *path) {
    const mt_ending ending = mt_read_name(path).ending;
    if (ending < MT_ENDS_ROUGHNESS || !maps->count)
        return NULL;
    const mt_normal_map wanted = {mt_material_of(call, path)};
    const mt_normal_map *found =
        wanted.material ? bsearch(&wanted, maps->items, maps->count, sizeof wanted, by_material)
                        : NULL;
    /* A material may come with one for OpenGL and one for Direct3D, which lose the same bumps. */
    while (found && found > maps->items && by_material(found - 1, found) == 0)
        found--;
    return found ? found->path : NULL;
}
