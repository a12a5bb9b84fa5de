#include "project/materials.h"

#include "bake/analyse/name.h"
#include "base/ascii.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/path.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct mt_normal_map {
    const char *material, *path;
} mt_normal_map;

/* The folder, the letters and numbers before the ending, and the numbers after it: "2k", or a UDIM.
 * Each number ends in a point, so that 1 and 11 differ from 11 and 1. */
const char *mt_material_of(mt_call *call, const char *path) {
    const char *name = mt_file_name(path);
    const char *ending = path + mt_read_name(path).material_length;
    /* A normal map may come once for each of a mesh's LODs, beside one roughness map. */
    const char *lod = strstr(ending, "_LOD");
    const char *end = lod ? lod : mt_extension(path);
    char *material = mt_allocate(call, strlen(path) + strlen(name) + 1);
    if (!material)
        return NULL;
    char *out = material + (name - path);
    memcpy(material, path, (size_t)(name - path));
    for (const char *at = name; at < end; at++) {
        const bool is_digit = isdigit((unsigned char)*at);
        const bool is_minus =
            *at == '-' && at > name && strchr("_- ", at[-1]) && isdigit((unsigned char)at[1]);
        if (is_digit || is_minus || *at & 0x80 || (at < ending && mt_is_letter(*at)))
            *out++ = mt_fold(*at);
        if (is_digit && !isdigit((unsigned char)at[1]))
            *out++ = '.';
    }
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

/* How many letters two names share at their starts, and before their extensions. */
static size_t likeness(const char *a, const char *b) {
    size_t shared = 0;
    while (a[shared] && a[shared] == b[shared])
        shared++;
    const char *end_a = mt_extension(a), *end_b = mt_extension(b);
    for (; end_a > a && end_b > b && end_a[-1] == end_b[-1]; end_a--, end_b--)
        shared++;
    return shared;
}

const char *mt_find_normal_map(mt_call *call, const mt_normal_maps *maps, const char *path) {
    const mt_ending ending = mt_read_name(path).ending;
    if (ending < MT_ENDS_ROUGHNESS || !maps->count)
        return NULL;
    const mt_normal_map wanted = {mt_material_of(call, path)};
    const mt_normal_map *found =
        wanted.material ? bsearch(&wanted, maps->items, maps->count, sizeof wanted, by_material)
                        : NULL;
    if (!found)
        return NULL;
    while (found > maps->items && by_material(found - 1, found) == 0)
        found--;
    /* Of several, the one that is spelt most alike; then the first, since those for OpenGL and for
     * Direct3D lose the same bumps. */
    const char *best = found->path;
    for (; found < maps->items + maps->count && by_material(found, &wanted) == 0; found++)
        if (likeness(found->path, path) > likeness(best, path))
            best = found->path;
    return best;
}
