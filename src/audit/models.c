#include "audit/models.h"

#include "base/memory.h"
#include "import/model/model.h"
#include "import/model/uv_layout.h"

#include <stdlib.h>
#include <string.h>

static int by_file(const void *left, const void *right) {
    const multum_atlas *a = *(multum_atlas *const *)left;
    const multum_atlas *b = *(multum_atlas *const *)right;
    return strcmp(a->file.path, b->file.path);
}

/* Reads the UV layout of each model that several atlases name, and gives it to all of them. */
static bool share_layouts(mt_call *call, const mt_pairs *pairs) {
    multum_atlas **atlases = mt_allocate(call, pairs->count * sizeof(void *));
    size_t count = 0;
    if (!atlases)
        return false;
    for (size_t i = 0; i < pairs->count; i++) {
        multum_atlas *atlas = &pairs->items[i].options.meant.atlas;
        if (!pairs->items[i].entry.skipped && atlas->file.path && mt_is_model(atlas->file.path))
            atlases[count++] = atlas;
    }
    qsort(atlases, count, sizeof(void *), by_file);
    for (size_t first = 0, end = 0; first < count && mt_ok(call); first = end) {
        while (end < count && by_file(&atlases[first], &atlases[end]) == 0)
            end++;
        if (end - first < MT_LEAST_LAYOUT_USERS)
            continue;
        const mt_uv_layout *layout = mt_try_uv_layout(call, atlases[first]->file.path);
        for (size_t i = first; i < end; i++)
            atlases[i]->layout = layout;
    }
    return mt_ok(call);
}

bool mt_read_audited_models(mt_call *call, const mt_pairs *pairs, mt_embedded_images *embedded) {
    mt_paths paths = {0};
    for (const mt_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        const multum_source *normal = &pair->options.meant.normal.source;
        if (pair->entry.skipped)
            continue;
        mt_add_path(call, &paths, pair->entry.source);
        mt_add_path(call, &paths, normal->data ? NULL : normal->path);
    }
    return mt_ok(call) && mt_locate_embedded_images(call, &paths, embedded) &&
           share_layouts(call, pairs);
}
